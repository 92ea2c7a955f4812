"""Cohorts without a participants table, whose files lie in a folder for each group."""

import re
from collections import defaultdict
from typing import NamedTuple

from neurogauge.datasets.draft.sites import (
    FEWEST_PEOPLE,
    are_named_as_sites,
    hold_other_people,
    might_be_sites,
)
from neurogauge.datasets.draft.templates import Templates
from neurogauge.datasets.formats.spelling import is_control

_MOST_GROUPS = 8
_BIDS_ID = re.compile(r"(?<![^\W_])sub-[^\W_]+")
_NUMBERED_WORD = re.compile(r"[^\W_]*\d[^\W_]*")
_TWO_WORDS = re.compile(r"([^\W_]+)([-_ ])([^\W_]+)")


class GroupFolders(NamedTuple):
    templates: Templates
    """Each person is known by their label, their site and their ID."""
    sites: list[str]
    perhaps_sites: list[str]
    """Folders that hold the same IDs, as those of two atlases do too."""


def find_group_folders(files: list[str]) -> GroupFolders | None:
    ids = _ids(files)
    levels: dict[int, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for name, found in ids.items():
        for depth, folder in enumerate(name[: found.start()].split("/")[:-1]):
            levels[depth][folder].add(found[0])
    groups = {
        depth: sorted(folder for folder, people in folders.items() if len(people) >= FEWEST_PEOPLE)
        for depth, folders in levels.items()
    }
    groups = {depth: names for depth, names in groups.items() if len(names) > 1}
    both = {depth: place for depth, names in groups.items() if (place := _site_and_label(names))}
    candidates = [
        depth
        for depth, names in groups.items()
        if depth in both or (len(names) <= _MOST_GROUPS and not are_named_as_sites(names))
    ]
    if not candidates:
        return None
    label = max(
        candidates,
        key=lambda at: (any(map(is_control, groups[at])), at in both, -len(groups[at]), at),
    )
    places, perhaps = {label: both.get(label, "{label}")}, []
    others = [at for at in groups if at != label and might_be_sites(levels[at])]
    for depth in sorted(others, key=lambda at: not are_named_as_sites(groups[at])):
        if label in both or len(places) > 1:
            break
        if are_named_as_sites(groups[depth]) or hold_other_people(_by_class(ids, depth, label)):
            places[depth], groups[depth] = "{site}", sorted(levels[depth])
        else:
            perhaps = groups[depth]
    templates: Templates = defaultdict(dict)
    sites = set()
    for name, found in ids.items():
        parts = _marked(name, found).split("/")
        if all(depth < len(parts) - 1 and parts[depth] in groups[depth] for depth in places):
            fields = {k: v for at in places for k, v in _fields(places[at], parts[at]).items()}
            sites.add(site := fields.get("{site}", ""))
            template = "/".join(places.get(at, part) for at, part in enumerate(parts))
            templates[template][f"{fields['{label}']}/{site}/{found[0]}"] = name
    named = sorted(sites - {""})
    return GroupFolders(templates, named, [] if named else perhaps)


def _by_class(ids: dict[str, re.Match[str]], depth: int, label: int) -> list[set[str]]:
    """The people in each folder at this depth. Each class may number its own from 1."""
    holders = defaultdict(set)
    for name, found in ids.items():
        if len(folders := name.split("/")[:-1]) > max(depth, label):
            holders[folders[depth]].add(f"{folders[label]}/{found[0]}")
    return list(holders.values())


def _site_and_label(names: list[str]) -> str | None:
    """The pattern of folders such as `Oxford_HC`, `Oxford_SZ` and `Berlin_HC`."""
    words = [found.groups() for name in names if (found := _TWO_WORDS.fullmatch(name))]
    if len(words) < len(names) or len(marks := {mark for _, mark, _ in words}) > 1:
        return None
    firsts, lasts = ({each[at] for each in words} for at in (0, 2))
    if min(len(firsts), len(lasts)) < 2 or len(names) <= max(len(firsts), len(lasts)):
        return None
    if any(map(is_control, lasts)):
        return marks.pop().join(["{site}", "{label}"])
    return marks.pop().join(["{label}", "{site}"]) if any(map(is_control, firsts)) else None


def _fields(place: str, folder: str) -> dict[str, str]:
    fields = re.findall(r"\{\w+\}", place)
    values = re.split("[-_ ]", folder) if len(fields) > 1 else [folder]
    return dict(zip(fields, values, strict=True))


def _marked(name: str, found: re.Match[str]) -> str:
    """With `{id}` from where the ID first stands. A folder above may bear the same number."""
    start = name.rfind("/", 0, found.start()) + 1
    return name[:start] + re.sub(rf"(?<![^\W_]){found[0]}(?![^\W_])", "{id}", name[start:])


def _ids(files: list[str]) -> dict[str, re.Match[str]]:
    """Each file's BIDS subject, or else the numbered word that varies most among its namesakes."""
    ids = {name: found for name in files if (found := _BIDS_ID.search(name))}
    namesakes = defaultdict(list)
    for name in (name for name in files if name not in ids):
        namesakes[_NUMBERED_WORD.sub("0", name)].append(name)
    for names in namesakes.values():
        if words := list(zip(*map(_NUMBERED_WORD.finditer, names), strict=True)):
            most = max(words, key=lambda word: len({found[0] for found in word}))
            ids |= dict(zip(names, most, strict=True))
    return ids
