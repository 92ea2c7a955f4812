"""The group analysis and the leak demonstration, from a benchmark file to the summary."""

import pytest

import neurogauge

COHORT = """
[dataset]
use = "synthetic-psychosis"
sizes = [40, 40, 40]
regions = 32
volumes = 80
hub_disruption = {dial}
focal_edges = 0

[split]
kind = "k-fold"
folds = 3

[[methods]]
use = "resilience"
"""


def run(folder, text):
    (folder / "study.toml").write_text(text)
    return neurogauge.run(folder / "study.toml", out=folder / "run", jobs=1, quiet=True).summary


def test_only_the_own_group_order_scores_on_shuffled_labels(tmp_path):
    variants = "".join(
        f'[[variants]]\nname = "{order}"\n'
        f'task_options = {{ order = "{order}", labels = "shuffled" }}\n'
        for order in ("pooled", "own-group")
    )
    summary = run(tmp_path, 'task = "attack-order-leak"' + COHORT.format(dial=1) + variants)
    assert not any(board.task.ranked for board in summary.boards)
    auc = {span.name: span.value for span in summary.overviews["study"][0].figures[0].spans}
    assert auc["pooled"] == pytest.approx(0.5, abs=0.12)
    assert auc["own-group"] > 0.7


@pytest.mark.parametrize("dial", [0, 1])
def test_group_analysis_finds_hub_disruption_only_when_planted(tmp_path, dial):
    board = run(tmp_path, COHORT.format(dial=dial) + '[[methods]]\nuse = "connectivity"').boards[0]
    figures = {figure.title: figure for section in board.sections for figure in section.figures}
    curves = figures["Resilience curves"]
    assert [line.name for line in curves.lines] == [*board.cohort.classes, "Erdős–Rényi"]
    assert bool(curves.marks) == bool(dial)
    hubs = figures["Group differences in betweenness"]
    assert (hubs.rows[0][hubs.columns.index("q")] < 0.05) == bool(dial)
    assert "p, bipolar vs schizophrenia" in hubs.columns
    assert len(figures["Hubs"].values) == 32
    covariates = figures["Resilience and covariates"]
    assert "stress (120 participants)" in covariates.caption
    assert len(covariates.rows) == len(figures["Group differences in resilience"].rows) == 31
    within, between = figures["Connectivity: control"].values[0][:2]
    assert within > between
