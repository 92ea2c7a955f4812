"""What a participants table says about which of its rows are one person's."""

from dataclasses import replace

from neurogauge.core.errors import InputError
from neurogauge.datasets.cohort.entries import Entries
from neurogauge.datasets.cohort.options import CohortOptions
from neurogauge.datasets.cohort.persons import (
    named_after,
    own_to_site,
    person_column,
    person_keys,
)
from neurogauge.datasets.cohort.roster import Roster
from neurogauge.datasets.cohort.scans import likely_person_in_id, person_in_id, scan_fields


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
    is_guessed = not options.person and column != options.group
    restarted = own_to_site(people, persons) if is_guessed else None
    if options.person is False:
        # A site that numbers its own people may still scan one of them twice.
        if restarted:
            roster = roster.joining(restarted)
        if any(scan_fields(item.name) for item in entries.items):
            roster = roster.joining([person_in_id(item.name) for item in entries.items])
        return roster
    if restarted:
        raise InputError(
            f"Column '{column}' has the same values at several sites, often with different "
            f'labels. Set person = "{column}" if those rows are one person, or person = false '
            "if each site numbers its own people."
        )
    if column:
        roster = replace(roster, participants=named_after(people, persons))
    # A name holds the folder where one ID lies in two, and those rows may be two people.
    roster = roster.linking([person_in_id(item.name) for item in entries.items], persons)
    return roster.grouping([likely_person_in_id(item.subject) for item in entries.items])
