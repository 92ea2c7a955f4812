"""What minicolumns have learned: the decoded grid of contexts, a triangle, and `where`."""

from typing import Any

import numpy as np

from neurogauge.core.arrays import Array, Columns
from neurogauge.core.figures import AnyFigure, Heatmap, Picture, Section, Table
from neurogauge.harness.summary.evidence import Evidence
from neurogauge.harness.summary.weights import has_small_class

_GRID = (15, 27)
_GREY_STEP = 17  # 16 greys look the same as 256, in a third of the bytes
_CHANGES = ["Shift right", "Shift down", "Width", "Height", "Rotation"]
_LAYOUT = (
    "Each block of 5 × 9 is one translation; within it, rows are rotations and columns scales."
)


def sections(evidence: Evidence) -> list[Section]:
    fitted = {
        method: found
        for method, cells in evidence.study.cells.items()
        if "decoded_average" in (found := [cell.load_artefacts() for cell in cells])[0]
    }
    return [_contexts(evidence, fitted), _where(fitted)] if fitted else []


def _contexts(evidence: Evidence, fitted: dict[str, list[Columns]]) -> Section:
    method, (first, *_) = next(iter(fitted.items()))
    last_class = evidence.study.participants.classes[-1]
    pictures = {
        "decoded_average": f"{method}: the average '{last_class}' in 405 contexts",
        "decoded_triangle": f"{method}: a triangle in 405 contexts",
        "exact_triangle": "The triangle, transformed exactly",
    }
    if has_small_class(evidence.study):  # the average may be of a few people's images
        del pictures["decoded_average"]
    figures: list[AnyFigure] = [
        Picture(title=title, methods=[method], caption=_LAYOUT, file=_share(evidence, first[key]))
        for key, title in pictures.items()
    ]
    errors = Table(
        title="Error on the triangle",
        caption="Mean squared error of a pixel against the exact transformations, over seeds.",
        columns=["Method", "Through each context", "Identity context only", "Left as it is"],
        rows=[[name, *_mean(cells, "triangle_errors", 4)] for name, cells in fitted.items()],
    )
    text = (
        "An image is encoded once; each context's network transforms the code, and the decoder "
        "draws the result. The triangle is drawn for this figure and is never trained on. The "
        "pictures are from the first seed."
    )
    return Section(title="Decoded contexts", paragraphs=[text], figures=[*figures, errors])


def _where(fitted: dict[str, list[Columns]]) -> Section:
    figures: list[AnyFigure] = [
        Heatmap(
            title=method,
            methods=[method],
            rows=_CHANGES,
            columns=_CHANGES,
            values=_mean(cells, "where_response", 2),
            row_label="Change to the image",
            column_label="Winning context",
            value_label="Movement, in context steps",
            centre=0,
        )
        for method, cells in fitted.items()
    ]
    text = (
        "The winning context is the one that adds most to the predicted class. Training images "
        "were changed by one step of the context grid, and the cells show how far the winner "
        "moved on average. A winner that undid each change exactly would give −1 on the diagonal "
        "and 0 elsewhere."
    )
    return Section(
        title="How the winning context follows the image", paragraphs=[text], figures=figures
    )


def _mean(cells: list[Columns], key: str, decimals: int) -> Any:
    return np.mean([cell[key] for cell in cells], axis=0).round(decimals).tolist()


def _share(evidence: Evidence, images: Array) -> str:
    height, width = images.shape[1:]
    # Contexts come in the order: down, right, scale, rotation.
    tiles = images.reshape(3, 3, 9, 5, height, width).transpose(0, 3, 4, 1, 2, 5)
    grey = np.round(tiles / _GREY_STEP) * _GREY_STEP
    return evidence.share_picture(grey.reshape(_GRID[0] * height, _GRID[1] * width))
