"""The feature tables of a cohort, each with one row for each person or visit."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from neurogauge.core.arrays import Array
from neurogauge.core.errors import InputError, suggest
from neurogauge.datasets.cohort.patterns import FilePattern, find_tables
from neurogauge.datasets.cohort.persons import person_column, person_keys
from neurogauge.datasets.cohort.scans import field_key, scan_fields
from neurogauge.datasets.cohort.selection import judge
from neurogauge.datasets.formats.tables import TextTable
from neurogauge.datasets.kinds.features.columns import FeatureTable, read_features
from neurogauge.datasets.kinds.features.options import TableOptions, matches
from neurogauge.datasets.problems import Problems
from neurogauge.datasets.workspace import Workspace


class Measures(NamedTuple):
    """One file's features, or those of several files joined end to end."""

    source: str
    ids: list[str]
    sessions: list[str]
    persons: list[str]
    """Blank unless a column shows that several rows are one person's."""
    names: list[str]
    values: Array
    had_row_numbers: bool
    tag: str = ""
    """What tells these from other measures of the same people, such as `FA`."""

    def take(self, rows: list[int]) -> "Measures":
        texts = ([held[row] for row in rows] for held in (self.ids, self.sessions, self.persons))
        ids, sessions, persons = texts
        return self._replace(ids=ids, sessions=sessions, persons=persons, values=self.values[rows])


def read_measures(options: TableOptions, workspace: Workspace) -> list[Measures]:
    participants = {path.resolve() for path in find_tables(options.participants, workspace)}
    expect = [name for name in (options.feature_id or options.id,) if name]
    problems, found, headers = Problems(), [], set()

    def choose(table: TextTable, is_participants: bool) -> tuple[int, list[int]]:
        headers.update(table.header)
        return options.choose(table, is_participants)

    for path, session in _files(options, workspace).items():
        chosen = partial(choose, is_participants=path.resolve() in participants)
        with problems.collect():
            table = read_features(path, expect, chosen, options.missing or (), options.describes)
            if table.names:
                source = str(path).removeprefix(f"{workspace.base}/")
                found.append(_measures(table._replace(source=source), session, options))
    problems.refuse()
    for pattern in () if options.training_columns else (*options.features, *options.drop):
        if not any(matches(name, [pattern]) for name in headers):
            problems.append(f"No feature column matches '{pattern}'. {suggest(pattern, headers)}")
    if options.training_columns and not found:
        first = options.training_columns[0]
        problems.append(f"The tables have none of the training data's columns, such as '{first}'.")
    problems.refuse()
    if not found:
        raise InputError(f"{', '.join(options.files)}: no column is left to be a feature.")
    return found


def without_repeats(measures: Measures) -> Measures:
    """Rows that repeat an ID and session without disagreeing become one."""
    rows = defaultdict(list)
    for row, (name, session) in enumerate(zip(measures.ids, measures.sessions, strict=True)):
        rows[name, field_key(session)].append(row)
    surplus = set()
    for first, *others in rows.values():
        if others:
            low = np.fmin.reduce(measures.values[[first, *others]])
            high = np.fmax.reduce(measures.values[[first, *others]])
            if np.array_equal(low, high, equal_nan=True):
                measures.values[first] = low
                surplus.update(others)
    if not surplus:
        return measures
    return measures.take([row for row in range(len(measures.ids)) if row not in surplus])


def _files(options: TableOptions, workspace: Workspace) -> dict[Path, str]:
    """Each file, and the session that its path names."""
    files = {}
    for text in options.files:
        if "{session}" in text:
            pattern = FilePattern(text)
            for name, path in pattern.find(workspace)[0].items():
                files[path] = (pattern.fields(name) or {}).get("session", "")
        else:
            for path in workspace.files([text]):
                fields = scan_fields(path.as_posix()) if options.session else {}
                files[path] = fields.get("session", "")
    return files


def _measures(table: FeatureTable, session: str, options: TableOptions) -> Measures:
    about, count = table.about, len(table.ids)
    sessions = [session] * count
    if options.session and about.has(options.session):
        sessions = about.present(options.session)
    column = options.person or person_column(about, about.tables[0].header[:1])
    persons = person_keys(about, column) if column and about.has(column) else [""] * count
    measures = Measures(
        table.source, table.ids, sessions, persons, table.names, table.values, table.had_row_numbers
    )
    wanted = np.ones(count, bool)
    if len(set(table.ids)) < count:  # `keep` may say which of a person's rows is meant
        for name, condition in options.keep.items():
            if about.has(name):
                wanted &= np.logical_or(*judge(about, name, condition))
    return measures if wanted.all() else measures.take(np.flatnonzero(wanted).tolist())
