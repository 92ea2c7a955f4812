"""`keep`, `exclude`, several tables or none, and repeated rows."""

import numpy as np
import pytest

from tests.datasets.cohorts import (
    IDS,
    PEOPLE,
    as_text,
    cohort,
    load,
    noted,
    reasons,
    refusal,
    series,
    write,
)

MORE = PEOPLE + "4,control,Oslo,17\n5,patient,Bern,\n"


def ids(dataset):
    return dataset.participants.ids.tolist()


@pytest.fixture
def folder(tmp_path):
    return cohort(tmp_path, MORE, ids=[*IDS, "4", "5"])


def test_keep_takes_ranges_and_values(folder):
    adults = load(folder, keep={"age": {"min": 20.5, "max": 53}})
    assert ids(adults) == IDS
    assert reasons(adults) == {
        "age is outside the inclusion criteria": 1,
        "no age, which the inclusion criteria need": 1,
    }
    assert ids(load(folder, keep={"site": "oslo", "age": {"min": 18}})) == ["10", "3"]
    assert ids(load(folder, keep={"age": [31, "20.50"]})) == ["1", "2"]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"keep": {"site": ["Olso"]}}, "Did you mean 'Oslo'"),
        ({"keep": {"agee": {"min": 1}}}, "Did you mean 'age'"),
        ({"keep": {"age": {"minimum": 1}}}, "Did you mean 'min'"),
        (
            {"keep": {"age": {"min": 99}}},
            "Nobody is left. Left out: age is outside the inclusion criteria",
        ),
        ({"exclude": ["sub-77"]}, "'sub-77', which is nobody's ID"),
        ({"label": "site", "classes": None}, "holds text"),
    ],
)
def test_a_mistake_is_named(folder, keys, words):
    assert words in refusal(folder, **keys)


@pytest.mark.parametrize(
    "listing",
    ["4\nsub-05  # moved\n", "participant_id,why\n4,young\n5,moved\n99,other study", "ID\n4\n5"],
)
def test_exclude_takes_ids_or_a_file(folder, listing):
    write(folder / "bad.txt", listing)
    for exclude in ([4, "sub-05"], "bad.txt"):
        dataset = load(folder, exclude=exclude)
        assert ids(dataset) == IDS
        assert reasons(dataset) == {"listed in `exclude`": 2}


def test_tables_join_end_to_end_each_in_its_own_style(tmp_path):
    cohort(tmp_path, "participant_id,diagnosis,age\n1,control,20.5\n2,patient,31\n")
    write(tmp_path / "wave2.csv", "Age;Participant ID;diagnosis\n42,250;3;control\n53;10;patient")
    tables = ["participants.csv", "wave*.csv"]
    people = load(tmp_path, participants=tables, covariates=["age"]).participants
    assert people.covariates["age"].tolist() == [20.5, 53, 31, 42.25]
    write(tmp_path / "wave3.csv", "participant_id,diagnosis\n1,patient\n")
    assert "line 2 of wave3.csv" in refusal(tmp_path, participants=tables)


def test_rows_that_repeat_without_disagreeing_are_one_person(tmp_path):
    cohort(tmp_path, PEOPLE.replace("31", "") + "1,Control,Zürich,20.50\n2,,,31\n3,control,,NA\n")
    dataset = load(tmp_path, site="site", covariates=["age"], keep={"age": {"min": 18}})
    assert dataset.participants.covariates["age"].tolist() == [20.5, 53, 31, 42.25]
    assert not dataset.exclusions and noted(dataset, "repeated rows") == 3


def test_exclude_and_keep_settle_contradictions(tmp_path):
    cohort(tmp_path, PEOPLE + "3,control,Oslo,44\n")
    assert "rows disagree on 'age'" in refusal(tmp_path, covariates=["age"])
    assert ids(load(tmp_path, covariates=["age"], exclude=[3])) == ["1", "10", "2"]
    kept = load(tmp_path, covariates=["age"], keep={"age": [20.5, 31, 44, 53]})
    assert kept.participants.covariates["age"].tolist() == [20.5, 53, 31, 44]


def test_folders_stand_for_a_table(tmp_path):
    files = {"A/NC/sub-01": 1, "A/NC/sub-02": 2, "A/SZ/sub-01": 3, "B/SZ/sub-010": 4}
    for name, seed in files.items():
        write(tmp_path / f"{name}_rest.txt", as_text(series(seed)))
    keys = {"participants": [], "files": "{site}/{label}/{id}_*.txt", "classes": ["NC", "SZ"]}
    dataset = load(tmp_path, **keys)
    people = dataset.participants
    assert ids(dataset) == ["A/NC/sub-01", "A/SZ/sub-01", "B/SZ/sub-010", "A/NC/sub-02"]
    assert people.labels.tolist() == [0, 1, 1, 0] and people.site.tolist() == list("AABA")
    assert people.group[0] == people.group[1] and len(set(people.group)) == 3
    expected = [series(seed) for seed in (1, 3, 4, 2)]
    np.testing.assert_allclose(dataset.blocks["timeseries"], expected, atol=1e-6)
    assert load(tmp_path, person=False, **keys).participants.group is None
    assert len(ids(load(tmp_path, exclude=["A/SZ/sub-01"], **keys))) == 3


def test_row_numbers_are_not_taken_for_ids(tmp_path):
    cohort(tmp_path, ",diagnosis\n1,control\n2,patient\n3,control\n")
    assert "may only number the rows" in refusal(tmp_path)
    assert ids(load(tmp_path, id="")) == ["1", "2", "3"]


def test_a_label_is_quoted_only_if_five_people_share_it(tmp_path):
    rows = [f"{number},adhd,Oslo,1" for number in range(20, 25)] + ["30,Smith's syndrome,Oslo,1"]
    assert reasons(load(cohort(tmp_path, PEOPLE + "\n".join(rows)))) == {
        "label 'adhd' is not among the classes": 5,
        "label is not among the classes": 1,
    }


def test_a_numeric_label(folder):
    dataset = load(folder, label="age", classes=None, unlabelled=[17])
    np.testing.assert_equal(dataset.participants.labels, [20.5, 53, 31, 42.25, np.nan])
    assert reasons(dataset) == {"no label": 1}
