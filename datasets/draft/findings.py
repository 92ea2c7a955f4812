"""What was found for one modality."""

from collections.abc import Set
from dataclasses import dataclass, field
from typing import NamedTuple

from neurogauge.datasets.draft.lines import DraftLine
from neurogauge.datasets.formats.spelling import Value


@dataclass(frozen=True)
class DraftedModality:
    name: str
    kind: str
    keys: Set[str]
    """Who has it."""
    lines: list[DraftLine]
    missing: list[Value] = field(default_factory=list)
    """The codes for a missing value that it holds."""
    copies: list[str] = field(default_factory=list)
    """The IDs of people whose data repeats someone else's."""
    session: str | None = None
    """The column of visits, where it has a row or a file for each."""

    @property
    def names_sites(self) -> bool:
        return any(line.key == "files" and "{site}" in line.value for line in self.lines)


class DraftedCohort(NamedTuple):
    lines: list[DraftLine]
    """The keys that every modality shares."""
    modalities: list[DraftedModality]
    split: str
    is_regression: bool = False
