"""The task of predicting a number."""

from neurogauge.core.models import Model
from neurogauge.harness.tasks.metrics.number import METRICS
from neurogauge.harness.tasks.targets.number import NUMBER
from neurogauge.harness.tasks.task import Task


class Options(Model):
    corrected_gap: bool = False
    """Also store each person's gap, less its trend with the target on inner folds."""


TASK = Task(
    name="regression",
    runner="neurogauge.harness.tasks.prediction_cell:regress",
    unit="participant",
    metrics=METRICS,
    exhibits=("audit", "errors", "tuning"),
    target=NUMBER,
    options=Options,
)
