"""What is shared neither names nor describes a group of under five, by subtraction either."""

import json
import re
import stat
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import neurogauge
from neurogauge.core.dataset import Dataset, DatasetCard, Participants
from neurogauge.core.privacy import withheld, without_folders
from neurogauge.harness.run_folder.manifest import Design
from neurogauge.harness.spec.benchmark import (
    BUILT_IN,
    BenchmarkFile,
    BenchmarkSpec,
    built_in_benchmarks,
    read_benchmark,
)
from neurogauge.harness.spec.settings import settings_of, shareable_settings
from neurogauge.harness.statistics.analysis import analyse
from neurogauge.harness.summary.cohort import describe_cohort
from neurogauge.harness.summary.shareable import shareable_statistics
from neurogauge.harness.summary.veil import veiled
from neurogauge.harness.summary.views import views_of
from tests.harness.studies import cohort, folds_of, study_of
from tests.study import BY_SITE, MEANS, method

DESIGN = Design(split="", card=DatasetCard(), data_digest="", geometry="0" * 32)
SIZE = st.sampled_from([0, 1, 2, 4, 5, 6, 9, 14, 20])
SITES = st.lists(st.tuples(SIZE, SIZE).filter(any), min_size=1, max_size=6).filter(
    lambda sites: all(map(sum, zip(*sites, strict=True)))
)


def small(count):
    return 0 < count < 5


def study_with(sizes, seed):
    """`sizes` has each site's controls and patients."""
    rng = np.random.default_rng(seed)
    labels = np.concatenate([np.repeat([0, 1], pair) for pair in sizes])
    site = np.repeat([f"clinic{i}" for i in range(len(sizes))], [sum(pair) for pair in sizes])
    covariates = {
        "age": np.where(rng.random(len(site)) < 0.2, np.nan, rng.normal(40, 9, len(site))),
        "sex": rng.choice(["F", "M", "rare", ""], len(site), p=[0.35, 0.57, 0.03, 0.05]),
    }
    people = cohort(labels, site, covariates=covariates)
    return study_of(people, {"m": rng.normal(size=len(site))}, folds_of(site), "leave-site-out")


def counts_in(text):
    return Counter({name: int(n) for name, n in re.findall(r"(\w+): (\d+)", text or "")})


@given(st.lists(st.lists(st.integers(0, 9), min_size=2, max_size=2), min_size=1, max_size=7))
def test_neither_a_shown_row_nor_the_rest_together_has_a_small_count(rows):
    counts = np.array(rows)
    hidden = withheld(counts)
    assert not any(map(small, counts[~hidden].ravel()))
    for rest, total in zip(counts[hidden].sum(axis=0), counts.sum(axis=0), strict=True):
        assert not small(rest) or rest == total
    assert hidden.any() == any(map(small, counts.ravel()))


@settings(max_examples=150)
@given(SITES, st.integers(0, 9))
def test_the_cohort_table_gives_away_no_small_group(sizes, seed):
    study = study_with(sizes, seed)
    people = study.participants
    shared = describe_cohort(veiled(study), DESIGN, shareable=True)
    text = shared.model_dump_json()
    assert not any(f"clinic{i}" in text for i, pair in enumerate(sizes) if small(sum(pair)))
    assert "rare" not in text or (people.covariates["sex"] == "rare").sum() >= 5
    rows = shared.table.rows
    for _, name, total, age, sex in (row for row in rows if row[0] == "all"):
        members = (
            people.labels == people.classes.index(name) if name != "all" else people.labels >= 0
        )
        parts = [row for row in rows if row[0] != "all" and row[1] == name]
        assert total == members.sum() == sum(row[2] for row in parts or [[0, 0, total]])
        assert not any(small(row[2]) for row in parts)
        rest = counts_in(sex) - sum((counts_in(row[4]) for row in parts), Counter())
        for counts in (counts_in(sex), rest, *(counts_in(row[4]) for row in parts)):
            assert not any(map(small, counts.values()))
        named = [row[0] for row in parts if row[0] in people.site]
        aged = members & ~np.isnan(people.covariates["age"])
        described = [
            (
                aged & (people.site == row[0] if row[0] in named else ~np.isin(people.site, named))
            ).sum()
            for row in parts
            if row[3]
        ]
        assert not any(map(small, described))
        assert not age or not small(aged.sum() - sum(described))


