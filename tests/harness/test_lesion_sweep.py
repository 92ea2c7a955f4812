import numpy as np
import pytest

import neurogauge
from neurogauge.datasets.synthetic import speech
from neurogauge.harness.papers.speech_pruning.tasks import lesion_sweep_cell
from neurogauge.harness.papers.speech_pruning.tasks.lesion_sweep import (
    CELL_LOSSES,
    CLAIMS,
    TASK,
    Sweep,
)
from neurogauge.harness.planning.splits import make_folds
from neurogauge.harness.spec.split import SplitSpec
from neurogauge.harness.tasks.task import CellContext
from neurogauge.methods.speech.network import SpeechNetwork
from tests.harness.studies import alone


def like_the_paper():
    """Records of a network that does all that the paper describes."""
    pruned = np.arange(101.0)
    voices = 1.0 * ((pruned >= 80) & (pruned <= 95))
    curves = {
        "pruning": (pruned, np.interp(pruned, [0, 64, 100], [0.67, 0.91, 0.3])),
        **dict.fromkeys(CELL_LOSSES, ([0, 5, 7.5, 50], [0.67, 0.6, 0.55, 0.2])),
        "most active storage cells": ([0, 5, 7.5, 50], [0.67, 0.8, 0.75, 0.4]),
        "shuffled": ([0], [0.3]),
    }
    level, detection = (np.concatenate(parts) for parts in zip(*curves.values(), strict=True))

    def in_pruning(values):
        return np.pad(values, (0, len(level) - len(values)))

    return {
        "lesion": np.repeat(list(curves), [len(levels) for levels, _ in curves.values()]),
        "level": level,
        "detection": detection,
        "validation_detection": detection.copy(),
        "misidentification": in_pruning(np.interp(pruned, [0, 60], [0.05, 0])),
        "hallucinations": in_pruning(voices),
        "hallucinated_wont": in_pruning(voices),
        "hallucinated_in_order": in_pruning(voices),
        "synapse_loss": in_pruning(np.interp(pruned, [0, 64, 77, 100], [0, 0.29, 0.432, 1])),
    }


def failing(records):
    return {claim.name for claim in CLAIMS if alone(claim, records).values[0] != 1}


def test_every_claim_holds_for_the_papers_network():
    assert failing(like_the_paper()) == set()


@pytest.mark.parametrize(
    ("column", "lesion", "levels", "value", "broken"),
    [
        ("detection", "pruning", [64], 0.75, "large_gain_at_64"),
        ("validation_detection", "pruning", [100], 1, "pruning_helps"),
        ("misidentification", "pruning", [64], 0.01, "pruning_ends_misidentification"),
        ("hallucinations", "pruning", [40], 0.25, "hallucinations_at_80_to_95"),
        ("hallucinated_wont", "pruning", [80, 81], 0, "only_wont"),
        ("hallucinated_in_order", "pruning", [80, 81], 0, "only_in_order"),
        ("hallucinations", "random hidden cells", [50], 1, "cell_loss_is_silent"),
        ("detection", "most active storage cells", [5], 0.68, "storage_loss_helps"),
        ("detection", "most active hidden cells", [5], 0.66, "hidden_loss_harms"),
        ("synapse_loss", "pruning", [64], 0.235, "synapses_at_64 synapses_at_77"),
        ("synapse_loss", "pruning", [77], 0.49, "synapses_at_77"),
        ("detection", "shuffled", [0], 0.65, "shuffling_harms"),
        (
            "hallucinations",
            "pruning",
            range(101),
            0,
            "pruning_hallucinates hallucinations_at_80_to_95 only_wont only_in_order",
        ),
    ],
)
def test_each_claim_can_fail(column, lesion, levels, value, broken):
    records = like_the_paper()
    records[column][(records["lesion"] == lesion) & np.isin(records["level"], levels)] = value
    assert failing(records) == set(broken.split())


def test_a_lucky_test_score_is_not_help_unless_validation_picks_it():
    records = like_the_paper()
    lucky = (records["lesion"] == "random storage cells") & (records["level"] == 5)
    records["detection"][lucky] = 0.9
    assert failing(records) == set()
    records["validation_detection"][lucky] = 0.9
    assert failing(records) == {"other_loss_never_helps"}


def run_cell(corpus):
    network = SpeechNetwork(passes=10, learning_rate=0.3, margin=0.1, threshold=0, random_state=0)
    [fold] = make_folds(corpus, SplitSpec())
    cell = CellContext(corpus, corpus.inputs(), fold, 0, network, {"hearings": 1})
    return network, lesion_sweep_cell.run(cell)


def test_the_records_count_what_the_transcripts_show():
    corpus = speech.load(speech.Options(), None)
    _, output = run_cell(corpus)
    assert tuple(output.records) == (
        *("test_set", "lesion", "level", "detection", "misidentification", "hallucinations"),
        *("hallucinated_wont", "hallucinated_in_order", "validation_detection", "synapse_loss"),
    )
    sweep, spoken = Sweep(output.records), output.artefacts["spoken"]
    heard = output.artefacts["heard"]
    detection = (heard == spoken)[:, spoken >= 0].mean(axis=1)
    hallucinations = (heard[:, spoken < 0] >= 0).sum(axis=1)
    assert (spoken < 0).sum() == 23 * 5 and hallucinations.any()
    np.testing.assert_allclose(sweep.between("detection", "pruning"), detection)
    np.testing.assert_allclose(sweep.between("hallucinations", "pruning"), hallucinations)
    assert {sweep.at("detection", 0, loss) for loss in CELL_LOSSES} == {detection[0]}
    assert sweep.at("synapse_loss", 100) == 1


def test_only_the_training_sentences_shape_the_network():
    corpus = speech.load(speech.Options(), None)
    del corpus.constants["corpus_options"]  # so that the cell takes this corpus as it is
    before, _ = run_cell(corpus)
    corpus.blocks["sentences"][256:, 0] = 0
    after, _ = run_cell(corpus)
    np.testing.assert_array_equal(before.weights_[1], after.weights_[1])


def test_each_seed_has_a_corpus_of_its_own():
    corpus = speech.load(speech.Options(grammar="loose", training=100), None)
    first, second, again = (speech.corpus_for(corpus, seed) for seed in (0, 1, 1))
    assert len(second.participants) == 100 + 92 + 23
    assert np.array_equal(first.blocks["sentences"], corpus.blocks["sentences"])
    assert np.array_equal(second.blocks["sentences"], again.blocks["sentences"])
    assert not np.array_equal(first.blocks["sentences"], second.blocks["sentences"])
    assert (first.constants["phonetic_codes"] != second.constants["phonetic_codes"]).any()


def test_a_sweep_runs_verifies_and_reports(tmp_path):
    run = neurogauge.run("demo-speech", seeds=2, jobs=1, out=tmp_path / "run", quiet=True)
    [board] = run.summary.boards
    assert run.status == 0
    assert {score.n for score in board.statistics.scores} == {2}
    assert len(board.statistics.scores) == len(TASK.metrics)
    page = (tmp_path / "run/report.html").read_text("utf-8")
    for title in ("Pruning: words", "Transcripts of network", "in which each claim holds"):
        assert title in page
    assert neurogauge.verify(tmp_path / "run").status == 0
