"""Giving each row of a roster its data: one item, or a row for each of several scans."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from neurogauge.core.dataset import Exclusion
from neurogauge.datasets.cohort.entries import RosterEntry
from neurogauge.datasets.cohort.exclusion import REASON, is_excluded
from neurogauge.datasets.cohort.roster import Roster
from neurogauge.datasets.cohort.scans import ENTITIES, field_key, scan_fields, scan_name
from neurogauge.datasets.formats.spelling import id_key
from neurogauge.datasets.problems import Problems


class Item(NamedTuple):
    """A file, or a row of a table."""

    name: str
    owner: str
    """The `id_key` of its owner; blank if it is nobody's."""
    fields: Mapping[str, str]
    """Its session, run, site and label, as far as it states them."""


def candidates(roster: Roster, items: Sequence[Item]) -> list[list[int]]:
    """For each row, the items of its person that do not contradict it, and that fit it best."""
    owned = defaultdict(list)
    for index, item in enumerate(items):
        owned[item.owner].append(index)
    found = []
    for entry in roster.entries:
        fits = {index: _fit(entry, items[index]) for index in owned.get(id_key(entry.subject), ())}
        best = max([0, *fits.values()])
        found.append([index for index, fit in fits.items() if fit == best])
    return found


def assign(
    roster: Roster,
    items: Sequence[Item],
    found: list[list[int]],
    complain: Callable[[str, list[str]], str],
) -> tuple[Roster, list[int]]:
    """A row for each of the items in `found`, and that row's item.

    `complain` words the problem of a row whose items are not told apart by session or run.
    """
    several = [row for row, indices in enumerate(found) if len(indices) > 1]
    Problems(
        complain(roster.entries[row].name, [items[index].name for index in found[row]])
        for row in several
        if not _are_scans([items[index] for index in found[row]])
    ).refuse()
    if not several and all(len(key) == 1 for key in roster.excluded):
        chosen = [indices[0] for indices in found]
        return _noting_shared(roster, chosen), chosen
    varying = [
        field
        for field in ENTITIES
        if any(len({items[index].fields.get(field) for index in found[row]}) > 1 for row in several)
    ]
    rows, chosen, entries, left_out = [], [], [], []
    for row, entry in enumerate(roster.entries):
        for index in sorted(found[row], key=lambda index: _scan(items[index])):
            scan = _as_scan(entry, items[index], varying)
            in_full = _as_scan(entry, items[index], list(ENTITIES))
            if is_excluded(scan.name, roster.excluded) or is_excluded(
                in_full.name, roster.excluded
            ):
                left_out.append(Exclusion(id=scan.name, reason=REASON))
            else:
                rows.append(row)
                chosen.append(index)
                entries.append(scan)
    roster = roster.take(rows)
    people = replace(roster.participants, ids=np.array([entry.name for entry in entries], str))
    roster = replace(
        roster, participants=people, entries=entries, exclusions=(*roster.exclusions, *left_out)
    )
    roster.require_people()
    return _noting_shared(roster.joining([str(row) for row in rows]), chosen), chosen


def _fit(entry: RosterEntry, item: Item) -> int:
    """In how many fields they agree, or -1 if they differ in one."""
    shared = [field for field in entry.fields if item.fields.get(field)]
    agree = all(field_key(entry.fields[key]) == field_key(item.fields[key]) for key in shared)
    return len(shared) if agree else -1


def _scan(item: Item) -> tuple[str, ...]:
    return tuple(field_key(item.fields.get(field, "")) for field in ENTITIES)


def _are_scans(items: list[Item]) -> bool:
    scans = [_scan(item) for item in items]
    stated = {tuple(map(bool, scan)) for scan in scans}
    return len(set(scans)) == len(scans) and len(stated) == 1


def _as_scan(entry: RosterEntry, item: Item, fields: list[str]) -> RosterEntry:
    stated = scan_fields(entry.subject) | entry.fields
    added = {key: item.fields[key] for key in fields if item.fields.get(key) and key not in stated}
    return replace(entry, name=scan_name(entry.name, added), fields=entry.fields | added)


def _noting_shared(roster: Roster, chosen: list[int]) -> Roster:
    shared = sum(count for count in Counter(chosen).values() if count > 1)
    return roster.noting({"data that names no session serves each of its owner's visits": shared})
