"""The task of predicting one of two or more classes."""

from neurogauge.harness.tasks.metrics import classes, screening
from neurogauge.harness.tasks.targets.classes import CLASSES
from neurogauge.harness.tasks.task import Task

TASK = Task(
    name="classification",
    runner="neurogauge.harness.tasks.prediction_cell:classify",
    unit="participant",
    metrics=(*classes.METRICS, *screening.METRICS),
    exhibits=("audit", "roc", "confusion", "calibration", "tuning"),
    target=CLASSES,
)
