"""What every dataset must be, whichever loader or plug-in made it."""

from dataclasses import replace

import numpy as np

from neurogauge.core.arrays import Array, Columns
from neurogauge.core.dataset import Dataset, Participants
from neurogauge.core.errors import InputError, some
from neurogauge.datasets.assembly.request import TargetKind
from neurogauge.datasets.cohort.persons import grouped, linked
from neurogauge.datasets.cohort.scans import likely_person_in_id, person_in_id
from neurogauge.datasets.formats.spelling import parse_number


def from_plugin(dataset: object) -> Dataset:
    """A plug-in may hand over lists, data frames and pandas' object arrays."""
    if not isinstance(dataset, Dataset):
        raise InputError("it must return a neurogauge.Dataset.")
    given = dataset.participants
    classes = () if given.classes is None else tuple(map(str, given.classes))
    site, group = (
        None if keys is None else np.asarray(keys, str) for keys in (given.site, given.group)
    )
    covariates = {name: _covariate(np.asarray(cells)) for name, cells in given.covariates.items()}
    people = Participants(
        np.asarray(given.ids, str), given.labels, classes, site, group, covariates
    )
    people = replace(people, labels=people.target.values)
    modalities = {
        name: replace(modality, blocks=_numeric(modality.blocks))
        for name, modality in dataset.modalities.items()
    }
    dataset = checked(replace(dataset, participants=people, modalities=modalities))
    persons = [[person_in_id(name) for name in people.ids.tolist()]]
    if given.person is not None:
        if np.shape(given.person) != people.ids.shape:
            raise InputError("The dataset's IDs and persons differ in length.")
        persons.append(_names(given.person))
    likely = [likely_person_in_id(name) for name in people.ids.tolist()]
    return replace(dataset, participants=grouped(linked(people, *persons), likely))


def checked(dataset: Dataset) -> Dataset:
    people = dataset.participants
    if len({len(people.ids), len(people.labels), len(dataset.inputs())}) > 1:
        raise InputError("The dataset's IDs, labels and blocks differ in length.")
    ids, counts = np.unique(people.ids, return_counts=True)
    if (counts > 1).any():
        raise InputError(f"IDs appear twice in the dataset: {some(ids[counts > 1])}.")
    if not len(people) or (people.classes and people.labels.max() >= len(people.classes)):
        raise InputError("The dataset has no participants, or labels beyond its classes.")
    if people.labels.ndim != 1 or np.isinf(people.labels).any():
        raise InputError("The dataset's labels must be one finite number for each participant.")
    has_data = np.any([modality.mask for modality in dataset.modalities.values()], axis=0)
    if not np.all(has_data):
        raise InputError(f"These have none of the modalities: {some(people.ids[~has_data])}.")
    return dataset


def with_target(dataset: Dataset, target: TargetKind) -> Dataset:
    """Classes that are named by numbers, as digits are, can be predicted as those numbers."""
    people = dataset.participants
    if target == "classes" and not people.classes:
        raise InputError(
            'The dataset\'s label is a number. Set task = "regression", or give it classes.'
        )
    if target != "number" or not people.classes:
        return dataset
    numbers = [parse_number(name, ".") for name in people.classes]
    if None in numbers:
        raise InputError(
            f'task = "regression" needs a number, and the label is one of {some(people.classes)}.'
        )
    labels = np.where(people.target.known, np.array(numbers, float)[people.labels], np.nan)
    return replace(dataset, participants=replace(people, labels=labels, classes=()))


def _names(values: Array) -> list[str]:
    """A missing value names nobody."""
    import pandas as pd

    return ["" if pd.isna(value) else str(value) for value in values]


def _covariate(values: Array) -> Array:
    if values.dtype.kind != "O":
        return values.astype(str if values.dtype.kind in "US" else float)
    import pandas as pd

    missing = pd.isna(values)
    if any(isinstance(value, str) for value in values):
        return np.where(missing, "", values).astype(str)
    return np.where(missing, np.nan, values).astype(float)


def _numeric(blocks: Columns) -> dict[str, Array]:
    arrays = {name: np.asarray(block) for name, block in blocks.items()}
    if text := [name for name, block in arrays.items() if block.dtype.kind not in "fiub"]:
        raise InputError(f"the block {some(text)} must hold numbers only.")
    return arrays
