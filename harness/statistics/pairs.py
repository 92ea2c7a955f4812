"""Paired comparisons of two sets of records, on the participants that both scored."""

from collections.abc import Mapping
from itertools import combinations

from neurogauge.core.scores import Comparison
from neurogauge.harness.statistics import notes
from neurogauge.harness.statistics.families import adjusted, by_column
from neurogauge.harness.statistics.records import Records, on_common_rows
from neurogauge.harness.statistics.samples import Sample, sample_with_halves
from neurogauge.harness.statistics.uncertainty import difference
from neurogauge.harness.statistics.variance import ROUNDING
from neurogauge.harness.tasks.task import Metric


def all_pairs(
    test_set: str,
    metric: Metric,
    records: Mapping[str, Records],
    samples: Mapping[str, Sample | None],
) -> list[Comparison]:
    """Every pair of methods on one test set and metric, which is one family of tests."""
    pairs = [
        compare(test_set, metric, {name: (records[name], samples[name]) for name in names})
        for names in combinations(records, 2)
    ]
    return adjusted(pairs, by_column)


def compare(
    test_set: str, metric: Metric, sides: Mapping[str, tuple[Records, Sample | None]]
) -> Comparison:
    """The first of two named sides minus the second."""
    method, other = sides
    (one, first), (another, second) = sides.values()
    blank = Comparison(
        test_set=test_set, metric=metric.name, method=method, other=other, difference=None, n=0
    )
    if (common := on_common_rows(one, another)) is None:
        return blank.model_copy(update={"note": "No participant was scored by both."})
    narrowed = common != (one, another)
    if narrowed:
        first, second = (sample_with_halves(records, metric) for records in common)
    if first is None or second is None:
        return blank
    n = min(first.size, second.size)
    noun = one.study.participants.row_noun
    remarks = [f"On the {n:,} {noun}s that both scored."] if narrowed else []
    found = difference(first, second, metric, one.folds_are_sites)
    wins = losses = None
    if one.folds_are_sites:
        sign = -1 if metric.higher_is_better is False else 1
        leads = sign * (first.by_fold - second.by_fold)
        wins, losses = int((leads > ROUNDING).sum()), int((leads < -ROUNDING).sum())
        if sign * found.value * (wins - losses) < 0:
            remarks.append(notes.sites_disagree(method, other, wins, losses))
    numbers = {"difference": found.value, "low": found.low, "high": found.high, "p": found.p}
    return blank.model_copy(
        update={**numbers, "n": n, "wins": wins, "losses": losses, "note": " ".join(remarks)}
    )
