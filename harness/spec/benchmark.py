"""Benchmark files: their keys, and how they are found and read."""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from neurogauge.core.errors import InputError, about, some, suggest
from neurogauge.core.inputs import Confounds
from neurogauge.core.models import Model
from neurogauge.core.summary import DEFAULT_VARIANT
from neurogauge.datasets.formats.text import as_utf8, read_bytes
from neurogauge.harness.spec.grids import ExpandedMethod, named, single_methods, with_members
from neurogauge.harness.spec.method import MethodSpec, Name
from neurogauge.harness.spec.split import SplitSpec

BUILT_IN = Path(str(files("neurogauge.benchmarks")))
EVALUATION_FILE = re.compile(r"[0-9a-f]{32}\.json")

Seeds = Annotated[list[Annotated[int, Field(ge=0, lt=2**32)]], Field(min_length=1)]


class VariantSpec(Model):
    name: Name
    description: str = ""
    dataset: dict[str, Any] = {}
    split: SplitSpec | None = None
    confounds: Confounds | None = None
    seeds: Seeds | None = None
    methods: list[str] | None = None
    params: dict[str, dict[str, Any]] = {}
    """By method name."""
    task_options: dict[str, Any] = {}


class BenchmarkSpec(Model):
    name: Name
    title: str = ""
    description: str = ""
    include: list[str] = []
    task: str = "classification"
    metric: str | None = None
    """The metric that ranks the methods, in place of the task's first."""
    prevalence: float | None = Field(None, gt=0, lt=1)
    """The share of cases at which PPV and NPV are stated, in place of the cohort's own."""
    target_unit: str = ""
    task_options: dict[str, Any] = {}
    seeds: Seeds = [0]
    dataset: dict[str, Any] | None = None
    test_cohorts: list[dict[str, Any]] = []
    split: SplitSpec = SplitSpec()
    confounds: Confounds = Confounds()
    methods: Sequence[MethodSpec] = []
    variants: list[VariantSpec] = []
    exhibits: list[str] = []

    @field_validator("variants", "seeds")
    @classmethod
    def _distinct(cls, items: list[Any]) -> list[Any]:
        names = [getattr(item, "name", item) for item in items]
        if repeated := {name for name in names if names.count(name) > 1}:
            raise ValueError(f"{some(sorted(repeated))} appears twice; names must differ.")
        return items

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.include and self.dataset is None and not self.methods:
            return self
        if self.dataset is None or not self.methods:
            raise ValueError("a benchmark needs a [dataset] table and at least one [[methods]].")
        list(self.expand())  # so that its mistakes are found on reading
        return self

    def expand(self) -> Iterator[tuple[str, "ExpandedSpec"]]:
        """Each variant's name, and the benchmark with that variant's overrides applied."""
        methods = single_methods(self.methods)
        for variant in self.variants or [VariantSpec(name=DEFAULT_VARIANT)]:
            update: dict[str, Any] = {
                "description": f"{self.description} {variant.description}".strip(),
                "dataset": {**(self.dataset or {}), **variant.dataset},
                "split": variant.split or self.split,
                "confounds": variant.confounds or self.confounds,
                "seeds": variant.seeds or self.seeds,
                "task_options": {**self.task_options, **variant.task_options},
                "methods": _methods_of(variant, methods),
                "variants": [],
            }
            yield variant.name, ExpandedSpec.model_construct(**dict(self) | update)


class ExpandedSpec(BenchmarkSpec):
    """One variant, with a method for each row of its leaderboard."""

    methods: Sequence[ExpandedMethod] = []


def _methods_of(variant: VariantSpec, methods: list[ExpandedMethod]) -> list[ExpandedMethod]:
    changed = {method.label: method for method in methods}
    try:
        for name, params in variant.params.items():
            for method in named([name], methods):
                changed[method.label] = changed[method.label].with_params(params)
        kept = methods if variant.methods is None else named(variant.methods, methods)
    except InputError as error:
        raise InputError(f"variant '{variant.name}': {error}") from None
    labels = {method.label for method in kept}
    return [method for method in with_members(list(changed.values())) if method.label in labels]


@dataclass(frozen=True)
class BenchmarkFile:
    spec: BenchmarkSpec
    path: Path


def built_in_benchmarks() -> dict[str, Path]:
    """Full-size benchmarks, then the demo's miniatures."""
    paths = [*sorted(BUILT_IN.glob("*.toml")), *sorted(BUILT_IN.glob("demo/*.toml"))]
    return {path.stem: path for path in paths}


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(as_utf8(read_bytes(path), path.name).decode())
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}.") from None


def read_benchmark(path: Path) -> BenchmarkFile:
    # `evaluate` writes its benchmarks as JSON, for which Python has a writer.
    keys = (
        json.loads(path.read_bytes()) if EVALUATION_FILE.fullmatch(path.name) else read_toml(path)
    )
    raw = {"name": path.stem, **keys}
    with about(path.name):
        return BenchmarkFile(BenchmarkSpec.parse(raw), path.absolute())


def read_benchmarks(references: list[str]) -> list[BenchmarkFile]:
    """The named benchmarks and files, with suites replaced by their members."""
    visited: set[Path] = set()
    found: dict[str, BenchmarkFile] = {}

    def visit(reference: str, base: Path) -> None:
        path = locate_benchmark(reference, base)
        if path.resolve() in visited:
            return
        visited.add(path.resolve())
        file = read_benchmark(path)
        for member in file.spec.include:
            visit(member, path.parent)
        if file.spec.methods and found.setdefault(file.spec.name, file) is not file:
            raise InputError(f"Two benchmark files are named '{file.spec.name}'. Rename one.")

    for reference in references:
        visit(reference, Path())
    if not found:
        raise InputError(f"{some(references)}: no benchmark to run.")
    return list(found.values())


def locate_benchmark(reference: str, base: Path) -> Path:
    built_in = built_in_benchmarks()
    if reference in built_in:
        return built_in[reference]
    if (path := base / Path(reference).expanduser()).is_file():
        return path
    if reference.lower().endswith(".toml"):
        raise InputError(f"{path}: no such file.")
    if path.is_dir():
        raise InputError(
            f"{path} is a folder. Name a benchmark file, which `neurogauge init` drafts from one."
        )
    raise InputError(f"There is no benchmark '{reference}'. {suggest(reference, built_in)}")
