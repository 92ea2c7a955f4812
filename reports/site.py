"""The pages of a published site."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from neurogauge.core.figures import Section
from neurogauge.core.kinds import WarningKind
from neurogauge.core.publication import Leaderboard, Publication, Scorecard, run_home
from neurogauge.core.summary import Board, BoardWarning, Cohort, MethodCard
from neurogauge.reports.benchmark import BenchmarkView, Source, benchmark_views
from neurogauge.reports.drawing.key import Key
from neurogauge.reports.formats import TableValue
from neurogauge.reports.history import histories
from neurogauge.reports.pages import render_page
from neurogauge.reports.prose import short_commit
from neurogauge.reports.report import render_report
from neurogauge.reports.scanner import is_brain_cohort
from neurogauge.reports.tables import table_of
from neurogauge.reports.topics.topic import OwnKind, Topic, section_topic

_PAGES = ("index", "scorecard", "methods", "datasets", "history")


@dataclass
class _Card:
    """A method or a cohort, and the benchmarks that have it."""

    about: MethodCard | Cohort
    benchmarks: dict[str, BenchmarkView] = field(default_factory=dict)


def render_site(publication: Publication, code: str = "") -> dict[str, str]:
    """Each page by its path within the site. `code` is the address of the repository."""
    sources = [_source(one, publication) for one in publication.leaderboards]
    sources.sort(key=lambda source: _shelf_order(source.board))
    main_runs = _overview_runs(publication.leaderboards)
    overviews = {
        name: (publication.runs[run].overviews.get(name, []), publication.artefacts[run])
        for name, run in main_runs.items()
    }
    benchmarks = benchmark_views(sources, overviews)
    homes = {one.name: f"benchmark-{one.anchor}.html" for one in reversed(benchmarks)}
    steps = [step for one in publication.leaderboards for step in one.history]
    context = {
        "publication": publication,
        "code": code,
        "benchmarks": benchmarks,
        "homes": homes,
        "main_runs": main_runs,
        "methods": _method_cards(benchmarks),
        "datasets": _dataset_cards(benchmarks),
        "papers": list(_papers(publication.scorecard, homes)),
        "histories": list(histories(publication)),
        "trends": Counter((step.run, step.trend) for step in steps),
        "report_link": _report_link,
        "run_home": run_home,
    }
    pages = {f"{p}.html": render_page(f"site/{p}.html.j2", page=p, **context) for p in _PAGES}
    for benchmark in benchmarks:
        page = f"benchmark-{benchmark.anchor}"
        pages[f"{page}.html"] = render_page(
            "site/benchmark.html.j2", page=page, benchmark=benchmark, **context
        )
    for run, summary in publication.runs.items():
        joined = [
            one.board.benchmark
            for one in publication.leaderboards
            if any(run in runs for runs in one.results.values())
        ]
        back = {"All leaderboards": "index.html"} | {name: homes[name] for name in joined}
        pages[_report_link(run)] = render_report(
            summary,
            publication.artefacts[run],
            publication.site_checks[run],
            {label: f"../../{page}" for label, page in back.items()},
        )
    return pages


def _shelf_order(board: Board) -> tuple[bool, bool, str]:
    """Real brain cohorts first, and generated data last."""
    return board.cohort.card.synthetic, not is_brain_cohort(board), board.benchmark


def _papers(scorecard: Scorecard, homes: Mapping[str, str]) -> Iterator[Topic]:
    """Each claim leads to the benchmarks that measure it."""
    links = {
        words: {name: homes[name] for name in names if name in homes}
        for words, names in scorecard.benchmarks.items()
    }
    for paper in scorecard.papers:
        topic = section_topic(paper, Key())
        yield replace(topic, panels=[replace(panel, links=links) for panel in topic.panels])


def _report_link(run: str) -> str:
    return f"{run_home(run)}/report.html"


def _source(one: Leaderboard, publication: Publication) -> Source:
    board = one.board
    if one.outdated:
        text = (
            f"The figures and verdicts are from run {one.figures}. Since then, later runs have "
            f"replaced the scores of {', '.join(one.outdated)}."
        )
        warning = BoardWarning(kind=WarningKind.OTHER, text=text)
        board = board.model_copy(update={"warnings": [*board.warnings, warning]})
    checks = publication.site_checks[one.figures].about(board)
    standing = [test for test in checks.permutation_tests if test.method not in one.outdated]
    return Source(
        board,
        {method: publication.runs[run].provenance for method, run in one.runs.items()},
        publication.artefacts[one.figures],
        checks.model_copy(update={"permutation_tests": standing}),
        {method: _report_link(run) for method, run in one.runs.items()},
        [replace(section_topic(_origins(one, publication), Key()), kind=OwnKind.ORIGINS)],
    )


def _origins(one: Leaderboard, publication: Publication) -> Section:
    runs = list(dict.fromkeys(one.runs.values()))
    ran = [publication.runs[run].provenance for run in runs]
    columns: dict[str, list[TableValue]] = {
        "Run": list(runs),
        "Date": [provenance.created[:10] for provenance in ran],
        "Commit": [short_commit(provenance) for provenance in ran],
        "Methods": [", ".join(m for m in one.runs if one.runs[m] == run) for run in runs],
        "Command": [provenance.command for provenance in ran],
    }
    paragraphs = [
        f"Comparison key {one.board.comparison_key}; data digest {one.board.cohort.digest}. "
        "A run with this key joins the leaderboard when it is published."
    ]
    for method, others in one.reproductions.items():
        if others:
            paragraphs.append(f"The result of {method} was reproduced by run {', '.join(others)}.")
    if len(runs) > 1:
        paragraphs.append(
            "Figures such as curves come from one run at most. "
            "Each method's name on the leaderboard leads to its own run's report."
        )
    return Section(
        title="Where the results came from",
        paragraphs=paragraphs,
        figures=[table_of("Runs", columns)],
    )


def _overview_runs(leaderboards: Sequence[Leaderboard]) -> dict[str, str]:
    """By benchmark, the run that most of its figures are from."""
    votes = Counter((one.board.benchmark, one.figures) for one in leaderboards)
    return {name: run for (name, run), _ in reversed(votes.most_common())}


def _method_cards(benchmarks: Sequence[BenchmarkView]) -> list[_Card]:
    """By title, with the grids last."""
    cards: dict[tuple[bool, str, str, bool], _Card] = {}
    for benchmark in benchmarks:
        for view in benchmark.boards:
            for method in (entry.method for entry in view.source.board.entries):
                method = _as_grid(method, view.source.board) if method.grid else method
                name = method.use if method.title else method.name
                title = (method.title or name).lower()
                identity = bool(method.grid), title, name, method.unverified
                card = cards.setdefault(identity, _Card(method))
                card.benchmarks[benchmark.anchor] = benchmark
    return [cards[identity] for identity in sorted(cards)]


def _as_grid(method: MethodCard, board: Board) -> MethodCard:
    """One card for all the pipelines of a grid."""
    members = [entry.method for entry in board.entries if entry.method.grid == method.grid]
    works = dict.fromkeys(work for member in members for work in member.citation.splitlines())
    title = f"A grid of {len(members)} pipelines"
    return MethodCard(
        name=method.grid, use=method.grid, grid=method.grid, title=title, citation="\n".join(works)
    )


def _dataset_cards(benchmarks: Sequence[BenchmarkView]) -> list[_Card]:
    cards: dict[tuple[bool, str], _Card] = {}
    for benchmark in benchmarks:
        for cohort in (view.source.board.cohort for view in benchmark.boards):
            identity = cohort.card.synthetic, cohort.card.title or benchmark.name
            cards.setdefault(identity, _Card(cohort)).benchmarks[benchmark.anchor] = benchmark
    return list(cards.values())
