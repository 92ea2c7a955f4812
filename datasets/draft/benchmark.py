"""The text of a drafted benchmark file."""

import os
import re
from pathlib import Path

from neurogauge.core.errors import InputError
from neurogauge.datasets.draft.cohort import draft_cohort
from neurogauge.datasets.draft.findings import DraftedCohort, DraftedModality
from neurogauge.datasets.draft.lines import DraftLine, comment_lines
from neurogauge.datasets.draft.methods import DraftParagraph, method_parts
from neurogauge.datasets.draft.survey import Folder

_INTRODUCTION = (
    "A draft. Read it through, complete any blank values, then try `neurogauge check` and "
    "`neurogauge run` on it. Paths are relative to this file."
)


def draft_benchmark(path: Path, home: Path) -> str:
    """A commented benchmark for the data in the folder `path`, to be saved in the folder `home`."""
    if not path.is_dir():
        raise InputError(f"{path}: no such folder.")
    path = path.resolve()
    folder = Folder(path, _prefix(path, home.resolve()))
    cohort = _image_set(folder) or draft_cohort(folder)
    head: DraftParagraph = [*comment_lines(_INTRODUCTION), DraftLine("name", path.name or "study")]
    if cohort.is_regression:
        head.append(DraftLine("task", "regression", "The label is a number."))
    parts = [head, *_dataset_parts(cohort)]
    if cohort.split:
        comment = "Or leave-site-out, k-fold, holdout, external.".replace(f"{cohort.split}, ", "")
        parts.append(["[split]", DraftLine("kind", cohort.split, comment)])
    parts += method_parts(cohort.modalities, cohort.is_regression)
    return "\n\n".join("\n".join(map(str, part)) for part in parts) + "\n"


def _prefix(folder: Path, home: Path) -> str:
    """A relative path where the two are near enough to be moved together, else an absolute one."""
    if folder == home:
        return ""
    near = any(folder.is_relative_to(top) for top in (home, *home.parents[:-1][:2]))
    return Path(os.path.relpath(folder, home) if near else folder).as_posix() + "/"


def _image_set(folder: Folder) -> DraftedCohort | None:
    images = [name for name in folder.files if re.search(r"train.images.idx3", name)]
    if not images:
        return None
    lines = [
        DraftLine("folder", Path(folder.locate(images[0])).parent.as_posix()),
        DraftLine("train_size", 1000, "Remove this line to train on every image."),
    ]
    return DraftedCohort([], [DraftedModality("images", "idx", set(), lines)], split="")


def _dataset_parts(cohort: DraftedCohort) -> list[DraftParagraph]:
    if len(cohort.modalities) == 1:
        (only,) = cohort.modalities
        return [["[dataset]", DraftLine("kind", only.kind), *only.lines, *cohort.lines]]
    parts: list[DraftParagraph] = [["[dataset]", *cohort.lines]]
    for one in cohort.modalities:
        parts.append([f"[dataset.modalities.{one.name}]", DraftLine("kind", one.kind), *one.lines])
    return parts
