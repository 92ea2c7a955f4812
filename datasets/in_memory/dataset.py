"""Joining people and their data, with the checks that files get."""

import pickle
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from neurogauge.core.dataset import Dataset, Exclusion, Participants
from neurogauge.core.errors import InputError, some
from neurogauge.core.layout import Layout
from neurogauge.core.modality import Block, Modality
from neurogauge.datasets.assembly.validation import from_plugin
from neurogauge.datasets.cohort.leaks import refuse_label_copies
from neurogauge.datasets.cohort.persons import is_person_column, linked, own_to_site
from neurogauge.datasets.formats.spelling import column_key, is_unnamed
from neurogauge.datasets.in_memory.indexes import indexes_of, persons_in, row_ids
from neurogauge.datasets.in_memory.modalities import modalities_of
from neurogauge.datasets.in_memory.people import column, holds_classes, participants, persons_given


def labelled(
    X: Any,
    y: Any,
    site: Any,
    group: Any,
    covariates: Any,
    task: str | None,
    classes: Sequence[Any] | None,
    person: Any = None,
) -> Dataset:
    modalities, columns = modalities_of(X), _columns(covariates)
    _refuse_id_columns(modalities)
    indexes = indexes_of([*_parts(X), y, site, group, person, *columns.values()])
    ids = row_ids(indexes, _rows(modalities))
    labels = column(y, "y", len(ids))
    numeric = task == "regression" if task else not holds_classes(labels)
    order = None if numeric else () if classes is None else classes
    people = participants(ids, labels, order, site, group, columns)
    people = linked(people, *persons_given(person, group, len(ids)))
    for persons in persons_in(indexes) if person is None else ():
        people = linked(people, own_to_site(people, persons) or persons)
    return _joined(people, modalities)


def unlabelled(X: Any, site: Any, covariates: Any, layouts: Mapping[str, Layout]) -> Dataset:
    """For a model with these layouts. A data frame may have other columns too, even of text."""
    if isinstance(X, Dataset):
        return from_plugin(X)
    wanted = {column_key(name) for one in layouts.values() for name in one.geometry.names}
    if isinstance(X, pd.DataFrame) and any(read := [column_key(str(c)) in wanted for c in X]):
        X = X.loc[:, read]
    modalities, columns = modalities_of(X), _columns(covariates)
    ids = row_ids(indexes_of([*_parts(X), site, *columns.values()]), _rows(modalities))
    unknown = pd.Series(np.full(len(ids), np.nan))
    return Dataset(participants(ids, unknown, None, site, None, columns), modalities=modalities)


def _refuse_id_columns(modalities: Mapping[str, Modality]) -> None:
    """Row numbers and IDs follow the label in a sorted table, and so would predict it."""
    tables = (one for one in modalities.values() if one.main == Block.TABLE)
    names = (name for one in tables for name in one.geometry.names)
    if ids := [f"'{name}'" for name in names if is_unnamed(name) or is_person_column(name)]:
        raise InputError(
            f"The column {some(ids)} holds IDs or row numbers, which are no feature. "
            "Drop it, or make it the index with set_index."
        )


def _columns(covariates: Any) -> dict[Any, Any]:
    if covariates is not None and not isinstance(covariates, Mapping | pd.DataFrame):
        raise InputError("""'covariates' must be a data frame or a dict, as in {"age": ages}.""")
    return {} if covariates is None else dict(covariates.items())


def _rows(modalities: Mapping[str, Modality]) -> int:
    rows, *others = {len(one.mask) for one in modalities.values()}
    if others:
        raise InputError("Every modality of X must have the same number of rows.")
    return rows


def _parts(X: Any) -> list[Any]:
    return list(X.values()) if isinstance(X, Mapping) else [X]


def _joined(people: Participants, modalities: Mapping[str, Modality]) -> Dataset:
    """Without those who lack a label, a site or any data."""
    reasons = np.full(len(people), "", object)
    reasons[~np.any([one.mask for one in modalities.values()], axis=0)] = "no data"
    if people.site is not None:
        reasons[people.site == ""] = "no site"
    reasons[~people.target.known] = "no label"
    if not (kept := reasons == "").any():
        raise InputError(f"Nobody is left to evaluate: {', '.join(sorted(set(reasons)))}.")
    left_out = zip(people.ids[~kept].tolist(), reasons[~kept], strict=True)
    dataset = Dataset(
        people.take(kept),
        modalities={name: one.take(kept) for name, one in modalities.items()},
        exclusions=tuple(Exclusion(id=name, reason=reason) for name, reason in left_out),
    )
    for name, one in dataset.modalities.items():
        if (table := one.blocks.get(Block.TABLE)) is not None:
            names = one.geometry.names or [str(place) for place in range(table.shape[1])]
            refuse_label_copies(table, names, dataset.participants.take(one.mask).target, name)
    return dataset


def load(folder: Path, file: str) -> Dataset:
    """The dataset plug-in that reads back what `evaluate` put in the owner's private cache."""
    return pickle.loads((folder / file).read_bytes())
