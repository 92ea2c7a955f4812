"""The site, the README and the docs show the numbers that `neurogauge results` prints."""

import csv
import html
import io
import re
from collections import defaultdict
from decimal import Decimal

import pytest
from typer.testing import CliRunner

import neurogauge
from neurogauge.cli import app
from scripts.results_tables import PAGES, RESULTS

RUNS = sorted(summary.parent for summary in RESULTS.glob("*/summary.json"))
NUMBER = r"-?\d+\.\d+(?:e-\d+)?"
ESTIMATE = re.compile(rf"({NUMBER})(?:[ (]+({NUMBER}) to ({NUMBER}))?")
FILLED = re.compile(r"<!-- (\w+)[^>]*-->\n(.*?)<!-- end -->", re.DOTALL)


@pytest.fixture(scope="module")
def printed():
    """By benchmark and then by leaderboard: each method's value, low and high for every metric."""
    found = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for run in RUNS:
        text = CliRunner().invoke(app, ["results", str(run), "--format", "csv"]).stdout
        for row in csv.DictReader(io.StringIO(text)):
            board = found[row["benchmark"]][row["variant"], row["test_set"]]
            board[row["method"]].append([row["value"], row["low"], row["high"]])
    return found


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return neurogauge.publish(*RUNS, out=tmp_path_factory.mktemp("site"), quiet=True).parent


def rounds_to(exact, shown):
    half_a_digit = 10.0 ** Decimal(shown).as_tuple().exponent / 2
    return bool(exact) and abs(float(exact) - float(shown)) <= half_a_digit * (1 + 1e-6)


def shows(table, board):
    """Whether each method's estimates, with any intervals, are its own on this leaderboard."""
    return all(
        any(
            all(rounds_to(*pair) for pair in zip(exact, shown, strict=True) if pair[1])
            for exact in board.get(method, ())
        )
        for method, estimates in table.items()
        for shown in estimates
    )


def estimates_in(table):
    """By method. Times, which `results` gives in other units, are left out."""
    rows = {}
    for name, cells in re.findall(
        r'(?s)<th scope="row" class="method">(.*?)</th>(.*?)</tr>', table
    ):
        method = html.unescape(re.sub("</?a[^>]*>", "", name).partition("<")[0].strip())
        cells = re.sub(r'(?s)<td class="(plot"|minor" data-sort).*?</td>', "", cells)
        rows[method] = ESTIMATE.findall(re.sub("<[^>]*>", " ", cells))
    return rows


def leaderboards_in(page):
    tables = re.findall(r'(?s)<table class="sortable (?:leaderboard|unranked).*?</table>', page)
    return [estimates_in(table) for table in tables]


def test_every_leaderboard_of_the_site_is_printed_and_the_reverse(site, printed):
    assert len(printed) == len(RUNS)
    for benchmark, boards in printed.items():
        tables = leaderboards_in((site / f"benchmark-{benchmark}.html").read_text("utf-8"))
        assert tables and all(any(table.values()) for table in tables), benchmark
        for table in tables:
            assert any(shows(table, board) for board in boards.values()), benchmark
        for name, board in boards.items():
            assert any(shows(table, board) for table in tables), (benchmark, name)


def test_the_front_page_shows_printed_scores(site, printed):
    page = (site / "index.html").read_text("utf-8")
    cards = re.findall(r'(?s)<h3><a href="benchmark-([\w-]+)\.html">(.*?)</article>', page)
    assert {benchmark for benchmark, _ in cards} == set(printed)
    assert sum(bool(estimates_in(card)) for _, card in cards) > len(cards) / 2
    for benchmark, card in cards:
        assert any(shows(estimates_in(card), board) for board in printed[benchmark].values())


def test_a_wrong_digit_on_the_site_is_noticed(site, printed):
    page = (site / "benchmark-abide-connectome.html").read_text("utf-8")
    [board] = printed["abide-connectome"].values()
    best = max(own[0] for own in leaderboards_in(page)[0].values())
    for shown in best:
        wrong = page.replace(shown, f"{float(shown) + 0.001:.3f}")
        assert not shows(leaderboards_in(wrong)[0], board)


def written_scores(kind, table):
    """The table's scores, in groups that each come from one leaderboard."""
    head, _, *rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table)
    if kind == "best":
        return [{method: score} for _, method, score in rows]
    if kind == "variants":
        return [dict(zip(head[1:], row[1:], strict=True)) for row in rows]
    return [{row[0]: row[column] for row in rows} for column in range(1, len(head))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_show_printed_scores(page, printed):
    boards = [board for own in printed.values() for board in own.values()]
    groups = [
        {method: ESTIMATE.findall(score) for method, score in group.items()}
        for kind, table in FILLED.findall(page.read_text("utf-8"))
        if kind in ("scores", "best", "variants")
        for group in written_scores(kind, table.splitlines())
    ]
    assert groups and all(any(group.values()) for group in groups)
    assert [group for group in groups if not any(shows(group, board) for board in boards)] == []


def test_the_docs_count_the_findings_as_the_site_does(site):
    page = re.sub(r"\s*(<[^>]*>\s*)+", " ", (site / "index.html").read_text("utf-8"))
    table = dict(FILLED.findall(PAGES[0].read_text("utf-8")))["tallies"].splitlines()[2:]
    assert table
    for paper, tally in (line.strip("| ").split(" | ") for line in table):
        assert re.search(f"{paper} {tally.replace(', ', ' ')} ", page), paper


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_score_or_ratio_is_typed_outside_the_filled_tables(page):
    prose = FILLED.sub("", page.read_text("utf-8"))
    assert re.findall(r"\b\d+\.\d+%|\b0\.\d\d+|\d+ times as", prose) == []
