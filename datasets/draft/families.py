"""Finding the `files` patterns that give the most people their own file of one sort."""

import glob
import re
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from neurogauge.datasets.draft.file_names import is_lesser_copy, preference
from neurogauge.datasets.draft.templates import Templates
from neurogauge.datasets.formats.text import format_of

_MOST_FAMILIES = 40
_REPEAT = re.compile(r"(?<![^/])ses-[^\W_]+/|_(ses|run)-[^\W_]+")
_PLACE = r"/|\{(?:id|label|site|session)\}"


class Family(NamedTuple):
    pattern: str
    files: dict[str, str]
    """One file of each person who has any."""
    preference: int
    is_lesser: bool


def find_families(templates: Templates) -> list[Family]:
    """Ways to give people their files, the preferred first."""
    sorts: dict[str, list[str]] = defaultdict(list)
    for template in templates:
        sorts[_REPEAT.sub("", template)].append(template)
    sorts = {sort: _runs_or_whole(alike, templates) for sort, alike in sorts.items()}
    people = {
        sort: {key for one in alike for key in templates[one]} for sort, alike in sorts.items()
    }
    order = sorted(sorts, key=lambda sort: (preference(sort), -len(people[sort]), sort))
    families: list[Family] = []
    while order and len(families) < _MOST_FAMILIES:
        members = dict.fromkeys(_widened(order, people))
        taken = [template for sort in members for template in sorts[sort]]
        files = {key: name for template in taken[::-1] for key, name in templates[template].items()}
        first = order[0]
        pattern = _pattern(taken)
        families.append(Family(pattern, files, preference(first), is_lesser_copy(first)))
        order = [sort for sort in order if sort not in members]
    most = max((len(family.files) for family in families), default=0)
    families = [family for family in families if 2 * len(family.files) > most > 1]
    return sorted(families, key=lambda one: (one.preference, one.is_lesser, -len(one.files)))


def _runs_or_whole(alike: list[str], templates: Templates) -> list[str]:
    """XCP-D writes each run and also their concatenation, and a person must not have both."""
    whole = [one for one in alike if "_run-" not in one]
    runs = [one for one in alike if "_run-" in one]
    with_whole, with_runs = (
        {key for one in part for key in templates[one]} for part in (whole, runs)
    )
    if with_whole.isdisjoint(with_runs):
        return alike
    return whole if len(with_whole) >= len(with_runs) else runs


def _widened(order: list[str], people: dict[str, set[str]]) -> list[str]:
    """The first sort and other people's like it, so long as nobody gets a file of a second sort."""
    members, served, pattern = [order[0]], set(people[order[0]]), glob.escape(order[0])
    for sort in order[1:]:
        if _skeleton(sort) != _skeleton(order[0]) or served & people[sort]:
            continue
        if not _covers(pattern, sort):
            wider = _generalise([*members, sort])
            taken = [key for name in people if _covers(wider, name) for key in people[name]]
            if len(taken) > len(set(taken)):
                continue
            pattern = wider
        members.append(sort)
        served |= people[sort]
    return members


def _pattern(taken: list[str]) -> str:
    """The narrowest glob for these templates, whose sessions and runs may differ or be lacking."""
    if len({template.count("/") for template in taken}) > 1:
        flat = _pattern([re.sub(r"(?<![^/])ses-[^\W_]+/", "", one) for one in taken])
        place = next(one.split("/ses-")[0].count("/") for one in taken if "/ses-" in one)
        parts = flat.split("/")
        return "/".join([*parts[: place + 1], "**", *parts[place + 1 :]])
    # Each kind of repeat is opened in its own place, so that what lies between still counts.
    opened = taken
    for entity in ("ses", "run"):
        found = re.compile(rf"(?<![^/_]){entity}-[^\W_]+")
        if len({value for one in taken for value in found.findall(one)}) > 1:
            opened = [found.sub(f"{entity}-\0", one) for one in opened]
    return re.sub(r"\*+", "*", _generalise(sorted(set(opened))).replace("\0", "*"))


def _skeleton(template: str) -> tuple[object, ...]:
    return re.findall(_PLACE, template), format_of(Path(template)), preference(template)


def _covers(pattern: str, template: str) -> bool:
    return pattern.count("/") == template.count("/") and fnmatchcase(template, pattern)


def _generalise(templates: list[str]) -> str:
    pattern = ""
    for parts in zip(*(re.split(f"({_PLACE})", name) for name in templates), strict=True):
        if len(set(parts)) == 1:
            pattern += glob.escape(parts[0])
        else:
            head = "".join(shared_start(parts))
            tail = "".join(shared_start([part[len(head) :][::-1] for part in parts]))[::-1]
            pattern += f"{glob.escape(head)}*{glob.escape(tail)}"
    return pattern


def shared_start(texts: Sequence[Sequence[str]]) -> list[str]:
    """The letters, or the words, that all of them start with."""
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return [letters[0] for letters in alike]
