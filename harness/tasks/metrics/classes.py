"""Metrics of predicted classes.

Beyond two classes, AUC, sensitivity and specificity are one-versus-rest means over the classes
that a cell's records hold.
"""

from functools import partial

import numpy as np

from neurogauge.core.arrays import Array, Columns
from neurogauge.core.estimates import Estimates, class_mean, rate
from neurogauge.core.merit import auc
from neurogauge.harness.tasks.metrics.building import within_sites
from neurogauge.harness.tasks.task import Metric


def _auc(records: Columns, cell: Array) -> Estimates:
    return auc(records["label"], records["score"], cell)


def _balanced_accuracy(records: Columns, cell: Array) -> Estimates:
    label, correct = records["label"], records["label"] == records["predicted"]
    recalls = [rate(correct, label == k, cell) for k in np.flatnonzero(np.bincount(label))]
    return class_mean(recalls, cell)


def _accuracy(records: Columns, cell: Array) -> Estimates:
    return rate(records["label"] == records["predicted"], cell >= 0, cell)


def _error_rate(records: Columns, cell: Array) -> Estimates:
    return rate(records["label"] != records["predicted"], cell >= 0, cell)


def _sensitivity(records: Columns, cell: Array) -> Estimates:
    if records["score"].ndim > 1:
        return _balanced_accuracy(records, cell)
    return rate(records["predicted"] == 1, records["label"] == 1, cell)


def _specificity(records: Columns, cell: Array) -> Estimates:
    label, predicted = records["label"], records["predicted"]
    if records["score"].ndim == 1:
        return rate(predicted == 0, label == 0, cell)
    rates = []
    for k in np.flatnonzero(np.bincount(label)):
        has_class = np.bincount(cell, label == k) > 0
        rates.append(rate(predicted != k, (label != k) & has_class[cell], cell))
    return class_mean(rates, cell)


# Of the variance of a right-or-wrong outcome, only this share follows the model's score.
_counted = partial(Metric, overlap_weight=2 / np.pi)

METRICS = (
    Metric("auc", "AUC", _auc, gated=True, chance=0.5),
    Metric("within_site_auc", "Within-site AUC", within_sites(_auc), chance=0.5),
    _counted(
        "balanced_accuracy",
        "Balanced accuracy",
        _balanced_accuracy,
        gated=True,
        chance="one in classes",
    ),
    _counted("accuracy", "Accuracy", _accuracy, gated=True, chance="measured"),
    _counted("error_rate", "Error rate", _error_rate, higher_is_better=False, chance="measured"),
    Metric("sensitivity", "Sensitivity", _sensitivity, leaves_out="of the reference class"),
    Metric("specificity", "Specificity", _specificity, leaves_out="of the second class"),
)
