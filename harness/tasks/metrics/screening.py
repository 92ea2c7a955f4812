"""Metrics for using a classifier: precision, predictive values and the Brier score."""

from functools import partial
from math import inf

import numpy as np

from neurogauge.core.arrays import Array, Columns
from neurogauge.core.estimates import Estimates, class_mean, rate
from neurogauge.core.merit import ties
from neurogauge.harness.tasks.metrics.building import undefined
from neurogauge.harness.tasks.task import Metric


def _average_precision(records: Columns, cell: Array) -> Estimates:
    label, score = records["label"], records["score"]
    if score.ndim == 1:
        return _mean_precision(label == 1, score, cell)
    classes = range(score.shape[1])
    return class_mean([_mean_precision(label == k, score[:, k], cell) for k in classes], cell)


def _mean_precision(case: Array, score: Array, cell: Array) -> Estimates:
    """The mean, over the cases, of the precision among all who score at least as high."""
    tie = ties(-score, cell)

    def at_or_above(values: Array) -> Array:
        totals = np.bincount(cell, values)
        return np.cumsum(np.bincount(tie, values))[tie] - (np.cumsum(totals) - totals)[cell]

    def at_or_below(values: Array) -> Array:
        return np.bincount(cell, values)[cell] - at_or_above(values) + np.bincount(tie, values)[tie]

    flagged = at_or_above(np.ones(len(case)))
    precision = at_or_above(case) / flagged
    cases, controls = np.bincount(cell, case), np.bincount(cell, ~case)
    mixed = ((cases > 0) & (controls > 0))[cell]
    own = rate(precision, case & mixed, cell)
    # Everyone also moves the precision of each case who scores no higher. Leaving a person out
    # leaves one fewer flagged, which matters at the top of the list.
    weight = case / np.maximum(flagged - 1, 1)
    on_others = case * (at_or_below(weight) - weight)
    on_others -= at_or_below(weight * precision) - weight * precision
    influence = own.influence + mixed * on_others / np.maximum(cases, 1)[cell]
    return Estimates(own.values, influence, mixed / np.bincount(cell)[cell])


def _brier(records: Columns, cell: Array) -> Estimates:
    if (probability := records.get("probability")) is None:
        return undefined(cell)
    if probability.ndim == 1:
        return rate((probability - records["label"]) ** 2, cell >= 0, cell)
    truth = records["label"][:, None] == np.arange(probability.shape[1])
    return rate(((probability - truth) ** 2).sum(axis=1), cell >= 0, cell)


def _predictive_value(
    records: Columns, cell: Array, positive: bool, prevalence: float | None
) -> Estimates:
    label, predicted = records["label"], records["predicted"]
    if records["score"].ndim > 1:
        classes = range(records["score"].shape[1])
        sides = [((label == k) == positive, (predicted == k) == positive) for k in classes]
        return class_mean([rate(truly, called, cell) for truly, called in sides], cell)
    truly, called = label == positive, predicted == positive
    if prevalence is None:
        return rate(truly, called, cell)
    share = prevalence if positive else 1 - prevalence
    hits, alarms = rate(called, truly, cell), rate(called, ~truly, cell)
    total = share * hits.values + (1 - share) * alarms.values
    total = np.where(total > 0, total, np.nan)
    slope = np.nan_to_num(share * (1 - share) / total**2)
    # Half a false alarm is assumed where none was seen, which would otherwise look certain.
    unseen = (alarms.values == 0)[cell] * np.sqrt(alarms.leverage**3 / 2)
    by_hits, by_alarms = (slope * np.nan_to_num(one.values) for one in (alarms, hits))
    influence = by_hits[cell] * hits.influence - by_alarms[cell] * (alarms.influence + unseen)
    leverage = (total > 0)[cell] / np.bincount(cell)[cell]
    return Estimates(share * hits.values / total, influence, leverage)


def predictive_values(prevalence: float | None = None) -> tuple[Metric, ...]:
    """At the share of cases among those tested, or else at a stated one."""
    at = "" if prevalence is None else f" at {prevalence * 100:g}% prevalence"
    return tuple(
        Metric(
            name,
            name.upper() + at,
            partial(_predictive_value, positive=positive, prevalence=prevalence),
            pooled=True,
            leaves_out="who were given the other prediction",
        )
        for name, positive in (("ppv", True), ("npv", False))
    )


METRICS = (
    Metric("average_precision", "Average precision", _average_precision),
    Metric(
        "brier",
        "Brier score",
        _brier,
        higher_is_better=False,
        bounds=(0, inf),
        chance="measured",
        needs_probabilities=True,
    ),
    *predictive_values(),
)
