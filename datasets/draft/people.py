"""The columns of a folder's tables that may list the participants."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from neurogauge.core.errors import InputError
from neurogauge.datasets.cohort.persons import FEWEST_PERSONS
from neurogauge.datasets.cohort.sources import counts_rows
from neurogauge.datasets.draft.columns import Roles
from neurogauge.datasets.draft.survey import is_about_people, is_named_as_id
from neurogauge.datasets.formats.spelling import NO_VALUE, id_key, is_unnamed
from neurogauge.datasets.formats.tables import TextTable

_FIRST_COLUMNS = 30


@dataclass(frozen=True, eq=False)
class IdColumn:
    paths: list[str]
    """One table, or several with the same columns, such as one for each site."""
    table: TextTable
    name: str
    keys_by_table: list[frozenset[str]]

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset().union(*self.keys_by_table)

    @cached_property
    def merit(self) -> tuple[bool, ...]:
        """Higher for the likelier list of participants."""
        roles = Roles(self.table, self.name)
        has_classes = bool(roles.label) and not roles.is_regression
        return (
            is_about_people(self.paths[0]),
            has_classes,
            bool(roles.label),
            is_named_as_id(self.name),
        )


def id_columns(tables: dict[str, TextTable]) -> list[IdColumn]:
    """Those whose values hardly repeat, or that are named as IDs."""
    alike: dict[tuple[object, ...], list[list[IdColumn]]] = defaultdict(list)
    for path, table in tables.items():
        for place, name in enumerate(table.header):
            with suppress(InputError):  # a name that appears twice
                if keys := _keys(table, place, name):
                    column = IdColumn([path], table, name, [keys])
                    samples = alike[name, *table.header]
                    same = next((one for one in samples if _continues(column, one)), None)
                    if same is None:
                        samples.append([column])
                    else:
                        same.append(column)
    return [_end_to_end(sample) for samples in alike.values() for sample in samples]


def _keys(table: TextTable, place: int, name: str) -> frozenset[str]:
    if is_unnamed(name):
        if place or (counts_rows(table.text(0)) and any(map(is_named_as_id, table.header))):
            return frozenset()
    elif place >= _FIRST_COLUMNS and not is_named_as_id(name):
        return frozenset()
    keys = frozenset(map(id_key, set(table.text(name)))) - NO_VALUE
    decimals = any(re.fullmatch(r"-?\d*[.,]\d+(e.*)?", key) for key in keys)
    distinct = 2 * len(keys) > len(table) or (is_named_as_id(name) and len(keys) >= FEWEST_PERSONS)
    return keys if distinct and not decimals else frozenset()


def _continues(column: IdColumn, sample: list[IdColumn]) -> bool:
    namesake = Path(column.paths[0]).name == Path(sample[0].paths[0]).name
    return namesake or all(column.keys.isdisjoint(other.keys) for other in sample)


def _end_to_end(sample: list[IdColumn]) -> IdColumn:
    first = sample[0]
    rows = [row for column in sample for row in column.table.rows]
    table = TextTable(
        first.table.name, first.table.header, rows, range(len(rows)), first.table.separator
    )
    keys = dict(sorted((column.paths[0], column.keys) for column in sample))
    return IdColumn(list(keys), table, first.name, list(keys.values()))
