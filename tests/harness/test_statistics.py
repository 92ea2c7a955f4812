from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

from neurogauge.harness.statistics.analysis import analyse, overall_scores
from neurogauge.harness.statistics.study import CellResult, Study
from neurogauge.harness.statistics.uncertainty import holm
from neurogauge.harness.tasks.metrics.building import cell_by_cell
from neurogauge.harness.tasks.task import Fold, Metric, Task
from tests.harness.studies import cohort, folds_of, pick, study_of
from tests.reference.statistics import delong_variance
from tests.simulations import coverage
from tests.simulations.studies import Design, studies
from tests.simulations.worlds import World

LABELS = np.arange(600) % 2


def scores(seed, strength=1.0, labels=LABELS):
    return np.random.default_rng(seed).normal(size=len(labels)) + strength * (labels - 0.5)


def width(estimate):
    return estimate.high - estimate.low


def auc_of(study):
    return pick(analyse(study).scores, metric="auc")


def test_on_one_test_set_intervals_and_tests_are_delong_and_wilson():
    first, second = scores(0), scores(0) + scores(1, 0)
    found = analyse(study_of(cohort(LABELS), {"a": first, "b": second}))
    auc, pair = pick(found.scores, method="a", metric="auc"), pick(found.comparisons, metric="auc")
    assert width(auc) == pytest.approx(3.92 * delong_variance(LABELS, first) ** 0.5, rel=0.01)
    assert width(pair) == pytest.approx(
        3.92 * delong_variance(LABELS, first, second) ** 0.5, rel=0.03
    )
    wilson = stats.binomtest(((first > 0) == LABELS).sum(), 600).proportion_ci(method="wilson")
    accuracy = pick(found.scores, method="a", metric="accuracy")
    assert (accuracy.low, accuracy.high) == pytest.approx(wilson, abs=2e-4)


def test_auc_is_a_weighted_mean_of_folds_and_skips_a_site_with_one_class():
    site = np.repeat([0, 1, 2], [400, 190, 10])
    labels = np.where(site == 2, 1, LABELS)
    score = scores(0) + 5 * site
    found = analyse(study_of(cohort(labels, site), {"a": score}, folds_of(site), "leave-site-out"))
    by_site = [roc_auc_score(labels[site == k], score[site == k]) for k in (0, 1)]
    auc = pick(found.scores, metric="auc")
    assert auc.value == pytest.approx(np.average(by_site, weights=[400, 190]))
    assert (auc.n, auc.undefined) == (590, 1)
    assert pick(found.scores, metric="accuracy").n == 600
    assert found.left_out["test"] == (
        "AUC comes from 590 of the 600 participants tested, at 2 of 3 sites. "
        "It leaves out 10 whose site or fold has only one class."
    )
    assert [s.value for s in found.sites if s.metric == "auc"] == pytest.approx([*by_site, None])
    assert found.scopes == {"test": "new participants at these sites"}
    assert any("too few" in note for note in found.notes)


def test_seeds_and_repeats_add_no_participants():
    people, parts = cohort(LABELS), np.arange(600) // 2 % 5
    once = auc_of(study_of(people, {"a": scores(0)}, folds_of(parts), "k-fold"))
    again = auc_of(study_of(people, {"a": [scores(0)] * 4}, folds_of(*[parts] * 3), "k-fold"))
    assert again.n == 600
    assert (again.low, again.high) == pytest.approx((once.low, once.high))


def test_cross_validation_doubles_the_variance_even_for_a_method_that_skips_people():
    score = np.where(np.arange(600) < 300, scores(0), np.nan)
    fixed, crossed = (
        pick(analyse(study_of(cohort(LABELS), {"a": score}, folds)).scores, metric="accuracy")
        for folds in (None, folds_of(np.arange(600) % 5))
    )
    assert width(crossed) == pytest.approx(2**0.5 * width(fixed), rel=0.01)


def test_a_group_counts_once():
    alone = auc_of(study_of(cohort(LABELS), {"a": scores(0)}))
    people = cohort(np.tile(LABELS, 3), group=np.tile(np.arange(600), 3).astype(str))
    assert width(auc_of(study_of(people, {"a": np.tile(scores(0), 3)}))) == pytest.approx(
        width(alone)
    )


def test_seeds_that_disagree_widen_the_interval():
    steady, erratic = ([scores(0, s) for s in sizes] for sizes in ([1, 1, 1], [0.2, 1, 1.8]))
    widths = [width(auc_of(study_of(cohort(LABELS), {"a": runs}))) for runs in (steady, erratic)]
    assert widths[1] > 4 * widths[0]


def test_sites_that_disagree_widen_the_interval_for_a_new_site():
    site = np.arange(600) // 60
    studies = [
        study_of(cohort(LABELS, site), {"a": scores(0, size)}, folds_of(site), "leave-site-out")
        for size in (1, site % 2 * 2)
    ]
    assert width(auc_of(studies[1])) > 2 * width(auc_of(studies[0]))
    assert analyse(studies[0]).scopes == {"test": "the mean over new sites like these"}


def test_leave_one_out_keeps_its_variance():
    labels = LABELS[:50]
    study = study_of(cohort(labels), {"a": scores(0, 1, labels)}, folds_of(np.arange(50)), "k-fold")
    found = analyse(study)
    assert width(pick(found.scores, metric="accuracy")) > 0.25
    assert pick(found.scores, metric="auc").value is None


def test_a_perfect_score_on_few_people_is_not_certain():
    labels = LABELS[:10]
    found = analyse(study_of(cohort(labels), {"a": labels - 0.5}))
    for name in ("auc", "accuracy", "balanced_accuracy", "sensitivity"):
        score = pick(found.scores, metric=name)
        assert 0.3 < score.low < 0.73 and score.value == score.high == 1


