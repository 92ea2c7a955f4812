"""The tables that `results` exports and that `run` prints."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from neurogauge.core.errors import InputError, suggest
from neurogauge.core.figures import Table
from neurogauge.core.numbers import count, duration, fixed, interval, timing
from neurogauge.core.publication import marks
from neurogauge.core.scores import CalibrationBin, Score, SubgroupScore, VariantComparison
from neurogauge.core.summary import Board, Summary
from neurogauge.reports import caveats
from neurogauge.reports.formats import TableValue, format_table, one_line
from neurogauge.reports.ranking import SITE_WARNINGS, Ranking, Row, rankings

_Record = dict[str, TableValue]
_SCORE = ["test_set", "method", "metric", "value", "low", "high"]
_PAIR = ["test_set", "metric", "method", "other", "difference", "low", "high", "p", "p_adjusted"]


def table_of(title: str, columns: Mapping[str, Sequence[TableValue]], caption: str = "") -> Table:
    """A table of those columns that hold anything."""
    used = {name: cells for name, cells in columns.items() if set(cells) - {None, ""}}
    rows = [list(row) for row in zip(*used.values(), strict=True)]
    return Table(title=title, caption=caption, columns=list(used), rows=rows)


def _scores(board: Board) -> Iterator[_Record]:
    for ranking in rankings(board):
        for row in ranking.rows:
            cost, chance = row.entry.cost, ranking.against_chance.get(row.name)
            shared: _Record = {
                "test_set": ranking.test_set,
                "method": row.name,
                "status": row.entry.status,
                "fit_seconds": cost.fit_seconds if cost else None,
                "timing": timing(cost, row.entry) if cost else "",
                "marks": " ".join(row.marks),
                "tied_with_best": bool(row.standing and row.standing.tied_with_best),
                "beats_chance": chance.beats_chance if chance else None,
            }
            if row.entry.failures:
                yield {**shared, "metric": ranking.metric.name}
            for score in row.scores.values():
                yield {**vars(score), **shared}


def _sites(board: Board) -> Iterator[_Record]:
    for record in _marked(board, board.statistics.sites):
        yield {**record, "status": "ok"}
    for entry in board.entries:
        if entry.failures:
            own = " ".join(marks(board, entry.method))
            yield {"method": entry.method.name, "status": entry.status, "marks": own}


def _comparisons(board: Board) -> Iterator[_Record]:
    marked = {entry.method.name: marks(board, entry.method) for entry in board.entries}
    for pair in board.statistics.comparisons:
        either = dict.fromkeys([*marked.get(pair.method, ()), *marked.get(pair.other, ())])
        planning = {"detectable": pair.detectable, "n_needed": pair.n_needed}
        yield {**vars(pair), **planning, "marks": " ".join(either)}


def _marked(
    board: Board, rows: Sequence[Score | SubgroupScore | VariantComparison | CalibrationBin]
) -> Iterator[_Record]:
    marked = {entry.method.name: " ".join(marks(board, entry.method)) for entry in board.entries}
    return ({**vars(row), "marks": marked.get(row.method)} for row in rows)


def _cohort(board: Board) -> Iterator[_Record]:
    table, marked = board.cohort.table, " ".join(marks(board))
    for row in table.rows:
        yield {**dict(zip(table.columns, row, strict=True)), "marks": marked}


LEVELS: dict[str, tuple[Callable[[Board], Iterator[_Record]], list[str]]] = {
    "summary": (
        _scores,
        [
            *_SCORE,
            "fit_seconds",
            "status",
            "n",
            "undefined",
            "timing",
            "tied_with_best",
            "beats_chance",
        ],
    ),
    "sites": (_sites, ["test_set", "site", *_SCORE[1:], "n", "undefined", "status"]),
    "comparisons": (
        _comparisons,
        [*_PAIR, "n", "wins", "losses", "note", "detectable", "n_needed"],
    ),
    "variants": (
        lambda board: _marked(board, board.statistics.variants),
        [*_SCORE[:3], "other_variant", *_PAIR[4:], "n"],
    ),
    "subgroups": (
        lambda board: _marked(board, board.statistics.subgroups),
        [*_SCORE[:3], "covariate", "level", *_SCORE[3:], "n", "p", "p_adjusted"],
    ),
    "curve": (
        lambda board: _marked(board, board.curve.points if board.curve else []),
        [*_SCORE[:3], "train_size", *_SCORE[3:], "n"],
    ),
    "calibration": (
        lambda board: _marked(board, board.statistics.calibration),
        ["test_set", "method", "bin", "predicted", "observed", "n"],
    ),
    "cohort": (_cohort, []),
}


def summary_table(summary: Summary, level: str = "summary") -> Table:
    """One long table over all boards. `marks` says synthetic, transductive or unverified."""
    return boards_table(summary.boards, level)


def boards_table(boards: list[Board], level: str) -> Table:
    if level not in LEVELS:
        raise InputError(f"There is no level '{level}'. {suggest(level, LEVELS)}")
    records, columns = LEVELS[level]
    if level == "cohort":
        columns = list(dict.fromkeys(name for b in boards for name in b.cohort.table.columns))
    columns = [*columns, "marks"]
    rows: list[list[TableValue]] = [
        [board.benchmark, board.variant, *map(record.get, columns)]
        for board in boards
        for record in records(board)
    ]
    notes = [f"{b.name}: {' '.join(own)}" for b in boards if (own := caveats.of_board(b))]
    return Table(
        title=level.capitalize(),
        caption=" ".join(notes),
        columns=["benchmark", "variant", *columns],
        rows=rows,
    )


def leaderboard_text(summary: Summary) -> str:
    """Each board's main metric, for a terminal."""
    blocks = []
    for board in summary.boards:
        ranked = rankings(board)
        texts = [" ".join(caveats.about_site(ranked[0]))] if ranked and ranked[0].confounded else []
        texts += [warning.text for warning in board.warnings if warning.kind not in SITE_WARNINGS]
        warnings = "".join(f"Warning: {one_line(text)}\n" for text in texts)
        blocks.append("\n".join(map(_ranking_text, ranked)) + warnings)
    return "\n".join(blocks)


