"""The figures of a site's History page."""

from collections.abc import Iterator

from neurogauge.core.figures import AnyFigure, Line, LinePlot, Section
from neurogauge.core.numbers import fixed, with_interval
from neurogauge.core.publication import Leaderboard, Publication
from neurogauge.core.scores import in_sentence
from neurogauge.reports.drawing.key import Key, shared_pens
from neurogauge.reports.formats import TableValue
from neurogauge.reports.prose import short_commit
from neurogauge.reports.tables import table_of
from neurogauge.reports.topics.topic import Topic, section_topic


def histories(publication: Publication) -> Iterator[Topic]:
    """For each leaderboard on which some method has run more than once."""
    for one in publication.leaderboards:
        if len({(step.method, step.test_set) for step in one.history}) < len(one.history):
            figures = [
                figure
                for test_set in dict.fromkeys(step.test_set for step in one.history)
                for figure in _history_figures(one, test_set, publication)
            ]
            section = Section(title=one.board.name, figures=figures)
            yield section_topic(section, Key.of([one.board], shared_pens([[one.board]])))


def _history_figures(one: Leaderboard, test_set: str, publication: Publication) -> list[AnyFigure]:
    number = {run: index for index, run in enumerate(publication.runs, start=1)}
    steps = [step for step in one.history if step.test_set == test_set]
    metric = one.board.task.metrics[0].heading
    title = f"{metric}: {test_set}" if len(one.board.test_sets) > 1 else metric

    def line(method: str) -> Line:
        own = [step for step in steps if step.method == method]
        x, y = [float(number[s.run]) for s in own], [s.score and s.score.value for s in own]
        return Line(name=method, x=x, y=y, style="line-points")

    regressions = [float(number[step.run]) for step in steps if step.trend == "regression"]
    plot = LinePlot(
        title=f"{title}, run by run",
        caption="A bar on the axis marks a run with a regression." if regressions else "",
        x_label="Run",
        y_label=metric,
        lines=[
            line(method) for method in dict.fromkeys(step.method for step in steps if step.score)
        ],
        marks=regressions,
    )
    moved = [step for step in steps if step.trend not in ("first", "reproduced")]
    moved.sort(key=lambda step: -number[step.run])
    columns: dict[str, list[TableValue]] = {
        "Method": [step.method for step in moved],
        "Run": [number[step.run] for step in moved],
        "Commit": [short_commit(publication.runs[step.run].provenance) for step in moved],
        metric: [with_interval(step.score) for step in moved],
        "Change": [None if step.change is None else fixed(step.change, "+") for step in moved],
        "Verdict": [step.trend for step in moved],
    }
    if not moved:
        return [plot]
    table = table_of(f"Changes in {in_sentence(title)}", columns)
    return [plot, table.model_copy(update={"verdict_column": len(table.columns) - 1})]
