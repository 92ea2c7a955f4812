"""Which of a study's scores may be shared."""

import numpy as np

from neurogauge.core.arrays import Array, codes
from neurogauge.core.privacy import (
    SMALLEST_GROUP,
    class_codes,
    headcount,
    headcounts,
    is_small,
    small_classes,
    withheld,
)
from neurogauge.core.scores import Comparison, Score, Statistics
from neurogauge.harness.statistics.records import Records, by_test_set
from neurogauge.harness.statistics.study import Study

_SITES_NOTE = (
    f"Scores are not shown for a site with fewer than {SMALLEST_GROUP} people in all or in a "
    "class, nor for another site from which theirs could be worked out."
)


def pooled_sites(study: Study, kinds: Array | None = None) -> Array:
    """By site, in order of their names: whether it may be described only together with others."""
    people = study.participants
    assert people.site is not None
    kinds = class_codes(people) if kinds is None else kinds
    counts = headcounts(people, np.flatnonzero(people.target.known), codes(people.site), kinds)
    if study.withholds:
        return np.ones(len(counts), bool)
    # A site that is a test set has scores and a confusion matrix of its own.
    test_sets = [name for fold in study.folds for name in fold.tests]
    return withheld(counts, spared=np.isin(np.unique(people.site), test_sets))


def is_describable(records: Records) -> bool:
    """Whether results may be shown class by class, which also gives away the classes' sizes."""
    return has_large_classes(records) and not _few_cannot_be_ranked(records)


def _few_cannot_be_ranked(records: Records) -> bool:
    """Those in folds of one class count towards accuracy and not towards balanced accuracy.

    If they are few, the difference between such metrics is their own result.
    """
    people = records.study.participants
    if records.study.task.unit != "participant" or not people.classes:
        return False
    label, cell = records.columns["label"], records.cell
    mixed = np.bincount(cell, label != label[np.searchsorted(cell, cell)]) > 0
    unranked = np.setdiff1d(records.rows, records.columns["row"][mixed[cell]])
    return is_small(headcount(people, unranked))


def has_large_classes(records: Records) -> bool:
    study, people = records.study, records.study.participants
    if study.task.unit != "participant":
        return True
    if study.withholds == "classes":
        return False
    if len(small_classes(people, records.rows)):
        return False
    if people.site is None or study.split != "external" or study.withholds:
        return True
    pooled, own = pooled_sites(study), np.unique(codes(people.site)[records.rows])
    return len(own) > 1 or not pooled[own].any()


def shareable_statistics(found: Statistics, study: Study) -> Statistics:
    """Where a class is small, only the main metric stays. Small sites go, with their cover."""
    if study.task.unit != "participant":
        return found
    main = study.task.metrics[0].name
    records = {
        (test_set, method): one
        for test_set, methods in by_test_set(study).items()
        for method, one in methods.items()
    }
    enough = {
        key for key, one in records.items() if not is_small(headcount(study.participants, one.rows))
    }
    large = {key for key in enough if has_large_classes(records[key])}
    describable = {key for key in large if not _few_cannot_be_ranked(records[key])}
    shown_sites = {key: _shown_sites(records[key]) for key in large}
    counted = {(s.test_set, s.method): s.n for s in found.scores if s.metric == main}

    def allowed(one: Score | Comparison, method: str) -> bool:
        key = (one.test_set, method)
        if key not in enough or is_small(one.n):
            return False
        return one.metric == main or key in describable or (key in large and one.n == counted[key])

    scores = [score for score in found.scores if allowed(score, score.method)]
    pairs = [p for p in found.comparisons if allowed(p, p.method) and allowed(p, p.other)]
    sites = [s for s in found.sites if s.site in shown_sites.get((s.test_set, s.method), ())]
    ranked = {(score.test_set, score.method) for score in scores if score.metric == main}
    standings = [one for one in found.standings if (one.test_set, one.method) in ranked]
    chance = [one for one in found.against_chance if (one.test_set, one.method) in ranked]
    bins = [one for one in found.calibration if (one.test_set, one.method) in describable]
    notes = found.notes
    if len(sites) < len(found.sites):
        notes = [*notes, _SITES_NOTE]
        # A tally of wins, less the sites that are shown, is the result at those that are not.
        pairs = [pair.model_copy(update=_without_tally(pair)) for pair in pairs]
    sites = [score for score in sites if not is_small(score.n)]
    kept = {"scores": scores, "comparisons": pairs, "sites": sites, "standings": standings}
    return found.model_copy(
        update={**kept, "notes": notes, "against_chance": chance, "calibration": bins}
    )


def abridged(found: Statistics, study: Study) -> Statistics:
    """Pairs and sites on every metric would be half of a summary, and no page shows them."""
    main, *others = study.task.metrics
    names = {main.name, *(metric.name for metric in others if metric.gated)}
    pairs = [pair for pair in found.comparisons if pair.metric in names]
    sites = [score for score in found.sites if score.metric in names]
    return found.model_copy(update={"comparisons": pairs, "sites": sites})


def _without_tally(pair: Comparison) -> dict[str, str | None]:
    return {} if pair.wins is None else {"wins": None, "losses": None, "note": ""}


def _shown_sites(records: Records) -> set[str]:
    people = records.study.participants
    if people.site is None:
        return set()
    counts = headcounts(people, records.rows, codes(people.site), class_codes(people))
    hidden = withheld(counts, already=pooled_sites(records.study) & counts.any(axis=1))
    return set(np.unique(people.site)[~hidden].tolist())
