"""Fill in the tables of the README and of docs/results.md from the stored results.

A table stands between `<!-- KIND ARGUMENT... -->` and `<!-- end -->`. An argument of `scores` is
`HEADING=FOLDER/VARIANT/TEST_SET/METRIC`, in which all but the folder may be empty or left out.
"""

import re
import shlex
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from neurogauge.core.numbers import fixed, with_interval
from neurogauge.core.phrases import verdict_of
from neurogauge.core.publication import Publication
from neurogauge.core.scores import Score
from neurogauge.core.summary import Board
from neurogauge.harness.publishing.gathering import gather
from neurogauge.harness.run_folder.reading import RunFolder

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "benchmarks/results"
PAGES = (ROOT / "README.md", ROOT / "docs/results.md")
_BLOCK = re.compile(r"(<!-- (?!end)([^>]+?) -->\n).*?(<!-- end -->)", re.DOTALL)


def filled(page: str) -> str:
    def table(block: re.Match[str]) -> str:
        kind, *arguments = shlex.split(block[2])
        return f"{block[1]}{_markdown(_KINDS[kind](arguments))}{block[3]}"

    return _BLOCK.sub(table, page)


def _scores(arguments: Sequence[str]) -> list[list[str]]:
    """A row for each method, and a column for each argument."""
    columns = {heading: _column(where) for heading, where in (a.rsplit("=", 1) for a in arguments)}
    methods = dict.fromkeys(method for column in columns.values() for method in column)
    rows = [
        [f"`{name}`", *(with_interval(one.get(name)) for one in columns.values())]
        for name in methods
    ]
    return [["Method", *columns], *rows]


def _best(arguments: Sequence[str]) -> list[list[str]]:
    """A row for each argument, with its best method that never sees the test data."""
    rows = [["Benchmark", "Best method", "Score"]]
    for heading, where in (argument.rsplit("=", 1) for argument in arguments):
        method, score = next(one for one in _column(where).items() if "transductive" not in one[0])
        rows.append([heading, f"`{method}`", with_interval(score)])
    return rows


def _curve(arguments: Sequence[str]) -> list[list[str]]:
    board = _board(arguments[0], "")
    assert board.curve, f"{arguments[0]} has no learning curve"
    wanted = board.test_sets[0], board.task.metrics[0].name
    points = [point for point in board.curve.points if (point.test_set, point.metric) == wanted]
    values = {(point.method, point.train_size): point.value for point in points}
    methods, sizes = dict.fromkeys(m for m, _ in values), sorted({size for _, size in values})
    rows = [[f"`{m}`", *(fixed(values.get((m, size))) for size in sizes)] for m in methods]
    return [["Training rows", *(f"{size:,}" for size in sizes)], *rows]


def _findings(arguments: Sequence[str]) -> list[list[str]]:
    [paper] = (one for one in _site().scorecard.papers if one.title == arguments[0])
    findings = paper.figures[0]
    assert findings.kind == "table"
    return [["Finding", "Verdict"], *([str(row[0]), str(row[1])] for row in findings.rows)]


def _tallies(_: Sequence[str]) -> list[list[str]]:
    rows = [
        [paper, ", ".join(f"{n} {verdict_of(n, verdict)}" for verdict, n in tally.items())]
        for paper, tally in _site().scorecard.tallies.items()
    ]
    return [["Paper", "Its findings"], *rows]


def _speed(arguments: Sequence[str]) -> list[list[str]]:
    """A row for each `HEADING=JOB/ALTERNATIVE`, which are how two cells of docs/speed.md begin."""
    lines = (ROOT / "docs/speed.md").read_text("utf-8").splitlines()
    measured = [line.strip("| ").split(" | ") for line in lines if line.count("|") == 7]
    rows = [["Job", "Alternative", "Times as fast"]]
    for heading, wanted in (argument.split("=") for argument in arguments):
        job, rival = wanted.split("/")
        [row] = (one for one in measured if one[0].startswith(job) and one[2].startswith(rival))
        rows.append([heading, row[2], row[4]])
    return rows


def _variants(arguments: Sequence[str]) -> list[list[str]]:
    """A row for each variant of a benchmark, and a column for each method."""
    variants = [board.variant for board in RunFolder(RESULTS / arguments[0]).summary.boards]
    columns = {variant: _column(f"{arguments[0]}/{variant}") for variant in variants}
    methods = list(columns[variants[0]])
    rows = [
        [f"`{v}`", *(with_interval(own.get(name)) for name in methods)]
        for v, own in columns.items()
    ]
    return [["Variant", *(f"`{name}`" for name in methods)], *rows]


_KINDS = {
    "scores": _scores,
    "best": _best,
    "curve": _curve,
    "findings": _findings,
    "tallies": _tallies,
    "variants": _variants,
    "speed": _speed,
}


@cache
def _site() -> Publication:
    return gather(sorted(RESULTS.iterdir()), RESULTS / "no-site")[0]


@cache
def _board(folder: str, variant: str) -> Board:
    boards = RunFolder(RESULTS / folder).summary.boards
    return next(board for board in boards if variant in ("", board.variant, board.benchmark))


def _column(where: str) -> dict[str, Score]:
    """By method, the best first."""
    folder, variant, test_set, name = [*where.split("/"), "", "", ""][:4]
    board = _board(folder, variant)
    metric = next(one for one in board.task.metrics if name in ("", one.name))
    wanted = test_set or board.test_sets[0], metric.name
    scores = [one for one in board.statistics.scores if (one.test_set, one.metric) == wanted]
    scores = [score for score in scores if score.value is not None]
    scores.sort(key=lambda score: score.value or 0, reverse=bool(metric.higher_is_better))
    return {score.method: score for score in scores}


def _markdown(rows: Iterable[Sequence[str]]) -> str:
    head, *body = rows
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *body))


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(filled(path.read_text("utf-8")), "utf-8")
