"""The regression task from a benchmark file to its report."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

import neurogauge
from neurogauge.core.dataset import Participants
from neurogauge.core.kinds import SectionKind, WarningKind
from neurogauge.harness.audit.confounding import site_association
from tests.harness.regression_study import AgeStudy
from tests.harness.studies import pick
from tests.study import method, predictions

GAP = "[task_options]\ncorrected_gap = true"


def exported(run, name="ridge"):
    table = pd.read_csv(io.StringIO(predictions(run)))
    return table[table["method"] == name]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = AgeStudy(tmp_path_factory.mktemp("age"))
    study.define(method("ridge"), method("chance"), top=GAP)
    study.result = study.run()
    return study


def figure(study, kind, title):
    return pick(pick(study.result.summary.boards[0].sections, kind=kind).figures, title=title)


def test_scores_equal_scikit_learn_on_the_export_and_verify(study):
    table, found = exported(study.result), study.result.summary.boards[0].statistics
    scores = {score.metric: score.value for score in found.scores if score.method == "ridge"}
    assert scores["mae"] == pytest.approx(metrics.mean_absolute_error(table.label, table.predicted))
    assert scores["r2"] == pytest.approx(metrics.r2_score(table.label, table.predicted))
    assert scores["correlation"] > 0.9 > 0.85 > scores["within_site_correlation"]
    assert [place.method for place in found.standings] == ["ridge", "chance"]
    assert neurogauge.verify(study.result).status == 0
    assert neurogauge.compare(study.result, study.result).status == 0


def test_the_audit_shows_what_the_mean_of_a_persons_own_site_would_score(study):
    ages = pd.Series(study.ages).groupby(study.sites)
    others = (ages.transform("sum") - study.ages) / (ages.transform("size") - 1)
    site_alone, covariates = figure(study, SectionKind.AUDIT, "Scores without the data").rows
    assert site_alone[1].startswith(f"{np.abs(others - study.ages).mean():.3f} ")
    assert covariates[0] == "Covariates alone"
    kinds = [warning.kind for warning in study.result.summary.boards[0].warnings]
    assert kinds == [WarningKind.SITE_CONFOUNDED, WarningKind.SITE_SHORTCUT]


def test_the_association_with_site_is_a_one_way_anova():
    ages, site = np.random.default_rng(0).normal(size=90), np.arange(90) % 3
    found = site_association(Participants(np.arange(90), ages, (), site))
    assert found.p == pytest.approx(stats.f_oneway(*ages.reshape(30, 3).T).pvalue)


def test_the_report_shows_bins_and_the_bias(study):
    table = exported(study.result)
    (line,) = figure(study, SectionKind.REGRESSION, "Predicted against true").lines
    assert line.y == pytest.approx(
        table.groupby(pd.qcut(table.label, 10)).predicted.mean().tolist()
    )
    slope = stats.linregress(table.label, table.predicted - table.label).slope
    assert figure(study, SectionKind.REGRESSION, "Bias").rows[0][2].startswith(f"{slope:.2f} ")


def test_the_gap_is_corrected_from_training_data_only(tmp_path):
    study, lines = AgeStudy(tmp_path), []
    study.define(method("ridge"), top=GAP)
    for shift in (0, 30):
        study.ages = study.ages + shift * (study.sites == "site0")
        study.save_people()
        held = exported(study.run()).query("site == 'site0'")
        lines.append(np.polyfit(held.label, held.predicted - held.label - held.corrected_gap, 1))
    assert lines[0] == pytest.approx(lines[1]) and lines[0][0] < 0


def test_exported_predictions_can_be_imported_again(study):
    exported(study.result).to_csv(study.folder / "theirs.csv", index=False)
    study.define('[[methods]]\nname = "theirs"\npredictions = "theirs.csv"')
    runs = study.run("imported"), study.result
    ours, theirs = (run.summary.boards[0].statistics.scores[0].value for run in runs)
    assert ours == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("top", "message"),
    [("[task_options]\ncorected_gap = true", "corrected_gap"), ("prevalence = 0.1", "two classes")],
)
def test_settings_that_mean_nothing_are_refused(tmp_path, top, message):
    study = AgeStudy(tmp_path)
    study.define(method("chance"), top=top)
    with pytest.raises(neurogauge.InputError, match=message):
        study.run()
