"""A planned board and its cells."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from neurogauge.core.curve import Subset
from neurogauge.core.digests import digest
from neurogauge.core.summary import MethodCard, board_name
from neurogauge.harness.cache.dataset_store import StoredDataset
from neurogauge.harness.cache.environment import source_digest
from neurogauge.harness.cache.keys import Ingredients, comparison_key, fold_digest
from neurogauge.harness.cache.packing import pack_folds
from neurogauge.harness.cache.store import Cache
from neurogauge.harness.planning.orders import CellOrder, MethodOrder
from neurogauge.harness.spec.benchmark import BenchmarkSpec
from neurogauge.harness.spec.split import SplitKind
from neurogauge.harness.tasks.halves import halved_folds
from neurogauge.harness.tasks.task import Fold, Task


@dataclass(frozen=True, eq=False)
class MethodPlan:
    card: MethodCard
    seeds: list[int]
    ingredients: Ingredients
    order: MethodOrder | None = None
    scope: str = ""
    exhibits: tuple[str, ...] = ()
    imported: Mapping[tuple[int, int], str] = field(default_factory=dict)
    """In place of an order: the digest of the records, by fold and seed."""
    seeded: bool | None = False
    """Whether the seed matters to it; None until that has been observed."""
    inspection: str = ""
    """Its key among the plan's inspections, if it needs one."""

    def with_seeds(self, seeds: list[int]) -> Self:
        card = self.card.model_copy(update={"seeds": seeds})
        return replace(self, card=card, seeds=seeds, seeded=True)

    @cached_property
    def key(self) -> str:
        return digest(self.ingredients.model_dump())


@dataclass(frozen=True)
class Override:
    """How the cells of a derived board, such as a permutation's, differ from the benchmark's."""

    labels: str | None = None
    """The digest of packed records whose `label` replaces the dataset's."""
    runner: str | None = None
    """In place of the task's."""
    options: dict[str, Any] = field(default_factory=dict)
    """Added to the task's options."""
    all_folds: bool = False
    """One cell stands for the board, and is given every fold."""


@dataclass(eq=False)
class BoardPlan:
    """One variant of one benchmark."""

    spec: BenchmarkSpec
    variant: str
    task: Task
    stored: StoredDataset
    folds: list[Fold]
    cache: Cache
    methods: list[MethodPlan] = field(default_factory=list)
    override: Override = field(default_factory=Override)
    subset: Subset | None = None
    file: Path = field(default_factory=Path)
    """The benchmark file."""

    @property
    def name(self) -> str:
        return board_name(self.spec.name, self.variant)

    @property
    def split(self) -> SplitKind:
        return self.spec.split.kind

    @property
    def size(self) -> int:
        return len(self.folds) * sum(len(method.seeds) for method in self.methods)

    @cached_property
    def fold_digests(self) -> list[str]:
        return [fold_digest(fold) for fold in self.folds]

    @cached_property
    def packed_folds(self) -> str:
        return self.cache.put(pack_folds(self.folds))

    @cached_property
    def comparison_key(self) -> str:
        data = self.stored.description.data_digest
        return comparison_key(self.task.name, self.spec.task_options, data, self.fold_digests)

    @cached_property
    def _halved_folds(self) -> list[int]:
        wanted = self.spec.split.half_fits and self.task.target and self.task.ranked
        return halved_folds(self.folds) if wanted and self.override == Override() else []

    def has_half_fits(self, method: MethodPlan, fold: int, seed: int) -> bool:
        return fold in self._halved_folds and seed == min(method.seeds)

    def cells(self, method: MethodPlan) -> Iterator["Cell"]:
        derived = [] if self.override == Override() else [asdict(self.override)]
        code = [source_digest()] if self.override.runner else []
        code += self.fold_digests if self.override.all_folds else []
        for fold in range(1 if self.override.all_folds else len(self.folds)):
            for seed in method.seeds:
                halves = ["halves"] if self.has_half_fits(method, fold, seed) else []
                key = digest(method.key, self.fold_digests[fold], seed, *derived, *code, *halves)
                yield Cell(self, method, fold, seed, key)


@dataclass(frozen=True, eq=False, slots=True)
class Cell:
    board: BoardPlan
    method: MethodPlan
    fold: int
    seed: int
    key: str

    @property
    def receipt(self) -> str:
        return str(self.board.cache.entry("cells", f"{self.method.key}/{self.key}.json"))

    def order(self, refresh: str = "", share_steps: bool = True) -> CellOrder:
        assert self.method.order is not None, "imported predictions have no order"
        board, override = self.board, self.board.override
        return CellOrder(
            method=self.method.order,
            cache=str(board.cache.root),
            dataset=str(board.stored.folder),
            scope=self.method.scope,
            folds=board.packed_folds,
            fold=self.fold,
            all_folds=override.all_folds,
            seed=self.seed,
            runner=override.runner or board.task.runner,
            options=board.spec.task_options | override.options,
            labels=override.labels,
            halves=board.has_half_fits(self.method, self.fold, self.seed),
            refresh=refresh,
            share_steps=share_steps,
        )
