"""Joining by ID, never by order: rows of a second table, and files."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from neurogauge.core.errors import InputError, some
from neurogauge.datasets.cohort.assignment import Item, assign, candidates
from neurogauge.datasets.cohort.ids import owners, refuse_rounded_ids, spelling_clash, word_spans
from neurogauge.datasets.cohort.patterns import FIELDS, FilePattern
from neurogauge.datasets.cohort.persons import FEWEST_PERSONS
from neurogauge.datasets.cohort.roster import Roster
from neurogauge.datasets.cohort.scans import person_in_path, scan_fields
from neurogauge.datasets.formats.spelling import id_key, unify
from neurogauge.datasets.problems import Problems
from neurogauge.datasets.workspace import Workspace


def match_rows(
    roster: Roster, ids: Sequence[str], source: str, sessions: Sequence[str] = ()
) -> tuple[Roster, list[int]]:
    """The people who are among `ids`, and the position of each one there."""
    items = row_items(roster.listed, ids, source, sessions)
    if not any(item.owner for item in items):
        raise InputError(
            f"{source}: none of its IDs ({some(ids, 3)}) is in the participants table "
            f"({some(roster.subjects, 3)})."
        )
    roster, found = _with_data(roster, items, "no data", source)
    roster, rows = assign(roster, items, found, partial(_repeated_rows, source))
    strangers = len({item.name for item in items if item.name and not item.owner})
    decorated = sum(id_key(items[row].name) != items[row].owner for row in rows)
    notes = {
        "data of someone not in the participants table is ignored": strangers,
        "an ID is found as a whole word in a longer name": decorated,
    }
    return roster.noting(notes), rows


def row_items(
    listed: frozenset[str], ids: Sequence[str], source: str, sessions: Sequence[str] = ()
) -> list[Item]:
    """Whose each row is. A decorated name counts only for someone who has no plain one."""
    refuse_rounded_ids(ids, source)
    keys = [id_key(name) for name in ids]
    plain, items, problems = set(keys), [], Problems()
    for row, (name, key) in enumerate(zip(ids, keys, strict=True)):
        if key not in listed:
            found = owners(name, word_spans(name), listed)
            if len(found) > 1 and not plain.issuperset(found):
                whose = some(f"'{name[slice(*span)]}'" for span in found.values())
                problems.append(f"{source}: the row '{name}' could belong to {whose}.")
            key = next((owner for owner in found if owner not in plain or scan_fields(name)), "")
        stated = {"session": sessions[row]} if sessions and sessions[row] else {}
        items.append(Item(name, key, scan_fields(name) | stated))
    problems.refuse()
    return items


def match_files(roster: Roster, pattern: str, workspace: Workspace) -> tuple[Roster, list[Path]]:
    """The people who have a file, and each one's file. Repeat scans become a row each."""
    items, paths, masks = _file_items(roster, pattern, workspace)
    if not any(item.owner for item in items):
        raise InputError(
            f"No file that matches '{pattern}' bears an ID from the participants table. "
            f"The IDs are like {some(roster.subjects, 2)}; the files like "
            f"{some((path.name for path in paths), 2)}."
        )
    roster, found = _with_data(roster, items, "no file", f"'{pattern}'")
    roster, chosen = assign(roster, items, found, _repeated_files)
    if roster.takes_sites_from_files and "{site}" in pattern:
        sites = np.array(unify(items[index].fields["site"] for index in chosen), str)
        roster = replace(roster, participants=replace(roster.participants, site=sites))
    persons = [person_in_path(items[index].name) for index in chosen]
    if len(set(persons)) >= FEWEST_PERSONS:
        roster = roster.linking(persons)
    ignored = masks + sum(not item.owner for item in items)
    roster = roster.noting({"a file that is a mask or belongs to nobody is ignored": ignored})
    return roster, [paths[index] for index in chosen]


def files_of(roster: Roster, pattern: str, workspace: Workspace) -> list[list[Path]]:
    """All the files that match each row, such as the motion files beside its scan."""
    items, paths, _ = _file_items(roster, pattern, workspace)
    return [[paths[index] for index in indices] for indices in candidates(roster, items)]


def _file_items(
    roster: Roster, text: str, workspace: Workspace
) -> tuple[list[Item], list[Path], int]:
    known = {field: [entry.fields.get(field, "") for entry in roster.entries] for field in FIELDS}
    pattern = FilePattern.with_id(text, known)
    files, masks = pattern.find(workspace)
    items, problems = [], Problems()
    for name in files:
        readings = dict(pattern.readings(name))
        found = owners(name, readings, roster.listed)
        if len(found) > 1:
            whose = some(f"'{name[slice(*span)]}'" for span in found.values())
            problems.append(f"{name}: could belong to {whose}. Narrow `files`.")
        owner = next(iter(found), "")
        items.append(
            Item(name, owner, scan_fields(name) | (readings[found[owner]] if owner else {}))
        )
    problems.refuse()
    return items, list(files.values()), masks


def _with_data(
    roster: Roster, items: Sequence[Item], reason: str, source: str
) -> tuple[Roster, list[list[int]]]:
    found = candidates(roster, items)
    wanted = {id_key(entry.subject): entry for entry in roster.entries}
    if not any(found) and (item := next((it for it in items if it.owner in wanted), None)):
        theirs = wanted[item.owner].fields
        field = next(key for key in theirs if item.fields.get(key) not in (None, theirs[key]))
        raise InputError(
            f"{source}: the IDs match, but not the {field}s. '{item.name}' has "
            f"'{item.fields[field]}' where the participants table has '{theirs[field]}'."
        )
    roster = roster.keep([bool(indices) for indices in found], reason, source)
    return roster, list(filter(None, found))


def _repeated_rows(source: str, person: str, names: list[str]) -> str:
    if len(set(map(id_key, names))) > 1:
        return f"{source}: '{person}' has {len(names)} rows: {some(names)}. Keep one of them."
    return spelling_clash(names, source) or (
        f"{source}: the ID '{names[0]}' appears {len(names)} times. If these are visits, name "
        "their column in `session`. Otherwise list the ID in `exclude`."
    )


def _repeated_files(person: str, names: list[str]) -> str:
    return (
        f"'{person}' has {len(names)} files: {some(names)}. Narrow `files` to one a person, or "
        "put {session} in it where a visit is named."
    )
