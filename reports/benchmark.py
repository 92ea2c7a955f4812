"""A benchmark with all its variants, as the report and the site both show it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path

from neurogauge.core.audit import SiteChecks
from neurogauge.core.figures import Section
from neurogauge.core.kinds import SectionKind
from neurogauge.core.summary import Board, Provenance
from neurogauge.reports import caveats
from neurogauge.reports.audit import with_checks
from neurogauge.reports.drawing.key import Key, shared_pens
from neurogauge.reports.drawing.palette import Pen
from neurogauge.reports.leaderboard import LeaderboardView, leaderboard_view
from neurogauge.reports.panels import slug
from neurogauge.reports.ranking import Ranking, rankings
from neurogauge.reports.scanner import is_brain_cohort
from neurogauge.reports.topics.comparisons import comparisons_topic
from neurogauge.reports.topics.cost import cost_topic, machines
from neurogauge.reports.topics.outline import Chapter, Placed, outline
from neurogauge.reports.topics.scores import metrics_topic, sites_topic
from neurogauge.reports.topics.study import cohort_topic, methods_topic
from neurogauge.reports.topics.topic import Topic, section_topic

_MOST_IN_A_GRID = 8


@dataclass(frozen=True)
class Source:
    """A board, and where its results came from."""

    board: Board
    provenances: Mapping[str, Provenance]
    """By method."""
    artefacts: Path | None
    checks: SiteChecks
    links: Mapping[str, str] = field(default_factory=dict)
    """By method, the address of its run's own report."""
    appendices: Sequence[Topic] = ()


@dataclass(frozen=True)
class BoardView:
    source: Source
    anchor: str
    description: str
    """What it adds to its benchmark's."""
    key: Key
    leaderboards: list[LeaderboardView]
    one_machine: bool
    chapters: list[Chapter]

    @property
    def places(self) -> dict[str, Ranking]:
        """The rankings by their anchors."""
        return {
            f"{self.anchor}.set{number}" if number > 1 else self.anchor: one.ranking
            for number, one in enumerate(self.leaderboards, start=1)
        }


@dataclass(frozen=True)
class BenchmarkView:
    name: str
    anchor: str
    title: str
    description: str
    boards: list[BoardView]
    overview: list[Chapter]
    """What spans several variants."""

    @property
    def answering(self) -> list[Placed]:
        """The topics whose answers the page opens with."""
        chapters = [*self.overview, *self.boards[0].chapters]
        return [one for chapter in chapters for one in chapter.topics if one.topic.question]

    @property
    def cohorts_differ(self) -> bool:
        return len({view.source.board.cohort.card.title for view in self.boards}) > 1

    @property
    def shelf(self) -> str:
        """Its group on a site's front page."""
        if not self.ranked:
            return "Demonstrations"
        if self.synthetic:
            return "Synthetic data"
        return (
            "Brain cohorts" if is_brain_cohort(self.boards[0].source.board) else "Other real data"
        )

    @property
    def ranked(self) -> bool:
        return self.boards[0].source.board.task.ranked

    @property
    def synthetic(self) -> bool:
        return any(view.key.synthetic for view in self.boards)

    @property
    def rankings(self) -> list[Ranking]:
        return [one.ranking for view in self.boards for one in view.leaderboards]

    @property
    def has_many_leaderboards(self) -> bool:
        """Too many for one grid, so that each variant has a grid of its test sets."""
        return len(self.boards) > 1 and len(self.rankings) > _MOST_IN_A_GRID

    @property
    def places(self) -> dict[str, Ranking]:
        """The rankings of its opening grid, by their anchors."""
        if self.has_many_leaderboards:
            return {view.anchor: view.leaderboards[0].ranking for view in self.boards}
        return {anchor: one for view in self.boards for anchor, one in view.places.items()}


def benchmark_views(
    sources: Iterable[Source], overviews: Mapping[str, tuple[Sequence[Section], Path]]
) -> list[BenchmarkView]:
    """Ranked benchmarks first. `overviews` gives each one's sections and their artefacts."""
    families: dict[tuple[str, bool], list[Source]] = {}
    for source in sorted(sources, key=lambda source: not source.board.task.ranked):
        families.setdefault((source.board.benchmark, source.board.task.ranked), []).append(source)
    anchors: set[str] = set()
    pens = shared_pens([[source.board for source in family] for family in families.values()])
    views = []
    for (name, _), family in families.items():
        boards = [source.board for source in family]
        anchor = _unique(slug(name), anchors)
        shared = _shared_opening([board.description for board in boards])
        sections, artefacts = overviews.get(name, ((), None))
        notes = list(dict.fromkeys(note for b in boards for note in caveats.of_board(b)))
        key = replace(Key.of(boards, pens, artefacts), caveats=notes)
        spanning = [section_topic(section, key) for section in sections]
        # A lone board's outline has all the topics. The checklist is about the first board.
        first = [p for p in spanning if len(family) == 1 or p.kind == SectionKind.CHECKLIST]
        variants: list[BoardView] = []
        for source in family:
            own = _unique(f"{anchor}--{slug(source.board.variant)}", anchors)
            variants.append(_board_view(source, pens, own, shared, () if variants else first))
        overview = outline(anchor, (), [topic for topic in spanning if topic not in first])
        views.append(
            BenchmarkView(name, anchor, boards[0].title or name, shared, variants, overview)
        )
    return views


def _board_view(
    source: Source, pens: Mapping[str, Pen], anchor: str, shared: str, spanning: Sequence[Topic]
) -> BoardView:
    board, provenances = source.board, source.provenances
    key = replace(Key.of([board], pens, source.artefacts), caveats=caveats.of_board(board))
    ranked = rankings(board, source.checks.permutation_tests, source.checks.site_signals)
    scored = [ranking for ranking in ranked if any(row.main for row in ranking.rows)]
    own = [
        sites_topic(scored, key),
        comparisons_topic(scored, key),
        *(section_topic(with_checks(section, source.checks), key) for section in board.sections),
        metrics_topic(scored, key),
        *(cost_topic(ranking, provenances, key) for ranking in ranked[:1]),
        cohort_topic(board, key),
        methods_topic(ranked, provenances, key),
        *source.appendices,
    ]
    return BoardView(
        source,
        anchor,
        board.description.removeprefix(shared).strip(),
        key,
        [leaderboard_view(ranking, key) for ranking in ranked],
        len(machines(provenances)) == 1,
        outline(anchor, own, spanning),
    )


def _shared_opening(descriptions: Sequence[str]) -> str:
    """The whole sentences with which they all begin."""
    if len(set(descriptions)) == 1:
        return descriptions[0]
    words = zip(*(description.split(" ") for description in descriptions), strict=False)
    common = " ".join(alike[0] for alike in takewhile(lambda w: len(set(w)) == 1, words))
    return common[: (common + " ").rfind(". ") + 1]


def _unique(anchor: str, taken: set[str]) -> str:
    while anchor in taken:
        anchor += "_"
    taken.add(anchor)
    return anchor
