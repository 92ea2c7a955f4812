"""`card.json` of a model file: what the model is, and what it needs."""

from typing import Any

from neurogauge.core.dataset import DatasetCard
from neurogauge.core.inputs import Confounds
from neurogauge.core.layout import Categories, Layout
from neurogauge.core.models import Model
from neurogauge.core.scores import MetricCard, Score
from neurogauge.core.summary import MethodCard

MODEL_FORMAT = 1
"""The version of the model file's layout."""


class Validation(Model):
    """What a run found for the same method and data, on people that it did not train on."""

    split: str
    metric: MetricCard
    scores: list[Score]


class Training(Model):
    """What only fitting can tell."""

    participants: int
    scans: int | None = None
    """Where some of the participants have several."""
    sites: int
    tuned: dict[str, Any] = {}
    private: list[str] = []
    """Why the file must not be shared. Empty if it may be."""
    needs_trust: bool = False


class ModelCard(Model):
    format: int = MODEL_FORMAT
    created: str
    versions: dict[str, str]
    benchmark: str
    data: DatasetCard
    data_digest: str
    target: str = ""
    target_unit: str = ""
    classes: list[str] = []
    """A numeric target has none."""
    method: MethodCard
    confounds: Confounds = Confounds()
    training: Training
    modalities: dict[str, Layout]
    covariates: Categories = {}
    adjusted_sites: list[str] = []
    validation: Validation | None = None
