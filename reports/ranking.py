"""A board's results on one test set, in the order and with the marks that every view shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from neurogauge.core.audit import PermutationTest, SiteSignal
from neurogauge.core.kinds import WarningKind
from neurogauge.core.phrases import in_words
from neurogauge.core.publication import led_by, marks
from neurogauge.core.scores import ChanceTest, Comparison, MetricCard, Score, Standing
from neurogauge.core.summary import DEFAULT_VARIANT, Board, Entry, MethodCard

MARKS = {
    "synthetic": "Generated data: says nothing about patients.",
    "transductive": "Saw the test sites' unlabelled data.",
    "unverified": "Imported predictions, which the harness did not make.",
}
SITE_WARNINGS = (WarningKind.SITE_CONFOUNDED, WarningKind.SITE_SHORTCUT)
WITHIN_SITE_CHANCE = {"within_site_auc": 0.5, "within_site_correlation": 0.0}
"""The metrics that knowing the site cannot raise, and what chance scores on them."""


@dataclass(frozen=True)
class Row:
    entry: Entry
    scores: dict[str, Score]
    """By metric."""
    main: Score | None
    standing: Standing | None
    marks: list[str]

    @property
    def name(self) -> str:
        return self.entry.method.name

    @property
    def flags(self) -> list[str]:
        return flags(self.entry.method, self.marks)


@dataclass(frozen=True)
class Ranking:
    board: Board
    test_set: str
    rows: list[Row]
    """Best first and failures last; in the benchmark's order where the task is not ranked."""
    several: bool
    """Whether the board has other test sets."""
    permutation_tests: Sequence[PermutationTest] = ()
    site_signals: Sequence[SiteSignal] = ()

    @property
    def confounded(self) -> bool:
        return any(warning.kind in SITE_WARNINGS for warning in self.board.warnings)

    @property
    def within_site(self) -> MetricCard | None:
        return next((m for m in self.board.task.metrics if m.name in WITHIN_SITE_CHANCE), None)

    @property
    def leading(self) -> MetricCard | None:
        """Where site is confounded, the metric to read before the main one."""
        return (
            self.within_site if self.confounded and self.within_site in self.metrics[1:] else None
        )

    @property
    def metric(self) -> MetricCard:
        return self.board.task.metrics[0]

    @property
    def metrics(self) -> list[MetricCard]:
        """Those on which some method has a value, the main one first."""
        scores = [score for row in self.rows for score in row.scores.values()]
        defined = {score.metric for score in scores if score.value is not None}
        # Where each fold is a site, this one only repeats the AUC.
        auc, within = (
            [s.value for s in scores if s.metric == m] for m in ("auc", "within_site_auc")
        )
        defined -= {"within_site_auc"} if auc == within else set()
        return [self.metric, *(m for m in self.board.task.metrics[1:] if m.name in defined)]

    @property
    def best(self) -> Row | None:
        return next((row for row in self.rows if row.standing), None)

    @property
    def tried(self) -> int:
        """How many methods had a chance to come first by luck."""
        return max(1, sum(row.entry.method.use != "chance" for row in self.rows if row.standing))

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """On the main metric, each with the higher placed method first."""
        place = {row.name: index for index, row in enumerate(self.rows)}
        pairs = [
            led_by(min(pair.method, pair.other, key=place.__getitem__), pair)
            for pair in self.board.statistics.comparisons
            if (pair.test_set, pair.metric) == (self.test_set, self.metric.name)
            and {pair.method, pair.other} <= place.keys()
        ]
        return sorted(pairs, key=lambda pair: (place[pair.method], place[pair.other]))

    @cached_property
    def rivals(self) -> dict[str, Literal["tied", "behind", "untested"]]:
        """How each other ranked method stands to the best."""
        best = self.best.name if self.best else None
        tested = {p.other for p in self.comparisons if p.method == best and p.p is not None}
        return {
            row.name: ("tied" if row.standing.tied_with_best else "behind")
            if row.name in tested
            else "untested"
            for row in self.rows
            if row.standing and row.name != best
        }

    @property
    def ties_by_hsu(self) -> bool:
        """Runs of format 1 decided them from all pairs, and their standings have no p."""
        return any(standing.p is not None for standing in self.board.statistics.standings)

    @property
    def against_chance(self) -> dict[str, ChanceTest]:
        tests = self.board.statistics.against_chance
        return {test.method: test for test in tests if test.test_set == self.test_set}

    @property
    def variant(self) -> str:
        return self.board.variant

    @property
    def setting(self) -> str:
        """What sets this apart from the benchmark's other rankings."""
        variant = [self.board.variant] if self.board.variant != DEFAULT_VARIANT else []
        test_set = [self.test_set] if self.several else []
        return " · ".join(variant + test_set) or self.board.variant

    @property
    def title(self) -> str:
        return self.titled(self.board.name)

    def titled(self, title: str) -> str:
        """With the test set, where the board has others."""
        return f"{title}, on {self.test_set_phrase}" if self.several else title

    @property
    def test_set_phrase(self) -> str:
        return in_words(self.test_set)

    @property
    def where(self) -> str:
        """The same as `setting`, for a sentence."""
        variant = (
            [f"in the variant “{self.board.variant}”"]
            if self.board.variant != DEFAULT_VARIANT
            else []
        )
        return ", ".join(variant + ([f"on {self.test_set_phrase}"] if self.several else []))


def flags(method: MethodCard, marked: list[str]) -> list[str]:
    """The marks to put after a method's name: its own, unless the name already has them."""
    return [mark for mark in marked if mark != "synthetic" and f"({mark})" not in method.name]


def rankings(
    board: Board, tests: Sequence[PermutationTest] = (), signals: Sequence[SiteSignal] = ()
) -> list[Ranking]:
    """One for each test set that has scores; if none has, one in which all methods failed."""
    scores: dict[tuple[str, str], dict[str, Score]] = {}
    for score in board.statistics.scores:
        scores.setdefault((score.test_set, score.method), {})[score.metric] = score
    standings = {(s.test_set, s.method): s for s in board.statistics.standings if board.task.ranked}

    def row(test_set: str, entry: Entry) -> Row:
        key = (test_set, entry.method.name)
        own = scores.get(key, {})
        main = own.get(board.task.metrics[0].name)
        return Row(entry, own, main, standings.get(key), marks(board, entry.method))

    scored = {test_set for test_set, _ in scores}
    names = [name for name in board.test_sets if name in scored] or board.test_sets[:1]
    return [
        Ranking(
            board,
            name,
            sorted((row(name, e) for e in board.entries), key=_place),
            len(names) > 1,
            [test for test in tests if test.test_set == name],
            signals,
        )
        for name in names
    ]


def _place(row: Row) -> tuple[bool, bool, int]:
    return bool(row.entry.failures), row.standing is None, row.standing.rank if row.standing else 0
