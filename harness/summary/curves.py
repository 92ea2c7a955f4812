"""What the summary holds and says of a learning curve."""

from collections.abc import Iterator, Sequence

from neurogauge.core.curve import Curve, LastStep
from neurogauge.core.figures import AnyFigure, Line, LinePlot, Section, Table
from neurogauge.core.kinds import SectionKind, WarningKind
from neurogauge.core.phrases import in_words, listed
from neurogauge.core.scores import MetricCard, Statistics
from neurogauge.core.summary import Board, BoardWarning
from neurogauge.harness.run_folder.manifest import StoredBoard
from neurogauge.harness.statistics.variance import ALPHA

_MOST_CURVES = 8


def shareable_curve(curve: Curve, shared: Statistics) -> Curve:
    """Every size is tested on the same people, so what may be said of one may be said of all."""
    allowed = {(score.test_set, score.method, score.metric) for score in shared.scores}
    points, last_steps = (
        [one for one in found if (one.test_set, one.method, one.metric) in allowed]
        for found in (curve.points, curve.last_steps)
    )
    return curve.model_copy(update={"points": points, "last_steps": last_steps})


def curve_failures(smaller: Sequence[StoredBoard]) -> Iterator[BoardWarning]:
    for board in smaller:
        for method in board.methods:
            reasons = dict.fromkeys(cell.failure for cell in method.cells if cell.failure)
            if reasons and board.subset:
                text = f"{method.name} failed with {board.subset.train_size:,} to train on"
                yield BoardWarning(
                    kind=WarningKind.CURVE_FAILED,
                    text=f"{text} ({'; '.join(reasons)}), so its curve lacks that point.",
                )


def curve_sections(board: Board) -> list[Section]:
    if board.curve is None or not board.curve.points:
        return []
    curve, metric = board.curve, board.task.metrics[0]
    test_sets = list(dict.fromkeys(point.test_set for point in curve.points))
    figures: list[AnyFigure] = []
    findings = []
    for test_set in test_sets:
        where = f": {test_set}" if len(test_sets) > 1 else ""
        figures.append(_plot(board, curve, test_set, where))
        if steps := [step for step in curve.last_steps if step.test_set == test_set]:
            figures.append(_table(steps, metric, where))
            findings.append(_finding(steps, metric, f" on {in_words(test_set)}" if where else ""))
    design = (
        "Each smaller training set is a balanced part of the next larger one, and all are tested "
        "on the same rows. The last size is the whole training set, as a mean over the folds."
    )
    section = Section(
        title="Learning curve",
        kind=SectionKind.LEARNING_CURVE,
        question="Would more data help?" if findings else "",
        paragraphs=[*findings[:1], design],
        figures=figures,
    )
    return [section]


def _plot(board: Board, curve: Curve, test_set: str, where: str) -> LinePlot:
    metric = board.task.metrics[0]
    points = [p for p in curve.points if (p.test_set, p.metric) == (test_set, metric.name)]
    ranked = [one.method for one in board.statistics.standings if one.test_set == test_set]
    methods = list(dict.fromkeys([*ranked, *(point.method for point in points)]))
    lines = [
        Line(
            name=method,
            x=[point.train_size for point in own],
            y=[point.value for point in own],
            low=[point.low for point in own],
            high=[point.high for point in own],
        )
        for method in methods[:_MOST_CURVES]
        for own in [[point for point in points if point.method == method]]
    ]
    caption = ["Bands are 95% intervals."]
    if metric.higher_is_better is False:
        caption.append("Lower is better.")
    if len(methods) > _MOST_CURVES:
        caption.append(f"These are the best {_MOST_CURVES}; `results --level curve` has them all.")
    return LinePlot(
        title=f"{metric.title} against the size of the training set{where}",
        caption=" ".join(caption),
        x_label="Training rows",
        y_label=metric.heading,
        lines=lines,
        log_x=True,
    )


def _finding(steps: list[LastStep], metric: MetricCard, where: str) -> str:
    step = f"Going from {steps[0].other_size:,} to {steps[0].train_size:,} training rows"
    if not (helped := [one.method for one in steps if _verdict(one, metric) == "yes"]):
        return f"{step} gave no method a gain{where} that a paired test can tell from noise."
    named = listed(helped) if len(helped) <= _MOST_CURVES else f"{len(helped)} methods"
    return f"{step} still helped {named}{where}, so more data may help further."


def _table(steps: list[LastStep], metric: MetricCard, where: str) -> Table:
    return Table(
        title=f"From {steps[0].other_size:,} to {steps[0].train_size:,} training rows{where}",
        caption="Paired, with 95% intervals. The p-values are adjusted for the number of methods.",
        columns=["Method", f"Change in {metric.heading}", "Low", "High", "Adjusted p", "Helped"],
        rows=[
            [one.method, one.difference, one.low, one.high, one.p_adjusted, _verdict(one, metric)]
            for one in steps
        ],
    )


def _verdict(step: LastStep, metric: MetricCard) -> str:
    if not step.difference or step.p_adjusted is None or step.p_adjusted >= ALPHA:
        return "cannot tell"
    return "yes" if (step.difference > 0) == (metric.higher_is_better is not False) else "no"
