"""What equal names in two cohorts mean: nothing, unless one table lists both cohorts."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from neurogauge.core.dataset import Dataset, Participants
from neurogauge.core.errors import InputError, some
from neurogauge.datasets.assembly.request import CohortSource
from neurogauge.datasets.cohort.patterns import find_tables
from neurogauge.datasets.cohort.persons import alone
from neurogauge.datasets.cohort.scans import person_in_id
from neurogauge.datasets.workspace import Workspace


def have_one_listing(one: CohortSource, other: CohortSource, workspace: Workspace) -> bool:
    """Whether equal IDs are the same person, since both cohorts take them from one place."""
    ours, theirs = (_listings(each, replace(workspace, base=each.base)) for each in (one, other))
    return not ours.isdisjoint(theirs)


def _listings(source: CohortSource, workspace: Workspace) -> set[Path]:
    """The tables that list its people or, without any, its files' paths as far as the ID."""
    if source.plugin:
        return set()
    if tables := source.options.get("participants"):
        return {path.resolve() for path in find_tables(_as_list(tables), workspace)}
    found = set()
    for keys in (source.options, *(own for _, own in source.modalities.values())):
        for pattern in _as_list(keys.get("files", [])):
            if "{" in pattern:
                start = Path(pattern.partition("{id}")[0] + "{id}").expanduser()
                found.add((source.base / start).resolve())
            else:
                found |= {path.resolve() for path in workspace.files([pattern])}
    return found


def _as_list(patterns: str | list[str]) -> list[str]:
    return [patterns] if isinstance(patterns, str) else patterns


def named_apart(cohort: Dataset, name: str, earlier: Sequence[Dataset]) -> Dataset:
    """Its families and scanners are its own, whatever they are called."""
    people, prefix = cohort.participants, f"{name}/"
    if people.group is not None:
        people = replace(people, group=np.char.add(prefix, people.group))
    if people.person is not None:
        people = replace(people, person=np.char.add(prefix, people.person))
    for sites in (other.participants.site for other in earlier):
        if people.site is not None and sites is not None:
            renamed = np.char.add(prefix, people.site)
            people = replace(
                people, site=np.where(np.isin(people.site, sites), renamed, people.site)
            )
    return replace(cohort, participants=people)


def refuse_the_same_people(tested: Participants, training: Participants) -> None:
    """Another visit or scan of a training participant is no test."""
    known = {name for names in _names(training) for name in names}
    rows = [row for row, names in enumerate(_names(tested)) if names & known]
    if rows:
        raise InputError(
            f"its IDs come from the dataset's own table or folders, and the training data has the "
            f"same people as {some(tested.ids[rows])}. Choose other people with `keep` or "
            "`exclude`, or give the cohort its own `participants`."
        )


def _names(people: Participants) -> list[set[str]]:
    """Each row's person: by its ID, by name, and by its group unless a column named that."""
    (mark,) = alone([""])
    groups = [""] * len(people) if people.group is None else people.group.tolist()
    persons = [""] * len(people) if people.person is None else people.person.tolist()
    return [
        {person_in_id(name), *(other for other in others if other.startswith(mark))}
        for name, *others in zip(people.ids.tolist(), groups, persons, strict=True)
    ]
