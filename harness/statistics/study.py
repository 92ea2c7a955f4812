"""The finished cells of one board, as the statistics and the exhibits read them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from neurogauge.core.arrays import Columns
from neurogauge.core.dataset import Participants
from neurogauge.harness.spec.split import SplitKind
from neurogauge.harness.tasks.task import Fold, Task


@dataclass(frozen=True, eq=False, slots=True)
class CellResult:
    method: str
    fold: Fold
    seed: int
    records: Columns
    load_artefacts: Callable[[], Columns] = dict


@dataclass(frozen=True, eq=False)
class Study:
    """What a run folder holds of a board. Scores are a function of this alone."""

    task: Task
    participants: Participants
    split: SplitKind
    folds: Sequence[Fold]
    cells: Mapping[str, Sequence[CellResult]]
    """By method, in the benchmark's order. A method with a failed cell is absent."""
    withholds: Literal["details", "classes"] | None = None
    """What must not be shared, since its difference from another variant's is a small group."""

    def train_size(self, test_set: str) -> int:
        """The mean size of the training sets whose models are scored on this test set."""
        sizes = [len(fold.train) for fold in self.folds if test_set in fold.tests]
        return round(sum(sizes) / len(sizes))
