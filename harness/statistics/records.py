"""A method's records of one test set, stacked over its cells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from neurogauge.core.arrays import Array, Columns, codes
from neurogauge.core.estimates import Estimates
from neurogauge.harness.statistics.study import CellResult, Study
from neurogauge.harness.tasks.halves import HALVES, halved_folds
from neurogauge.harness.tasks.task import Metric, join_records

_FOLDS_SAMPLED = 20


@dataclass(frozen=True, eq=False)
class Records:
    """Stacked records. `cell` numbers each record's cell, and ascends."""

    study: Study
    columns: Columns
    cell: Array
    seed_of_cell: Array
    fold_of_cell: Array
    """Indices into the study's folds."""
    source: Sequence[CellResult] = ()
    """The cells that the records came from."""

    def where(self, chosen: Array) -> Self:
        if chosen.all():
            return self
        cells, cell = np.unique(self.cell[chosen], return_inverse=True)
        columns = {name: values[chosen] for name, values in self.columns.items()}
        seeds, folds = self.seed_of_cell[cells], self.fold_of_cell[cells]
        return type(self)(self.study, columns, cell, seeds, folds, self.source)

    def only(self, rows: Array) -> Self:
        return self.where(np.isin(self.columns["row"], rows))

    @property
    def test_set(self) -> str:
        return str(self.columns["test_set"][0])

    @property
    def folds_are_sites(self) -> bool:
        """False for a test cohort beside held-out sites, which a single fold scores."""
        return self.study.split == "leave-site-out" and self.test_set in self.study.folds[0].tests

    @property
    def size(self) -> int:
        """The number of participants or networks. Seeds and repeats add no participant."""
        by_network = self.study.task.unit == "network"
        return len(np.unique(self.seed_of_cell) if by_network else self.rows)

    @cached_property
    def rows(self) -> Array:
        """The distinct participants."""
        return np.flatnonzero(np.bincount(self.columns["row"]))

    @property
    def units(self) -> Array:
        """The names of the independent units, sorted: groups, or else participants."""
        return self._clusters[0]

    @property
    def cluster(self) -> Array:
        """Each record's place in `units`."""
        return self._clusters[1]

    @cached_property
    def _clusters(self) -> tuple[Array, Array]:
        people = self.study.participants
        names = people.ids if people.group is None else people.group
        units, cluster_of_row = np.unique(names[self.rows], return_inverse=True)
        return units, cluster_of_row[np.searchsorted(self.rows, self.columns["row"])]

    @cached_property
    def halves(self) -> "tuple[Records, Records] | None":
        """What the fits on each half of some folds' training rows said of the same people."""
        folds = [self.study.folds[index] for index in halved_folds(self.study.folds)]
        cells = [c for c in self.source if c.fold in folds and c.seed == self.source[0].seed]
        stored = [(cell, cell.load_artefacts()) for cell in cells]
        found = []
        for prefix in HALVES:
            halves = [
                replace(cell, records=columns)
                for cell, arrays in stored
                if (
                    columns := {k[len(prefix) :]: arrays[k] for k in arrays if k.startswith(prefix)}
                )
            ]
            half = stack(self.study, halves).get(self.test_set)
            if half is None or not np.isin(half.rows, self.rows).any():
                return None
            found.append(half.only(self.rows))
        return found[0], found[1]

    @cached_property
    def reuse(self) -> float:
        """The share of the training rows that other folds test, at the sites scored here."""
        people, test_set = self.study.participants, self.test_set
        folds = [self.study.folds[fold] for fold in np.unique(self.fold_of_cell)]
        tested = np.zeros(len(people), dtype=bool)
        tested[np.concatenate([fold.tests[test_set] for fold in folds])] = True
        if people.site is not None:
            tested &= np.isin(people.site, np.unique(people.site[self.rows]))
        trained = np.concatenate([tested[fold.train] for fold in folds[:_FOLDS_SAMPLED]])
        return float(trained.mean()) if len(trained) else 0.0

    @cached_property
    def weights(self) -> Array:
        """For each record, so that someone predicted under several seeds or repeats counts once."""
        return 1 / np.bincount(self.columns["row"])[self.columns["row"]]

    @property
    def ignores_participants(self) -> bool:
        """Each cell says the same of everyone. Cells of one person each cannot show that."""
        same_cell = np.diff(self.cell) == 0
        outputs = (self.columns[name] for name in ("predicted", "score") if name in self.columns)
        return bool(same_cell.any()) and all((x[1:] == x[:-1])[same_cell].all() for x in outputs)

    def cells(self) -> list[slice]:
        """Where each cell's records lie."""
        stops = np.cumsum(np.bincount(self.cell)).tolist()
        return [slice(start, stop) for start, stop in pairwise([0, *stops])]

    def estimate(self, metric: Metric) -> Estimates:
        if metric.pooled:
            return self._shared_out(metric.measure(self.columns, self._pool[self.cell]))
        return metric.measure(self.columns, self.cell)

    @cached_property
    def _pool(self) -> Array:
        """Numbers the cells that together predict each person once: those of a seed and repeat."""
        repeat = np.array([fold.repeat for fold in self.study.folds])[self.fold_of_cell]
        pool = codes(self.seed_of_cell * (repeat.max() + 1) + repeat)
        visits = pool[self.cell] * len(self.study.participants) + self.columns["row"]
        return pool if len(np.unique(visits)) == len(visits) else np.arange(len(pool))

    def _shared_out(self, pooled: Estimates) -> Estimates:
        """Each cell's first-order part in its pool's value. Their weighted mean is that value."""
        sizes = np.bincount(self.cell)
        stretch = (np.bincount(self._pool, sizes)[self._pool] / sizes)[self.cell]
        pool = self._pool[self.cell]
        centred = pooled.influence - (np.bincount(pool, pooled.influence) / np.bincount(pool))[pool]
        values = pooled.values[self._pool] + np.bincount(self.cell, centred * stretch)
        return Estimates(values, pooled.influence * stretch, pooled.leverage * stretch)


def stack(study: Study, cells: Sequence[CellResult]) -> dict[str, Records]:
    """The cells' records by test set, in an order that does not depend on the cells' own."""
    place = {fold: index for index, fold in enumerate(study.folds)}
    filled = [cell for cell in cells if len(cell.records["test_set"])]
    if not filled:
        return {}
    filled.sort(key=lambda cell: (cell.seed, place[cell.fold]))
    whole = Records(
        study,
        join_records([cell.records for cell in filled]),
        np.repeat(np.arange(len(filled)), [len(cell.records["test_set"]) for cell in filled]),
        np.array([cell.seed for cell in filled]),
        np.array([place[cell.fold] for cell in filled]),
        filled,
    )
    names = whole.columns["test_set"]
    run_starts = names[np.r_[True, names[1:] != names[:-1]]]
    return {name: whole.where(names == name) for name in dict.fromkeys(run_starts.tolist())}


def by_test_set(study: Study) -> dict[str, dict[str, Records]]:
    """All records, by test set and then by method."""
    found: dict[str, dict[str, Records]] = {}
    for method, cells in study.cells.items():
        for test_set, records in stack(study, cells).items():
            found.setdefault(test_set, {})[method] = records
    return found


def on_common_rows(first: Records, second: Records) -> tuple[Records, Records] | None:
    """Both, cut to the participants that both scored; None if there are none."""
    if first.study.task.unit == "network" or np.array_equal(first.rows, second.rows):
        return first, second
    rows = np.intersect1d(first.rows, second.rows)
    return (first.only(rows), second.only(rows)) if len(rows) else None
