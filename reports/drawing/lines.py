"""Curves with bands, and points with error bars."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from neurogauge.core.figures import Line, LinePlot
from neurogauge.reports.drawing.key import Key
from neurogauge.reports.drawing.lettering import LINE, shortened, text_width, wrapped
from neurogauge.reports.drawing.palette import Pen
from neurogauge.reports.drawing.svg import (
    GRID,
    INK,
    MUTED,
    Axis,
    Drawing,
    linear_axis,
    log_axis,
    stroke,
    text,
    upright,
)

_WIDTH, _TOP = 440, 10
_FEW_POINTS = 8


class _Point(NamedTuple):
    x: float
    y: float
    low: float
    high: float


def draw_lines(plot: LinePlot, key: Key) -> Drawing:
    series = [_runs(line, plot.log_x) for line in plot.lines]
    x, y = _axes(plot, [point for runs in series for run in runs for point in run])
    lettering, bottom = x.lettered(y.start, plot.x_label, _WIDTH)
    parts = _frame(plot, x, y) + lettering
    names = [wrapped(shortened(key.label(line.name), 90), _WIDTH - 50) for line in plot.lines]
    places, height = _legend_places(names, bottom + 16)
    pens = key.pens_for([line.name for line in plot.lines])
    for index, (line, runs, pen) in enumerate(zip(plot.lines, series, pens, strict=True)):
        placed = [[_Point(x(p.x), y(p.y), y(p.low), y(p.high)) for p in run] for run in runs]
        marks = _series(line, placed, pen, (index + 1) / (len(pens) + 1))
        entry = _legend_entry(line, names[index], pen, *places[index])
        parts.append(f'<g class="series">{marks}{entry}</g>')
    return Drawing(_WIDTH, height, parts)


def _runs(line: Line, log_x: bool) -> list[list[_Point]]:
    """The stretches of a line between its undefined values."""

    def point(index: int, x: float, y: float | None) -> _Point | None:
        if y is None or not math.isfinite(x + y) or (log_x and x <= 0):
            return None
        ends = (end[index] if end and index < len(end) else None for end in (line.low, line.high))
        return _Point(x, y, *(y if end is None or not math.isfinite(end) else end for end in ends))

    points = (point(i, x, y) for i, (x, y) in enumerate(zip(line.x, line.y, strict=False)))
    return [list(filter(None, run)) for defined, run in groupby(points, bool) if defined]


def _axes(plot: LinePlot, points: Sequence[_Point]) -> tuple[Axis, Axis]:
    y = linear_axis(value for point in points for value in point[1:])
    xs = [point.x for point in points]
    x = log_axis(xs) if plot.log_x else linear_axis(xs, steps=6, tight=True)
    if not plot.log_x and any("points" in line.style for line in plot.lines):
        margin = (x.high - x.low) * 0.04
        x = replace(x, low=x.low - margin, high=x.high + margin)
    bottom, overhang = _TOP + (300 if plot.diagonal else 230), round(text_width(*x.labels) / 2) + 3
    left = max(round(text_width(*y.labels)) + 9 + upright(plot.y_label, _TOP, bottom)[1], overhang)
    right = _WIDTH - max(12, overhang)
    return replace(x, start=left, end=right), replace(y, start=bottom, end=_TOP)


def _frame(plot: LinePlot, x: Axis, y: Axis) -> list[str]:
    parts = [
        stroke("".join(f"M{x.start} {y(tick):g}H{x.end}" for tick in y.ticks), GRID),
        stroke("".join(f"M{x(tick):g} {y.start}v4" for tick in x.ticks), MUTED),
        stroke(f"M{x.start} {y.start}H{x.end}", MUTED),
        *upright(plot.y_label, y.end, y.start)[0],
    ]
    for tick, label in zip(y.ticks, y.labels, strict=True):
        parts.append(text(x.start - 7, y(tick) + 3, label, "end", MUTED))
    if plot.diagonal and (low := max(x.low, y.low)) < (high := min(x.high, y.high)):
        parts.append(stroke(f"M{x(low):g} {y(low):g}L{x(high):g} {y(high):g}", MUTED, 1, "2 4"))
    if flagged := [mark for mark in plot.marks if x.low <= mark <= x.high]:
        parts.append(stroke("".join(f"M{x(mark):g} {y.start - 2}v-7" for mark in flagged), INK, 2))
    return parts


def _series(line: Line, runs: list[list[_Point]], pen: Pen, stagger: float) -> str:
    points = [point for run in runs for point in run]
    spread = [point for point in points if point.low != point.high]
    parts = []
    if spread and "points" in line.style:
        parts.append(stroke("".join(f"M{p.x:g} {p.low:g}V{p.high:g}" for p in spread), pen.colour))
    elif spread:
        bands = "".join(
            _path([*((p.x, p.low) for p in run), *((p.x, p.high) for p in reversed(run))]) + "z"
            for run in runs
        )
        parts.append(f'<path d="{bands}" fill="{pen.colour}" opacity=".14"/>')
    if line.style != "points":
        curve = "".join(_path((p.x, p.y) for p in run) for run in runs)
        parts.append(stroke(curve, pen.colour, 1.7, _dashes(line)))
    if "points" not in line.style and len(points) > _FEW_POINTS:
        # A few markers name a curve without its colour; each curve has them elsewhere.
        chosen = {int((part + stagger) * len(points) / 3) for part in range(3) if points}
        points = [*(points[i] for i in sorted(chosen)), *(r[0] for r in runs if len(r) == 1)]
    return "".join(parts) + pen.markers((point.x, point.y) for point in points)


def _dashes(line: Line) -> str:
    return "5 3" if line.style == "dashed" else ""


def _path(points: Iterable[tuple[float, float]]) -> str:
    return "M" + " ".join(f"{x:g} {y:g}" for (x, y), _ in groupby(points))


def _legend_places(
    names: Sequence[list[str]], top: float
) -> tuple[list[tuple[float, float]], float]:
    """Where each entry starts, in even columns, and the figure's height."""
    pitch = round(text_width(*(line for name in names for line in name))) + 38
    columns, places = max(1, (_WIDTH - 4) // pitch), []
    for first in range(0, len(names), columns):
        row = names[first : first + columns]
        places += [(12.0 + pitch * column, top) for column in range(len(row))]
        top += 3 + LINE * max(1, *map(len, row))
    return places, top - 10


def _legend_entry(line: Line, name: list[str], pen: Pen, x: float, y: float) -> str:
    parts = [pen.markers([(x + 11, y - 4)])]
    if line.style != "points":
        parts.append(stroke(f"M{x:g} {y - 4:g}h22", pen.colour, 1.7, _dashes(line)))
    return "".join(parts + [text(x + 27, y + LINE * i, words) for i, words in enumerate(name)])
