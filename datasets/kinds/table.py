"""`kind = "table"`: numeric features, such as FreeSurfer's, from one table or several."""

import numpy as np

from neurogauge.core.dataset import Dataset
from neurogauge.core.errors import InputError, some
from neurogauge.core.modality import Block, Geometry
from neurogauge.datasets.cohort.joining import match_rows
from neurogauge.datasets.cohort.leaks import refuse_label_copies
from neurogauge.datasets.cohort.participants import read_roster
from neurogauge.datasets.kinds.features.options import TableOptions
from neurogauge.datasets.kinds.features.sheets import read_measures
from neurogauge.datasets.kinds.features.stacking import end_to_end, side_by_side
from neurogauge.datasets.problems import Problems
from neurogauge.datasets.workspace import Workspace

Options = TableOptions


def load(options: Options, workspace: Workspace) -> Dataset:
    problems = Problems()
    with problems.collect():
        roster = read_roster(options, workspace)
    with problems.collect():
        tables = read_measures(options, workspace)
    problems.refuse()
    tables = end_to_end(tables, roster.listed)
    source = some(table.source for table in tables)
    for table in tables:
        roster, rows = match_rows(roster, table.ids, table.source, table.sessions)
        roster = roster.linking([table.persons[row] for row in rows])
    if options.session and not any("session" in entry.fields for entry in roster.entries):
        stated = any(any(table.sessions) for table in tables)
        if not stated and "session" not in options.inherited:
            raise InputError(f"Neither the participants nor {source} have '{options.session}'.")
    parts = [
        table.values[match_rows(roster, table.ids, table.source, table.sessions)[1]]
        for table in tables
    ]
    names, values = side_by_side(tables, parts)
    gaps = np.isnan(values)
    people, columns = np.asarray(~gaps.all(1)), np.asarray(~gaps.all(0))
    if options.label is None:  # a few new people may well all lack a value
        columns[:] = True
    if not (people.all() and columns.all()):
        roster = roster.keep(people, "no data", source)
        values, gaps = values[people][:, columns], gaps[people][:, columns]
        names = [name for name, kept in zip(names, columns, strict=True) if kept]
    if not options.training_columns:
        refuse_label_copies(values, names, roster.participants.target, source)
    notes = {
        "a feature is missing, and is imputed from training data": int(gaps.any(1).sum()),
    }
    if not columns.all():
        notes["a feature that nobody has is left out"] = len(roster)
    if any(table.had_row_numbers for table in tables):
        notes["a column of row numbers is left out"] = len(roster)
    return roster.noting(notes).dataset(
        {Block.TABLE: values}, geometry=Geometry(names=tuple(names))
    )
