"""`evaluate`: data and estimators in memory give what a benchmark file gives."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.svm import SVC

import neurogauge
from neurogauge import Dataset, InputError, Participants
from neurogauge.datasets.in_memory.dataset import labelled
from neurogauge.datasets.in_memory.modalities import modalities_of
from tests.study import fresh_cells, method

SESSION = """
import numpy as np
from sklearn.base import BaseEstimator
from neurogauge.harness.plugins.freezing import freeze
POWER = {power}
class Mine(BaseEstimator):
    def predict(self, X):
        return np.array([sum(row) ** POWER for row in X])
print(freeze(Mine())[1])
"""


@pytest.fixture
def frames(study, monkeypatch):
    monkeypatch.chdir(study.folder)
    return (pd.read_csv(name, index_col="id") for name in ("features.csv", "people.csv"))


def test_it_gives_the_predictions_of_the_equivalent_file(study, frames):
    X, people = frames
    study.define(
        method("sklearn.svm:SVC", 'name = "svm"', "tune.C = [0.1, 10]"),
        method("logistic"),
        '[confounds]\nregress = ["age"]',
    )

    def evaluated():
        return neurogauge.evaluate(
            X,
            people.diagnosis,
            site=people.site,
            covariates=people[["age"]],
            confounds={"regress": ["age"]},
            methods={
                "svm": {"use": SVC(), "tune": {"C": np.array([0.1, 10])}},
                "logistic": "logistic",
            },
            name="study",
            jobs=1,
        )

    ours, theirs = evaluated(), study.run()
    pd.testing.assert_frame_equal(ours.results("predictions"), theirs.results("predictions"))
    assert ours.summary.boards[0].statistics == theirs.summary.boards[0].statistics
    assert neurogauge.verify(ours, replay=1, jobs=1).status == 0
    assert ours.summary.provenance.command.startswith("neurogauge.evaluate(")
    assert str(study.folder.parent) not in ours.render()
    ours.path.rename("first")
    with pytest.raises(InputError):  # it leaves another estimator in the cache
        neurogauge.evaluate(X, people.diagnosis, methods={"other": SVC(C=2), "typo": "rigde"})
    assert fresh_cells(evaluated()) == {"svm": 0, "logistic": 0}


def test_a_class_of_the_session_predicts_a_number_and_gaps_are_left_out(frames):
    X, people = frames

    class Halved(LinearRegression):
        def predict(self, X):
            return super().predict(X) / 2

    y = (X.a + X.b).mask(X.index == X.index[0])
    run = neurogauge.evaluate(X, y, site=people.site, methods={"half": Halved()}, jobs=1)
    found, [board] = run.results("predictions"), run.summary.boards
    assert (board.task.name, board.cohort.exclusions) == ("regression", {"no label": 1})
    np.testing.assert_allclose(found["predicted"], y[found["id"]] / 2, atol=1e-4)


def test_the_methods_text_says_that_scans_are_not_people(frames):
    X, people = frames
    group = np.arange(len(X)) // 2
    run = neurogauge.evaluate(X, people.diagnosis, group=group, methods="chance", jobs=1)
    assert "the rows form 30 groups" in run.render()


def test_the_same_code_in_another_session_is_the_same_method_and_other_code_is_not(tmp_path):
    def frozen(text):
        (tmp_path / "session.py").write_text(text)
        return subprocess.check_output([sys.executable, tmp_path / "session.py"])

    first = frozen(SESSION.format(power=1))
    assert frozen("\n\n" + SESSION.format(power=1)) == first
    assert frozen(SESSION.format(power=2)) != first


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, y: {"y": y[:-1]}, "one value for each of the 60 rows"),
        (lambda X, y: {"y": y[::-1]}, "same index in different orders"),
        (lambda X, y: {"X": X[1:], "y": y[:-1]}, "same index in different orders"),
        (lambda X, y: {"X": X.assign(note="a")}, "note of 'X' are not numbers"),
        (lambda X, y: {"X": X.assign(group=y == "control")}, "'group' gives the label away"),
        (lambda X, y: {"X": X.assign(**{"Unnamed: 0": range(60)})}, "IDs or row numbers"),
        (lambda X, y: {"X": X.assign(subject_id=range(100, 160))}, "'subject_id' holds IDs"),
        (lambda X, y: {"X": np.ones((60, 4, 5))}, "Say what it is"),
        (lambda X, y: {"X": {"matrices": np.full((60, 4, 4), 2)}}, "must be correlations"),
        (lambda X, y: {"classes": ["control", "ill"]}, "'y' has patient"),
        (lambda X, y: {"task": "regression"}, "finite numbers"),
        (lambda X, y: {"y": X.a, "methods": {"svm": SVC()}}, "holds no classes"),
        (lambda X, y: {"split": 5}, "'split' takes a kind"),
        (lambda X, y: {"methods": SVC()}, "by name"),
        (lambda X, y: {"methods": ["rigde"]}, "^method 'rigde'.*Did you mean 'ridge'"),
        (lambda X, y: {"sites": y}, "^unknown key 'sites'"),
    ],
)
def test_a_mistake_is_named(frames, change, message):
    X, people = frames
    with pytest.raises(InputError, match=message):
        neurogauge.evaluate(**{"X": X, "y": people.diagnosis, **change(X, people.diagnosis)})


def test_each_kind_of_array_becomes_its_block():
    series = [np.random.default_rng(n).normal(size=(20 + n, 3)) for n in range(4)]
    table = np.vstack([np.full(2, np.nan), np.ones((3, 2))])
    given = {"timeseries": series, "rest": [np.corrcoef(one.T) for one in series], "size": table}
    found = modalities_of(given)
    assert [one.main for one in found.values()] == ["timeseries", "matrices", "table"]
    assert found["timeseries"].blocks["lengths"].tolist() == [20, 21, 22, 23]
    assert found["size"].rows.tolist() == [1, 2, 3]


def test_run_sends_a_dataset_to_evaluate():
    dataset = Dataset(Participants(np.array(["a"]), np.array([1.0])), {"table": np.ones((1, 1))})
    with pytest.raises(InputError, match=r"neurogauge\.evaluate"):
        neurogauge.run(dataset)


PERSONS = np.arange(12) // 2


@pytest.mark.parametrize(
    ("index", "groups"),
    [
        (pd.Index([f"p{person}" for person in PERSONS]), 6),
        (pd.Index(PERSONS, name="subject_id"), 6),
        (pd.MultiIndex.from_arrays([PERSONS, [1, 2] * 6], names=["subject", "visit"]), 6),
        (pd.Index([f"sub-{row // 2}_ses-{row % 2}" for row in range(12)]), 6),
        (pd.Index([*range(6), *range(6)]), None),  # two frames, joined end to end
    ],
)
def test_an_index_that_shows_repeat_scans_groups_them(index, groups):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 3)), index)
    group = labelled(X, pd.Series(PERSONS % 2), None, None, None, None, None).participants.group
    assert (None if group is None else len(set(group))) == groups
    assert group is None or (group[::2] == group[1::2]).all()


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (["autism", "control"] * 6, ("control", "autism")),
        (["SZ", "BD", "HC"] * 4, ("HC", "BD", "SZ")),
        ([1, 0] * 6, ("0", "1")),
        (pd.Categorical(["HC", "SZ"] * 6, ["SZ", "HC"]), ("SZ", "HC")),
    ],
)
def test_the_controls_are_the_reference_class(y, classes):
    X = np.random.default_rng(0).normal(size=(12, 3))
    people = labelled(X, y, None, None, None, None, None).participants
    assert people.classes == classes
    assert [classes[label] for label in people.labels] == [str(label) for label in y]


def test_persons_are_told_apart_where_each_site_numbers_its_own():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)))
    X.index = pd.Index([*range(5), *range(5)] * 2, name="subject")
    person = np.array([*range(5), *range(5), *range(5, 10), *range(5, 10)])
    given = [person % 2, person // 5, None, None, None, None]
    for people in (labelled(X, *given), labelled(X.to_numpy(), *given, person)):
        found = people.participants.person
        assert np.array_equal(found[:, None] == found, person[:, None] == person)
