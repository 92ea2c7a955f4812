"""Modalities, test cohorts, and lining new people up with a model's data."""

import tempfile
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import pytest

from neurogauge import Dataset, InputError, Modality, Participants
from neurogauge.core.layout import Layout, categories_of
from neurogauge.datasets.assembly.loading import assemble
from neurogauge.datasets.assembly.overlap import shared_rows
from neurogauge.datasets.assembly.request import DatasetRequest
from neurogauge.datasets.assembly.resolving import resolve
from neurogauge.datasets.assembly.validation import from_plugin
from neurogauge.datasets.matching import match
from neurogauge.datasets.workspace import Workspace
from neurogauge.harness.planning.splits import make_folds
from neurogauge.harness.spec.split import SplitSpec
from tests.datasets.cohorts import as_text, reasons, series, write

COLUMNS = [f"m{n}" for n in range(12)]
PEOPLE = {"participants": "a.csv", "label": "dx", "classes": ["well", "ill"]}
TABLE = {**PEOPLE, "kind": "table", "files": "a.csv", "site": "site", "covariates": ["sex"]}
OTHER = {"name": "other", "participants": "b.csv"}


def frame(seed, size=12):
    values = np.random.default_rng(seed).normal(3, 1, (size, len(COLUMNS))).round(4)
    return pd.DataFrame(values, columns=COLUMNS).assign(
        participant_id=[f"sub-{n}" for n in range(10, 10 + size)],
        dx=["well", "ill"] * (size // 2),
        site=["s1"] * (size // 2) + ["s2"] * (size // 2),
        sex=["F", "F", "M"] * (size // 3),
    )


@pytest.fixture
def folder(tmp_path):
    frame(0).to_csv(tmp_path / "a.csv", index=False)
    return tmp_path


def build(folder, table, *cohorts, plugin=None, **more):
    request = DatasetRequest(table, folder, folder, cohorts, **more)
    workspace = Workspace(folder, Path(tempfile.mkdtemp(prefix=".", dir=folder)))
    return assemble(request, resolve(request), workspace, plugin)


def refused(*arguments, **more):
    with pytest.raises(InputError) as caught:
        build(*arguments, **more)
    return str(caught.value)


def write_series(folder, names, regions="abcd", volumes=12):
    for seed, name in enumerate(names):
        values = series(seed + volumes, volumes, 5)[:, ["abcde".index(x) for x in regions]]
        write(folder / f"{name}.txt", ",".join(regions) + "\n" + as_text(values))


def test_people_who_lack_a_modality_stay_in_and_one_scan_serves_every_session(folder):
    frame(0)[["participant_id", *COLUMNS]].drop([1, 2]).to_csv(folder / "t.csv", index=False)
    write_series(folder, ["sub-10_ses-1", "sub-10_ses-2", "sub-11_ses-1", "sub-13_ses-1"])
    rest = {"kind": "timeseries", "files": "{id}_*.txt"}
    modalities = {"rest": rest, "anatomy": {"kind": "table", "files": "t.csv"}}
    dataset = build(folder, {**PEOPLE, "modalities": modalities})
    people, inputs = dataset.participants, dataset.inputs()
    assert people.ids[:4].tolist() == [
        "sub-10_ses-1",
        "sub-10_ses-2",
        "sub-11_ses-1",
        "sub-13_ses-1",
    ]
    assert people.labels[:5].tolist() == [0, 0, 1, 1, 0]
    assert people.group[0] == people.group[1] and len(set(people.group)) == 11
    assert [left.id for left in dataset.exclusions] == ["sub-12"]
    assert inputs.modality("rest").present.tolist() == [True] * 4 + [False] * 8
    assert inputs.modality("anatomy").present.tolist() == [True, True, False] + [True] * 9
    table = inputs[[0, 1, 3, 4]].modality("anatomy").block("table")
    np.testing.assert_allclose(table, frame(0)[COLUMNS].iloc[[0, 0, 3, 4]], rtol=1e-6)
    assert inputs.modality("rest").geometry.names == tuple("abcd")
    rest["label"] = "sex"
    assert "belongs in [dataset]" in refused(folder, {**PEOPLE, "modalities": modalities})


def test_a_test_cohort_is_matched_by_name_and_never_trained_on(folder):
    other = frame(1).assign(remark="text", extra=1.5, sex=["m", "f"] * 6)
    other[other.columns[::-1]].rename(columns=str.upper).to_csv(folder / "b.csv", index=False)
    cohort = {**OTHER, "classes": ["ill", "well"], "exclude": ["sub-21"]}
    dataset = build(folder, TABLE, cohort)
    people, rows = dataset.participants, dataset.test_sets["other"]
    np.testing.assert_allclose(dataset.blocks["table"][rows], frame(1)[COLUMNS][:11], rtol=1e-6)
    assert people.labels[rows].tolist() == [0, 1] * 5 + [0]
    assert people.covariates["sex"][rows[:2]].tolist() == ["M", "F"]
    assert (people.ids[rows[0]], people.site[rows[0]]) == ("other/sub-10", "other/s1")
    assert reasons(dataset) == {"other: listed in `exclude`": 1}
    folds = make_folds(dataset, SplitSpec(kind="leave-site-out"))
    assert [list(fold.tests) for fold in folds] == [["held-out"], ["held-out"], ["other"]]
    assert [fold.train.max() for fold in folds] == [11, 5, 11]


def test_inherited_keys_may_match_nobody(folder):
    frame(1)[:6].drop(columns="site").to_csv(folder / "b.csv", index=False)
    dataset = build(folder, {**TABLE, "exclude": ["sub-21"], "merge_sites": {"s": ["s1"]}}, OTHER)
    assert dataset.participants.site[dataset.test_sets["other"]].tolist() == ["other"] * 6


@pytest.mark.parametrize(
    ("other", "keys", "words"),
    [
        (frame(1).drop(columns=["m3", "m4"]), {}, "columns are missing: 'm3', 'm4'"),
        (frame(1).replace("ill", "sick"), {}, "never holds 'ill'"),
        (frame(1).replace("ill", "sick"), {"classes": ["well", "sick"]}, "has no class sick"),
        (frame(1).assign(sex=[1, 2] * 6), {}, "Spell its categories alike"),
        (frame(1), {"covariates": []}, "has the covariate 'sex'"),
        (frame(1).assign(m3=np.nan), {}, "columns are missing: 'm3'"),
        (frame(0), {}, "That is everyone"),
        (
            pd.concat([frame(1), frame(0)[3:4].round(2).assign(participant_id="new")]),
            {},
            "same data as 'new' (as 'sub-13')",
        ),
    ],
)
def test_a_test_cohort_that_does_not_fit_is_refused(folder, other, keys, words):
    other.to_csv(folder / "b.csv", index=False)
    message = refused(folder, TABLE, OTHER | keys)
    assert message.startswith("test cohort 'other'") and words in message


@pytest.mark.parametrize("columns", [1, 3, 10, 60])
@pytest.mark.parametrize("coarse", [False, True])
def test_strangers_are_not_taken_for_the_same_person(columns, coarse):
    rng = np.random.default_rng(columns)
    values = rng.normal(size=(3000, 1)) + rng.normal(0, 0.3, (3000, columns))
    ours, theirs = (Modality({"table": x}) for x in np.split(values.round(0 if coarse else 3), 2))
    assert not shared_rows(ours, theirs)


@pytest.mark.parametrize(("columns", "decimals"), [(3, 4), (5, 2), (40, 1)])
def test_a_copy_is_found_among_few_or_coarse_values(columns, decimals):
    values = np.random.default_rng(0).normal(size=(60, columns)).round(decimals)
    ours, theirs = Modality({"table": values[:41]}), Modality({"table": values[40:]})
    assert shared_rows(ours, theirs) == [(40, 0)]


def test_regions_are_matched_by_name_and_series_keep_their_lengths(folder):
    ids = frame(0).participant_id
    write_series(folder / "a", ids)
    write_series(folder / "b", ids, regions="edcba", volumes=30)
    table = {**PEOPLE, "kind": "timeseries", "files": "a/{id}.txt", "repetition_time": 2}
    cohort = {"name": "b", "files": "b/{id}.txt", "repetition_time": 1}
    assert "the training data has the same people as sub-10" in refused(folder, table, cohort)
    frame(1).to_csv(folder / "b.csv", index=False)
    dataset = build(folder, table, cohort | {"participants": "b.csv"})
    np.testing.assert_allclose(
        dataset.blocks["timeseries"][12], series(30, 30, 5)[:, :4], atol=1e-6
    )
    assert dataset.blocks["lengths"].tolist() == [12] * 12 + [30] * 12
    assert dataset.blocks["repetition_times"].tolist() == [2] * 12 + [1] * 12


def test_maps_on_another_grid_are_refused(folder):
    for name, step in (("a", 2), ("b", -2)):
        for seed, person in enumerate(frame(0).participant_id):
            values = np.random.default_rng([seed, step + 2]).random((4, 4, 4), "f4")
            nib.Nifti1Image(values, np.diag([2, 2, 2, 1]) + np.eye(4, k=3) * step).to_filename(
                folder / f"{name}{person}.nii"
            )
    table = {**PEOPLE, "kind": "volumes", "files": "a{id}.nii"}
    assert "another grid" in refused(folder, table, {"name": "b", "files": "b{id}.nii"})


def test_cohorts_from_one_table_share_its_people_and_families(folder):
    subjects, families = list("abcdefghijka"), list("ABCDEFAHIJKL")
    frame(0).assign(subject=subjects, kin=families).to_csv(folder / "a.csv", index=False)
    table = {**TABLE, "features": ["m*"], "keep": {"site": ["s1"]}}
    cohort = {"name": "s2", "keep": {"site": ["s2"]}}
    assert "the same people as sub-21." in refused(folder, table, cohort)
    dataset = build(folder, {**table, "group": "kin"}, {**cohort, "exclude": ["sub-21"]})
    assert make_folds(dataset, SplitSpec())[0].train.tolist() == [1, 2, 3, 4, 5]


def test_genotypes_are_matched_by_place():
    def cohort(positions, calls):
        snps = {
            "chromosome": np.ones(3, int),
            "position": np.array(positions),
            "weight": np.ones(3),
        }
        constants = {f"snp_{name}": values for name, values in snps.items()}
        people = Participants(np.array(["a"]), np.zeros(1))
        return Dataset(people, {"genotypes": np.array([calls], "i1")}, constants=constants)

    layouts = {"genotypes": Layout.of(cohort([10, 20, 30], [0, 0, 0]).modalities["genotypes"])}
    calls = match(cohort([5, 10, 30], [0, 1, 2]), layouts).blocks["genotypes"][0]
    assert calls[0] == 1 and calls[1] < 0 and calls[2] == 2


def test_new_people_need_no_label(folder):
    training = build(folder, TABLE)
    layouts = {"table": Layout.of(training.modalities["table"])}
    categories = categories_of(training.participants.covariates)
    frame(1)[:1].drop(columns="dx").iloc[:, ::-1].to_csv(folder / "new.csv", index=False)
    for table in ({"kind": "table"}, {**TABLE, "participants": "new.csv"}):
        table = {**table, "files": "new.csv", "covariates": ["sex"]}
        dataset = build(folder, table, target="none", layouts=layouts, categories=categories)
        np.testing.assert_allclose(dataset.blocks["table"], frame(1)[COLUMNS][:1], rtol=1e-6)
        assert not dataset.participants.target.known.any()


def test_a_plugin_may_give_numbers_and_repeat_scans(folder):
    def plugin(source):
        people = Participants(["s1_ses-1", "s1_ses-2", "s2_ses-1"], [20, 21.5, None])
        return from_plugin(Dataset(people, {"table": [[1], [2], [3]]}))

    people = build(folder, {"use": "x.py:f"}, plugin=plugin, target="number").participants
    np.testing.assert_equal(people.labels, [20, 21.5, np.nan])
    assert people.group[0] == people.group[1] != people.group[2]
    assert 'task = "regression"' in refused(folder, {"use": "x.py:f"}, plugin=plugin)


def test_the_task_must_suit_the_label(folder):
    assert "leave `classes` out" in refused(folder, TABLE, target="number")
    assert "needs a number" in refused(folder, {"use": "synthetic-connectome"}, target="number")


def test_digits_can_be_predicted_as_numbers(folder):
    people = build(folder, {"use": "digits"}).participants
    numbers = build(folder, {"use": "digits"}, target="number").participants
    assert not numbers.classes
    assert numbers.labels.tolist() == [float(people.classes[label]) for label in people.labels]


def test_the_synthetic_cohort_ages_only_when_asked(folder):
    def correlation(**keys):
        dataset = build(folder, {"use": "synthetic-age", "size": 800, **keys}, target="number")
        return np.corrcoef(dataset.blocks["table"].mean(1), dataset.participants.labels)[0, 1]

    assert correlation() < -0.7
    assert abs(correlation(ageing=0, site_effects=0)) < 0.12


def test_someone_scanned_at_two_sites_never_trains_for_their_own_test():
    site, group = np.repeat(["a", "b", "c"], 4), np.array(list("pqrs" + "ptuv" + "wxyz"))
    people = Participants(np.arange(12).astype(str), np.arange(12.0), (), site, group)
    split = SplitSpec(kind="leave-site-out")
    folds = make_folds(Dataset(people, {"table": np.zeros((12, 1))}), split)
    assert [len(fold.train) for fold in folds] == [7, 7, 8]
    assert all(set(group[f.train]).isdisjoint(group[f.tests["held-out"]]) for f in folds)
    group[:] = list("pqrs") * 3
    with pytest.raises(InputError, match="person = false"):
        make_folds(Dataset(people, {"table": np.zeros((12, 1))}), split)


@pytest.mark.parametrize(
    ("trained", "given", "matched"),
    [
        (["fa"], ["table"], True),
        (["table"], ["fa"], True),
        (["fa"], ["md"], False),
        (["fa", "md"], ["table"], False),
    ],
)
def test_one_modality_never_stands_in_for_another(trained, given, matched):
    table = Modality({"table": np.ones((1, 3))})
    people = Participants(np.array(["a"]), np.zeros(1))
    dataset = Dataset(people, modalities=dict.fromkeys(given, table))
    layouts = dict.fromkeys(trained, Layout.of(table))
    if matched:
        assert list(match(dataset, layouts).modalities) == trained
    else:
        with pytest.raises(InputError, match="the training data has 'fa'"):
            match(dataset, layouts)


@pytest.mark.parametrize(
    "keys", [{"id": "scan", "group": "family"}, {"id": "subject", "session": "visit"}]
)
def test_a_later_visit_of_the_same_people_is_no_test_cohort(folder, keys):
    visits = frame(0).drop(columns="participant_id").assign(dx=["well", "well", "ill", "ill"] * 3)
    visits = visits.assign(subject=np.repeat(list("abcdef"), 2), scan=range(100, 112))
    visits = visits.assign(family=np.repeat(list("xyz"), 4), visit=["month_0", "month_6"] * 6)
    visits.to_csv(folder / "a.csv", index=False)
    table = {**TABLE, **keys, "features": ["m*"], "keep": {"visit": ["month_0"]}}
    later = {"name": "later", "keep": {"visit": ["month_6"]}}
    assert "has the same people" in refused(folder, table, later)
    for spelling in ("./a.csv", ["a.csv"], str(folder / "a.csv"), "a*.csv"):
        assert "has the same people" in refused(folder, table, {**later, "participants": spelling})
    del table["participants"]
    assert "has the same people" in refused(folder, table, later)


def test_a_later_visit_in_the_same_folders_is_no_test_cohort(folder):
    names = [f"{dx}/{dx}{n}_t{visit}" for dx in ("well", "ill") for n in (1, 2) for visit in (1, 2)]
    for seed, name in enumerate(names):
        write(folder / f"{name}.txt", as_text(series(seed)))
    table = {"kind": "timeseries", "files": "{label}/{id}_t1.txt", "classes": ["well", "ill"]}
    later = {"name": "later", "files": "{label}/{id}_t2.txt"}
    assert "has the same people" in refused(folder, table, later)


def test_a_test_cohort_is_credited(folder):
    frame(1).to_csv(folder / "b.csv", index=False)
    table = {**TABLE, "title": "Ours", "citation": "A", "terms": "Free."}
    card = build(folder, table, {**OTHER, "title": "Theirs", "citation": "B\nA"}).card
    assert (card.title, card.citation, card.terms) == ("Ours", "A\nB", "Free.")


def test_a_misspelt_session_in_exclude_is_refused(folder):
    visits = frame(0).assign(participant_id=np.repeat(list("abcdef"), 2), visit=[1, 2] * 6)
    visits.to_csv(folder / "a.csv", index=False)
    table = {**TABLE, "session": "visit", "features": ["m*"]}
    assert len(build(folder, {**table, "exclude": ["a_ses-2"]}).participants) == 11
    assert "none of that person's scans" in refused(folder, {**table, "exclude": ["a_ses-9"]})
