"""One leaderboard as a page shows it."""

from dataclasses import dataclass, replace

from neurogauge.core.figures import Forest, Span, Table
from neurogauge.core.numbers import count, with_interval
from neurogauge.core.phrases import listed
from neurogauge.core.scores import MetricCard, in_sentence
from neurogauge.reports import caveats
from neurogauge.reports.drawing.intervals import span_axis
from neurogauge.reports.drawing.key import Key
from neurogauge.reports.drawing.svg import Axis
from neurogauge.reports.panels import Export, panel, table_downloads
from neurogauge.reports.ranking import MARKS, Ranking, Row
from neurogauge.reports.tables import boards_table

_METRICS_SHOWN, _METRICS_ACROSS = 3, 8
_METRICS_IN_A_PAPER = 2  # with their intervals, more would divide the table
_BEST_FEW = 4


@dataclass(frozen=True)
class LeaderboardView:
    ranking: Ranking
    axis: Axis
    """In per cent of the column that holds the intervals."""
    others: list[MetricCard]
    """Besides the main metric, and any that leads it."""
    sizes_differ: bool
    notes: list[str]
    downloads: list[Export]

    @property
    def best_few(self) -> list[Row]:
        """For a benchmark's card."""
        return [row for row in self.ranking.rows if row.standing][:_BEST_FEW]

    @property
    def best_few_axis(self) -> Axis:
        return span_axis(_spans(self.ranking, self.best_few))

    @property
    def best_few_note(self) -> str:
        ranking, metric = self.ranking, self.ranking.metric
        note = f"{metric.heading} with 95% intervals"
        if ranking.leading:
            note = f"{ranking.leading.heading}, then pooled {in_sentence(note)}"
        if (ranked := sum(bool(row.standing) for row in ranking.rows)) > _BEST_FEW:
            note += f", for the best {_BEST_FEW} of {ranked} methods"
        if metric.higher_is_better is False:
            note += f". A lower {in_sentence(metric.title)} is better"
        return f"{note}."


def leaderboard_view(ranking: Ranking, key: Key) -> LeaderboardView:
    board = ranking.board
    spans = _spans(ranking, ranking.rows)
    first = [*filter(None, [ranking.leading]), ranking.metric]
    rest = [one for one in ranking.metrics if one not in first]
    metrics = [*first, *sorted(rest, key=lambda one: one != ranking.within_site)][:_METRICS_SHOWN]
    notes = caveats.of_ranking(ranking)
    data = boards_table([board], "summary")
    own_rows = [row for row in data.rows if row[data.columns.index("test_set")] == ranking.test_set]
    table = score_table(ranking, metrics[:_METRICS_IN_A_PAPER], marked=True)
    table = table.model_copy(update={"caption": " ".join([table.caption, *notes])})
    forest = Forest(title=ranking.title, spans=spans, label=ranking.metric.heading)
    return LeaderboardView(
        ranking,
        span_axis(spans),
        metrics[len(first) :],
        len({row.main.n for row in ranking.rows if row.main}) > 1,
        _notes(ranking),
        [
            *panel(forest, replace(key, caveats=notes)).downloads,
            *table_downloads(table, data.model_copy(update={"rows": own_rows})),
        ],
    )


def _spans(ranking: Ranking, rows: list[Row]) -> list[Span]:
    return [
        Span(row.name, row.main.value, row.main.low, row.main.high, _signed(ranking, row))
        for row in rows
        if row.main and row.main.value is not None
    ]


def _signed(ranking: Ranking, row: Row) -> str:
    return f"{with_interval(row.main)} {caveats.sign(ranking, row)}".strip()


def score_table(ranking: Ranking, metrics: list[MetricCard], marked: bool = False) -> Table:
    """Methods by metrics with their intervals; the other way round for very many metrics."""

    def cells(row: Row) -> list[str]:
        own = ["synthetic", *row.flags] if ranking.board.cohort.card.synthetic else row.flags
        name = f"{row.name} ({', '.join(own)})" if marked and own else row.name
        name = f"{name} {caveats.sign(ranking, row)}".strip() if marked else name
        scores = [with_interval(row.scores.get(metric.name)) for metric in metrics]
        if not row.main:
            scores = ["failed" if row.entry.failures else "not scored"] * len(metrics)
        return [name, *scores]

    grid = [["Method", *(metric.heading for metric in metrics)], *map(cells, ranking.rows)]
    if len(metrics) > max(_METRICS_ACROSS, len(ranking.rows)):
        grid = [list(column) for column in zip(*grid, strict=True)]
        grid[0][0] = "Metric"
    title, caption = f"Scores on {ranking.title}", "With 95% intervals."
    if errors := [in_sentence(m.title) for m in metrics if m.higher_is_better is False]:
        caption += f" Lower is better for {listed(errors)}."
    return Table(title=title, caption=caption, columns=grid[0], rows=[*map(list, grid[1:])])


def _notes(ranking: Ranking) -> list[str]:
    notes = []
    if ranking.metric.higher_is_better is False:
        notes.append(f"A lower {in_sentence(ranking.metric.title)} is better.")
    notes += caveats.legend(ranking)
    for mark in dict.fromkeys(m for row in ranking.rows for m in row.marks if m != "synthetic"):
        notes.append(f"{mark.capitalize()}: {in_sentence(MARKS[mark])}")
    if undefined := max((row.main.undefined for row in ranking.rows if row.main), default=0):
        folds = count(undefined, "fold")
        notes.append(f"{ranking.metric.title} is undefined on {folds}, which the mean leaves out.")
    return notes
