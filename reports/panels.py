"""Figures and tables as a page shows them: drawn, marked and ready to download."""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from neurogauge.core.figures import (
    Bars,
    BrainEdges,
    BrainMap,
    BrainNodes,
    Figure,
    Forest,
    Heatmap,
    LinePlot,
    Picture,
    Table,
)
from neurogauge.core.publication import artefact_path
from neurogauge.reports.drawing.bars import draw_bars
from neurogauge.reports.drawing.heatmap import draw_heatmap
from neurogauge.reports.drawing.intervals import draw_intervals
from neurogauge.reports.drawing.key import Key
from neurogauge.reports.drawing.lines import draw_lines
from neurogauge.reports.drawing.svg import Drawing, data_url
from neurogauge.reports.formats import format_table, readable_columns

_HALF_COLUMN = 450
_LETTERS_A_LINE = 120
_LONG_TABLE, _ROWS_A_SHEET = 24, 30


class Export(NamedTuple):
    label: str
    file: str
    url: str


@dataclass(frozen=True)
class Panel:
    """A drawing, a table or, with neither, a note that the figure's file is missing or damaged."""

    title: str
    caption: str
    marks: Sequence[str]
    downloads: Sequence[Export] = ()
    svg: str = ""
    width: float = 0
    rows: Sequence[Sequence[str]] = ()
    """Under the headings, which are the first."""
    kinds: Sequence[str] = ()
    """Of each column: number, estimate (with its interval below), name, prose or verdict."""
    row_notes: Sequence[str] = ()
    folded: bool = False
    on_white: bool = False
    links: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By a row's first cell, the addresses that stand under it, by their labels."""

    @property
    def is_for_look_up(self) -> bool:
        """A folded table that fills a sheet is printed only if the reader has opened it."""
        return self.folded and len(self.rows) > _ROWS_A_SHEET and "prose" not in self.kinds[1:]

    @property
    def nearly_half_a_page(self) -> bool:
        """Shrunk a little, two such drawings stand side by side."""
        return _HALF_COLUMN < self.width <= 1.25 * _HALF_COLUMN


def panel(figure: Figure, key: Key, folded: bool = False) -> Panel:
    """Only a table can be `folded`, and a long one always is."""
    own = {mark for name in figure.methods for mark in key.marks.get(name, ())}
    marks = ["synthetic", *sorted(own)] if key.synthetic else sorted(own)
    if isinstance(figure, Table):
        return _table_panel(figure, key, marks, folded)
    if (drawing := _draw(figure, key)) is None:
        return Panel(figure.title, figure.caption, marks)
    svg = drawing.svg(figure.title, _small_print(marks, key))
    download = Export("SVG", f"{slug(figure.title)}.svg", data_url(svg, "image/svg+xml"))
    shown = drawing.svg(figure.title)
    return Panel(
        figure.title,
        figure.caption,
        marks,
        [download],
        shown,
        drawing.width,
        on_white=drawing.on_white,
    )


def table_downloads(table: Table, data: Table | None = None) -> list[Export]:
    """The table for a paper, and its `data` (by default the same) for a program."""
    name = slug(table.title)
    return [
        Export("CSV", f"{name}.csv", data_url(format_table(data or table, "csv"), "text/csv")),
        Export("LaTeX", f"{name}.tex", data_url(format_table(table, "latex"), "text/x-tex")),
    ]


def slug(title: str) -> str:
    """Safe as a file name and as an anchor."""
    return re.sub(r"[^a-z0-9]+", "-", title.lower())[:60].strip("-") or "untitled"


def _small_print(marks: list[str], key: Key) -> str:
    """What goes with a figure or a table into a paper."""
    marked = [f"Marks: {', '.join(marks).replace('synthetic', 'synthetic data')}."] if marks else []
    return " ".join([*marked, *key.caveats])


def _table_panel(table: Table, key: Key, marks: list[str], folded: bool) -> Panel:
    labels: dict[object, str] = {name: key.label(name) for name, own in key.marks.items() if own}
    head = [labels.get(name, name) for name in table.columns]
    rows = [[labels.get(cell, cell) for cell in row] for row in table.rows]
    shown = exported = table.model_copy(update={"columns": head, "rows": rows})
    for heading, cells in (("Note", table.row_notes), ("Marks", [" ".join(marks)] * len(rows))):
        if any(cells):
            longer = [[*row, cell] for row, cell in zip(exported.rows, cells, strict=False)]
            update = {"columns": [*exported.columns, heading], "rows": longer}
            exported = table.model_copy(update=update)
    columns, numeric = readable_columns(shown)
    kinds = [_kind(cells, number) for cells, number in zip(columns, numeric, strict=True)]
    if sum(max(map(len, cells)) for cells in columns) > _LETTERS_A_LINE:
        kinds = ["estimate" if kind == "number" else kind for kind in kinds]
    if table.verdict_column is not None:
        kinds = ["verdict" if at == table.verdict_column else kind for at, kind in enumerate(kinds)]
    caption = f"{table.caption} {_small_print(marks, key)}".strip()
    return Panel(
        table.title,
        table.caption,
        marks,
        table_downloads(shown.model_copy(update={"caption": caption}), exported),
        rows=list(zip(*columns, strict=True)) or [()],
        kinds=kinds,
        row_notes=table.row_notes,
        folded=folded or (len(rows) > _LONG_TABLE and "verdict" not in kinds),
    )


def _kind(cells: list[str], numeric: bool) -> str:
    return "number" if numeric else "prose" if max(map(len, cells[1:] or [""])) > 36 else "name"


def _draw(figure: Figure, key: Key) -> Drawing | None:
    # Pictures and brains bring in Pillow and nibabel, which most reports can do without.
    match figure:
        case LinePlot():
            return draw_lines(figure, key)
        case Heatmap():
            return draw_heatmap(figure, key)
        case Forest():
            return draw_intervals(figure, key)
        case Bars():
            return draw_bars(figure)
        case BrainEdges():
            from neurogauge.reports.drawing.brain import draw_brain_edges

            return draw_brain_edges(figure)
        case BrainNodes():
            from neurogauge.reports.drawing.brain import draw_brain_nodes

            return draw_brain_nodes(figure)
    assert isinstance(figure, Picture | BrainMap)
    from neurogauge.reports.drawing.brain import draw_brain_map
    from neurogauge.reports.drawing.pictures import draw_picture

    if (path := key.artefacts and artefact_path(key.artefacts, figure.file)) is None:
        return None
    try:
        return draw_picture(path) if isinstance(figure, Picture) else draw_brain_map(path)
    except (ValueError, OSError, EOFError, zlib.error):
        return None
