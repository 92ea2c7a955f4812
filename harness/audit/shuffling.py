"""Shuffling the labels among people who could have had each other's."""

from collections.abc import Iterator, Sequence

import numpy as np

from neurogauge.core.arrays import Array, codes
from neurogauge.core.dataset import Dataset, Participants
from neurogauge.datasets.cohort.scans import likely_person_in_id
from neurogauge.harness.tasks.task import Fold


def strata_of(dataset: Dataset, folds: Sequence[Fold] = ()) -> Array:
    """Numbers the sets of rows that share a site, a test set of the dataset's own and a fold."""
    people = dataset.participants
    stratum = np.zeros(len(people), int) if people.site is None else codes(people.site)
    apart = [*dataset.test_sets.values(), *(rows for fold in folds for rows in fold.tests.values())]
    # A method may skip those who lack a modality, so they trade labels among themselves.
    apart += [modality.rows for modality in dataset.modalities.values()]
    for rows in apart:
        stratum[rows] += stratum.max() + 1
        stratum = codes(stratum)
    return stratum


def shuffles(people: Participants, strata: Array) -> Iterator[Array]:
    """The same endless series each time. A group swaps all its labels with one like it.

    So does each person within a group, and each scan within a person. If a person's scans were
    dealt out apart, they would count as strangers, and the shuffled scores would vary too little.
    """
    rows = np.flatnonzero(people.target.known)
    stratum = strata[rows]
    group = np.arange(len(rows)) if people.group is None else codes(people.group[rows])
    names = _persons(people)[rows]
    keys = group * len(rows) + codes(names)
    _, first, person = np.unique(keys, return_index=True, return_inverse=True)
    person_shape = _shapes(person, stratum)
    group_shape = _shapes(group, person_shape)
    receivers = rows[np.lexsort((stratum, person, person_shape, group, group_shape))]
    rng = np.random.default_rng(0)
    while True:
        place, draws = rng.permutation(group.max() + 1)[group], rng.random(len(rows))
        order = (draws, stratum, draws[first][person], person_shape, place, group_shape)
        labels = people.labels.copy()
        labels[receivers] = people.labels[rows[np.lexsort(order)]]
        yield labels


def _persons(people: Participants) -> Array:
    """Rows that only may be one person's count as one too, which is valid even if they are not."""
    if people.person is not None:
        return people.person
    return np.array([likely_person_in_id(str(name)) for name in people.ids])


def _shapes(unit: Array, kinds: Array) -> Array:
    """For each row, a number that is equal for units with as many rows of each kind."""
    members = np.split(kinds[np.lexsort((kinds, unit))], np.cumsum(np.bincount(unit))[:-1])
    shapes: dict[bytes, int] = {}
    return np.array([shapes.setdefault(one.tobytes(), len(shapes)) for one in members])[unit]