def _ranking_text(ranking: Ranking) -> str:
    board = ranking.board
    sizes = [row.main.n for row in ranking.rows if row.main]
    # Without sites, the rows may be images rather than people.
    of_people = board.task.unit == "participant"
    named = board.cohort.sites or board.cohort.people or not of_people
    noun = board.cohort.row_noun if of_people else board.task.unit
    facts = [count(max(sizes), noun) if named else f"n = {max(sizes):,}"] if sizes else []
    facts += ["synthetic data"] if board.cohort.card.synthetic else []
    facts += [] if board.task.ranked else ["not ranked"]
    columns = ["rank", "method", ranking.metric.heading, "95% interval", "fit", "notes"]
    rows = [_row_cells(row, ranking.rivals.get(row.name) == "tied") for row in ranking.rows]
    # A pooled score can be mostly site, so the one that cannot stands beside it.
    for metric in ranking.metrics[1:]:
        if metric.name == "within_site_correlation" or metric == ranking.leading:
            columns.insert(4, metric.title)
            for cells, row in zip(rows, ranking.rows, strict=True):
                score = row.scores.get(metric.name)
                cells.insert(4, fixed(score.value) if score else None)
    table = table_of("", {name: [row[i] for row in rows] for i, name in enumerate(columns)})
    heading = ranking.title + (f": {', '.join(facts)}" if facts else "")
    text = f"{one_line(heading)}\n{format_table(table, 'table')}"
    if left_out := board.statistics.left_out.get(ranking.test_set):
        text += f"{one_line(left_out)}\n"
    return text


def _row_cells(row: Row, tied: bool) -> list[TableValue]:
    entry, standing = row.entry, row.standing
    notes = row.flags
    if entry.failures:
        notes.append(f"failed in {len(entry.failures)} of {count(entry.cells, 'cell')}")
    elif not row.main:
        notes.append("not scored here")
    if tied:
        notes.append("cannot be told from the best")
    if entry.cost and (measured := timing(entry.cost, entry)) != "fresh":
        notes.append(measured)
    return [
        standing.rank if standing else None,
        row.name,
        fixed(row.main.value) if row.main else None,
        interval(row.main) if row.main else None,
        duration(entry.cost.fit_seconds) if entry.cost else None,
        ", ".join(notes),
    ]
