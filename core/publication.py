"""What the harness and the reports share in publishing results: a site's types, and its rules."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from neurogauge.core.audit import SiteChecks
from neurogauge.core.figures import Section
from neurogauge.core.scores import Comparison, Score
from neurogauge.core.summary import Board, MethodCard, Summary

_ARTEFACT = re.compile(r"[\w-]{1,100}\.(npy|png|nii\.gz)", re.ASCII)

RUNS = "runs"
"""The folder in which a site keeps its runs, and what it must remember between publications."""

Trend = Literal[
    "first",
    "reproduced",
    "within noise",
    "worse, not tested",
    "better, not tested",
    "improvement",
    "regression",
    "failed",
]


@dataclass(frozen=True)
class HistoryPoint:
    """A method's main score on one test set in one run, beside its score before."""

    run: str
    method: str
    test_set: str
    score: Score | None
    change: float | None
    trend: Trend


@dataclass(frozen=True)
class Leaderboard:
    """Each method's standing result among the boards that share a comparison key."""

    board: Board
    runs: Mapping[str, str]
    """By method, the run that its result is from."""
    figures: str
    """The run that the board's sections and verdicts are from."""
    history: Sequence[HistoryPoint]
    outdated: Sequence[str]
    """The methods whose results have been replaced since that run."""
    results: Mapping[str, Sequence[str]]
    reproductions: Mapping[str, Sequence[str]]
    """By method, every run that has it, and the other runs that gave its standing result."""


@dataclass(frozen=True)
class Scorecard:
    rule: str
    papers: Sequence[Section]
    tallies: Mapping[str, Mapping[str, int]]
    """By paper, how many findings have each verdict."""
    measured: bool
    """False if the runs bear on no claim."""
    benchmarks: Mapping[str, Sequence[str]]
    """By the words of a finding, claim or premise, the benchmarks that measure it."""


@dataclass(frozen=True)
class Publication:
    runs: Mapping[str, Summary]
    """By ID, oldest first."""
    leaderboards: Sequence[Leaderboard]
    scorecard: Scorecard
    artefacts: Mapping[str, Path]
    """By run, where its artefacts can be read."""
    site_checks: Mapping[str, SiteChecks]
    """By run, what its audit found."""
    changes: Sequence[str]
    """What the runs that were just added did to the leaderboards."""


def run_home(run: str) -> str:
    """The folder of a run's shareable part, within a site."""
    return f"{RUNS}/{run}"


def artefact_path(folder: Path, name: str) -> Path | None:
    """The file, or None if it is missing or a stranger's name or link leads out of the folder."""
    path = folder / name
    if not _ARTEFACT.fullmatch(name) or folder.is_symlink() or path.is_symlink():
        return None
    return path if path.is_file() else None


def marks(board: Board, *methods: MethodCard) -> list[str]:
    """What must be said wherever a score of these methods appears."""
    applies = {
        "synthetic": board.cohort.card.synthetic,
        "transductive": any(method.transductive for method in methods),
        "unverified": any(method.unverified for method in methods),
    }
    return [mark for mark, yes in applies.items() if yes]


def led_by(method: str, pair: Comparison) -> Comparison:
    """The same comparison with `method` first, if it is one of the two."""
    if pair.other != method:
        return pair
    signed = {"difference": pair.difference, "low": pair.high, "high": pair.low}
    negated = {name: None if value is None else -value for name, value in signed.items()}
    swapped = {"method": method, "other": pair.method, "wins": pair.losses, "losses": pair.wins}
    return pair.model_copy(update={**negated, **swapped})
