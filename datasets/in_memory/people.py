"""Who is in a dataset that was given as arrays."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from neurogauge.core.arrays import Array
from neurogauge.core.dataset import Participants
from neurogauge.core.errors import InputError, some
from neurogauge.datasets.cohort.persons import is_person_column
from neurogauge.datasets.formats.spelling import is_control

_MOST_GUESSED_CLASSES = 10
_MOST_CLASSES = 1000


def column(values: Any, name: str, rows: int) -> "pd.Series[Any]":
    if np.ndim(values) == 2 and np.shape(values)[1] == 1:
        values = pd.DataFrame(values).iloc[:, 0]
    if np.shape(values) != (rows,):
        raise InputError(f"'{name}' must have one value for each of the {rows:,} rows of X.")
    series = pd.Series(values).reset_index(drop=True).infer_objects()
    return series if _is_numeric(series) else series.mask(series.astype(str).str.strip() == "")


def holds_classes(y: "pd.Series[Any]") -> bool:
    if not _is_numeric(y):
        return True
    distinct = y.dropna().unique().astype(float)
    whole = bool((distinct == distinct.round()).all())
    return len(distinct) <= 2 or (whole and len(distinct) <= _MOST_GUESSED_CLASSES)


def participants(
    ids: Array,
    y: "pd.Series[Any]",
    classes: Sequence[Any] | None,
    site: Any,
    group: Any,
    covariates: Mapping[str, Any],
) -> Participants:
    """`classes` is None for a numeric target, and empty to take the classes from `y`."""
    rows = len(ids)
    labels, names = (_numbers(y), ()) if classes is None else _classes(y, classes)
    groups = None if group is None else _text(column(group, "group", rows))
    return Participants(
        ids,
        labels,
        names,
        None if site is None else _text(column(site, "site", rows)),
        None if groups is None else np.where(groups == "", np.char.add("alone: ", ids), groups),
        {str(name): _covariate(column(one, name, rows)) for name, one in covariates.items()},
    )


def persons_given(person: Any, group: Any, rows: int) -> Iterator[list[str]]:
    """Whose each row is, by `person` or by a group that is named like `subject_id`."""
    if person is not None:
        yield _text(column(person, "person", rows)).tolist()
    elif is_person_column(str(getattr(group, "name", ""))):
        yield _text(column(group, "group", rows)).tolist()


def _numbers(y: "pd.Series[Any]") -> Array:
    if not _is_numeric(y) or np.isinf(values := y.to_numpy(float, na_value=np.nan)).any():
        raise InputError("For regression, 'y' must hold finite numbers.")
    return values


def _classes(y: "pd.Series[Any]", given: Sequence[Any]) -> tuple[Array, tuple[str, ...]]:
    found = y.astype("category").cat.remove_unused_categories().cat.categories
    if not len(given) and len(found) > max(_MOST_GUESSED_CLASSES, len(y) / 2):
        raise InputError(
            f"'y' has {len(found):,} different values in {len(y):,} rows, so it holds no classes. "
            'To predict a number, use regressors, or pass task="regression".'
        )
    order = pd.Index(given if len(given) else _controls_first(found))
    if not 2 <= len(order) <= _MOST_CLASSES or not order.is_unique:
        raise InputError(f"Classification needs from 2 to {_MOST_CLASSES:,} different classes.")
    if len(unlisted := found.difference(order)):
        raise InputError(f"'y' has {some(unlisted)}, which 'classes' does not list.")
    return order.get_indexer(pd.Index(y.astype(object))), tuple(_text(order.to_series()).tolist())


def _controls_first(classes: "pd.Index[Any]") -> "pd.Index[Any]":
    """Or sensitivity would be the controls', as with autism. A categorical's own order stays."""
    if not classes.is_monotonic_increasing:
        return classes
    return classes[np.argsort([not is_control(str(name)) for name in classes], kind="stable")]


def _covariate(values: "pd.Series[Any]") -> Array:
    return values.to_numpy(float, na_value=np.nan) if _is_numeric(values) else _text(values)


def _text(values: "pd.Series[Any]") -> Array:
    """Site 1 is "1" even where a missing value has made the column floats."""
    return values.convert_dtypes().astype("string").fillna("").str.strip().to_numpy(str)


def _is_numeric(values: "pd.Series[Any]") -> bool:
    return values.dtype.kind in "fiu"
