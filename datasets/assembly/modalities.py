"""One dataset from one for each modality. Whoever has any modality is in."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from neurogauge.core.arrays import Array
from neurogauge.core.dataset import Dataset, Exclusion, Participants
from neurogauge.core.errors import InputError, some
from neurogauge.core.modality import Modality, only
from neurogauge.datasets.assembly.rows import all_people, all_rows
from neurogauge.datasets.cohort.persons import grouped, grouped_rows, linked
from neurogauge.datasets.cohort.roster import SAME_PERSON
from neurogauge.datasets.cohort.scans import scan_key
from neurogauge.datasets.workspace import Workspace

Key = tuple[str, ...]
WITHOUT_MODALITY = "so scored only by methods that can do without it"


def join_modalities(parts: Mapping[str, Dataset], workspace: Workspace) -> Dataset:
    """Data that names no session or run, such as one anatomical scan, serves all its owner's."""
    indexes = {
        name: {scan_key(scan): row for row, scan in enumerate(part.participants.ids.tolist())}
        for name, part in parts.items()
    }
    every = [key for index in indexes.values() for key in index]
    broader = {key[:length] for key in every for length in range(1, len(key))}
    keys = sorted(set(every) - broader)
    sites = _sites_from_folders(parts, indexes)
    is_scored = any(part.participants.target.known.any() for part in parts.values())
    siteless = [key for key in keys if sites and is_scored and key[0] not in sites]
    keys = sorted(set(keys).difference(siteless))
    rows = {name: np.array([_row(key, index) for key in keys]) for name, index in indexes.items()}
    if len(parts) > 1 and np.sum([own >= 0 for own in rows.values()], axis=0).max() == 1:
        examples = (f"'{part.participants.ids[0]}' in {name}" for name, part in parts.items())
        raise InputError(
            f"No two modalities have a row in common. Theirs are like {some(examples)}."
        )

    first = {key: place for place, key in reversed(list(enumerate(every)))}
    people = all_people([part.participants for part in parts.values()])
    without_site = [Exclusion(id=people.ids[first[key]], reason="no site") for key in siteless]
    people = people.take(np.array([first[key] for key in keys]))
    if sites:
        people = replace(people, site=np.array([sites.get(k) or sites.get(k[0], "") for k in keys]))
    persons = (_names_at(part.participants.person, rows[name]) for name, part in parts.items())
    groups = (_names_at(part.participants.group, rows[name]) for name, part in parts.items())
    people = grouped(linked(people, [key[0] for key in keys], *persons), *groups)

    inside = {key[:length] for key in keys for length in range(1, len(key) + 1)}
    left_out = (left for part in reversed(list(parts.values())) for left in part.exclusions)
    exclusions = {left.id: left for left in left_out if scan_key(left.id) not in inside}
    exclusions |= {left.id: left for left in without_site}
    return Dataset(
        people,
        modalities={
            name: _arranged(only(part.modalities), rows[name], workspace)
            for name, part in parts.items()
        },
        exclusions=tuple(exclusions.values()),
        notes=_notes(parts, rows, people),
        card=next(iter(parts.values())).card,
    )


def _sites_from_folders(
    parts: Mapping[str, Dataset], indexes: Mapping[str, Mapping[Key, int]]
) -> dict[Key | str, str]:
    """By scan and by person, where only some modalities' paths name the sites."""
    known = {name: part.participants.site for name, part in parts.items()}
    if all(site is not None for site in known.values()):
        return {}
    found: dict[Key | str, str] = {}
    for name, site in known.items():
        if site is not None:
            for key, row in indexes[name].items():
                found[key] = found[key[0]] = str(site[row])
    return found


def _row(key: Key, index: Mapping[Key, int]) -> int:
    starts = (key[:length] for length in range(len(key), 0, -1))
    return next((index[start] for start in starts if start in index), -1)


def _names_at(names: Array | None, rows: Array) -> list[str]:
    return [] if names is None else np.where(rows >= 0, names[rows], "").tolist()


def _arranged(modality: Modality, rows: Array, workspace: Workspace) -> Modality:
    present, rows = rows >= 0, rows[rows >= 0]
    blocks = modality.blocks
    if not np.array_equal(rows, modality.rows):
        blocks = {
            name: all_rows([[block[row] for row in rows]], workspace)
            for name, block in blocks.items()
        }
    return replace(modality, blocks=blocks, present=None if present.all() else present)


def _notes(
    parts: Mapping[str, Dataset], rows: Mapping[str, Array], people: Participants
) -> dict[str, int]:
    notes = {}
    for name, part in parts.items():
        lacking = int(np.sum(rows[name] < 0))
        notes[f"no {name} data, {WITHOUT_MODALITY}"] = lacking
        for note, count in part.notes.items():
            if note == SAME_PERSON:
                notes[note] = grouped_rows(people)
                continue
            is_common = all(other.notes.get(note) == count for other in parts.values())
            notes[note if is_common else f"{name}: {note}"] = count
    return {note: count for note, count in notes.items() if count}
