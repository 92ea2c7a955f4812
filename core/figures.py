"""Report content as data: the harness fills these in, and the reports draw them.

All of it is published, so it holds aggregates only. All text is plain text, never markup.
"""

import math
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from neurogauge.core.arrays import Array
from neurogauge.core.kinds import FigureRole, SectionKind
from neurogauge.core.models import Model

Numbers = list[float | None]
"""None where undefined."""


def as_numbers(values: Array) -> Numbers:
    return [None if math.isnan(value) else value for value in values.tolist()]


class Figure(Model):
    title: str
    caption: str = ""
    role: FigureRole = FigureRole.OTHER
    methods: list[str] = []
    """Where it is about particular methods, their names."""


class Line(Model):
    name: str
    x: list[float]
    y: Numbers
    low: Numbers | None = None
    high: Numbers | None = None
    style: Literal["solid", "dashed", "points", "line-points"] = "solid"


class LinePlot(Figure):
    kind: Literal["lines"] = "lines"
    x_label: str
    y_label: str
    lines: list[Line]
    marks: list[float] = []
    """Positions on the x axis to flag, such as significant steps."""
    log_x: bool = False
    diagonal: bool = False


class Heatmap(Figure):
    kind: Literal["heatmap"] = "heatmap"
    rows: list[str]
    columns: list[str]
    values: list[Numbers]
    row_label: str = ""
    column_label: str = ""
    value_label: str = ""
    centre: float | None = None
    """The middle of a diverging colour scale."""
    limits: tuple[float, float] | None = None
    """The ends of the colour scale, for figures that must share one. By default, the data's."""


class Span(NamedTuple):
    name: str
    value: float
    low: float | None
    high: float | None
    note: str = ""


class Forest(Figure):
    """Named estimates with their intervals, on one axis."""

    kind: Literal["forest"] = "forest"
    spans: list[Span]
    label: str
    zero: bool = False
    """Mark zero, as for differences."""


class Bars(Figure):
    kind: Literal["bars"] = "bars"
    names: list[str]
    values: list[float]
    label: str


class Table(Figure):
    kind: Literal["table"] = "table"
    columns: list[str]
    rows: list[list[str | bool | int | float | None]]
    verdict_column: int | None = None
    """The place of the column that holds verdicts on claims."""
    row_notes: list[str] = []
    """Small print under each row's first cell."""


class Picture(Figure):
    """A grey `.png` among the run's artefacts; in format 1, an `.npy` array from 0 to 1."""

    kind: Literal["picture"] = "picture"
    file: str


class BrainMap(Figure):
    """A signed map in MNI space, kept as a `.nii.gz` file among the run's artefacts."""

    kind: Literal["brain-map"] = "brain-map"
    file: str


class BrainNodes(Figure):
    kind: Literal["brain-nodes"] = "brain-nodes"
    coordinates: list[tuple[float, float, float]]
    values: list[float]
    value_label: str = ""


class BrainEdges(Figure):
    kind: Literal["brain-edges"] = "brain-edges"
    ends: list[tuple[tuple[float, float, float], tuple[float, float, float]]]
    """The two positions that each edge joins, in MNI space."""
    values: list[float]
    value_label: str = ""


AnyFigure = Annotated[
    LinePlot | Heatmap | Forest | Bars | Table | Picture | BrainMap | BrainNodes | BrainEdges,
    Field(discriminator="kind"),
]


class Section(Model):
    title: str
    kind: SectionKind = SectionKind.OTHER
    question: str = ""
    """What its first paragraph answers, where the page should open with that."""
    paragraphs: list[str] = []
    figures: list[AnyFigure] = []
