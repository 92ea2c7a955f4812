"""Array aliases, and the few things that every layer does with a column."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Columns = Mapping[str, Array]
"""A table: equally long arrays by column name."""
FLOATS = [np.float64, np.float32]
"""For scikit-learn's checks: single precision stays, and anything else becomes double."""


def codes(values: Array) -> Array:
    """Each value's place among the distinct values, in ascending order."""
    return np.unique(values, return_inverse=True)[1]


def is_known(covariate: Array) -> Array:
    return covariate != "" if covariate.dtype.kind == "U" else np.isfinite(covariate)


def column_runs(values: Array, run_values: int = 2**18) -> Iterator[slice]:
    """Runs of columns that hold about so many values, to fit in the processor's cache."""
    width = max(64, run_values // len(values))
    return (slice(start, start + width) for start in range(0, values.shape[1], width))
