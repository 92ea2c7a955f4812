"""Which loaders a `[dataset]` table and its test cohorts ask for. No loader is imported."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from neurogauge.core.dataset import DatasetCard
from neurogauge.core.errors import InputError, suggest
from neurogauge.core.layout import Categories, Layout
from neurogauge.core.modality import COVARIATES
from neurogauge.datasets.catalogue import kinds

TomlTable = dict[str, Any]
TargetKind = Literal["classes", "number", "none"]


@dataclass(frozen=True)
class DatasetRequest:
    table: TomlTable
    base: Path
    """The benchmark file's folder."""
    data_dir: Path | None = None
    test_cohorts: Sequence[TomlTable] = ()
    target: TargetKind = "classes"
    """With `none`, no label is read and nobody is left out for lacking one."""
    layouts: Mapping[str, Layout] = field(default_factory=dict)
    """The modalities of a fitted model, to line the dataset up with."""
    categories: Categories = field(default_factory=dict)
    """The covariates that this model needs."""


@dataclass(frozen=True)
class CohortSource:
    """One cohort, with the defaults of a named dataset filled in."""

    options: TomlTable
    base: Path
    loader: str | None = None
    """The module for the keys that stand outside `modalities`."""
    plugin: str | None = None
    card: DatasetCard | None = None
    name: str = ""
    """That of a test cohort."""
    inherited: tuple[str, ...] = ()

    @property
    def where(self) -> str:
        return "test_cohorts" if self.name else "dataset"

    @property
    def modalities(self) -> dict[str, tuple[str, TomlTable]]:
        """Each named modality's loader and own keys."""
        tables = {} if self.plugin else self.options.get("modalities", {})
        if not isinstance(tables, dict):
            raise InputError(f"Give each modality a table, as in [{self.where}.modalities.NAME].")
        found = {}
        for name, table in tables.items():
            where = f"{self.where}.modalities.{name}"
            if name == COVARIATES:
                raise InputError(f"[{where}]: this name is taken by the dataset's `covariates`.")
            if table is False:
                continue
            if not isinstance(table, dict) or "kind" not in table:
                raise InputError(f"[{where}] needs a 'kind'. {suggest('', kinds())}")
            own = dict(table)
            found[name] = loader_of(own.pop("kind"), where), own
        return found


def loader_of(kind: object, where: str) -> str:
    name = str(kind).casefold()
    if name not in kinds():
        raise InputError(f"'{where}.kind' cannot be {name!r}. {suggest(name, kinds())}")
    return f"neurogauge.datasets.kinds.{name.replace('-', '_')}"
