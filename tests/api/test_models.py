"""`fit` and `predict`: the same predictions elsewhere, nobody's data, and no code without trust."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import neurogauge
from neurogauge import Confounds, InputError, Inputs
from neurogauge.harness.models import archive
from neurogauge.methods import Logistic
from tests.study import DATASET, method

NEW = '[dataset]\nkind = "table"\nfiles = "new.csv"\nid = "id"\n'
ADJUSTED = '[confounds]\nregress = ["age"]\nsite = "centre"'
TWO_MODALITIES = """
import numpy as np
from neurogauge import Dataset, Modality, Participants
def load():
    tables = np.random.default_rng(0).normal(size=(2, 40, 6))
    people = Participants(np.arange(40).astype(str), np.arange(40) % 2, ("a", "b"))
    both = {name: Modality({"table": table}) for name, table in zip(("one", "two"), tables)}
    return Dataset(people, modalities=both)
"""
NETWORK = """
from torch import nn
from means import np
class Net(nn.Sequential):
    def __init__(self, shape, classes):
        super().__init__(nn.Linear(shape[0], 4), nn.BatchNorm1d(4), nn.Linear(4, classes))
"""


@pytest.fixture
def new(study, monkeypatch):
    """Twenty people with no label, whose columns come in another order."""
    monkeypatch.chdir(study.folder)
    values = np.random.default_rng(1).normal(size=(20, 6)).round(4)
    ids = pd.Index([f"new{number:02}" for number in range(20)], name="id")
    frame = pd.DataFrame(values, ids, list("abcdef"))
    frame[list("fedcba")].assign(remark="fine").to_csv("new.csv")
    study.write("new.toml", NEW)
    return frame


def rewritten(path, name, change):
    members = archive.unzipped(Path(path))
    members[name] = json.dumps(change(json.loads(members[name]))).encode()
    Path("edited.model").write_bytes(archive.zipped(members))
    return "edited.model"


def test_another_process_predicts_what_the_estimator_does_and_the_card_has_the_score(study, new):
    study.define(method("logistic", "params.C = 1"), method("chance"))
    run = neurogauge.run(study.file, jobs=1)
    done = study.cli("fit", "study.toml", "--method", "logistic", "--out", "m.model")
    [score] = neurogauge.FittedModel("m.model").card.validation.scores
    assert score in run.summary.boards[0].statistics.scores
    assert f"AUC {score.value:.3f}" in done.stdout
    for name in ("features.csv", "people.csv", "study.toml"):
        Path(name).unlink()

    found = pd.read_csv(io.StringIO(study.cli("predict", "m.model", "new.toml").stdout))
    theirs = Logistic(C=1).fit(study.features.astype("f4"), study.labels)
    table = new.to_numpy("f4")
    assert found.columns.tolist() == ["id", "predicted", "score", "probability", "outlier"]
    assert found["predicted"].tolist() == [("control", "patient")[k] for k in theirs.predict(table)]
    np.testing.assert_allclose(found["probability"], theirs.predict_proba(table)[:, 1], atol=1e-6)
    pd.testing.assert_frame_equal(neurogauge.predict("m.model", new[list("fbcdea")]), found)

    with pytest.raises(InputError, match="columns are missing: 'c'"):
        neurogauge.predict("m.model", new.drop(columns="c"))
    odd = new.copy()
    odd.iloc[0, 0], odd.iloc[1] = 1000, 6
    assert neurogauge.predict("m.model", odd)["outlier"].tolist() == [True, True] + [False] * 18


def test_a_score_of_other_settings_stays_off_the_card(study, new):
    study.define(method("ridge"))
    run = neurogauge.run(study.file, jobs=1)
    study.define(method("ridge", "tune = {}"))
    assert neurogauge.fit(study.file).card.validation is None
    with pytest.raises(InputError, match="no score of this method"):
        neurogauge.fit(study.file, run=run)


def test_confounds_are_adjusted_as_in_training_and_one_person_gets_the_same_score(study, new):
    study.define(method("logistic", "params.C = 1"), ADJUSTED, split="")
    model, ages = neurogauge.fit(study.file), {"age": np.arange(20.0, 40)}
    confounds, people = Confounds(regress=["age"], site="centre"), pd.read_csv("people.csv")
    table = study.features.astype("f4")
    train = Inputs.of(table=table, site=study.sites, covariates={"age": people["age"] * 1.0})
    site = np.array(["site1", "elsewhere"] * 10)
    test = Inputs.of(table=new.to_numpy("f4"), site=site, covariates=ages)
    expected = Logistic(C=1, confounds=confounds).fit(train, study.labels).decision_function(test)
    found = neurogauge.predict(model, new, site=site, covariates=ages)["score"]
    np.testing.assert_allclose(found, expected, atol=1e-5)
    alone = neurogauge.predict(model, new[1:2], covariates={"age": [21]})["score"]
    np.testing.assert_allclose(alone, expected[1], atol=1e-5)
    with pytest.raises(InputError, match="age"):
        neurogauge.predict(model, "new.toml")


@pytest.mark.parametrize("use", ["stack", "auto"])
def test_a_file_without_a_modality_is_predicted_like_the_people_who_lack_it(study, new, use):
    for name, frame in (("more", pd.read_csv("features.csv")), ("new-more", new.reset_index()[:9])):
        frame.set_index("id").pow(3).add_prefix("x").to_csv(f"{name}.csv")
    own = '[dataset.modalities.{}]\nkind = "table"\nfiles = "{}.csv"\n'.format
    dataset = DATASET.replace('kind = "table"\n', "").replace('files = "features.csv"\n', "")
    tables = [method("ridge", f'name = "{n}"', f'modalities = ["{n}"]') for n in ("one", "two")]
    tables += [method("stack", 'members = ["one", "two"]'), method("auto")]
    parts = [dataset, own("one", "features"), own("two", "more"), *tables]
    study.write("study.toml", "\n".join(parts))
    model = neurogauge.fit(study.file, use)
    head = '[dataset]\nid = "id"\n' + own("one", "new")
    study.write("both.toml", head.replace("id =", 'participants = "new.csv"\nid ='))
    study.write("both.toml", Path("both.toml").read_text() + own("two", "new-more"))
    study.write("new.toml", head)
    some_lack, all_lack = (neurogauge.predict(model, f"{n}.toml").score for n in ("both", "new"))
    np.testing.assert_allclose(all_lack[9:], some_lack[9:], rtol=1e-5)
    assert not np.allclose(all_lack[:9], some_lack[:9])
    np.testing.assert_allclose(neurogauge.predict(model, {"one": new}).score, all_lack, rtol=1e-4)
    assert "predicted without 'two'" in study.cli("predict", model.path, "new.toml").stderr
    with pytest.raises(InputError, match="Give 'too' the name"):
        neurogauge.predict(model, {"one": new, "too": new})


def test_a_table_is_predicted_without_a_benchmark_file_and_a_person_without_a_site(study, new):
    study.define(method("ridge"))
    model = neurogauge.fit(study.file)
    expected = neurogauge.predict(model, "new.toml")
    new.rename_axis("lh.aparc.thickness").to_csv("aparc [lh].txt", sep="\t")
    pd.testing.assert_frame_equal(neurogauge.predict(model, "aparc [lh].txt"), expected)
    new.assign(site=["north", ""] * 10).to_csv("new.csv")
    study.write("new.toml", f'{NEW}site = "site"')
    pd.testing.assert_frame_equal(neurogauge.predict(model, "new.toml"), expected)
    with pytest.raises(InputError, match="is a folder"):
        neurogauge.predict(model, ".")


def test_a_folder_and_a_benchmark_file_are_not_taken_for_each_other(study):
    with pytest.raises(InputError, match="is a benchmark file"):
        neurogauge.results(study.file)
    with pytest.raises(InputError, match="`neurogauge init` drafts"):
        neurogauge.check(study.folder)


def test_a_model_that_needs_a_modality_names_it(study, new):
    study.write("two.py", TWO_MODALITIES)
    needs_both = method("ridge", 'modalities = ["one", "two"]')
    study.write("study.toml", f'[dataset]\nuse = "two.py:load"\n{needs_both}')
    with pytest.raises(InputError, match="cannot do without 'two'"):
        neurogauge.predict(neurogauge.fit(study.file), {"one": new.to_numpy()})


def test_scans_and_people_are_counted_apart(study, new):
    people = pd.read_csv("people.csv")
    people.assign(subject=people.index // 12 * 6 + people.index % 6).to_csv("people.csv")
    study.define(method("ridge"))
    run = study.run()
    assert "60 scans of 30 participants" in str(neurogauge.fit(study.file, run=run))
    assert "60 scans of 30 participants" in str(neurogauge.check(study.file))
    for text in (str(run), run.report.read_text()):
        assert "60 scans" in text and "60 participants" not in text
    assert "60 scans of 30 participants at 3 sites" in run.report.read_text()


def test_a_stack_with_covariates_predicts_a_number_for_one_person(study, new):
    people = pd.read_csv("people.csv").assign(sex=list("FMM") * 20)
    people.assign(iq=study.features[:, 0] + study.features[:, 1] + people.age).to_csv("people.csv")
    dataset = DATASET.replace('"diagnosis"', '"iq"').replace('["age"]', '["age", "sex"]')
    dataset = dataset.replace('classes = ["control", "patient"]', "")
    tables = method("ridge") + method("stack", 'members = ["ridge", "covariates"]')
    study.write("study.toml", f'task = "regression"\n{dataset}\n{tables}')
    model = neurogauge.fit(study.file, "stack")
    covariates = pd.DataFrame({"age": np.arange(25, 45), "sex": list("FM") * 10}, new.index)
    found = neurogauge.predict(model, new, covariates=covariates)["predicted"]
    assert np.corrcoef(found, covariates["age"])[0, 1] > 0.95
    alone = neurogauge.predict(model, new[1:2], covariates=covariates[1:2])["predicted"]
    assert alone[0] == pytest.approx(found[1])


@pytest.mark.parametrize("use", ["kernel-ridge", "sklearn.svm:SVC", "hoarder.py:Hoarder"])
def test_a_method_that_keeps_rows_is_written_only_on_request(study, new, use):
    body = "    def before_fit(self, inputs):\n        self.seen = [2 * inputs.block('table')]\n"
    study.write("hoarder.py", f"from means import Means\nclass Hoarder(Means):\n{body}")
    study.define(method(use))
    with pytest.raises(InputError, match="keeps the rows of training participants"):
        neurogauge.fit(study.file)
    assert not Path("study.model").exists()
    model = neurogauge.fit(study.file, private=True)
    assert str(model).startswith("PRIVATE")
    assert model.path.stat().st_mode & 0o077 == 0
    assert len(neurogauge.predict(model, new, trust=True)) == 20


def test_the_mean_of_a_small_site_is_personal_too(study, new):
    study.write("people.csv", Path("people.csv").read_text().replace("site0", "tiny", 2))
    study.define(method("ridge"), ADJUSTED)
    with pytest.raises(InputError, match="a site that it adjusts for has fewer than 5"):
        neurogauge.fit(study.file)


def test_a_users_class_needs_trust_and_travels_with_the_model(study, new):
    study.write("net.py", NETWORK)
    study.define(method("net.py:Net", "params.epochs = 2"))
    model = neurogauge.fit(study.file)
    for name in ("net.py", "means.py"):
        Path(name).unlink()
    assert model.card.training.needs_trust
    with pytest.raises(InputError, match=r"'net:Net'.*--trust"):
        neurogauge.predict(model, new)
    assert neurogauge.predict(model, new, trust=True)["score"].nunique() == 20


def test_scikit_learns_trees_open_without_trust(study, new):
    from sklearn.ensemble import RandomForestClassifier

    study.define(method("sklearn.ensemble:RandomForestClassifier", "params.n_estimators = 5"))
    theirs = RandomForestClassifier(5, random_state=0).fit(study.features, study.labels)
    found = neurogauge.predict(neurogauge.fit(study.file), new)["probability"]
    np.testing.assert_allclose(found, theirs.predict_proba(new.to_numpy())[:, 1])


def test_a_file_that_is_no_model_is_refused_and_never_replaced(study, new):
    study.define(method("ridge"))
    model = neurogauge.fit(study.file)
    content = bytearray(model.path.read_bytes())
    Path("cut.model").write_bytes(content[:-100])
    content[len(content) // 2] ^= 1
    Path("flipped.model").write_bytes(content)
    with zipfile.ZipFile("other.zip", "w") as other:
        other.writestr("notes.txt", "")
    for name in ("cut.model", "flipped.model", "other.zip", "new.csv"):
        with pytest.raises(InputError, match="not a model file, or a damaged one"):
            neurogauge.predict(name, new)
    with pytest.raises(InputError, match="needs a newer neurogauge"):
        neurogauge.predict(rewritten(model, "card.json", lambda c: c | {"format": 2}), new)
    with pytest.raises(InputError, match="exists and is not a model"):
        neurogauge.fit(study.file, out="new.csv")


def test_a_card_cannot_vouch_for_the_code_in_its_file(study, new, monkeypatch):
    study.define(method("ridge"))
    study.write("planted.py", "open('ran', 'w').close()\nclass Step: ...")
    monkeypatch.syspath_prepend(study.folder)
    edited = rewritten(
        neurogauge.fit(study.file), "method.json", lambda _: [["planted:Step", None]]
    )
    with pytest.raises(InputError, match="--trust"):
        neurogauge.predict(edited, new)
    assert not Path("ran").exists()
