"""The private half of a run folder: `manifest.json` and `measurements.json`."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import Field

from neurogauge.core.curve import Subset
from neurogauge.core.dataset import DatasetCard
from neurogauge.core.models import Model
from neurogauge.core.summary import FORMAT, MethodCard, Provenance
from neurogauge.harness.cache.keys import Ingredients
from neurogauge.harness.spec.request import Request
from neurogauge.harness.spec.split import SplitKind

Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
InnerPath = Annotated[str, Field(pattern=r"^(\w+/)?\w[\w.-]*$")]
"""Cannot lead out of the run folder."""


# What is kept for every cell has slots: a model takes several times the memory.
@dataclass(frozen=True, slots=True)
class StoredCell:
    fold: int
    seed: int
    key: str
    records: Digest | None = None
    """None if the cell failed."""
    artefacts: Digest | None = None
    loaded: dict[str, str | None] = field(default_factory=dict)
    """The digests of the user's modules and files that it read beyond those in its key."""
    exact: bool = True
    """False if it used a GPU kernel whose rounding differs from one run to the next."""
    failure: str | None = None
    detail: str = ""
    traceback: str = ""


class StoredMethod(Model):
    name: str
    card: MethodCard | None = None
    """Format 1 has none."""
    ingredients: Ingredients
    cells: list[StoredCell]

    @property
    def complete(self) -> bool:
        return all(cell.records for cell in self.cells)


class Design(Model):
    """All that the summary says of a board and that its records do not hold."""

    title: str = ""
    description: str = ""
    split: str
    confounds: str = ""
    target: str = ""
    target_unit: str = ""
    card: DatasetCard
    data_digest: str
    exclusions: dict[str, int] = {}
    notes: dict[str, int] = {}
    tests_are_copies: bool = False
    """Of the dataset's own test sets, the later ones are altered copies of the first."""
    geometry: Digest
    exhibits: list[str] = []


class StoredBoard(Model):
    benchmark: str
    variant: str
    subset: Subset | None = None
    task: str
    metric: str
    prevalence: float | None = None
    split: SplitKind
    comparison_key: str
    participants: Digest
    folds: Digest
    methods: list[StoredMethod]
    design: Design | None = None
    """A subset needs none. Format 1 has none, so its summary cannot be made again."""
    exhibit_cells: dict[str, StoredCell] = {}
    """By exhibit."""


class Manifest(Model):
    format: int = FORMAT
    provenance: Provenance
    request: Request
    identity: str
    """The digest of all that the summary is made from, bar the time and the measurements."""
    summarised_by: str = ""
    """The digest of the code and the claims that made the summary."""
    boards: list[StoredBoard]
    settings: dict[str, dict[str, Any]] = {}
    """As the summary carries them."""
    files: dict[InnerPath, Digest] = {}
    seal: str = ""
    """The digest of everything else in this file."""


@dataclass(frozen=True, slots=True)
class Measurement:
    fit_seconds: float
    predict_seconds: float
    preparation_seconds: float
    own_seconds: float
    """Of the whole cell, less its preparation."""
    peak_memory_mb: float
    calibration_seconds: float
    fresh: bool
    """Measured in this run, rather than copied from the cache."""
    preparations: dict[str, float] = field(default_factory=dict)
    """By function, the seconds of each preparation that the cell used, whoever computed it."""


class Measurements(Model):
    cells: dict[str, Measurement]
    """By cell key. Failed and imported cells have none."""
