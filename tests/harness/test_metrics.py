import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, softmax
from scipy.stats import pearsonr
from sklearn import metrics

from neurogauge.core.dataset import Participants
from neurogauge.core.merit import merit
from neurogauge.harness.statistics.analysis import overall_scores
from neurogauge.harness.tasks.classification import TASK
from neurogauge.harness.tasks.metrics import number
from neurogauge.harness.tasks.metrics.screening import predictive_values
from tests.harness.studies import alone, cohort, folds_of, pick, records_of, study_of


def value(name, records):
    [found] = alone(pick(TASK.metrics, name=name), records).values
    return None if np.isnan(found) else found


def draw(seed, classes, size=60):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(size) ** 2 % 7 % classes)
    score = rng.normal(size=(size, classes)) + (labels[:, None] == np.arange(classes))
    score = (score if classes > 2 else score[:, 1] - score[:, 0]).round(seed % 3)  # with ties
    return records_of(cohort(labels, rng.integers(3, size=size)), np.arange(size), score)


@given(st.integers(0, 10_000))
def test_two_class_metrics_equal_scikit_learn(seed):
    records = draw(seed, 2)
    label, predicted = records["label"], records["predicted"]
    expected = {
        "auc": metrics.roc_auc_score(label, records["score"]),
        "balanced_accuracy": metrics.balanced_accuracy_score(label, predicted),
        "accuracy": metrics.accuracy_score(label, predicted),
        "error_rate": metrics.zero_one_loss(label, predicted),
        "sensitivity": metrics.recall_score(label, predicted),
        "specificity": metrics.recall_score(label, predicted, pos_label=0),
    }
    assert {name: value(name, records) for name in expected} == pytest.approx(expected)


@given(st.integers(0, 10_000))
def test_multiclass_metrics_are_one_versus_rest_means(seed):
    records = draw(seed, 3)
    label, predicted = records["label"], records["predicted"]
    aucs = [metrics.roc_auc_score(label == k, records["score"][:, k]) for k in range(3)]
    tables = metrics.multilabel_confusion_matrix(label, predicted)
    expected = {
        "auc": np.mean(aucs),
        "sensitivity": metrics.recall_score(label, predicted, average="macro"),
        "specificity": np.mean(tables[:, 0, 0] / tables[:, 0].sum(axis=1)),
    }
    assert {name: value(name, records) for name in expected} == pytest.approx(expected)


@given(st.integers(0, 10_000), st.sampled_from([2, 3]), st.sampled_from([2, 8, 30]))
def test_many_cells_at_once_equal_each_alone(seed, classes, cells):
    records, cell = draw(seed, classes), np.sort(np.arange(60) % cells)
    parts = [{name: column[cell == k] for name, column in records.items()} for k in range(cells)]
    for metric in TASK.metrics:
        each = np.array([value(metric.name, part) for part in parts], dtype=float)
        np.testing.assert_allclose(metric.measure(records, cell).values, each, atol=1e-12)


def test_knowing_the_site_earns_no_within_site_auc():
    site = np.repeat([0, 1], 50)
    labels = np.r_[np.arange(50) < 10, np.arange(50) < 40].astype(int)
    records = records_of(cohort(labels, site), np.arange(100), site - 0.5)
    assert value("auc", records) == pytest.approx(0.8)
    assert value("within_site_auc", records) == 0.5


def test_one_class_leaves_only_its_own_rates_defined():
    records = records_of(cohort(np.ones(4, int)), np.arange(4), np.array([1, np.inf, 2, -np.inf]))
    defined = {m.name: v for m in TASK.metrics if (v := value(m.name, records)) is not None}
    assert defined == {
        "accuracy": 0.75,
        "error_rate": 0.25,
        "sensitivity": 0.75,
        "ppv": 1,
        "npv": 0,
    }


def draw_numbers(seed, size=60):
    rng = np.random.default_rng(seed)
    site = np.arange(size) % 3
    label = 40 + 10 * site + rng.normal(size=size) * 5
    people = Participants(np.arange(size), label, (), site.astype(str))
    return people, label + rng.normal(size=size) * 8


@given(st.integers(0, 10_000), st.sampled_from([1, 3, 60]))
def test_regression_scores_equal_scikit_learn_and_scipy_on_the_pooled_folds(seed, parts):
    people, predicted = draw_numbers(seed)
    folds, label = folds_of(np.arange(60) % parts), people.labels
    study = study_of(people, {"a": predicted}, folds, "k-fold")
    found = {score.metric: score.value for score in overall_scores(study)}
    within = [pearsonr(label[at::3], predicted[at::3]).statistic for at in range(3)]
    expected = {
        "mae": metrics.mean_absolute_error(label, predicted),
        "rmse": metrics.root_mean_squared_error(label, predicted),
        "r2": metrics.r2_score(label, predicted),
        "correlation": pearsonr(label, predicted).statistic,
        "within_site_correlation": np.mean(within) if parts < 60 else None,
    }
    assert found == pytest.approx(expected)


@given(st.integers(0, 10_000), st.sampled_from([2, 3]))
def test_tuning_is_scored_as_the_leaderboard_is(seed, classes):
    records = draw(seed, classes)
    score = records["score"]
    columns = np.column_stack([0 * score, score]) if classes == 2 else score
    names = np.array(list("abc"[:classes]))
    assert merit(names[records["label"]], names, columns) == value("auc", records)
    people, predicted = draw_numbers(seed)
    error = metrics.mean_absolute_error(people.labels, predicted)
    assert merit(people.labels, None, predicted) == pytest.approx(-error)


@given(st.integers(0, 10_000), st.sampled_from([2, 3]))
def test_precision_and_brier_equal_scikit_learn(seed, classes):
    records = draw(seed, classes)
    label, predicted, score = records["label"], records["predicted"], records["score"]
    records["probability"] = expit(score) if classes == 2 else softmax(score, axis=1)
    average = "binary" if classes == 2 else "macro"
    expected = {
        "average_precision": metrics.average_precision_score(label, score),
        "brier": metrics.brier_score_loss(label, records["probability"]),
        "ppv": metrics.precision_score(label, predicted, average=average, zero_division=np.nan),
    }
    if classes == 2:
        expected["npv"] = metrics.precision_score(label, predicted, pos_label=0)
    assert {name: value(name, records) for name in expected} == pytest.approx(expected)


@given(st.integers(0, 10_000), st.floats(0.001, 0.9))
def test_predictive_values_at_a_prevalence_equal_a_reweighted_precision(seed, prevalence):
    records = draw(seed, 2)
    label = records["label"]
    weights = np.where(label, prevalence / label.mean(), (1 - prevalence) / (1 - label.mean()))
    for positive, metric in zip((1, 0), predictive_values(prevalence), strict=True):
        expected = metrics.precision_score(
            label, records["predicted"], pos_label=positive, sample_weight=weights
        )
        assert alone(metric, records).values[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    "metric",
    [pick(TASK.metrics, name="average_precision"), *predictive_values(0.1), *number.METRICS],
    ids=lambda metric: metric.name,
)
def test_influence_values_are_what_leaving_each_person_out_changes(metric):
    records = draw(2, 2, size=300)
    if metric in number.METRICS:
        people, predicted = draw_numbers(0, size=300)
        records = records_of(people, np.arange(300), predicted)
    whole = alone(metric, records)
    without = [
        alone(metric, {key: np.delete(column, row) for key, column in records.items()}).values[0]
        for row in range(300)
    ]
    changes = whole.values[0] - np.array(without)
    assert np.linalg.norm(whole.influence - changes) < 0.15 * np.linalg.norm(changes)