@settings(max_examples=60)
@given(SITES)
def test_the_sites_without_scores_hold_no_small_class_between_them(sizes):
    shown = veiled(study_with(sizes, 0))
    found = shareable_statistics(analyse(shown), shown)
    scored = np.isin([f"clinic{i}" for i in range(len(sizes))], [s.site for s in found.sites])
    counts = np.array(sizes)
    assert not any(map(small, counts[scored].ravel()))
    if any(map(small, counts[~scored].sum(axis=0))):
        assert {score.metric for score in found.scores} <= {"auc"}
        assert not found.sites
    if not any(map(small, counts.ravel())):
        assert scored.all()


def test_two_metrics_never_differ_by_a_few_people_alone():
    shown = veiled(study_with([(10, 10), (10, 10), (10, 10), (0, 1)], 0))
    found = shareable_statistics(analyse(shown), shown)
    assert {score.n for score in found.scores} == {60}
    assert {"auc", "balanced_accuracy"} <= {score.metric for score in found.scores}
    assert len({score.site for score in found.sites}) == 2


@pytest.mark.parametrize(
    ("dropped", "rows", "every_metric"),
    [
        ([0], ["all"], False),
        ([0, *range(40, 45), *range(60, 65)], ["all", "all"], True),
        ([], ["all", "all", "clinic0", "clinic0", "clinic1", "clinic1"], True),
    ],
)
def test_a_variant_without_a_few_people_does_not_describe_them(dropped, rows, every_metric):
    first = study_with([(20, 20), (20, 20)], 0)
    people = first.participants.take(np.setdiff1d(np.arange(80), dropped))
    scores = {"m": np.sin(np.arange(len(people)))}
    second = study_of(people, scores, folds_of(people.site), "leave-site-out")
    whole, shared = views_of({"everyone": first, "fewer": second})["fewer"]
    table = describe_cohort(shared.study, DESIGN, shareable=True).table
    assert [row[0] for row in table.rows] == rows
    assert ("age" in table.columns) == bool(shared.statistics.sites) == (not dropped)
    assert len(shared.statistics.scores) == (len(whole.statistics.scores) if every_metric else 1)
    assert len(describe_cohort(whole.study, DESIGN, shareable=False).table.rows) == 6


def test_the_scans_of_one_person_count_once():
    site = np.repeat(["big", "large", "solo"], [40, 40, 8])
    group = np.r_[np.arange(80), np.full(8, 80)].astype(str)
    study = study_of(cohort(np.arange(88) % 2, site, group=group), {}, folds_of(site), "k-fold")
    assert set(veiled(study).participants.site) == {"big", "large", "unnamed site 1"}


def shared_settings(path, dataset, keys):
    spec = BenchmarkSpec.parse({"name": "a", "methods": [{"use": "ridge"}], **keys})
    return shareable_settings(BenchmarkFile(spec, path), [dataset])


