"""`summary.json`: everything about a run that may be shared. No IDs, paths or tracebacks."""

from typing import Any, Literal

from pydantic import Field

from neurogauge.core.curve import Curve
from neurogauge.core.dataset import DatasetCard
from neurogauge.core.figures import Section, Table
from neurogauge.core.kinds import WarningKind
from neurogauge.core.models import Model
from neurogauge.core.scores import MetricCard, Statistics

FORMAT = 2
"""The version of the run folder's layout."""
DEFAULT_VARIANT = "default"
_FAILURES = (WarningKind.EXHIBIT_FAILED, WarningKind.CURVE_FAILED)


def board_name(benchmark: str, variant: str) -> str:
    return benchmark if variant == DEFAULT_VARIANT else f"{benchmark}/{variant}"


class Profile(Model):
    """What one cell may use."""

    name: str
    cores: int = Field(ge=1)
    memory_gb: float = Field(gt=0)
    time_limit_seconds: float = Field(gt=0)
    device: Literal["cpu", "cuda"] = "cpu"


class Hardware(Model):
    system: str
    processor: str
    cores: int
    memory_gb: float
    accelerator: str | None = None


class Environment(Model):
    """Where the cells ran."""

    neurogauge: str
    source: str
    """The digest of neurogauge's own code."""
    python: str
    libraries: dict[str, str]
    hardware: Hardware
    image: str | None = None
    """The container image's digest."""


class Provenance(Model):
    created: str
    """ISO 8601, in UTC."""
    command: str
    """Reproduces the run, given the data."""
    commit: str | None = None
    """Of the repository that the run was started in; ends in '+' with uncommitted changes."""
    profile: Profile
    environment: Environment


class Cost(Model):
    """Means over a method's cells, but for the largest peak and the total preparation."""

    fit_seconds: float
    predict_seconds: float
    preparation_seconds: float
    """Shared per-participant work and compilation, which the other times leave out."""
    peak_memory_mb: float
    fresh_cells: int
    """Cells measured in this run. The rest were copied from the cache."""


class Failure(Model):
    fold: str
    seed: int
    reason: str


class MethodCard(Model):
    name: str
    use: str
    title: str = ""
    description: str = ""
    citation: str = ""
    """One work a line."""
    params: dict[str, Any] = {}
    tune: dict[str, list[Any]] = {}
    candidates: int = 1
    """The search budget: settings tried in each outer fold."""
    seeds: list[int] = []
    transductive: bool = False
    unverified: bool = False
    """The predictions were imported, not made by the harness."""
    steps: list[str] = []
    modalities: list[str] = []
    members: list[str] = []
    """The methods that a stack combines."""
    grid: str = ""
    """Names the `[[methods]]` table whose lists gave this method among others."""
    choices: dict[str, str] = {}
    """In a grid, the step that this method has in each place where there was a list."""


class Entry(Model):
    """One method on one board. A method with a failed cell has no scores."""

    method: MethodCard
    cells: int
    failures: list[Failure] = []
    cost: Cost | None = None

    @property
    def status(self) -> Literal["ok", "failed"]:
        return "failed" if self.failures else "ok"


class Cohort(Model):
    card: DatasetCard
    digest: str
    size: int
    people: int | None = None
    """How many people the rows belong to, where some have several scans."""
    groups: int | None = None
    """How many groups the rows form, where some are one person's scans or a family."""
    classes: list[str]
    sites: list[str]
    table: Table
    """Participants by site and class, with their covariates."""
    exclusions: dict[str, int] = {}
    notes: dict[str, int] = {}

    @property
    def row_noun(self) -> str:
        """What a count of rows is a count of."""
        return "scan" if self.people else "participant"


class TaskCard(Model):
    name: str
    unit: str
    metrics: list[MetricCard]
    """The first ranks the methods."""
    ranked: bool = True
    """False for a demonstration, which never enters a leaderboard."""
    target: str = ""
    """The name of what is predicted, where that is known."""


class BoardWarning(Model):
    """What a reader must know before trusting the leaderboard."""

    kind: WarningKind
    text: str

    def __str__(self) -> str:
        return self.text


class Board(Model):
    """The results of one variant of one benchmark."""

    benchmark: str
    variant: str
    title: str = ""
    description: str = ""
    comparison_key: str
    task: TaskCard
    cohort: Cohort
    split: str
    """The split, as a phrase for a Methods paragraph."""
    confounds: str = ""
    """The confound adjustment, as a phrase; empty for none."""
    folds: int
    test_sets: list[str]
    entries: list[Entry]
    statistics: Statistics
    curve: Curve | None = None
    warnings: list[BoardWarning] = []
    sections: list[Section] = []

    @property
    def name(self) -> str:
        return board_name(self.benchmark, self.variant)

    @property
    def failed(self) -> bool:
        """Whether a method or a section of the report could not be finished."""
        broken = (warning.kind in _FAILURES for warning in self.warnings)
        return any(entry.failures for entry in self.entries) or any(broken)


class Summary(Model):
    format: int = FORMAT
    provenance: Provenance
    boards: list[Board]
    settings: dict[str, dict[str, Any]] = {}
    """By benchmark: its file, without paths, IDs or the names of small groups."""
    overviews: dict[str, list[Section]] = {}
    """By benchmark: what spans its variants, such as accuracy against labels."""
