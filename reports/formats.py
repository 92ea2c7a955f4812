"""A table as text. Whatever a cell holds, it stays text in the program that opens the result."""

import csv
import html
import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain
from types import SimpleNamespace

from pydantic_core import to_json

from neurogauge.core.errors import InputError, suggest
from neurogauge.core.figures import Table
from neurogauge.core.numbers import decimals_for, number
from neurogauge.reports.latex import Column, latex_table

TableValue = str | int | float | None

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_SIGNED_NUMBER = re.compile(r"[+-][\d.]+([eE][+-]?\d+)?")
_NO_NUMBER = ("undefined", "failed", "not scored")
_QUANTITY = re.compile(
    r"([<>≥≤] ?)?[-+−]?\d[\d.,]*(e[+-]\d+)?(%| m?s| min| h| [MG]B)?"
    r"( (to|±) [-+\d.]+%?)?( \([^()]*\))?"
)
# An underscore inside a word is not markup, and column names are full of them.
_MARKDOWN = re.compile(r"[\\`*\[\]|~$!]|(?<![^\W_])_|_(?![^\W_])")


def format_table(table: Table, format: str) -> str:
    """The table in one of `FORMATS`, ending in a newline. Only CSV and JSON keep every digit."""
    if format not in FORMATS:
        raise InputError(f"There is no format '{format}'. {suggest(format, FORMATS)}")
    return FORMATS[format](table)


def one_line(text: str) -> str:
    """Text without line breaks, terminal escapes or changes of writing direction."""
    return _CONTROLS.sub(" ", text)


def markdown_text(text: str) -> str:
    """One line that Markdown shows as it is."""
    return html.escape(_MARKDOWN.sub(r"\\\g<0>", one_line(text)), quote=False)


def readable_columns(
    table: Table, escape: Callable[[str], str] = str
) -> tuple[list[list[str]], list[bool]]:
    """Each column as text under its heading, and whether it holds numbers."""
    text = cache(lambda cell: escape(one_line(cell)))
    columns, numeric = [], []
    for index, heading in enumerate(table.columns):
        cells = [row[index] if index < len(row) else None for row in table.rows]
        distinct = set(cells) - {None, ""}
        decimals = decimals_for(cell for cell in distinct if isinstance(cell, float))
        columns.append([text(heading), *(_readable(cell, decimals, text) for cell in cells)])
        numeric.append(bool(distinct) and all(map(_is_quantity, distinct)))
    return columns, numeric


def _readable(cell: TableValue, decimals: int, text: Callable[[str], str]) -> str:
    if isinstance(cell, str):
        return text(cell)
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float):
        return number(cell, decimals)
    return "" if cell is None else str(cell)


def _is_quantity(cell: TableValue) -> bool:
    return not isinstance(cell, str) or cell in _NO_NUMBER or bool(_QUANTITY.fullmatch(cell))


def _padded(table: Table, escape: Callable[[str], str]) -> tuple[list[Sequence[str]], list[bool]]:
    columns, numeric = readable_columns(table, escape)
    for cells, right in zip(columns, numeric, strict=True):
        width, pad = max(map(len, cells)), str.rjust if right else str.ljust
        cells[:] = [pad(cell, width) for cell in cells]
    return list(zip(*columns, strict=True)) or [()], numeric


def _plain(table: Table) -> str:
    (head, *body), _ = _padded(table, str)
    rule = ["-" * len(heading) for heading in head]
    return "".join("  ".join(row).rstrip() + "\n" for row in chain([head, rule], body))


def _markdown(table: Table) -> str:
    (head, *body), numeric = _padded(table, markdown_text)
    rule = [
        "-" * max(2, len(heading) - 1) + (":" if right else "-")
        for heading, right in zip(head, numeric, strict=True)
    ]
    return "".join(f"| {' | '.join(row)} |\n" for row in chain([head, rule], body))


def _latex(table: Table) -> str:
    columns = list(map(Column, *readable_columns(table)))
    return latex_table(columns, one_line(table.title), one_line(table.caption))


def _html(table: Table) -> str:
    columns, numeric = readable_columns(table, html.escape)
    styles = [f' style="text-align:{"right" if right else "left"}"' for right in numeric]
    head, *body = list(zip(*columns, strict=True)) or [()]

    def row(cells: Sequence[str], tag: str) -> str:
        pairs = zip(cells, styles, strict=True)
        return f"<tr>{''.join(f'<{tag}{style}>{cell}</{tag}>' for cell, style in pairs)}</tr>\n"

    caption = html.escape(". ".join(filter(None, (table.title, table.caption))))
    return (
        # Notebooks would otherwise typeset whatever lies between two dollar signs.
        f'<table class="tex2jax_ignore mathjax_ignore">\n<caption>{caption}</caption>\n'
        f"<thead>{row(head, 'th')}</thead>\n"
        f"<tbody>\n{''.join(row(cells, 'td') for cells in body)}</tbody>\n</table>\n"
    )


def _csv(table: Table) -> str:
    lines: list[str] = []
    # The writer quotes only the line breaks that end its own lines, so it keeps its "\r\n".
    writer, inert = csv.writer(SimpleNamespace(write=lines.append)), cache(_inert)
    rows: list[Sequence[TableValue]] = [table.columns, *table.rows]
    for row in rows:
        cells = (str(cell).lower() if isinstance(cell, bool) else cell for cell in row)
        writer.writerow([inert(cell) if isinstance(cell, str) else cell for cell in cells])
    return "".join(line.removesuffix("\r\n") + "\n" for line in lines)


def _inert(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def _json(table: Table) -> str:
    records = (dict(zip(table.columns, row, strict=True)) for row in table.rows)
    return to_json(records, indent=1, inf_nan_mode="null").decode() + "\n"


FORMATS: dict[str, Callable[[Table], str]] = {
    "table": _plain,
    "csv": _csv,
    "json": _json,
    "markdown": _markdown,
    "latex": _latex,
    "html": _html,
}
