"""The standing results of several runs, made into one leaderboard."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, TypeVar

from neurogauge.core.publication import Leaderboard
from neurogauge.core.scores import (
    CalibrationBin,
    ChanceTest,
    Comparison,
    Score,
    SiteScore,
    Statistics,
    SubgroupScore,
)
from neurogauge.core.summary import Board
from neurogauge.harness.publishing.contests import Contest
from neurogauge.harness.publishing.history import history
from neurogauge.harness.publishing.pairs import PairedTests, Result
from neurogauge.harness.statistics.families import adjusted, by_column
from neurogauge.harness.statistics.ranking import standings

NEEDS_RECORDS = "Not tested: a paired test across runs needs both runs' records."

S = TypeVar("S", Score, SiteScore, SubgroupScore, CalibrationBin, ChanceTest)


def leaderboard(contest: Contest, tests: PairedTests) -> Leaderboard:
    heading, group, methods = contest.heading, contest.boards, contest.methods
    standing = {name: one.standing for name, one in methods.items()}
    runs = {name: result.run for name, result in standing.items()}
    sources = [board for run, board in group.items() if run in runs.values()]
    # The figures are those of the owner's run that still has the most results standing.
    counts = Counter(runs.values())
    owner = next(iter(group.values()))
    own = [run for run, board in group.items() if board.name == owner.name]
    figures = max(own, key=lambda run: (bool(counts[run]), len(group[run].entries), counts[run]))
    update: dict[str, Any] = {
        "entries": [
            r.entry.model_copy(update={"method": r.entry.method.model_copy(update={"name": name})})
            for name, r in standing.items()
        ],
        "statistics": _statistics(standing, heading, sources, tests),
        "warnings": list(dict.fromkeys(w for board in sources for w in board.warnings)),
        "sections": group[figures].sections,
    }
    return Leaderboard(
        heading.model_copy(update=update),
        runs,
        figures,
        list(history({name: one.versions for name, one in methods.items()}, heading, tests)),
        outdated=[e.method.name for e in group[figures].entries if runs[e.method.name] != figures],
        results={name: [result.run for result in one.results] for name, one in methods.items()},
        reproductions={name: one.reproductions for name, one in methods.items()},
    )


def _statistics(
    standing: Mapping[str, Result], heading: Board, sources: Sequence[Board], tests: PairedTests
) -> Statistics:
    if len(sources) == 1 and sources[0].task == heading.task and _keep_their_names(standing):
        return sources[0].statistics
    found = Statistics(
        left_out={name: text for b in sources for name, text in b.statistics.left_out.items()},
        scopes={name: scope for b in sources for name, scope in b.statistics.scopes.items()},
        notes=list(dict.fromkeys(note for board in sources for note in board.statistics.notes)),
        # More methods are more tests, so each family is adjusted again.
        comparisons=adjusted(_comparisons(standing, heading, tests), by_column),
    )
    for name, result in standing.items():
        own = result.board.statistics
        found.scores.extend(_renamed(own.scores, result.name, name))
        found.sites.extend(_renamed(own.sites, result.name, name))
        found.subgroups.extend(_renamed(own.subgroups, result.name, name))
        found.calibration.extend(_renamed(own.calibration, result.name, name))
        found.against_chance.extend(_renamed(own.against_chance, result.name, name))
    main = heading.task.metrics[0]
    for test_set in (
        heading.test_sets if heading.task.ranked and main.higher_is_better is not None else ()
    ):
        column = (test_set, main.name)
        scores = [s for s in found.scores if (s.test_set, s.metric) == column]
        pairs = [p for p in found.comparisons if (p.test_set, p.metric) == column]
        chance = [test for test in found.against_chance if test.test_set == test_set]
        found.standings.extend(standings(scores, pairs, bool(main.higher_is_better), chance))
    return found


def _keep_their_names(standing: Mapping[str, Result]) -> bool:
    return all(name == result.name for name, result in standing.items())


def _renamed(scores: Sequence[S], old: str, new: str) -> Iterator[S]:
    return (score.model_copy(update={"method": new}) for score in scores if score.method == old)


def _comparisons(
    standing: Mapping[str, Result], heading: Board, tests: PairedTests
) -> Iterator[Comparison]:
    finished = [name for name, result in standing.items() if not result.entry.failures]
    metric = heading.task.metrics[0].name
    for method, other in combinations(finished, 2):
        names = {"method": method, "other": other}
        untested = {**names, "metric": metric, "difference": None, "n": 0, "note": NEEDS_RECORDS}
        pairs = tests.between(standing[method], standing[other])
        yield from (pair.model_copy(update=names) for pair in pairs)
        if not pairs:
            yield from (Comparison(test_set=name, **untested) for name in heading.test_sets)
