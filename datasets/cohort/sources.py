"""Where the list of participants comes from: tables, or the names of their files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from neurogauge.core.errors import InputError, some
from neurogauge.datasets.cohort.options import CohortOptions
from neurogauge.datasets.cohort.patterns import FIELDS, FilePattern, find_tables
from neurogauge.datasets.cohort.persons import is_person_column
from neurogauge.datasets.cohort.sheet import Sheet
from neurogauge.datasets.formats.spelling import column_key, is_unnamed, looks_like_id_column, tidy
from neurogauge.datasets.formats.table_files import is_workbook, read_table
from neurogauge.datasets.formats.tables import TextTable
from neurogauge.datasets.formats.text import read_text
from neurogauge.datasets.formats.wide_tables import read_wide
from neurogauge.datasets.problems import Problems
from neurogauge.datasets.workspace import Workspace

MAX_PARTICIPANTS = 200_000
_LARGE_BYTES = 2**22
UNNAMED_ID = "(first column)"


def read_sheet(options: CohortOptions, workspace: Workspace) -> tuple[Sheet, CohortOptions]:
    """The participants' rows, and the options with every column named as the sheet has it."""
    if not options.participants:
        tables = [_table_of_paths(options, workspace)]
    else:
        tables = [
            _with_site(_read_table(path, options.columns), site, options.site)
            for path, site in find_tables(options.participants, workspace).items()
        ]
    options = options.model_copy(update={"id": options.id or UNNAMED_ID})
    sheet = Sheet.of([_with_named_ids(table, options) for table in tables], options.missing)
    if len(sheet) > MAX_PARTICIPANTS:
        raise InputError(f"{sheet.name}: has more than {MAX_PARTICIPANTS:,} rows, the limit.")
    optional = {"site", "group", "person", "session"}.intersection(options.inherited)
    if options.data_may_hold_sessions:
        optional.add("session")
    if options.files_name_sites:
        optional.add("site")
    absent = (key for key in optional if (name := getattr(options, key)) and not sheet.has(name))
    options = options.model_copy(update=dict.fromkeys(absent))
    _refuse_absent_columns(sheet, options)
    return sheet, options


def read_ids(path: Path, column: str) -> list[str]:
    """A file of one ID a line, or a table with the column of IDs."""
    if is_workbook(path):
        return read_table(path, [column]).text(column)
    lines = [tidy(line.partition("#")[0]) for line in read_text(path).splitlines()]
    lines = [line for line in lines if line.strip(",;")]
    if len(lines) > 1 and (table := read_table(path, [column])).has(column):
        return table.text(column)
    ids = [line.strip(',;"') for line in lines]
    return ids[1:] if ids and looks_like_id_column(ids[0]) else ids


def counts_rows(cells: Sequence[str]) -> bool:
    """Whether these are the row numbers of pandas or R."""
    return any(list(cells) == [str(n + first) for n in range(len(cells))] for first in (0, 1))


def _read_table(path: Path, columns: list[str]) -> TextTable:
    """A large table may hold the features too. Those are named last, and are given no cells."""
    wanted, unread = {"sub", *map(column_key, columns)}, []

    def choose(head: TextTable) -> tuple[list[int], list[int]]:
        chosen = [0]
        for at, name in enumerate(head.header[1:], 1):
            if column_key(name) in wanted or is_person_column(name):
                chosen.append(at)
            else:
                unread.append(name)
        return chosen, []

    if path.stat().st_size > _LARGE_BYTES and (wide := read_wide(path, columns, choose)):
        return replace(wide.text, header=[*wide.text.header, *unread])
    return read_table(path, columns)


def _with_site(table: TextTable, site: str, column: str | None) -> TextTable:
    """With a column for the site that its path names, unless it has that column."""
    if not site or not column or table.has(column):
        return table
    first, *others = table.header  # unread columns of a large table must stay last
    rows = [[row[0], site, *row[1:]] for row in table.rows]
    return replace(table, header=[first, column, *others], rows=rows)


def _with_named_ids(table: TextTable, options: CohortOptions) -> TextTable:
    """pandas and R leave the heading of their index blank. FreeSurfer puts the measure there."""
    if table.has(options.id):
        return table
    is_default = options.id == CohortOptions.model_fields["id"].default
    if not is_unnamed(table.header[0]):
        if not (is_default and options.data_is_in_participants and _starts_with_ids(table)):
            return table
    elif options.id != UNNAMED_ID:
        if not is_default:
            return table
        if any(map(looks_like_id_column, table.header)):
            return table
        if counts_rows(table.text(0)) and not options.data_is_in_participants:
            raise InputError(
                f"{table.name}: has no column '{options.id}', and its unnamed first column may "
                'only number the rows. Name the IDs with `id`, or set id = "" if these are they.'
            )
    return replace(table, header=[options.id, *table.header[1:]])


def _starts_with_ids(table: TextTable) -> bool:
    first, *others = map(looks_like_id_column, table.header)
    cells = table.text(0)
    holds_names = len(set(cells)) == len(cells) and not table.is_numeric(0)
    return not any(others) and (first or holds_names)


def _table_of_paths(options: CohortOptions, workspace: Workspace) -> TextTable:
    if options.label is not None and "{label}" not in options.files:
        raise InputError(
            "Name a table in `participants`, or take the label from the files' paths, as in "
            'files = "{label}/sub-{id}.txt".'
        )
    pattern = FilePattern.with_id(options.files)
    fields = [field for field in FIELDS if f"{{{field}}}" in options.files]
    found = filter(None, map(pattern.fields, pattern.find(workspace)[0]))
    rows = [[values[field] for field in fields] for values in found]
    header = [getattr(options, field) or field for field in fields]
    return TextTable(f"The paths that match '{options.files}'", header, rows, range(len(rows)))


def _refuse_absent_columns(sheet: Sheet, options: CohortOptions) -> None:
    problems = Problems()
    if options.label == "":
        problems.append(f"Fill in `label`. {sheet.name} has: {some(sheet.tables[0].header, 30)}.")
    for table in sheet.tables:
        for column in options.columns:
            with problems.collect():
                table.position(column)
    problems.refuse()
