"""Colours that stay apart with colour blindness, and marker shapes that do without them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from neurogauge.core.numbers import decimals_for
from neurogauge.reports.drawing.lettering import text_width
from neurogauge.reports.drawing.svg import GRID, INK, MUTED, stroke, text

RGB = tuple[int, int, int]
SEQUENTIAL: Sequence[RGB] = ((246, 250, 252), (198, 222, 239), (120, 180, 218), (26, 104, 170))
DIVERGING: Sequence[RGB] = (
    (23, 84, 153),
    (130, 182, 216),
    (247, 247, 247),
    (244, 165, 120),
    (170, 40, 30),
)

_COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"),
    *("#56b4e9", "#332288", "#882255", "#999933", "#1d2630"),
)
ON_DARK = {
    INK: "#e3e8ed",
    MUTED: "#a0abb7",
    GRID: "#2c3641",
    "#0072b2": "#3d9be0",
    "#56b4e9": "#a5dcf7",
    "#332288": "#a596f5",
    "#882255": "#e8547f",
}
"""What the dark theme puts in place of the colours that would vanish in it."""
# Circle, square, triangle, diamond, inverted triangle, cross and bow tie, around the pen.
_SHAPES = (
    "m-3.6 0a3.6 3.6 0 1 0 7.2 0a3.6 3.6 0 1 0-7.2 0",
    "m-3.2-3.2h6.4v6.4h-6.4z",
    "m0-4.4l4.3 7.6h-8.6z",
    "m0-4.6l4.6 4.6-4.6 4.6-4.6-4.6z",
    "m0 4.4l4.3-7.6h-8.6z",
    "m-1.4-4.4h2.8v3h3v2.8h-3v3h-2.8v-3h-3v-2.8h3z",
    "m-4-4l8 8v-8l-8 8z",
)
PENS = len(_COLOURS) * len(_SHAPES)


@dataclass(frozen=True)
class Pen:
    colour: str
    shape: str

    @classmethod
    def numbered(cls, index: int) -> "Pen":
        return cls(_COLOURS[index % len(_COLOURS)], _SHAPES[index % len(_SHAPES)])

    def markers(self, points: Iterable[tuple[float, float]]) -> str:
        path = "".join(f"M{x:g} {y:g}{self.shape}" for x, y in points)
        return f'<path d="{path}" fill="{self.colour}"/>'


GREY = Pen("#8a939d", _SHAPES[0])


@dataclass(frozen=True)
class ColourScale:
    low: float
    high: float
    stops: Sequence[RGB]

    @classmethod
    def over(cls, values: Sequence[float], centre: float | None = None) -> "ColourScale":
        if centre is None:
            return cls(min(values, default=0), max(values, default=1), SEQUENTIAL)
        reach = max((abs(value - centre) for value in values), default=0) or 1
        return cls(centre - reach, centre + reach, DIVERGING)

    def rgb(self, value: float) -> RGB:
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        position = share * (len(self.stops) - 1)
        index = min(int(position), len(self.stops) - 2)
        pairs = zip(self.stops[index], self.stops[index + 1], strict=True)
        red, green, blue = (round(a + (b - a) * (position - index)) for a, b in pairs)
        return red, green, blue

    def __call__(self, value: float) -> str:
        return "#" + bytes(self.rgb(value)).hex()

    def is_dark(self, value: float) -> bool:
        red, green, blue = self.rgb(value)
        return 0.3 * red + 0.59 * green + 0.11 * blue < 125

    def bar(self, x: float, y: float, label: str) -> tuple[list[str], float]:
        """The scale as a strip between its two ends, and where it stops on the right."""
        decimals = decimals_for((self.low, self.high))
        tiny = max(abs(self.low), abs(self.high)) < 0.01
        low, high = (f"{v:.2g}" if tiny else f"{v:z.{decimals}f}" for v in (self.low, self.high))
        left = round(x + text_width(low) + 6)
        steps = [self(self.low + (self.high - self.low) * i / 23) for i in range(24)]
        parts = [stroke(f"M{left + 4 * i} {y - 4:g}h4.5", c, 9) for i, c in enumerate(steps)]
        end = f"{high}\u2003{label}"
        parts += [text(x, y, low, fill=MUTED), text(left + 102, y, end, fill=MUTED)]
        return parts, left + 108 + text_width(end)
