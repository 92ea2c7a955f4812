"""Participants whose data is the same, or far more alike than chance allows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from neurogauge.core.arrays import Array
from neurogauge.core.dataset import Dataset, Participants
from neurogauge.core.inputs import Inputs
from neurogauge.core.modality import Block
from neurogauge.harness.tasks.task import Fold
from neurogauge.methods.plain.edges import edges

_EXHAUSTIVE_ROWS, _BUCKET_ROWS = 4000, 300
_SKETCH_VALUES = 2**24
_RUN = 8  # neighbouring columns share a page of the mapped file
_LARGEST_RATIOS = {5: 0.5, 30: 0.15}
"""Of the nearest neighbour's distance to the k-th's. The wider look finds a person's many scans."""
_FALSE_PAIRS = 0.001


@dataclass(frozen=True, eq=False)
class Duplicates:
    """One entry a pair."""

    pairs: Array
    identical: Array
    across_split: Array
    """One of the two trains a model that is tested on the other."""


def find_duplicates(dataset: Dataset, inputs: Inputs, folds: Sequence[Fold]) -> Duplicates:
    """Pairs that are alike in any one modality."""
    used = np.zeros(len(dataset.participants), dtype=bool)
    for fold in folds:
        used[np.concatenate([fold.train, *fold.tests.values()])] = True
    identical: dict[tuple[int, int], bool] = {}
    for name, modality in dataset.modalities.items():
        block, places = modality.blocks[modality.main], np.flatnonzero(used[modality.rows])
        if not len(places):
            continue
        values = block.reshape(len(block), -1)
        if modality.main == Block.TIMESERIES:  # edges still match if a copy was trimmed or rescaled
            values = inputs.modality(name)[modality.rows].prepared(edges)
        points = _sketch(values, places, mixed_units=modality.main == Block.TABLE)
        for one, other in places[close_pairs(points)]:
            pair = int(modality.rows[one]), int(modality.rows[other])
            if _is_one_person(dataset.participants, pair):
                continue
            identical[pair] = identical.get(pair) or block[one].tobytes() == block[other].tobytes()
    pairs = np.array(list(identical), dtype=np.int64).reshape(-1, 2)
    across = np.zeros(len(pairs), dtype=bool)
    for fold in folds if len(pairs) else ():
        tested = np.isin(pairs, np.concatenate(list(fold.tests.values())))
        across |= (np.isin(pairs, fold.train) & tested[:, ::-1]).any(axis=1)
    return Duplicates(pairs, np.array(list(identical.values()), dtype=bool), across)


def _is_one_person(people: Participants, pair: tuple[int, int]) -> bool:
    """A person's visits are expected to be alike, and may even share one anatomical scan."""
    one, other = pair
    return people.person is not None and people.person[one] == people.person[other]


def close_pairs(points: Array) -> Array:
    """Pairs `[n, 2]` of rows that are much closer to each other than to their k-th neighbours.

    In d dimensions, chance puts a nearest neighbour within a fraction r of the k-th about
    k·r^d of the time, and d can be read from the distances of the k-th and the 2k-th.
    """
    ranks = [rank for rank in _LARGEST_RATIOS if 2 * rank < len(points)]
    if not ranks or not points.shape[1]:
        return np.empty((0, 2), dtype=np.int64)
    rows = np.arange(len(points))
    nearest, reach = np.empty_like(rows), np.empty((len(rows), 2 * max(ranks)))
    for bucket in _buckets(points):
        found, reach[bucket] = _neighbours(points[bucket], reach.shape[1])
        nearest[bucket] = bucket[found]
    # Coarse values, such as questionnaire answers, coincide by chance.
    ordered = np.sort(points[:: -(-len(points) // 500)], axis=0)
    gaps = np.diff(ordered, axis=0)
    step = gaps.min(where=gaps > 0, initial=np.inf)
    distance = np.hypot(np.linalg.norm(points - points[nearest], axis=1), step)
    # So do rows that have the usual value, such as zero, in all but a few columns.
    most_dimensions = np.maximum((points != ordered[len(ordered) // 2]).sum(axis=1), 1)
    close = np.zeros(len(rows), dtype=bool)
    for rank in ranks:
        near, far = reach[:, rank - 1], reach[:, 2 * rank - 1]
        spacing = np.median(np.divide(near, far, out=np.zeros_like(near), where=far > 0))
        root = np.maximum(-np.log2(np.clip(spacing, 0.5, 1)), 1 / most_dimensions)
        ratio = np.minimum((_FALSE_PAIRS / (rank * len(rows))) ** root, _LARGEST_RATIOS[rank])
        close |= distance < ratio * np.minimum(near, near[nearest])
    return np.unique(np.sort(np.column_stack([rows, nearest])[close], axis=1), axis=0)


def _sketch(values: Array, rows: Array, mixed_units: bool) -> Array:
    """A sample of the columns that vary, on one scale."""
    rng = np.random.default_rng(0)
    columns = np.arange(values.shape[1])
    if len(columns) > (wanted := int(np.clip(_SKETCH_VALUES // len(rows), 256, 1024))):
        if not mixed_units:
            spread = np.nan_to_num(values[rng.choice(rows, 16)].astype(np.float32)).var(axis=0)
            columns = np.flatnonzero(spread >= spread.mean() / 4)
        runs = np.sort(rng.permutation(-(-len(columns) // _RUN))[: wanted // _RUN])
        columns = columns[np.isin(np.arange(len(columns)) // _RUN, runs)]
    sketch = values[np.ix_(rows, columns)].astype(float if mixed_units else np.float32)
    known = np.isfinite(sketch)
    if not known.all():
        means = sketch.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1)
        sketch = np.where(known, sketch, means)
    axis = 0 if mixed_units else 1  # standardising a row undoes a change of intensity
    sketch -= sketch.mean(axis=axis, keepdims=True)
    spread = sketch.std(axis=axis, keepdims=True)
    sketch /= np.where(spread > 0, spread, 1)
    sketch -= sketch.mean(axis=0)
    return sketch


def _buckets(points: Array) -> Iterator[Array]:
    """All the rows or, when they are many, halves of halves, cut so that close rows stay close."""
    rng = np.random.default_rng(0)
    pending = [np.arange(len(points))]
    limit = _EXHAUSTIVE_ROWS if len(points) <= _EXHAUSTIVE_ROWS else _BUCKET_ROWS
    while pending:
        if len(rows := pending.pop()) <= limit:
            yield rows
            continue
        ends = points[rng.choice(rows, 2, replace=False)]
        pending += np.array_split(rows[np.argsort(points[rows] @ (ends[0] - ends[1]))], 2)


def _neighbours(points: Array, count: int) -> tuple[Array, Array]:
    """Each row's nearest neighbour, and its distances to the `count` nearest."""
    lengths = np.einsum("ij,ij->i", points, points)
    squared = np.maximum(lengths[:, None] + lengths - 2 * points @ points.T, 0)
    np.fill_diagonal(squared, np.inf)
    return squared.argmin(axis=1), np.sqrt(np.sort(squared, axis=1)[:, :count])
