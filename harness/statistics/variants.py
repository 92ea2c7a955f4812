"""Paired tests of one method between the variants of a benchmark, on the people in both."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np

from neurogauge.core.scores import VariantComparison
from neurogauge.harness.statistics.families import adjusted
from neurogauge.harness.statistics.records import Records, by_test_set
from neurogauge.harness.statistics.samples import Sample, sample_with_halves
from neurogauge.harness.statistics.study import Study
from neurogauge.harness.statistics.uncertainty import difference
from neurogauge.harness.tasks.task import Metric


def compare_variants(studies: Mapping[str, Study]) -> list[VariantComparison]:
    """Each variant minus each earlier one, on the main metric, for the methods that both have.

    The p-values are Holm-adjusted over the pairs of variants of one method and test set.
    """
    records = {name: by_test_set(study) for name, study in studies.items() if study.task.target}
    pairs = []
    for other, variant in combinations(records, 2):
        metric = studies[variant].task.metrics[0]
        if studies[variant].task.target is not studies[other].task.target:
            continue
        for test_set, methods in records[variant].items():
            for method, own in methods.items():
                theirs = records[other].get(test_set, {}).get(method)
                if theirs and (numbers := _compare(own, theirs, metric)):
                    names = {"variant": variant, "other_variant": other, "method": method}
                    pair = {**names, "test_set": test_set, "metric": metric.name, **numbers}
                    pairs.append(VariantComparison.model_validate(pair))
    return adjusted(pairs, lambda pair: (pair.test_set, pair.method))


def _compare(one: Records, other: Records, metric: Metric) -> dict[str, float | None]:
    if (common := _same_people(one, other)) is None:
        return {}
    first, second = (sample_with_halves(records, metric) for records in common)
    if first is None or second is None:
        return {}
    by_site = one.folds_are_sites and other.folds_are_sites
    if by_site:
        second = _in_order_of(one, other, second)
    found = difference(first, second, metric, by_site)
    numbers = {"difference": found.value, "low": found.low, "high": found.high, "p": found.p}
    return {**numbers, "n": min(first.size, second.size)}


def _same_people(one: Records, other: Records) -> tuple[Records, Records] | None:
    """Cut to the IDs in both. None if those IDs mean other people or another target in one."""
    ours, theirs = one.study.participants, other.study.participants
    _, here, there = np.intersect1d(ours.ids[one.rows], theirs.ids[other.rows], return_indices=True)
    here, there = one.rows[here], other.rows[there]
    if not len(here) or ours.classes != theirs.classes:
        return None
    if not np.array_equal(ours.labels[here], theirs.labels[there]):
        return None
    first, second = one.only(here), other.only(there)
    return (first, second) if np.array_equal(first.units, second.units) else None


def _in_order_of(one: Records, other: Records, theirs: Sample) -> Sample:
    """With its values by held-out site in the order of `one`'s folds."""
    value = dict(zip((fold.name for fold in other.study.folds), theirs.by_fold, strict=True))
    return replace(theirs, by_fold=np.array([value.get(f.name, np.nan) for f in one.study.folds]))
