from collections import Counter
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import neurogauge
from neurogauge.core.dataset import Dataset
from neurogauge.harness.audit import findings
from neurogauge.harness.audit.refitting import Refits
from neurogauge.harness.audit.shuffling import shuffles, strata_of
from tests.datasets.cohorts import load
from tests.harness.regression_study import AgeStudy
from tests.harness.studies import cohort
from tests.study import Study, method

K_FOLD = '[split]\nkind = "k-fold"\nfolds = 3'


def audited(study, permutations=19, **options):
    return neurogauge.audit(study.run(), permutations, jobs=1, quiet=True, **options)


def test_a_real_effect_beats_every_shuffle_and_the_site_is_unpredictable(tmp_path):
    study = Study(tmp_path, people=120)
    found = audited(study)
    (test,), (signal,) = found.permutation_tests, found.site_signals
    assert test.observed == pytest.approx(study.run().summary.boards[0].statistics.scores[0].value)
    assert (test.p, test.p_adjusted) == (0.05, 0.05)
    assert abs(test.null_mean - 0.5) < 0.06
    assert signal.auc.low < 0.5 and not found.duplicates and found.status == 0
    again = study.cli("audit", "run", "--permutations", 19)
    assert again.stdout.strip() == str(found) and "to run" not in again.stderr
    assert neurogauge.verify(tmp_path / "run").status == 0
    finding = "It beats labels shuffled within each site (p = 0.050)."
    assert finding in (tmp_path / "run/report.html").read_text()
    (tmp_path / "shared").mkdir()
    for name in ("summary.json", "site-checks.json"):
        (tmp_path / "shared" / name).write_bytes((tmp_path / "run" / name).read_bytes())
    site = neurogauge.publish(tmp_path / "shared", out=tmp_path / "site").parent
    neurogauge.publish(out=site)
    assert finding in next(site.glob("benchmark-*.html")).read_text()


def test_a_score_that_comes_from_the_scanner_is_exposed(tmp_path):
    study, rng = Study(tmp_path, people=120), np.random.default_rng(0)
    scanner = np.where(np.arange(120) < 96, study.labels, 1 - study.labels)
    names = np.array(["control", "patient"])[study.labels]
    rows = map("{},{},{},30".format, study.ids, names, scanner)
    study.write("people.csv", "\n".join(["id,diagnosis,site,age", *rows]))
    study.features = rng.normal(size=(120, 6)) + 2 * scanner[:, None]
    study.save_features()
    study.define(method("means.py:Means"), split=K_FOLD)
    found = audited(study)
    (test,) = found.permutation_tests
    assert test.observed > 0.7 and test.null_mean > 0.7 and test.p > 0.1
    assert found.site_signals[0].auc.low > 0.85
    assert "confounded with site" in study.run().summary.boards[0].warnings[0].text


def test_near_duplicates_are_named_only_in_private(tmp_path):
    study = Study(tmp_path)
    study.features[2] = study.features[0] + 0.0001
    study.save_features()
    (pair,) = audited(study, permutations=0).duplicates
    assert pair.ids == ("person00000", "person00002") and pair.across_split
    assert "nearly the same data" in study.run().summary.boards[0].warnings[0].text
    for name in ("summary.json", "report.html"):
        assert "person00002" not in (tmp_path / "run" / name).read_text()


def test_a_method_that_fails_on_shuffled_labels_fails_the_audit(tmp_path):
    study = Study(tmp_path)
    study.define(study.misbehaving("fragile", "assert not os.path.exists(__file__ + '.stop')"))
    run = study.run()
    study.write("fragile.py.stop", "")
    found = neurogauge.audit(run, 2, jobs=1, quiet=True)
    assert found.status == 3 and not found.permutation_tests


def test_an_audit_that_raises_is_a_failure(tmp_path, monkeypatch):
    monkeypatch.setattr(findings, "find_duplicates", lambda *_: 1 / 0)
    found = audited(Study(tmp_path), permutations=0)
    assert (
        found.status == 3 and "ZeroDivisionError" in str(found) and "No duplicate" not in str(found)
    )


