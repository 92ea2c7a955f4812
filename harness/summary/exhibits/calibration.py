"""Whether the probabilities can be believed, and what a prediction is worth in use."""

from collections.abc import Iterator, Mapping

import numpy as np

from neurogauge.core.arrays import Array
from neurogauge.core.figures import AnyFigure, Line, LinePlot, Section, Table
from neurogauge.core.kinds import SectionKind
from neurogauge.core.numbers import with_interval
from neurogauge.harness.statistics.calibration import slope_and_intercept
from neurogauge.harness.statistics.records import Records
from neurogauge.harness.statistics.thresholds import mean_over_cells
from neurogauge.harness.summary.evidence import Evidence

_RECALLS = np.arange(1, 21) / 20
_METRICS = ("average_precision", "ppv", "npv", "brier")
_USE = (
    "PPV is the share of positive predictions that are right, and NPV the same for negative ones. "
    "Both depend on how common the condition is. They are for the mix of classes in this cohort, "
    "unless a prevalence is stated; `prevalence` in the benchmark file states one."
)
_CALIBRATION = (
    "Well calibrated probabilities have a slope of 1 and an intercept of 0. A slope under 1 means "
    "that they are too extreme, and a negative intercept that they are too high. Weighting the "
    "classes equally shifts them; `calibrate = true` corrects that on inner folds."
)


def sections(evidence: Evidence) -> list[Section]:
    figures: list[AnyFigure] = []
    for test_set, methods in evidence.describable.items():
        where = f" ({test_set})" if len(evidence.describable) > 1 else ""
        stated = {name: one for name, one in methods.items() if "probability" in one.columns}
        figures += _table(evidence, test_set, methods, where)
        figures += _reliability(evidence, test_set, evidence.leading(test_set, stated), where)
        if len(evidence.study.participants.classes) == 2:
            figures += _precision_recall(evidence.leading(test_set, methods), where)
    kind, text = SectionKind.CALIBRATION, [_USE, _CALIBRATION]
    section = Section(title="Calibration and use", kind=kind, paragraphs=text, figures=figures)
    return [section] if figures else []


def _table(
    evidence: Evidence, test_set: str, methods: Mapping[str, Records], where: str
) -> Iterator[Table]:
    titles = {metric.name: metric.title for metric in evidence.study.task.metrics}
    shown = {
        (score.method, score.metric): with_interval(score)
        for score in evidence.statistics.scores
        if score.test_set == test_set and score.value is not None
    }
    rows: list[list[str | int | float | None]] = []
    for name, records in methods.items():
        fitted = "probability" in records.columns and not records.ignores_participants
        line = (
            [str(one) if one else None for one in slope_and_intercept(records)]
            if fitted
            else [None] * 2
        )
        rows.append([name, *(shown.get((name, metric)) for metric in _METRICS), *line])
    yield Table(
        title=f"Predictive values and calibration{where}",
        caption="With 95% intervals. A method that gives no probabilities has no Brier score, "
        "slope or intercept.",
        columns=["Method", *(titles[name] for name in _METRICS), "Slope", "Intercept"],
        rows=rows,
    )


def _reliability(
    evidence: Evidence, test_set: str, methods: Mapping[str, Records], where: str
) -> Iterator[LinePlot]:
    lines = []
    for name in methods:
        bins = [
            b for b in evidence.statistics.calibration if (b.test_set, b.method) == (test_set, name)
        ]
        x, y = [round(b.predicted, 3) for b in bins], [round(b.observed, 3) for b in bins]
        lines.append(Line(name=name, x=x, y=[*y], style="line-points"))
    classes = evidence.study.participants.classes
    event = classes[1] if len(classes) == 2 else "the likeliest class"
    if lines:
        yield LinePlot(
            title=f"Reliability{where}",
            caption="Each point is a group with similar predictions. On the diagonal, "
            "the probabilities come true as often as they say.",
            x_label=f"Predicted probability of {event}",
            y_label="Observed share",
            lines=lines,
            diagonal=True,
        )


def _precision_recall(methods: Mapping[str, Records], where: str) -> Iterator[LinePlot]:
    lines = [
        Line(name=name, x=_RECALLS.tolist(), y=curve.round(3).tolist())
        for name, records in methods.items()
        if (curve := mean_precisions(records)) is not None
    ]
    if lines:
        yield LinePlot(
            title=f"Precision against recall{where}",
            caption="The mean of the folds' curves, weighted by size. Chance has the share of "
            "cases as its precision.",
            x_label="Recall (sensitivity)",
            y_label="Precision (PPV)",
            lines=lines,
        )


def mean_precisions(records: Records) -> Array | None:
    """At the strictest threshold that reaches each recall; None if no cell has both classes."""

    def precisions(hits: Array, misses: Array) -> Array:
        return (hits / (hits + misses))[np.searchsorted(hits / hits[-1], _RECALLS)]

    return mean_over_cells(records, 1, precisions)
