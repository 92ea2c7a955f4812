"""Finding the rows that are one person's, and keeping them in one group."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from neurogauge.core.arrays import Array
from neurogauge.core.dataset import Participants
from neurogauge.datasets.cohort.ids import rows_by_key
from neurogauge.datasets.cohort.sheet import Sheet
from neurogauge.datasets.formats.spelling import PERHAPS_NO_VALUE, category_key, column_key, id_key

_PERSON = r"participant|subject|subj|patient|person"
_PERSON_COLUMN = re.compile(
    rf"(src_)?({_PERSON})(_?(ids?|key|code|name|no|nr|num|number))?|(sub|record)_?id|ptid|[epr]?id"
)
FEWEST_PERSONS = 4
"""With fewer values, a column such as `patient` holds a class and not people."""


def is_person_column(name: str) -> bool:
    return bool(_PERSON_COLUMN.fullmatch(column_key(name)))


def person_column(sheet: Sheet, taken: Iterable[str] = ()) -> str | None:
    """The column named like `subject_id` that shows several rows to be one person's, if any."""
    roles, found = set(map(column_key, taken)), {}
    for name in sheet.tables[0].header:
        # Among features, `sub` is the subiculum; a table of participants means the subject.
        is_named_so = is_person_column(name) or column_key(name) == "sub"
        if is_named_so and column_key(name) not in roles and sheet.has(name):
            keys = list(filter(None, person_keys(sheet, name)))
            if FEWEST_PERSONS <= len(set(keys)) < len(keys):
                found[name] = len(set(keys))
    return min(found, key=found.__getitem__, default=None)


def person_keys(sheet: Sheet, column: str) -> list[str]:
    """Whose each row is; blank if the column does not say."""
    cells = sheet.present(column)
    return ["" if category_key(cell) in PERHAPS_NO_VALUE else id_key(cell) for cell in cells]


def own_to_site(people: Participants, persons: Sequence[str]) -> list[str] | None:
    """The same names with their site, if each site has its own subject 1.

    The sign is that namesakes at two sites often differ in class.
    """
    if people.site is None or not people.classes:
        return None
    repeated = [rows for rows in rows_by_key(persons).values() if len(rows) > 1]
    apart = [rows for rows in repeated if len(set(people.site[rows])) > 1]
    if 4 * sum(len(set(people.labels[rows])) > 1 for rows in apart) <= max(1, len(repeated)):
        return None
    return [f"{site}/{who}" if who else "" for site, who in zip(people.site, persons, strict=True)]


def linked(people: Participants, *keys: Sequence[str]) -> Participants:
    """The same rows, with those that share a value of any of `keys` as one person's."""
    if not (sets := _repeated(keys)):
        return people
    person, group = (_merged(names, people.ids, sets) for names in (people.person, people.group))
    return replace(people, person=person, group=group)


def grouped(people: Participants, *keys: Sequence[str]) -> Participants:
    """The same rows, with those that share a value of any of `keys` in one group."""
    if not (sets := _repeated(keys)):
        return people
    return replace(people, group=_merged(people.group, people.ids, sets))


def named_after(people: Participants, persons: Sequence[str]) -> Participants:
    """Name each row's person, so that another selection of rows agrees on it.

    Rows without a group get that name as their group.
    """
    own, given = np.array(alone(people.ids.tolist()), str), np.array(persons, str)
    person = np.where(given == "", own, np.char.add("\tperson ", given))
    group = person if people.group is None else np.where(people.group == own, person, people.group)
    return replace(people, person=person, group=group)


def _repeated(keys: Iterable[Sequence[str]]) -> list[list[int]]:
    """The sets of rows that share a value. A blank value connects nothing."""
    return [rows for values in keys for rows in rows_by_key(values).values() if len(rows) > 1]


def _merged(current: Array | None, ids: Array, sets: list[list[int]]) -> Array:
    """Each row's name, once the names that a set of rows connects have become one."""
    names = alone(ids.tolist()) if current is None else current.tolist()
    leader = {name: name for name in names}

    def find(name: str) -> str:
        while leader[name] != name:
            leader[name] = leader[leader[name]]
            name = leader[name]
        return name

    for rows in sets:
        first, *others = sorted({find(names[row]) for row in rows})
        leader.update(dict.fromkeys(others, first))
    return np.array([find(name) for name in names], str)


def grouped_rows(people: Participants) -> int:
    """How many rows share their person with another or, if none is known to, their group."""
    names = people.person if people.distinct_people else people.group
    if names is None:
        return 0
    sizes = np.unique(names, return_counts=True)[1]
    return int(sizes[sizes > 1].sum())


def alone(ids: Iterable[str]) -> list[str]:
    """A group of one for each row, under a name that no table can hold."""
    return [f"\t{name}" for name in ids]