def test_the_settings_do_not_name_a_site_of_a_few_people_with_many_scans(tmp_path):
    rows = np.arange(46)
    site = np.where(rows < 6, "islet", np.where(rows < 26, "north", "south"))
    people = Participants(rows.astype(str), rows % 2, ("a", "b"), site, (rows // 2).astype(str))
    keys = {"dataset": {}, "split": {"kind": "external", "test_sites": ["islet"]}}
    shared = shared_settings(tmp_path, Dataset(people, {"table": np.eye(46)}), keys)
    assert shared["split"]["test_sites"] == ["FILL IN"]


def test_a_file_among_the_built_in_benchmarks_loses_its_paths_and_ids_too():
    keys = {"dataset": {"participants": "/home/me/people.tsv", "exclude": ["sub-0412"]}}
    shared = shared_settings(BUILT_IN / "mine.toml", None, keys)
    assert shared["dataset"] == {"participants": "FILL IN", "exclude": "FILL IN"}


def test_the_built_in_benchmarks_share_all_their_settings():
    for file in map(read_benchmark, built_in_benchmarks().values()):
        assert shareable_settings(file, []) == settings_of(file.spec)


def test_paths_lose_their_folders_as_keys_too():
    params = {"/home/ann/a.csv": ["C:\\ann\\b.csv", {"~/ann/maps/": 1}], "kind": "linear"}
    assert without_folders(params) == {"a.csv": ["b.csv", {"maps": 1}], "kind": "linear"}


def shared_text(run, site):
    neurogauge.publish(run, out=site)
    files = [run.report, run.path / "summary.json", *site.rglob("*.*")]
    return "".join(path.read_text(errors="ignore") for path in files)


def move_to_a_site_of_their_own(study):
    text = (study.folder / "people.csv").read_text()
    study.write(
        "people.csv", text.replace("person00001,patient,site0", "person00001,patient,Lonely")
    )


@pytest.mark.parametrize(
    "split", [BY_SITE, '[split]\nkind = "external"\ntest_sites = ["LONELY", "site1"]\n']
)
def test_a_site_of_one_is_shown_to_the_owner_alone(study, split):
    move_to_a_site_of_their_own(study)
    fails = study.misbehaving("fails", "assert 'Lonely' in inputs.site")
    study.write("keyed.py", MEANS.replace('"power": 2', '"power": 2, "maps": None'))
    study.define(
        method("keyed.py:Means", 'params.maps = { "/home/ann/secret" = 1 }'), fails, split=split
    )
    run = study.run()
    shared = shared_text(run, study.folder / "site")
    assert "lonely" not in shared.lower()
    assert "/home/ann" not in shared
    (board,) = run.summary.boards
    assert len(board.cohort.sites) == 4
    assert {row[0] for row in board.cohort.table.rows} == {"all", "site1", "site2", "2 other sites"}
    assert {score.site for score in board.statistics.sites} <= {"site1", "site2"}
    assert run.results("cohort").query("site == 'Lonely'").n.tolist() == [0, 1]
    assert "Lonely" in set(run.results("sites").site)
    assert neurogauge.verify(run).problems == []
    assert "Lonely" not in neurogauge.results(run, "sites", format="csv", shareable=True)


def test_a_label_that_one_person_holds_is_not_quoted(study):
    text = (study.folder / "people.csv").read_text()
    study.write("people.csv", text.replace("person00001,patient", "person00001,mayor with gout"))
    run = study.run()
    assert sum(run.summary.boards[0].cohort.exclusions.values()) == 1
    assert "gout" not in shared_text(run, study.folder / "site")


@pytest.mark.parametrize(("folder_mode", "others"), [(0o755, 0), (0o2770, 0o060)])
def test_private_files_are_the_owners_unless_the_folder_is_a_groups(study, folder_mode, others):
    (study.folder / "run").mkdir()
    (study.folder / "run").chmod(folder_mode)
    move_to_a_site_of_their_own(study)
    run = study.run()
    private = {"manifest.json", *json.loads((run.path / "manifest.json").read_text())["files"]}
    assert "withheld.json" in private
    modes = {stat.S_IMODE((run.path / name).stat().st_mode) for name in private - {"summary.json"}}
    assert modes == {0o600 | others}
    assert (run.path / "summary.json").stat().st_mode & stat.S_IRGRP


def test_a_stack_is_reported_beside_a_test_site_of_one(study):
    move_to_a_site_of_their_own(study)
    split = '[split]\nkind = "external"\ntest_sites = ["Lonely", "site1"]\n'
    study.define(method("ridge"), method("stack", 'members = ["ridge", "covariates"]'), split=split)
    run = study.run()
    assert run.status == 0
    assert any("member of stack" in one.title for one in run.summary.boards[0].sections)


def test_no_map_shows_a_class_of_which_few_were_trained_on(tmp_path):
    rng, rows = np.random.default_rng(0), np.arange(43)
    site = np.where(rows < 23, "home", "away")
    labels = ((rows >= 20) & (rows < 33)).astype(int)  # three patients at home, ten away
    maps = rng.uniform(0.3, 1, (43, 6, 6, 6)).astype(np.float32)
    geometry = neurogauge.Geometry(affine=np.diag([8.0, 8, 8, 1]).tolist())
    people = Participants(rows.astype(str), labels, ("control", "patient"), site)
    run = neurogauge.evaluate(
        Dataset(people, {"volumes": maps}, geometry),
        methods={"ica": {"use": "ica-svm", "params": {"components": 3}, "tune": {}}},
        split={"kind": "external", "test_sites": ["away"]},
        out=tmp_path / "run",
        jobs=1,
        quiet=True,
    )
    assert run.status == 0 and run.summary.boards[0].statistics.scores
    assert not list(run.path.glob("artefacts/*"))
