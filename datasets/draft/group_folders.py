"""Cohorts without a participants table, whose files lie in a folder for each group."""

import re
from collections import defaultdict
from typing import NamedTuple

from neurogauge.datasets.draft.templates import Templates
from neurogauge.datasets.formats.spelling import is_control

_MOST_GROUPS = 8
_FEWEST_PEOPLE = 3
_BIDS_ID = re.compile(r"(?<![^\W_])sub-[^\W_]+")
_NUMBERED_WORD = re.compile(r"[^\W_]*\d[^\W_]*")
_SITE = re.compile(r"site|cent(er|re)|scanner", re.IGNORECASE)


class GroupFolders(NamedTuple):
    templates: Templates
    """Each person is known by their folders and their ID."""
    labels: list[str]
    sites: list[str]


def find_group_folders(files: list[str]) -> GroupFolders | None:
    ids = _ids(files)
    levels: dict[int, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for name, person in ids.items():
        for depth, folder in enumerate(name[: name.index(person)].split("/")[:-1]):
            levels[depth][folder].add(person)
    groups = {
        depth: sorted(folder for folder, people in folders.items() if len(people) >= _FEWEST_PEOPLE)
        for depth, folders in levels.items()
    }
    groups = {depth: names for depth, names in groups.items() if len(names) > 1}
    sites = [depth for depth, names in groups.items() if all(map(_SITE.search, names))]
    candidates = [
        depth for depth in groups if depth not in sites and len(groups[depth]) <= _MOST_GROUPS
    ]
    if not candidates:
        return None
    label = max(candidates, key=lambda depth: any(map(is_control, groups[depth])))
    places = {label: "{label}"} | dict.fromkeys(sites[:1], "{site}")
    templates: Templates = defaultdict(dict)
    for name, person in ids.items():
        parts = re.sub(rf"(?<![^\W_]){re.escape(person)}(?![^\W_])", "{id}", name).split("/")
        if all(depth < len(parts) - 1 and parts[depth] in groups[depth] for depth in places):
            key = "/".join([*(parts[depth] for depth in places), person])
            templates["/".join(places.get(at, part) for at, part in enumerate(parts))][key] = name
    return GroupFolders(templates, groups[label], groups[sites[0]] if sites else [])


def _ids(files: list[str]) -> dict[str, str]:
    """Each file's BIDS subject, or else the numbered word that varies most among its namesakes."""
    ids = {name: found[0] for name in files if (found := _BIDS_ID.search(name))}
    namesakes = defaultdict(list)
    for name in (name for name in files if name not in ids):
        namesakes[_NUMBERED_WORD.sub("0", name)].append(name)
    for names in namesakes.values():
        if words := list(zip(*map(_NUMBERED_WORD.findall, names), strict=True)):
            ids |= dict(zip(names, max(words, key=lambda word: len(set(word))), strict=True))
    return ids
