"""Steps, grids, `choose` and stacks, from the benchmark file to the leaderboard."""

import time

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import neurogauge
from neurogauge import InputError
from neurogauge.harness.spec.benchmark import read_benchmark

SCALE, BAYES = "sklearn.preprocessing:StandardScaler", "sklearn.naive_bayes:GaussianNB"


def table(*lines):
    return "\n".join(["[[methods]]", *lines, ""])


def methods_of(study, *tables):
    study.define(*tables)
    return {name: spec.methods for name, spec in read_benchmark(study.file).spec.expand()}


def test_lists_give_every_combination_with_its_name_and_choices(study):
    steps = f'steps = [["none", "{SCALE}"], ["ridge", {{ use = "ridge", name = "firm" }}]]'
    [methods] = methods_of(study, table(steps), table('name = "b"', steps)).values()
    names = ["ridge", "firm", f"{SCALE} + ridge", f"{SCALE} + firm"]
    assert [one.label for one in methods] == [*names, *(f"b: {name}" for name in names)]
    assert methods[1].choices == {"step 1": "none", "predictor": "firm"}
    assert [len({one.grid for one in part}) for part in (methods[:4], methods)] == [1, 2]


def test_a_variant_picks_a_grid_by_name_and_sets_a_steps_parameters(study):
    grid = table('name = "g"', 'steps = [["ridge", "logistic"]]')
    variant = '[[variants]]\nname = "v"\nmethods = ["g"]\nparams."g:logistic".logistic.C = 2'
    ridge, logistic = methods_of(study, grid, table('use = "chance"'), variant)["v"]
    assert (ridge.steps[0][0].params, logistic.steps[0][0].params) == ({}, {"C": 2})


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (['use = "ridge"', 'steps = ["ridge"]'], "one of 'use', 'steps'"),
        (['steps = ["ridge"]', "params.alpha = 1"], "put 'params' in its step"),
        (['predictions = "a.csv"', "calibrate = true"], "'calibrate' has no meaning"),
        (
            ['predictions = "a.csv"', "[[variants]]", 'name = "v"', 'params."a.csv".C = 1'],
            "no 'params' of its own",
        ),
        (['use = "ridge"', "[task_options]", "corrected_gap = true"], "unknown key 'task_options"),
        (['steps = ["rigde"]'], "Did you mean 'ridge'"),
        (["steps = [3]"], "a step is a name"),
        (["steps = [[]]"], "steps"),
        (['steps = [{ use = "ridge", tuen = {} }]'], "Did you mean 'tune'"),
        (['steps = ["ridge", "logistic"]'], "must be the last step"),
        (['steps = ["resilience", "ridge"]'], "whole method"),
        (['steps = ["tangent", "ridge"]'], "whole method.*Did you mean 'tangent-space'"),
        (['use = "pca + ridge"'], r'steps = \["pca", "ridge"\]'),
        (['steps = ["sklearn.svm.SVC"]'], "Did you mean 'sklearn.svm:SVC'"),
        (['use = "ridge"', 'task = "regression"'], "above the file's first table"),
        (['use = "ridge"', "train_sizes = [20]"], r"in \[split\]"),
        (['use = "ridge"', "[test_cohorts]", 'name = "a"'], r"as \[\[test_cohorts\]\]"),
        (['steps = [["ridge", "ridge"]]'], "twice"),
        (['steps = ["ridge"]', "choose = true"], "'choose' needs"),
        (['use = "ridge"', 'modalities = ["tabel"]'], "Did you mean 'table'"),
        (['use = "tangent"'], "needs timeseries.*the dataset has table"),
        (['use = "stack"'], "needs 'members'"),
        (['use = "ridge"', 'members = ["a", "b"]'], "goes with"),
        (['use = "stack"', 'members = ["chanse", "covariates"]'], "Did you mean 'chance'"),
        (['use = "stack"', 'members = ["chance", "stack"]'], "cannot be a member"),
    ],
)
def test_a_mistake_in_a_pipeline_is_named(study, lines, message):
    study.define(table('use = "chance"'), table(*lines))
    with pytest.raises(InputError, match=message):
        neurogauge.check(study.file, quiet=True)


@pytest.mark.parametrize("choose", ["false", "true"])
def test_a_vast_grid_is_refused_before_it_is_written_out(study, choose):
    place = str([f"sklearn.a:B{number}" for number in range(10)])
    study.define(table(f"steps = [{', '.join([place] * 12)}]", f"choose = {choose}"))
    start = time.process_time()
    with pytest.raises(InputError, match="the limit is 1,000"):
        neurogauge.check(study.file, quiet=True)
    assert time.process_time() - start < 5


def test_every_kind_of_pipeline_runs_and_foreign_steps_equal_scikit_learns(study):
    pca = '{ use = "sklearn.decomposition:PCA", name = "two", params.n_components = 2 }'
    study.define(
        table(f'steps = ["{SCALE}", {pca}, ["ridge", "{BAYES}"]]'),
        table('name = "picked"', "choose = true", f'steps = [["none", {pca}], "logistic"]'),
        table('use = "stack"', 'members = ["picked", "covariates"]'),
    )
    run = study.run()
    cards = {entry.method.name: entry.method for entry in run.summary.boards[0].entries}
    bayes = f"{SCALE} + two + {BAYES}"
    assert run.status == 0
    assert list(cards) == [f"{SCALE} + two + ridge", bayes, "picked", "stack"]
    assert cards[bayes].choices == {"predictor": BAYES}
    assert cards[bayes].params == {"two__n_components": 2}
    assert cards["picked"].candidates == 2 * len(cards["picked"].tune["logistic__C"])
    assert cards["stack"].members == ["picked", "covariates"]

    ours = run.results("predictions").query("method == @bayes and fold == 'site0'")
    train, features = study.sites != "site0", study.features.astype(np.float32)
    theirs = make_pipeline(StandardScaler(), PCA(2), GaussianNB())
    theirs.fit(features[train], study.labels[train])
    expected = theirs.predict_proba(features[~train])[:, 1]
    np.testing.assert_allclose(ours["probability"], expected, atol=1e-5)

    narrowed = study.run("narrow", methods=f"STACK,{SCALE}+two+ridge").summary.boards[0].entries
    assert [entry.method.name for entry in narrowed] == [f"{SCALE} + two + ridge", "stack"]
