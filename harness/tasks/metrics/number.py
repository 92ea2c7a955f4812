"""Metrics of a predicted number.

All but the within-site correlation are pooled over the folds. R² within one site of people of
the same age would be hugely negative for any method.
"""

from functools import partial
from math import inf

import numpy as np

from neurogauge.core.arrays import Array, Columns
from neurogauge.core.estimates import Estimates, rate
from neurogauge.harness.tasks.metrics.building import within_sites
from neurogauge.harness.tasks.task import Metric

_FEWEST_FOR_CORRELATION = 3
_ROUNDING = 1e-12


def _mae(records: Columns, cell: Array) -> Estimates:
    return rate(np.abs(records["predicted"] - records["label"]), cell >= 0, cell)


def _rmse(records: Columns, cell: Array) -> Estimates:
    squared = rate((records["predicted"] - records["label"]) ** 2, cell >= 0, cell)
    root = np.sqrt(squared.values)
    slope = 0.5 / np.where(root > 0, root, inf)
    return Estimates(root, squared.influence * slope[cell], squared.leverage)


def _r2(records: Columns, cell: Array) -> Estimates:
    sizes = np.bincount(cell)
    label, spread = _standardised(records["label"], cell)
    errors = ((records["predicted"] - records["label"]) / spread[cell]) ** 2
    unexplained = np.bincount(cell, errors) / sizes
    influence = (unexplained[cell] * label**2 - errors) / sizes[cell]
    values = np.where(spread < inf, 1 - unexplained, np.nan)
    return Estimates(values, influence, (spread < inf)[cell] / sizes[cell])


def _correlation(records: Columns, cell: Array) -> Estimates:
    sizes = np.bincount(cell)
    x, x_spread = _standardised(records["predicted"], cell)
    y, y_spread = _standardised(records["label"], cell)
    defined = (x_spread < inf) & (y_spread < inf) & (sizes >= _FEWEST_FOR_CORRELATION)
    mean = rate(x * y, defined[cell], cell)
    overall = (x * y) @ defined[cell] / max(defined[cell].sum(), 1)
    # A cell's own means and spreads use up two of its observations.
    inflation = np.sqrt(sizes / np.maximum(sizes - 2, 1))[cell]
    influence = mean.leverage * inflation * (x * y - overall * (x**2 + y**2) / 2)
    return Estimates(np.clip(mean.values, -1, 1), influence, mean.leverage)


def _standardised(values: Array, cell: Array) -> tuple[Array, Array]:
    """Within each cell; and each cell's SD, which is infinite where the values are all equal."""
    sizes = np.bincount(cell)
    means = np.bincount(cell, values) / sizes
    centred = values - means[cell]
    spread = np.sqrt(np.bincount(cell, centred**2) / sizes)
    spread = np.where(spread > _ROUNDING * np.abs(means), spread, inf)
    return centred / spread[cell], spread


_error = partial(
    Metric,
    higher_is_better=False,
    bounds=(0, inf),
    gated=True,
    has_units=True,
    chance="measured",
    skewed_by_site=True,
)
# Simulations set this weight: the training set moves these two more than it moves an error.
_agreement = partial(Metric, chance=0.0, pooled=True, skewed_by_site=True, overlap_weight=1.4)

METRICS = (
    _error("mae", "MAE", _mae),
    _agreement("correlation", "Correlation", _correlation, bounds=(-1, 1)),
    Metric(
        "within_site_correlation",
        "Within-site correlation",
        within_sites(_correlation),
        bounds=(-1, 1),
        chance=0.0,
        leaves_out="at whose site too few were tested together, or the values do not vary",
    ),
    _error("rmse", "RMSE", _rmse, pooled=True),
    _agreement("r2", "R²", _r2, bounds=(-inf, 1)),
)
