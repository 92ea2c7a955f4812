"""What a participants table says about which of its rows are one person's."""

from dataclasses import replace

from neurogauge.core.errors import InputError
from neurogauge.datasets.cohort.entries import Entries
from neurogauge.datasets.cohort.options import CohortOptions
from neurogauge.datasets.cohort.persons import (
    named_after,
    numbers_restart,
    person_column,
    person_keys,
)
from neurogauge.datasets.cohort.roster import Roster
from neurogauge.datasets.cohort.scans import person_in_id, scan_fields


def find_person_column(entries: Entries, options: CohortOptions) -> str | None:
    """The one that `person` names, or else one that is named like `subject_id`."""
    others = (name for name in options.described if name != options.group)
    return options.person or person_column(entries.sheet, [options.id, *others])


def persons_of(entries: Entries, column: str | None) -> list[str]:
    if column is None:
        return [""] * len(entries)
    return person_keys(entries.column(column), column)


def with_persons(
    roster: Roster, entries: Entries, column: str | None, options: CohortOptions
) -> Roster:
    people, persons = roster.participants, persons_of(entries, column)
    restart = not options.person and column != options.group and numbers_restart(people, persons)
    if options.person is False:
        # A site that numbers its own people may still scan one of them twice.
        if restart and people.site is not None:
            at_site = zip(people.site.tolist(), persons, strict=True)
            roster = roster.joining([f"{site}/{who}" if who else "" for site, who in at_site])
        if any(scan_fields(item.name) for item in entries.items):
            roster = roster.joining([person_in_id(item.name) for item in entries.items])
        return roster
    if restart:
        raise InputError(
            f"Column '{column}' has the same values at several sites, often with different "
            f'labels. Set person = "{column}" if those rows are one person, or person = false '
            "if each site numbers its own people."
        )
    if column:
        roster = replace(roster, participants=named_after(people, persons))
    # A name holds the folder where one ID lies in two, and those rows may be two people.
    roster = roster.linking([person_in_id(item.name) for item in entries.items], persons)
    return roster.grouping([person_in_id(item.subject) for item in entries.items])