def test_identical_methods_tie_with_p_of_one_and_a_weak_one_is_told_apart():
    runs = [scores(0), scores(1)]
    found = analyse(study_of(cohort(LABELS), {"weak": scores(2, 0), "a": runs, "twin": runs}))
    twins = [pair for pair in found.comparisons if pair.method == "a" and pair.p is not None]
    assert {(pair.difference, pair.p, pair.p_adjusted) for pair in twins} == {(0, 1, 1)}
    assert [(s.method, s.rank, s.tied_with_best) for s in found.standings] == [
        ("a", 1, True),
        ("twin", 1, True),
        ("weak", 3, False),
    ]


def test_the_lowest_error_rate_ranks_first():
    study = study_of(cohort(LABELS), {"weak": scores(0, 0), "strong": scores(0, 2)})
    task = replace(study.task, metrics=(pick(study.task.metrics, name="error_rate"),))
    standings = analyse(replace(study, task=task)).standings
    assert [(s.method, s.tied_with_best) for s in standings] == [("strong", True), ("weak", False)]


def test_six_small_wins_and_one_large_loss_are_pointed_out():
    site = np.arange(600) // 86
    methods = {"a": scores(0, np.where(site == 6, -3, 1.2)), "b": scores(0)}
    study = study_of(cohort(LABELS, site), methods, folds_of(site), "leave-site-out")
    pair = pick(analyse(study).comparisons, metric="auc")
    assert (pair.wins, pair.losses) == (6, 1)
    assert pair.low < pair.difference < 0 < pair.high and pair.p > 0.05
    assert "a is better at 6 sites" in pair.note and "favours b" in pair.note


def test_methods_pair_on_the_participants_that_both_scored():
    rows = np.arange(600)
    early, late = (np.where(kept, scores(0), np.nan) for kept in (rows < 200, rows >= 200))
    found = analyse(study_of(cohort(LABELS), {"all": scores(0), "early": early, "late": late}))
    pair = pick(found.comparisons, metric="auc", other="early")
    assert (pair.difference, pair.n) == (0, 200)
    assert pick(found.comparisons, metric="auc", method="early").difference is None


@given(st.integers(0, 10_000), st.integers(2, 40), st.integers(1, 7))
def test_any_small_study_gives_coherent_numbers(seed, size, sites):
    rng = np.random.default_rng(seed)
    labels, site = rng.integers(2, size=size), rng.integers(sites, size=size)
    methods = {"a": [scores(seed + k, 3, labels).round() for k in range(2)], "b": np.zeros(size)}
    study = study_of(cohort(labels, site), methods, folds_of(site), "leave-site-out")
    found = analyse(study)
    for score in (s for s in (*found.scores, *found.sites) if s.value is not None):
        assert 0 <= score.low <= score.value + 1e-12 <= score.high + 2e-12 and score.high <= 1
    for pair in (pair for pair in found.comparisons if pair.p is not None):
        assert (pair.p < 0.05) == (not pair.low <= 0 <= pair.high)
    reversed_cells = {name: cells[::-1] for name, cells in study.cells.items()}
    assert analyse(replace(study, cells=reversed_cells)) == found


def test_holm_equals_the_textbook_example():
    assert holm([0.01, 0.04, None, 0.03, 0.005]) == pytest.approx([0.03, 0.06, None, 0.06, 0.02])


def networks(bounds, **values):
    metric = Metric("x", "X", cell_by_cell(lambda r: r["x"].mean()), None, bounds)
    fold = Fold("all", np.arange(2), {"test": np.arange(2)})
    cells = {
        name: [
            CellResult(name, fold, seed, {"test_set": np.array(["test"]), "x": np.array([x])})
            for seed, x in enumerate(by_seed)
        ]
        for name, by_seed in values.items()
    }
    task = Task("lesions", "", "network", (metric,))
    return analyse(Study(task, cohort(LABELS[:2]), "fixed", [fold], cells))


def test_networks_get_students_t_and_no_rank_without_a_direction():
    first, second = scores(0)[:8], scores(1)[:8]
    found = networks((-np.inf, np.inf), a=first, b=second)
    score = found.scores[0]
    assert (score.low, score.high) == pytest.approx(
        stats.ttest_1samp(first, 0).confidence_interval()
    )
    assert found.comparisons[0].p == pytest.approx(stats.ttest_rel(first, second).pvalue)
    assert score.n == 8 and not found.standings


def test_networks_that_all_say_yes_get_wilsons_interval():
    (score,) = networks((0, 1), a=np.ones(50)).scores
    wilson = stats.binomtest(50, 50).proportion_ci(method="wilson")
    assert (score.low, score.high) == pytest.approx(wilson)


@pytest.mark.parametrize("metric", ["auc"])
@pytest.mark.parametrize("world", ["no signal", "noisy scanners"])
def test_intervals_cover_the_truth_when_every_replicate_is_refitted(world, metric):
    design = coverage.DESIGNS["5-fold, 150 people"]
    found = coverage.figures(design, coverage.WORLDS[world], [metric], replicates=100)
    assert min(found[metric][::2]) > 0.91 and max(found[metric][1::2]) < 1.3


def test_half_fits_narrow_the_interval_of_a_stable_model_only():
    def narrowing(world):
        widths = [
            np.mean([width(auc) for one in drawn for auc in overall_scores(one)])
            for halves in (True, False)
            for drawn in [studies(Design((300, 300), 5), world, ["auc"], 25, halves=halves)]
        ]
        return widths[0] / widths[1]

    assert narrowing(World(2.0)) < 0.85 and narrowing(World(0.0)) > 1
