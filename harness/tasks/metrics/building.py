"""What the metrics of both tasks are built from."""

from collections.abc import Callable

import numpy as np

from neurogauge.core.arrays import Array, Columns
from neurogauge.core.estimates import Estimates
from neurogauge.harness.tasks.task import Measure


def undefined(cell: Array) -> Estimates:
    return Estimates(np.full(cell.max() + 1, np.nan), np.zeros(len(cell)), np.zeros(len(cell)))


def within_sites(measure: Measure) -> Measure:
    """The size-weighted mean over a cell's sites, so that knowing the scanner earns nothing."""

    def estimate(records: Columns, cell: Array) -> Estimates:
        if not (records["site"] != "").any():
            return undefined(cell)
        sites, site = np.unique(records["site"], return_inverse=True)
        strata, stratum = np.unique(cell * len(sites) + site, return_inverse=True)
        within, owner = measure(records, stratum), strata // len(sites)
        sizes = np.bincount(stratum) * ~np.isnan(within.values)
        totals = np.bincount(owner, sizes)
        weights = sizes / np.maximum(totals, 1)[owner]
        values = np.bincount(owner, weights * np.nan_to_num(within.values))
        return Estimates(
            np.where(totals > 0, values, np.nan),
            within.influence * weights[stratum],
            within.leverage * weights[stratum],
        )

    return estimate


def cell_by_cell(value_of: Callable[[Columns], float]) -> Measure:
    """For a task whose unit is the cell's network, so that no record has an influence."""

    def measure(records: Columns, cell: Array) -> Estimates:
        own = (cell == index for index in range(cell.max() + 1))
        values = np.array(
            [value_of({name: column[rows] for name, column in records.items()}) for rows in own],
            float,
        )
        nothing = np.zeros(len(cell))
        return Estimates(np.where(np.isfinite(values), values, np.nan), nothing, nothing)

    return measure
