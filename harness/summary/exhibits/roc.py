"""ROC curves, drawn within each fold and then averaged, as the AUC is."""

from collections.abc import Mapping, Sequence

import numpy as np

from neurogauge.core.arrays import Array
from neurogauge.core.figures import AnyFigure, Line, LinePlot, Section
from neurogauge.core.kinds import SectionKind
from neurogauge.harness.statistics.records import Records, by_test_set
from neurogauge.harness.statistics.thresholds import mean_over_cells
from neurogauge.harness.summary.evidence import Evidence
from neurogauge.harness.summary.shareable import has_large_classes

_FALSE_POSITIVE_RATES = np.r_[0, 0.002, 0.005, 0.01, np.arange(1, 51) / 50]
_MOST_PLOTS = 5


def sections(evidence: Evidence) -> list[Section]:
    classes = evidence.study.participants.classes
    if len(classes) == 2:
        views = {f"{classes[1]} against {classes[0]}": [1]}
    elif len(classes) <= _MOST_PLOTS:
        views = {f"{name} against the rest": [index] for index, name in enumerate(classes)}
    else:
        views = {"Each class against the rest, averaged": list(range(len(classes)))}
    test_sets = {
        name: evidence.drawn(name, {m: one for m, one in methods.items() if has_large_classes(one)})
        for name, methods in by_test_set(evidence.study).items()
    }
    figures: list[AnyFigure] = [
        LinePlot(
            title=f"{title} ({test_set})" if len(test_sets) > 1 else title,
            x_label="False positive rate",
            y_label="True positive rate",
            lines=lines,
            caption=evidence.drawn_note,
            diagonal=True,
        )
        for test_set, methods in test_sets.items()
        for title, cases in views.items()
        if (lines := _lines(methods, cases))
    ]
    text = (
        "Each fold has its own model, and scores of different models do not pool. So each curve is "
        "the mean of the folds' curves, weighted by size."
    )
    paragraphs = [text] if len(evidence.study.folds) > 1 else []
    return (
        [Section(title="ROC curves", kind=SectionKind.ROC, paragraphs=paragraphs, figures=figures)]
        if figures
        else []
    )


def _lines(methods: Mapping[str, Records], cases: Sequence[int]) -> list[Line]:
    lines = []
    for method, records in methods.items():
        if curves := [curve for case in cases if (curve := mean_curve(records, case)) is not None]:
            x, y = np.r_[0, _FALSE_POSITIVE_RATES], np.r_[0, np.mean(curves, axis=0).round(3)]
            bends = _bends(x, y)
            lines.append(Line(name=method, x=x[bends].tolist(), y=y[bends].tolist()))
    return lines


def _bends(x: Array, y: Array) -> Array:
    """The points that do not lie on the straight line between their neighbours."""
    across, up = np.diff(x), np.diff(y)
    return np.concatenate([[True], ~np.isclose(up[:-1] * across[1:], up[1:] * across[:-1]), [True]])


def mean_curve(records: Records, case: int) -> Array | None:
    """True positive rates of one class against the rest; None if no cell has both."""

    def rates(hits: Array, misses: Array) -> Array:
        x, y = np.append(0, misses / misses[-1]), np.append(0, hits / hits[-1])
        return np.interp(_FALSE_POSITIVE_RATES, x, y)

    return mean_over_cells(records, case, rates)
