"""Time and memory."""

from collections.abc import Iterator, Mapping, Sequence

from neurogauge.core.figures import Line, LinePlot
from neurogauge.core.numbers import timing
from neurogauge.core.summary import Provenance
from neurogauge.reports.drawing.key import Key
from neurogauge.reports.formats import TableValue
from neurogauge.reports.panels import Panel, panel
from neurogauge.reports.prose import (
    describe_hardware,
    describe_profile,
)
from neurogauge.reports.ranking import Ranking, Row
from neurogauge.reports.tables import table_of
from neurogauge.reports.topics.topic import OwnKind, Topic


def machines(provenances: Mapping[str, Provenance]) -> dict[str, list[str]]:
    """Methods by where they ran. Times compare only within one of these."""
    methods: dict[str, list[str]] = {}
    for method, ran in provenances.items():
        where = f"{describe_profile(ran.profile)} on {describe_hardware(ran.environment.hardware)}"
        methods.setdefault(where, []).append(method)
    return methods


def cost_topic(ranking: Ranking, provenances: Mapping[str, Provenance], key: Key) -> Topic:
    panels: list[Panel] = []
    groups = machines(provenances)
    for where, methods in groups.items():
        rows = [row for row in ranking.rows if row.name in methods and row.entry.cost]
        if rows:
            panels += _cost_panels(ranking, rows, f"Profile {where}.", key)
    apart = "Times from different profiles or machines cannot be compared, so they stand apart."
    return Topic("Time and memory", panels, [apart] if len(groups) > 1 else [], kind=OwnKind.COST)


def _cost_panels(ranking: Ranking, rows: Sequence[Row], where: str, key: Key) -> Iterator[Panel]:
    costs = [(row, cost) for row in rows if (cost := row.entry.cost)]
    measured = [timing(cost, row.entry) for row, cost in costs]
    columns: dict[str, list[TableValue]] = {
        "Method": [row.name for row in rows],
        "Settings tried": [row.entry.method.candidates for row in rows],
        "Cells": [row.entry.cells for row in rows],
        "Fit (s)": [round(cost.fit_seconds, 3) for _, cost in costs],
        "Predict (s)": [round(cost.predict_seconds, 3) for _, cost in costs],
        "Preparation (s)": [round(cost.preparation_seconds, 2) for _, cost in costs],
        "Peak memory (MB)": [round(cost.peak_memory_mb) for _, cost in costs],
        "Measured": list(measured),
    }
    caption = f"{where} Fit includes tuning; preparation is shared work, done once for all cells."
    if cached := set(measured) != {"fresh"}:
        caption += " Cached times were measured in an earlier run."
    yield panel(table_of("Mean cost of a cell", columns, caption), key.without_scores())
    points = [
        Line(
            name=row.name,
            x=[max(cost.fit_seconds, 0.001)],
            y=[row.main.value],
            low=[row.main.low],
            high=[row.main.high],
            style="points",
        )
        for row, cost in costs
        if row.main and row.standing
    ]
    if len(points) > 1:
        plot = LinePlot(
            title=ranking.titled("Score against cost"),
            caption="With 95% intervals. Fits under 1 ms are drawn at 1 ms.",
            x_label="Seconds to fit a cell" + (" (some cached)" if cached else ""),
            y_label=ranking.metric.heading,
            lines=points,
            log_x=True,
        )
        yield panel(plot, key)
