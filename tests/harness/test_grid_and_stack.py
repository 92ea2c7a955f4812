"""Which choice matters, what a member adds, and what a variant changes."""

from dataclasses import replace

import numpy as np
import pytest

import neurogauge
from neurogauge.core.kinds import SectionKind, WarningKind
from neurogauge.core.numbers import with_interval
from neurogauge.core.summary import MethodCard
from neurogauge.harness.statistics.analysis import overall_scores
from neurogauge.harness.statistics.records import by_test_set
from neurogauge.harness.summary.grids import choice_effects, nested_choice
from tests.harness.studies import cohort, folds_of, pick, study_of
from tests.study import DATASET, Study

ROWS = np.arange(400)
LABELS, PARTS = ROWS % 2, ROWS // 2 % 5


def grid_of(gains, seed=0):
    """Pipelines 'a+x' to 'b+z', whose signal depends on their first step alone."""
    rng = np.random.default_rng(seed)
    cards = [
        MethodCard(name=f"{one}+{two}", use="", choices={"first": one, "second": two})
        for one in gains
        for two in "xyz"
    ]
    scores = {card.name: gains[card.name[0]] * LABELS + rng.normal(size=400) for card in cards}
    return cards, study_of(cohort(LABELS), scores, folds_of(PARTS), "k-fold")


def effects_of(cards, study):
    found = choice_effects(cards, by_test_set(study)["test"], study.task.metrics[0])
    return {effect.option: effect.difference for effect in found}


def test_an_effect_is_the_mean_paired_difference_and_only_the_planted_one_shows():
    cards, study = grid_of({"a": 1.0, "b": 0.2})
    auc = {score.method: score.value for score in overall_scores(study) if score.metric == "auc"}
    effects = effects_of(cards, study)
    assert effects["a"].value == pytest.approx(
        np.mean([auc[f"a+{k}"] - auc[f"b+{k}"] for k in "xyz"])
    )
    assert effects["a"].low > 0 > effects["b"].high
    assert all(effects[option].low < 0 < effects[option].high for option in "xyz")


def test_a_failed_pipeline_takes_its_counterparts_out_of_the_comparison():
    cards, study = grid_of({"a": 1.0, "b": 0.2})
    auc = {score.method: score.value for score in overall_scores(study) if score.metric == "auc"}
    del study.cells["a+z"]
    effects = effects_of(cards, study)
    assert effects["a"].value == pytest.approx(
        np.mean([auc[f"a+{k}"] - auc[f"b+{k}"] for k in "xy"])
    )
    assert effects["z"].value == pytest.approx(auc["b+z"] - (auc["b+x"] + auc["b+y"]) / 2)


def test_the_nested_choice_follows_the_inner_scores_and_not_the_test_scores():
    _, study = grid_of({"a": 1.0, "b": 0.0})
    for name, cells in study.cells.items():
        for place, cell in enumerate(cells):
            inner = 0.9 if name == ("b+x" if place else "a+y") else 0.6
            cells[place] = replace(cell, load_artefacts=lambda inner=inner: {"inner_score": inner})
    chosen = nested_choice(study, list(study.cells))
    assert [cell.method for cell in chosen] == ["a+y", "b+x", "b+x", "b+x", "b+x"]


METHODS = """
[split]
kind = "leave-site-out"

[[methods]]
steps = [
    [
        { use = "sklearn.decomposition:PCA", params.n_components = 1 },
        "sklearn.preprocessing:StandardScaler",
    ],
    ["ridge", "logistic"],
]

[[methods]]
name = "age"
use = "ridge"
modalities = ["covariates"]

[[methods]]
name = "both"
use = "stack"
members = ["sklearn.preprocessing:StandardScaler + ridge", "age"]

[[variants]]
name = "raw"

[[variants]]
name = "adjusted"
confounds.site = "centre"
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("grid"), people=180)
    noise = 3 * np.random.default_rng(1).normal(size=180).round(3)
    study.features[:, :2] = np.c_[noise, noise + 0.01] + np.random.default_rng(2).normal(
        size=(180, 2)
    )
    study.save_features()
    study.write("study.toml", DATASET + METHODS)
    return study.run(quiet=True)


def test_a_grids_report_gives_the_nested_choice_but_not_as_a_method(run):
    board = run.summary.boards[0]
    section = pick(board.sections, kind=SectionKind.GRID)
    forest, table = section.figures
    assert len(forest.spans) == 4
    assert forest.spans[0].high < 0 < forest.spans[1].low
    assert "optimistic" in section.paragraphs[-1]
    assert [row[0] for row in table.rows][-1] == "Nested choice"
    warned = [one.text for one in board.warnings if one.kind == WarningKind.OPTIMISM]
    assert len(warned) == (board.statistics.standings[0].method == table.rows[0][0])
    assert all(table.rows[-1][1] in text for text in warned)
    assert len(board.entries) == run.results().method.nunique() == 6
    assert neurogauge.verify(run).status == 0


def test_a_member_that_knows_nothing_adds_nothing(run):
    forest, _ = pick(run.summary.boards[0].sections, kind=SectionKind.STACK).figures
    brain, age = forest.spans
    assert brain.low > 0
    assert age.low < 0 < age.high


def test_a_member_has_one_interval_on_the_page(run):
    board = run.summary.boards[0]
    _, table = pick(board.sections, kind=SectionKind.STACK).figures
    for member, _, alone, _ in table.rows:
        assert alone == with_interval(pick(board.statistics.scores, method=member, metric="auc"))


def test_the_summary_keeps_pairs_on_the_gated_metrics_and_the_run_folder_all(run):
    shared, whole = (set(run.results("comparisons", shareable=s).metric) for s in (True, False))
    assert shared == {"auc", "accuracy", "balanced_accuracy"}
    assert whole == set(run.results().metric) > shared


def test_variants_are_compared_on_the_same_people(run):
    pairs = run.results("variants").set_index("method")
    auc = (
        run.results()
        .query("metric == 'auc'")
        .pivot(index="method", columns="variant", values="value")
    )
    assert set(zip(pairs.variant, pairs.other_variant, pairs.n, strict=True)) == {
        ("adjusted", "raw", 180)
    }
    np.testing.assert_allclose(pairs.difference, (auc.adjusted - auc.raw)[pairs.index], atol=1e-9)
    (forest,) = pick(run.summary.overviews["study"], kind=SectionKind.VARIANTS).figures
    assert forest.spans[0].value == pytest.approx(pairs.difference.mean())