@pytest.mark.parametrize("make", [Study, AgeStudy])
def test_shuffles_fitted_at_once_score_as_they_do_one_by_one(tmp_path, monkeypatch, capsys, make):
    study = make(tmp_path, people=120, sites=4)
    study.define(method("ridge"))
    run = study.run()
    (quick,) = neurogauge.audit(run, 5, jobs=1).permutation_tests
    assert "(shuffled labels, one by one)" not in capsys.readouterr().err
    monkeypatch.setattr(Refits, "at_once", lambda self, board: board.methods)
    (slow,) = neurogauge.audit(run, 5, jobs=1).permutation_tests
    assert "20 to run (shuffled labels, one by one)" in capsys.readouterr().err
    for name in ("observed", "null_mean", "null_low", "null_high", "p"):
        assert getattr(quick, name) == pytest.approx(getattr(slow, name), rel=1e-5)
    assert quick.observed == pytest.approx(
        run.summary.boards[0].statistics.scores[0].value, rel=1e-5
    )


@pytest.mark.parametrize(("brain", "real"), [(0, False), (1, True)])
def test_predicting_age_from_the_site_does_not_pass_the_permutation_test(tmp_path, brain, real):
    study = AgeStudy(tmp_path, brain=brain)
    study.define(method("ridge"), split=K_FOLD)
    (test,) = audited(study, 99).permutation_tests
    assert test.metric == "MAE" and test.null_mean < 0.5 * study.ages.std()
    assert (test.p <= 0.05) == real


def test_changed_data_and_unknown_methods_are_refused(tmp_path):
    study = Study(tmp_path)
    run = study.run()
    with pytest.raises(neurogauge.InputError, match="no method is named 'nobody'"):
        neurogauge.audit(run, methods="nobody")
    study.features[0, 0] += 1
    study.save_features()
    with pytest.raises(neurogauge.InputError, match="changed since the run"):
        neurogauge.audit(run)


@given(st.integers(0, 10_000))
def test_shuffling_keeps_each_sites_mix_and_moves_groups_whole(seed):
    rng = np.random.default_rng(seed)
    group = rng.integers(60, size=150)
    labels, site = rng.integers(2, size=60)[group], rng.integers(2, size=60)[group]
    labels[group == 0] = -1
    dataset = Dataset(cohort(labels, site, group=group.astype(str)), {"table": np.zeros((150, 1))})
    shuffled = next(shuffles(dataset.participants, strata_of(dataset)))
    assert (shuffled != labels).any() and (shuffled[group == 0] == -1).all()
    assert Counter(zip(site, shuffled, strict=True)) == Counter(zip(site, labels, strict=True))
    assert all(len(set(shuffled[group == one])) == 1 for one in set(group))


def test_matched_pairs_swap_within_themselves():
    rows = np.arange(100)
    dataset = Dataset(cohort(rows % 2, group=(rows // 2).astype(str)), {"table": rows[:, None]})
    shuffled = next(shuffles(dataset.participants, strata_of(dataset))).reshape(50, 2)
    assert (shuffled.sum(axis=1) == 1).all() and 10 < shuffled[:, 0].sum() < 40


@pytest.mark.parametrize("name", ["sub-{person}_ses-{row}", "{person}_V{visit}", "scan{row}"])
def test_with_both_classes_and_repeat_scans_in_a_group_noise_is_rarely_significant(tmp_path, name):
    """Each family has a control and a patient, and each of them three scans that are alike."""
    person = np.arange(120) // 3
    ids = [
        name.format(person=f"p{one:02}", row=f"r{row:03}", visit=row % 3)
        for row, one in enumerate(person)
    ]
    table = pd.DataFrame({"participant_id": ids, "family": person // 2, "volume": person**0.5})
    table["diagnosis"] = np.array(["control", "patient"])[person % 2]
    if "person" not in name:
        table["subject"] = person
    table.to_csv(tmp_path / "participants.csv", index=False)
    people = load(tmp_path, "table", files="participants.csv", group="family").participants
    labels = np.array([people.labels, *islice(shuffles(people, np.zeros(120, int)), 199)])
    assert (np.ptp(labels.reshape(200, 40, 3), axis=2) == 0).all()
    noise = np.random.default_rng(0).normal(size=(40, 2000))[person]
    gaps = (labels - 0.5) @ noise
    assert 0.03 < np.mean((gaps >= gaps[0]).mean(axis=0) <= 0.05) < 0.07
