"""What a task declares. The store, the statistics, `verify` and the gate know nothing else."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, Literal

import numpy as np

from neurogauge.core.arrays import Array, Columns
from neurogauge.core.dataset import Dataset, Participants
from neurogauge.core.estimates import Estimates
from neurogauge.core.inputs import Inputs
from neurogauge.core.models import Model
from neurogauge.core.prediction import Prediction


@dataclass(frozen=True)
class Fold:
    """Rows to fit on, and named sets of rows to predict. Its name and repeat identify it."""

    name: str
    train: Array = field(compare=False)
    tests: Columns = field(compare=False)
    repeat: int = 0


Measure = Callable[[Columns, Array], Estimates]
"""Scores many cells at once, given their records end to end and each record's cell, from 0."""


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    measure: Measure
    higher_is_better: bool | None = True
    bounds: tuple[float, float] = (0.0, 1.0)
    gated: bool = False
    """The regression gate judges this metric as well as the first."""
    leaves_out: str = "whose site or fold has only one class"
    """Ends the sentence 'It leaves out 12...', about those who do not count towards it."""
    chance: float | Literal["one in classes", "measured"] | None = None
    """What knowing nothing scores. `measured` is what `TargetRules.blind` gets on the folds."""
    overlap_weight: float = 1.0
    """How strongly overlapping training sets act on it, where AUC has 1."""
    skewed_by_site: bool = False
    """One unusual site can dominate it, as a site of children does an error in years."""
    needs_probabilities: bool = False
    has_units: bool = False
    """It is in the target's units, such as years."""
    pooled: bool = False
    """Computed on the predictions of all folds together, and not as a mean over the folds."""


class TargetRules(ABC):
    """All that depends on whether a task predicts classes or a number."""

    name: Literal["classification", "regression"]
    tuned_by: str
    """What `core.merit` measures for this target, in words."""

    @abstractmethod
    def problems(self, people: Participants, folds: Sequence[Fold]) -> list[str]:
        """What would make learning on these folds impossible."""

    @abstractmethod
    def shown(self, people: Participants, values: Array) -> list[Any]:
        """Stored labels or predictions, as a user reads them."""

    @abstractmethod
    def blind(self, people: Participants, train: Array, rows: Array) -> Prediction:
        """What chance predicts for `rows`, from the targets of `train` alone."""

    @abstractmethod
    def _columns(self, people: Participants, rows: Array, prediction: Prediction) -> Columns:
        """The target's own columns of the records. Raises `ValueError` for a bad prediction."""

    def records(
        self, people: Participants, test_set: str, rows: Array, prediction: Prediction
    ) -> Columns:
        return {
            "test_set": np.full(len(rows), test_set),
            "row": rows.astype(np.int32),
            "site": np.full(len(rows), "") if people.site is None else people.site[rows],
            **self._columns(people, rows, prediction),
            "outlier": np.zeros(len(rows), bool),
        }


@dataclass(frozen=True)
class Task:
    name: str
    runner: str
    """`module:function`, from a `CellContext` to a `CellOutput`. Only workers import it."""
    unit: Literal["participant", "network"]
    """What is resampled. A participant is a record's `row`; a network is a cell's seed."""
    metrics: tuple[Metric, ...]
    """The first ranks the methods."""
    exhibits: tuple[str, ...] = ()
    """The names of the exhibits that every report of this task has."""
    ranked: bool = True
    target: TargetRules | None = None
    """None for a task that predicts nothing about participants."""
    options: type[Model] = Model
    """Checks `[task_options]` before anything runs."""


def join_records(parts: Sequence[Columns]) -> Columns:
    """End to end, in the columns that all of them have."""
    names = [name for name in parts[0] if all(name in part for part in parts)]
    return {name: np.concatenate([part[name] for part in parts]) for name in names}


@dataclass(frozen=True, eq=False)
class CellOutput:
    records: Columns
    artefacts: Columns = field(default_factory=dict)
    """Private arrays, such as maps and curves, which exhibits aggregate."""


@dataclass(eq=False)
class CellContext:
    """All that a cell's result may depend on."""

    dataset: Dataset
    inputs: Inputs
    fold: Fold
    seed: int
    method: Any
    """Unfitted, with its parameters, seed, device, confounds and tuning in place."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The benchmark file's `[task_options]`."""
    clock: Callable[[], float] = perf_counter
    folds: Sequence[Fold] = ()
    """All of the board's. Only an exhibit's cell, which has no method, is given them."""
    seconds: dict[str, float] = field(default_factory=lambda: {"fit": 0.0, "predict": 0.0})
    shuffles: Array | None = None
    """For a permutation test, `[participants, shuffles]` of labels."""

    @contextmanager
    def timed(self, step: Literal["fit", "predict"]) -> Iterator[None]:
        start = self.clock()
        yield
        self.seconds[step] += self.clock() - start
