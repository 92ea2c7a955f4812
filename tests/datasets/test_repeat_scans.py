"""However a person's scans show, they end up in one group, each with its own data."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neurogauge import Participants
from neurogauge.datasets.cohort.persons import linked
from neurogauge.datasets.cohort.scans import person_in_id
from tests.datasets.cohorts import as_text, load, reasons, refusal, series, write

SCANS = pd.DataFrame(
    [(person, visit) for person in range(1, 7) for visit in (1, 2)], columns=["p", "v"]
)
SCANS["diagnosis"] = np.where(SCANS.p % 2, "control", "patient")
SEEDS = (SCANS.p * 10 + SCANS.v).tolist()
VALUES = pd.DataFrame([series(seed)[0] for seed in SEEDS], columns=list("abcd"))


def spelled(pattern):
    return [pattern.format(p=p, v=v) for p, v in zip(SCANS.p, SCANS.v, strict=True)]


def make(folder, files, **columns):
    table = pd.DataFrame({name: spelled(pattern) for name, pattern in columns.items()})
    table = table.assign(diagnosis=SCANS.diagnosis).drop_duplicates()
    table.to_csv(folder / "participants.csv", index=False)
    for name, seed in zip(spelled(files), SEEDS, strict=True):
        write(folder / name, as_text(series(seed)))
    return folder


def assert_grouped_by_person(dataset):
    for names in (dataset.participants.group, dataset.participants.person):
        assert (names[::2] == names[1::2]).all() and len(set(names)) == 6
    if "table" in dataset.blocks:
        np.testing.assert_allclose(dataset.blocks["table"], VALUES, atol=1e-6)
    else:
        expected = [series(seed) for seed in SEEDS]
        np.testing.assert_allclose(dataset.blocks["timeseries"], expected, atol=1e-6)


@pytest.mark.parametrize(
    ("columns", "files", "keys"),
    [
        ({"participant_id": "s{p}{v}", "Subject ID": "P{p}"}, "d/s{p}{v}.txt", {}),
        ({"participant_id": "s{p}{v}", "who": "P{p}"}, "d/s{p}{v}.txt", {"person": "who"}),
        ({"participant_id": "s{p}{v}", "subject": "{p}"}, "d/s{p}{v}.txt", {"group": "subject"}),
        (
            {"participant_id": "{p}", "visit": "{v}"},
            "d/{p}_{v}.txt",
            {"files": "d/{id}_{session}.txt", "session": "visit", "person": False},
        ),
        ({"participant_id": "sub-0{p}_ses-{v}"}, "d/sub-0{p}_ses-{v}.txt", {}),
        ({"participant_id": "sub-0{p}_ses-{v}"}, "d/sub-0{p}_ses-{v}.txt", {"person": False}),
        ({"participant_id": "P{p}_visit{v}"}, "d/P{p}_visit{v}.txt", {}),
        ({"participant_id": "s{p}{v}"}, "d/ses-{v}/sub-{p}/s{p}{v}.txt", {}),
        ({"participant_id": "sub-{p}"}, "d/sub-{p}_ses-{v}_run-{p}.txt", {"files": "d/{id}_*"}),
        ({"participant_id": "sub-{p}"}, "d/sub-{p}_run-{v}.txt", {"files": "d/{id}_*"}),
        ({"participant_id": "{p}"}, "d/{p}-t{v}.txt", {"files": "d/{id}-{session}.txt"}),
        (
            {"participant_id": "{p}", "visit": "{v}"},
            "d/sub-{p}/ses-0{v}/x.txt",
            {"files": "d/{id}/*/x.txt", "session": "visit"},
        ),
        (
            {"participant_id": "P_{p}", "event": "month_{v}_arm_1"},
            "d/P_{p}_month_{v}_arm_1_rest.txt",
            {"files": "d/{id}_{session}*.txt", "session": "event"},
        ),
    ],
)
def test_files_of_one_person_share_a_group(tmp_path, columns, files, keys):
    keys = {"files": "d/**/{id}.txt"} | keys
    assert_grouped_by_person(load(make(tmp_path, files, **columns), **keys))


@pytest.mark.parametrize(
    ("people", "features", "keys"),
    [
        ({"participant_id": "{p}"}, {"ID": "sub-{p}_ses-{v}_T1w"}, {}),
        ({"participant_id": "{p}"}, {"ID": "{p}", "visit": "V{v}"}, {"session": "visit"}),
        ({"participant_id": "{p}", "visit": "{v}"}, {"ID": "{p}_ses-{v}"}, {"session": "visit"}),
        ({"participant_id": "s{p}{v}"}, {"participant_id": "s{p}{v}", "subject": "{p}"}, {}),
    ],
)
def test_rows_of_one_person_share_a_group(tmp_path, people, features, keys):
    frame = VALUES.assign(**{name: spelled(pattern) for name, pattern in features.items()})
    frame[::-1].to_csv(make(tmp_path, "unused", **people) / "f.csv", index=False)
    assert_grouped_by_person(load(tmp_path, "table", files="f.csv", **keys))


def test_a_table_for_each_visit(tmp_path):
    make(tmp_path, "unused", participant_id="{p}")
    for visit in (1, 2):
        VALUES.assign(ID=SCANS.p)[SCANS.v == visit].to_csv(tmp_path / f"t{visit}.csv", index=False)
    assert_grouped_by_person(load(tmp_path, "table", files="t{session}.csv"))


def test_keep_and_exclude_choose_among_visits(tmp_path):
    frame = pd.concat([SCANS.rename(columns={"p": "participant_id"}), VALUES], axis=1)
    frame.to_csv(tmp_path / "participants.csv", index=False)
    keys = {"files": "participants.csv"}
    assert "name their column in `session`" in refusal(tmp_path, "table", **keys)
    second = load(tmp_path, "table", keep={"v": [2]}, **keys)
    np.testing.assert_allclose(second.blocks["table"], VALUES[1::2], atol=1e-6)
    dataset = load(tmp_path, "table", session="v", exclude=["1_ses-2", 2], **keys)
    np.testing.assert_allclose(dataset.blocks["table"], VALUES.drop([1, 2, 3]), atol=1e-6)


def test_one_scan_can_be_excluded_by_its_bids_name(tmp_path):
    make(tmp_path, "d/sub-{p}_ses-0{v}.txt", participant_id="sub-{p}")
    dataset = load(tmp_path, files="d/{id}_*", exclude=["sub-1_ses-1"])
    assert dataset.participants.ids[0] == "sub-1_ses-02"
    assert reasons(dataset) == {"listed in `exclude`": 1}


def test_sessions_that_never_match_are_named_as_the_cause(tmp_path):
    make(tmp_path, "d/sub-{p}_ses-{v}.txt", participant_id="{p}", visit="month{v}")
    assert "not the sessions" in refusal(tmp_path, files="d/{id}_*", session="visit")


def test_subject_numbers_that_restart_at_each_site_are_queried(tmp_path):
    make(tmp_path, "data/s{p}{v}.txt", participant_id="s{p}{v}", subject="{p}", site="S{v}")
    table = pd.read_csv(tmp_path / "participants.csv")
    table.assign(diagnosis=["control", "patient"] * 6).to_csv(tmp_path / "participants.csv")
    assert "person = false" in refusal(tmp_path, site="site")
    assert load(tmp_path, site="site", person=False).participants.group is None


def test_a_site_that_numbers_its_own_people_keeps_their_scans_together(tmp_path):
    make(tmp_path, "data/s{p}{v}.txt", participant_id="s{p}{v}")
    table = pd.read_csv(tmp_path / "participants.csv")
    table = table.assign(subject=(SCANS.p - 1) % 5 + 1, site=np.where(SCANS.p > 3, "B", "A"))
    table.loc[SCANS.p == 5, "subject"] = 2
    table.to_csv(tmp_path / "participants.csv")
    assert "person = false" in refusal(tmp_path, site="site")
    assert_grouped_by_person(load(tmp_path, site="site", person=False))


@pytest.mark.parametrize("visits", [("V1", "V2"), ("baseline", "followup"), ("bl", "m06")])
def test_ids_that_may_name_visits_stay_on_one_side(tmp_path, visits):
    ids = [f"P{p}_{visits[v - 1]}" for p, v in zip(SCANS.p, SCANS.v, strict=True)]
    frame = VALUES.assign(participant_id=ids, diagnosis=SCANS.diagnosis)
    frame.to_csv(tmp_path / "participants.csv", index=False)
    group = load(tmp_path, "table", files="participants.csv").participants.group
    assert (group[::2] == group[1::2]).all() and len(set(group)) == 6


def test_one_id_in_two_folders_is_one_group_and_two_people(tmp_path):
    for seed, name in enumerate(f"{group}/{p}" for group in ("control", "patient") for p in "123"):
        write(tmp_path / f"{name}.txt", as_text(series(seed)))
    people = load(tmp_path, participants=[], label="label", files="{label}/{id}.txt").participants
    assert len(set(people.group)) == 3 and people.distinct_people is None


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("abcdefg"), st.sampled_from(["", *"vwxyz"])), min_size=1))
def test_families_and_persons_combine_as_connected_components(rows):
    family, person = (np.array(column) for column in zip(*rows, strict=True))
    people = Participants(np.arange(len(rows)).astype(str), np.zeros(len(rows)), group=family)
    group = linked(people, person.tolist()).group
    graph = nx.Graph([(a, b or a) for a, b in rows])
    for one, other in np.ndindex(len(rows), len(rows)):
        assert (group[one] == group[other]) == nx.has_path(graph, family[one], family[other])


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("sub-01_ses-pre_T1w", "sub-01_ses-post_T2w", True),
        ("P_1_ses-month-1-arm-1", "P_1_ses-Month 6_run-2", True),
        ("study_ses-1_007", "study_ses-1_008", False),
        ("OAS2_0001_MR1", "OAS2_0001_MR2", True),
        ("study_wave1_007", "study_wave2_007", True),
        ("study_wave1_007", "study_wave1_008", False),
        ("sub-NYU_001", "sub-NYU_002", False),
        ("NYU_MR_01", "NYU_MR_02", False),
    ],
)
def test_the_person_in_a_scans_name(one, other, same):
    assert (person_in_id(one) == person_in_id(other)) == same
