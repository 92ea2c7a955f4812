"""Sites that no column names, and that show only in the paths of tables or of people's files."""

import glob
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Set
from fnmatch import fnmatchcase
from statistics import median
from typing import NamedTuple

from neurogauge.core.errors import some
from neurogauge.datasets.draft.columns import FEWEST_SITES_TO_HOLD_OUT, Roles
from neurogauge.datasets.draft.families import shared_start
from neurogauge.datasets.draft.lines import DraftLine
from neurogauge.datasets.draft.people import IdColumn
from neurogauge.datasets.draft.repeats import contradicted
from neurogauge.datasets.draft.templates import Templates
from neurogauge.datasets.formats.spelling import category_key, id_key, is_control

FEWEST_PEOPLE = 3
_MOST_SHARED = 0.1
_SITE = re.compile(r"site|cent(er|re)|scanner", re.IGNORECASE)
_SOMETHING_ELSE = re.compile(
    r"(ses|run|task)-.*|(session|visit|wave|time_?point|tp|run|part|fold)[-_ ]?\d+|pre|post"
    r"|baseline|follow.?up.*|train(ing)?|test(ing)?|val(idation)?|(fe)?males?|(wo)?men",
    re.IGNORECASE,
)

Holders = Mapping[str, Set[str]]
"""Folders or tables by name, and the IDs in each."""


class Sites(NamedTuple):
    names: list[str]
    tables: str = ""
    """The pattern of the participants tables, where each site has its own."""
    is_readable: bool = True
    """Whether a key can take the sites from where they are named."""

    @property
    def line(self) -> DraftLine:
        seen = f"CHECK: {some(self.names, 12)}"
        if not self.is_readable:
            advice = "If they are, add a column of sites to the table, and name it here."
            return DraftLine("site", "site", f"{seen} might be sites. {advice}", active=False)
        advice = "If they are not, remove this line and put * in place of {site}."
        return DraftLine("site", "site", f"{seen} are taken for sites. {advice}")


def split_for(sites: list[str]) -> str:
    return "leave-site-out" if len(sites) >= FEWEST_SITES_TO_HOLD_OUT else "k-fold"


def are_named_as_sites(names: Iterable[str]) -> bool:
    return all(map(_SITE.search, names))


def might_be_sites(holders: Holders, labels: Iterable[str] = ()) -> bool:
    """Several that are large enough, and not named as visits, classes or halves of a split."""
    classes = set(map(category_key, labels))
    if len(holders) < 2 or median(map(len, holders.values())) < FEWEST_PEOPLE:
        return False
    return not any(
        _SOMETHING_ELSE.fullmatch(name) or is_control(name) or category_key(name) in classes
        for name in holders
    )


def hold_other_people(held: Collection[Set[str]]) -> bool:
    """Folders of two atlases or two pipelines hold the same IDs."""
    return sum(map(len, held)) <= (1 + _MOST_SHARED) * len(set().union(*held))


def sites_of_tables(people: IdColumn, files: list[str]) -> Sites | None:
    """Where the participants are listed in one table for each site."""
    roles, ids = Roles(people.table, people.name), people.table.text(people.name)
    if roles.site or not (found := _pattern(people.paths)):
        return None
    pattern, names = found
    holders = dict(zip(names, people.keys_by_table, strict=True))
    if not might_be_sites(holders, _labels(people)):
        return None
    # Each site may number its own people from 1, and their rows then disagree.
    restart = 4 * len(contradicted(people.table, ids, roles.described)) > len(people.keys)
    if not (hold_other_people(holders.values()) or restart or are_named_as_sites(names)):
        return None
    wildcard = pattern.replace("{site}", "*")
    matches = [n for n in files if n.count("/") == wildcard.count("/") and fnmatchcase(n, wildcard)]
    is_exact = matches == people.paths and len(holders) == len(names)
    return Sites(sorted(holders), pattern if is_exact else "", is_exact)


def sites_of_files(people: IdColumn, paths: Iterable[tuple[str, str]]) -> Sites | None:
    """`paths` has an `id_key` and the path of that person's data. Only its folders are read."""
    if Roles(people.table, people.name).site:
        return None
    levels: dict[int, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for key, path in paths:
        for depth, folder in enumerate(path.split("/")[:-1]):
            levels[depth][folder].add(key)
    labels = _labels(people)
    found = [one for one in levels.values() if might_be_sites(one, labels)]
    found = [one for one in found if hold_other_people(one.values())]
    found = [one for one in found if not _follow_label(one, people)]
    return Sites(sorted(max(found, key=are_named_as_sites))) if found else None


def with_sites(templates: Templates, names: Iterable[str]) -> Templates:
    """`{site}` in place of a site's folder. A person is then known by their site and ID."""
    sites = set(names)
    marked: Templates = defaultdict(dict)
    for template, files in templates.items():
        parts = template.split("/")
        site = next((part for part in parts[:-1] if part in sites), "")
        general = "/".join("{site}" if part == site else part for part in parts)
        marked[general] |= {f"{site}/{key}" if site else key: name for key, name in files.items()}
    return marked


def _labels(people: IdColumn) -> list[str]:
    roles = Roles(people.table, people.name)
    return people.table.text(roles.label) if roles.label and not roles.is_regression else []


def _follow_label(holders: Holders, people: IdColumn) -> bool:
    """Whether there is one folder for each class, under whatever name."""
    label = dict(zip(map(id_key, people.table.text(people.name)), _labels(people), strict=False))
    held = [{category_key(label.get(key, "")) for key in keys} for keys in holders.values()]
    return all(len(one) == 1 for one in held) and len(set().union(*held)) == len(held)


def _pattern(paths: list[str]) -> tuple[str, list[str]] | None:
    """The paths with `{site}` where they first differ, and what each has there."""
    if len(paths) < 2 or len({path.count("/") for path in paths}) > 1:
        return None
    *folders, files = zip(*(path.split("/") for path in paths), strict=True)
    words = [re.split(r"([\W_])", name) for name in files]
    start = shared_start(words)
    end = shared_start([each[len(start) :][::-1] for each in words])[::-1]
    head, tail = "".join(start), "".join(end)
    middles = tuple(name[len(head) : len(name) - len(tail)] for name in files)
    names = next(one for one in (*folders, middles) if len(set(one)) > 1)

    def general(parts: tuple[str, ...]) -> str:
        if parts is names:
            return "{site}"
        return "*" if len(set(parts)) > 1 else glob.escape(parts[0])

    file = glob.escape(head) + general(middles) + glob.escape(tail)
    return ("/".join([*map(general, folders), file]), list(names)) if all(names) else None
