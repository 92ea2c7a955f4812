"""A matrix of coloured cells, with their values where there is room."""

import math
from collections import defaultdict
from collections.abc import Sequence

from neurogauge.core.figures import Heatmap
from neurogauge.core.numbers import decimals_for
from neurogauge.reports.drawing.key import Key
from neurogauge.reports.drawing.lettering import LINE, shortened, text_width, wrapped
from neurogauge.reports.drawing.palette import ColourScale
from neurogauge.reports.drawing.svg import MUTED, Drawing, text, upright

_MOST_WRITTEN = 24
"""Columns up to which each cell shows its value."""
_SHORTEST_LABEL = 80
"""The room that a label beside the rows, or over the columns, always has."""


def draw_heatmap(figure: Heatmap, key: Key) -> Drawing:
    cells = {
        (row, column): value
        for row, values in enumerate(figure.values[: len(figure.rows)])
        for column, value in enumerate(values[: len(figure.columns)])
        if value is not None and math.isfinite(value)
    }
    scale = ColourScale.over([*cells.values(), *(figure.limits or ())], figure.centre)
    decimals = min(decimals_for(cells.values()), 3 if len(figure.columns) <= 6 else 2)
    written = {at: f"{value:z.{decimals}f}" for at, value in cells.items()}
    rows = [shortened(key.label(name)) for name in figure.rows]
    columns = [shortened(key.label(name)) for name in figure.columns]
    if len(columns) > _MOST_WRITTEN:
        written = {}
        width = height = max(2, min(16, 640 // len(columns)))
    else:
        roomy = min(340 // max(1, len(columns)), max(70, min(100, round(text_width(*columns)) + 4)))
        width = max(round(text_width(*set(written.values())) * 11 / 12) + 7, roomy, 22)
        height = 40 if len(rows) <= 3 else 25

    reach = max(height * len(rows), _SHORTEST_LABEL)
    left = round(text_width(*rows)) + 10 + upright(figure.row_label, 0, reach)[1]
    top, parts, overhang = _column_heads(columns, figure.column_label, left, width)
    bottom = top + height * len(rows)
    for index in range(0, len(rows), math.ceil(LINE / height)):
        parts.append(text(left - 7, top + height * (index + 0.5) + 4, rows[index], "end"))
    parts += upright(figure.row_label, top, top + reach, MUTED)[0]

    gap = int(width > 8)
    by_colour = defaultdict(list)
    for (row, column), value in cells.items():
        corner = f"M{left + width * column} {top + height * row}"
        by_colour[scale(value)].append(f"{corner}h{width - gap}v{height - gap}h{gap - width}z")
    parts += [f'<path d="{"".join(d)}" fill="{colour}"/>' for colour, d in by_colour.items()]
    parts.append('<g text-anchor="middle" font-size="11">')
    for row in range(len(rows) if written else 0):
        for column in range(len(columns)):
            at = (row, column)
            fill = ("#fff" if scale.is_dark(cells[at]) else "#111") if at in cells else ""
            x, y = left + width * (column + 0.5), top + height * (row + 0.5) + 3.5
            parts.append(text(x, y, written.get(at, "–"), fill=fill))
    if figure.row_label:
        bottom = max(bottom, top + reach)
    bar, bar_end = scale.bar(2, bottom + 22, figure.value_label)
    right = max(left + width * len(columns) + overhang, bar_end)
    return Drawing(right + 2, bottom + 30, [*parts, "</g>", *bar])


def _column_heads(
    names: Sequence[str], label: str, left: int, width: int
) -> tuple[int, list[str], float]:
    """Where the cells begin, the headings, and how far those reach past the last column."""
    longest = text_width(*names)
    slanted = longest > width - 3
    lines, middle = wrapped(label, max(width * len(names), _SHORTEST_LABEL)), width * len(names) / 2
    top = (round(longest * 0.77) + 18 if slanted else 22) + 18 * len(lines)
    centre = left + max(middle, text_width(*lines) / 2)
    parts = [text(centre, 13 + LINE * i, line, "middle", MUTED) for i, line in enumerate(lines)]
    overhang = max(0.0, text_width(*lines) - 2 * middle)
    for index in range(0, len(names), math.ceil(19 / width)):
        x, name = left + width * (index + 0.5), names[index]
        if slanted:
            parts.append(text(x, top - 6, name, turn=-50))
            overhang = max(
                overhang, text_width(name) * 0.65 + 4 - width * (len(names) - index - 0.5)
            )
        else:
            parts.append(text(x, top - 7, name, "middle"))
    return top, parts, overhang
