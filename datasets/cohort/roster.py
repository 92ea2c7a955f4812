"""The people whom a loader is to read, and the account of those it leaves out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from neurogauge.core.arrays import Array, Columns
from neurogauge.core.dataset import Dataset, DatasetCard, Exclusion, Participants
from neurogauge.core.errors import InputError
from neurogauge.datasets.cohort.entries import RosterEntry
from neurogauge.datasets.cohort.exclusion import Excluded
from neurogauge.datasets.cohort.persons import grouped, grouped_rows, linked

SAME_PERSON = "rows that may be one person's stay on one side of every split"


@dataclass(frozen=True, eq=False)
class Roster:
    participants: Participants
    entries: Sequence[RosterEntry]
    """What each row's data is found by."""
    listed: frozenset[str]
    """The `id_key` of everyone in the table, those who are left out included."""
    extra: Columns = field(default_factory=dict)
    exclusions: tuple[Exclusion, ...] = ()
    notes: Mapping[str, int] = field(default_factory=dict)
    card: DatasetCard = field(default_factory=DatasetCard)
    excluded: Excluded = frozenset()
    finds_persons: bool = True
    has_repeats: bool = False
    takes_sites_from_files: bool = False

    def __len__(self) -> int:
        return len(self.participants)

    @property
    def ids(self) -> list[str]:
        return self.participants.ids.tolist()

    @property
    def subjects(self) -> list[str]:
        """Each row's ID as the table spells it, which a person's visits share."""
        return [entry.subject for entry in self.entries]

    def take(self, rows: Sequence[int] | Array) -> Self:
        rows = np.asarray(rows, int)
        return replace(
            self,
            participants=self.participants.take(rows),
            entries=[self.entries[row] for row in rows],
            extra={name: values[rows] for name, values in self.extra.items()},
        )

    def keep(self, kept: Sequence[bool] | Array, reason: str, source: str = "") -> Self:
        """Leave out the others, for a reason that is published and so names nobody."""
        kept = np.asarray(kept, bool)
        ids = self.participants.ids[~kept].tolist()
        left_out = (Exclusion(id=name, reason=reason) for name in ids)
        roster = replace(self.take(np.flatnonzero(kept)), exclusions=(*self.exclusions, *left_out))
        roster.require_people(source)
        return roster

    def linking(self, *persons: Sequence[str]) -> Self:
        """Take rows that share a value of any of `persons` for one person's."""
        return self.joining(*persons) if self.finds_persons else self

    def joining(self, *persons: Sequence[str]) -> Self:
        """As `linking`, but for rows that are one person's whatever `person` says."""
        return self._regrouped(linked(self.participants, *persons))

    def grouping(self, namesakes: Sequence[str]) -> Self:
        """Put rows that may or may not be one person's in one group."""
        if not self.finds_persons:
            return self
        return self._regrouped(grouped(self.participants, namesakes))

    def _regrouped(self, people: Participants) -> Self:
        if people is self.participants:
            return self
        return replace(self, participants=people, has_repeats=True)

    def noting(self, notes: Mapping[str, int]) -> Self:
        """Add counts of oddities. A count of zero is dropped."""
        counted = {note: int(count) for note, count in notes.items() if count}
        return replace(self, notes={**self.notes, **counted})

    def require_people(self, source: str = "") -> None:
        people = self.participants
        empty = [name for index, name in enumerate(people.classes) if index not in people.labels]
        if empty or not len(people):
            counts = Counter(exclusion.reason for exclusion in self.exclusions)
            reasons = "; ".join(f"{reason}: {count}" for reason, count in counts.most_common(5))
            where = f" in class '{empty[0]}'" if len(people) else ""
            after = f" after joining {source}" if source else ""
            raise InputError(f"Nobody is left{where}{after}. Left out: {reasons}.")

    def dataset(self, blocks: Columns, **fields: Any) -> Dataset:
        """These people with `blocks`, in this order. `fields` are further fields of `Dataset`."""
        people = self.participants
        notes = {
            f"covariate '{name}' is missing, and is imputed from training data": (
                (values == "").sum() if values.dtype.kind == "U" else np.isnan(values).sum()
            )
            for name, values in people.covariates.items()
        }
        notes |= {f"'{name}' is missing": np.isnan(row).sum() for name, row in self.extra.items()}
        if self.has_repeats:
            notes[SAME_PERSON] = grouped_rows(people)
        return Dataset(
            people,
            {**blocks, **self.extra},
            exclusions=self.exclusions,
            notes=self.noting(notes).notes,
            card=self.card,
            **fields,
        )
