"""Which boards of which runs share a leaderboard, and which result of each method stands there."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from neurogauge.core.summary import Board, Summary
from neurogauge.harness.publishing.lineages import Lineage, lineages
from neurogauge.harness.spec.benchmark import built_in_benchmarks

_Group = dict[str, Board]
"""By run, in the order of publication. The first is the leaderboard's owner."""


@dataclass(frozen=True)
class Contest:
    """A leaderboard before its statistics are merged."""

    heading: Board
    """The owner's board, under a name that no other leaderboard has."""
    boards: _Group
    methods: dict[str, Lineage]


def contests(runs: Mapping[str, Summary]) -> dict[str, Contest]:
    """By name. `runs` are in the order of publication, and the first under a name keeps it."""
    found: dict[str, Contest] = {}
    for group in _groups(runs):
        run, heading = next(iter(group.items()))
        if heading.name in found:
            note = "Its data, folds or confound adjustment differ from the first of this name."
            update = {
                "variant": f"{heading.variant}, as of run {run}",
                "description": f"{heading.description} {note}",
            }
            heading = heading.model_copy(update=update)
        found[heading.name] = Contest(heading, group, lineages(group, runs))
    return found


def _groups(runs: Mapping[str, Summary]) -> list[_Group]:
    """Variants of one run may share a key, as when only parameters differ. They stay apart."""
    groups: list[_Group] = []

    def open_to(run: str, board: Board) -> list[_Group]:
        return [g for g in groups if run not in g and _terms(_owner(g)) == _terms(board)]

    for run, summary in runs.items():
        variants = Counter(board.benchmark for board in summary.boards)
        strangers = []
        for board in summary.boards:
            known = [g for g in open_to(run, board) if board.name in (b.name for b in g.values())]
            if known:
                known[0][run] = board
            else:
                strangers.append(board)
        for board in strangers:
            others = [g for g in open_to(run, board) if _may_join(board, _owner(g))]
            # One variant of a series belongs with its series, unless the host has its namesake.
            namesakes = [g for g in others if _owner(g).variant == board.variant]
            candidates = Counter(_owner(group).benchmark for group in others)
            lone = [g for g in others if candidates[_owner(g).benchmark] == 1]
            if hosts := namesakes or (lone if variants[board.benchmark] == 1 else []):
                hosts[0][run] = board
            else:
                groups.append({run: board})
    return groups


def _terms(board: Board) -> tuple[str, str, bool]:
    return board.comparison_key, board.confounds, board.task.ranked


def _may_join(board: Board, host: Board) -> bool:
    """Each built-in benchmark keeps leaderboards of its own, even on another's data and folds."""
    names = {board.benchmark, host.benchmark}
    return len(names) == 2 and not names <= built_in_benchmarks().keys()


def _owner(group: _Group) -> Board:
    return next(iter(group.values()))
