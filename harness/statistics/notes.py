"""What the intervals estimate and what a design cannot tell, in a reader's words."""

from collections.abc import Iterator, Mapping

import numpy as np

from neurogauge.core.errors import some
from neurogauge.harness.statistics.records import Records
from neurogauge.harness.statistics.samples import Sample
from neurogauge.harness.statistics.study import Study
from neurogauge.harness.statistics.variance import ENOUGH_SITES
from neurogauge.harness.tasks.task import Metric


def scope(study: Study, test_set: str, scored_folds: int) -> str:
    sites = study.participants.site
    if study.task.unit == "network":
        return "the mean over newly trained networks"
    if study.split == "leave-site-out" and scored_folds >= ENOUGH_SITES:
        return "the mean over new sites like these"
    if sites is None:
        return "new cases from the same source"
    if study.split == "external" and test_set in sites:
        return "new participants at the same site"
    return "new participants at these sites"


def meanings(scopes: Mapping[str, str]) -> Iterator[str]:
    phrases = dict.fromkeys(scopes.values())
    for phrase in phrases:
        names = [name for name in scopes if scopes[name] == phrase]
        where = f" on {some(names)}" if len(phrases) > 1 else ""
        yield f"The 95% intervals{where} are for {phrase}."


def caveats(study: Study, methods: Mapping[str, Records], scored_folds: int) -> Iterator[str]:
    if study.task.unit == "network":
        if any(records.size < 2 for records in methods.values()):
            yield "One network gives no interval. Run more seeds."
    elif any(records.folds_are_sites for records in methods.values()):
        if scored_folds < ENOUGH_SITES:
            yield (
                f"Sites are too few to tell how a method does at a new one: {scored_folds} could "
                f"be scored, and that takes at least {ENOUGH_SITES}."
            )
        else:
            yield "A single new site can lie well outside the interval; see the scores by site."
    elif not any(records.reuse for records in methods.values()):
        yield "The intervals hold for this training set; another would give other scores."
    elif study.split != "external" and study.participants.site is not None:
        yield "Every site was seen in training, so these scores say nothing about a new site."
    if study.task.unit == "participant" and study.participants.group is not None:
        if study.participants.distinct_people:
            yield "The scans of one person, or of one group, count as one independent observation."
        else:
            yield "Participants of one group count as one independent observation."
    if len(methods) > 1:
        yield (
            "Ties with the best come from Hsu's procedure, which allows for the number of methods "
            "and how alike they are. In the table of all pairs, p-values are Holm-adjusted and "
            "intervals are not. A tie does not show that two methods are equal."
        )


def left_out(
    study: Study,
    test_set: str,
    metric: Metric,
    methods: Mapping[str, Records],
    samples: Mapping[str, Sample | None],
) -> str:
    """Who was tested and is not in the score. It gives counts, and names no site."""
    scored = {name: one.rows for name, one in samples.items() if one is not None}
    if study.task.unit != "participant" or not scored:
        return ""
    tested = np.unique(
        np.concatenate([f.tests[test_set] for f in study.folds if test_set in f.tests])
    )
    predicted = np.unique(np.concatenate([records.rows for records in methods.values()]))
    counted = np.unique(np.concatenate(list(scored.values())))
    sentences, noun = [], study.participants.row_noun
    if len(counted) < len(tested):
        where, site = "", study.participants.site
        if site is not None and len(set(site[counted])) < len(set(site[tested])):
            where = f", at {len(set(site[counted]))} of {len(set(site[tested]))} sites"
        sentences.append(
            f"{metric.title} comes from {len(counted):,} of the {len(tested):,} {noun}s "
            f"tested{where}."
        )
    if undefined := len(predicted) - len(counted):
        sentences.append(f"It leaves out {undefined:,} {metric.leaves_out}.")
    if unusable := len(tested) - len(predicted):
        sentences.append(f"No method could use the data of {unusable:,}.")
    if fewer := [
        f"{name} {len(rows):,}" for name, rows in scored.items() if len(rows) < len(counted)
    ]:
        sentences.append(f"Some methods score fewer {noun}s than others: {some(fewer)}.")
    return " ".join(sentences)


def sites_disagree(method: str, other: str, wins: int, losses: int) -> str:
    ahead, behind = (method, other) if wins > losses else (other, method)
    return (
        f"{ahead} is better at {max(wins, losses)} sites and worse at {min(wins, losses)}, "
        f"yet the size-weighted mean, which the test is about, favours {behind}."
    )
