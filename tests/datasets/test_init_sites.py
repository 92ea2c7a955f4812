"""`init` finds sites that only folders name, or says that it saw some."""

import numpy as np
import pandas as pd
import pytest

import neurogauge
from tests.datasets.cohorts import as_text, reasons, series, write
from tests.datasets.test_assembly import build
from tests.datasets.test_init import drafted, drafted_and_loaded

SITES = ["Oxford", "01 St Mary's", "Prisma_3T"]


def cohort(tmp_path, files, table="", sites=SITES, classes=("HC", "SZ")):
    """Eight people a site. `n` runs through everyone, and `own` starts again at each site."""
    rows = [
        {"site": sites[n // 8], "dx": classes[(n + n // 8) % 2], "n": n + 1, "own": n % 8 + 1}
        for n in range(8 * len(sites))
    ]
    for row in rows:
        write(tmp_path / "d" / files.format(**row), as_text(series(row["n"], 30)))
    people = pd.DataFrame(rows)
    people["participant_id"] = [f"sub-{n:02}" for n in people["own" if "own" in files else "n"]]
    for name, part in people.groupby([table.format(**row) for row in rows]) if table else ():
        write(tmp_path / "d" / name, part[["participant_id", "dx"]].to_csv(index=False))
    return people


@pytest.mark.parametrize(
    ("files", "table", "sites"),
    [
        ("{site}/{dx}/sub-{n:02}.txt", "", SITES),
        ("{dx}/{site}/{n:02}.txt", "", SITES),
        ("raw/{site}/{dx}/P{n}/rest.txt", "", SITES),
        ("{site}/{dx}/{n}.txt", "", ["1", "2", "3"]),
        ("{site}/{dx}/sub-{own:02}.txt", "", ["site1", "site2", "site3"]),
        ("{site}_{dx}/sub-{own:02}.txt", "", ["NYU", "UCLA", "Yale"]),
        ("{dx}-{site}/sub-{n:02}.txt", "", ["NYU", "UCLA", "Yale"]),
        ("{site}/sub-{n:02}.txt", "participants.csv", SITES),
        ("series/{site}/{dx}/sub-{n:02}/ts.txt", "participants.csv", SITES),
        ("{site}/sub-{n:02}.txt", "{site}/participants.csv", SITES),
        ("{site}/sub-{own:02}/sub-{own:02}_ts.txt", "{site}/participants.csv", SITES),
        ("series/sub-{n:02}.txt", "{site} demographics.csv", SITES),
    ],
)
def test_everyone_gets_their_own_site_label_and_data(tmp_path, files, table, sites):
    people = cohort(tmp_path, files, table, sites)
    dataset = drafted_and_loaded(tmp_path / "d", tmp_path)
    firsts = [series(n, 30)[0, 0] for n in people.n]
    rows = [np.abs(firsts - one[0, 0]).argmin() for one in dataset.blocks["timeseries"]]
    found = dataset.participants
    assert sorted(rows) == list(range(24)) and found.distinct_people is None
    assert found.site.tolist() == people.site[rows].tolist()
    assert np.array(found.classes)[found.labels].tolist() == people.dx[rows].tolist()
    assert 'kind = "leave-site-out"' in (tmp_path / "draft.toml").read_text()


def test_without_controls_the_fewer_folders_are_the_classes(tmp_path):
    cohort(tmp_path, "{site}/{dx}/sub-{n:02}.txt", classes=("BP", "SZ"))
    people = drafted_and_loaded(tmp_path / "d", tmp_path, classes=["BP", "SZ"]).participants
    assert set(people.site) == set(SITES)


@pytest.mark.parametrize(
    ("files", "sites"),
    [("{dx}/sub-{n:02}.txt", SITES), ("{site}/sub-{n:02}.txt", ["train", "test"])],
)
def test_folders_of_classes_or_of_a_split_are_no_sites(tmp_path, files, sites):
    cohort(tmp_path, files, "participants.csv", sites)
    assert drafted_and_loaded(tmp_path / "d", tmp_path).participants.site is None


def test_folders_with_the_same_ids_are_pointed_out(tmp_path):
    cohort(tmp_path, "{site}/{dx}/sub-{own:02}.txt")
    text = neurogauge.init(tmp_path / "d", tmp_path / "draft.toml").read_text()
    assert "CHECK: 01 St Mary's, Oxford, Prisma_3T hold the same IDs" in text


def test_feature_tables_in_site_folders(tmp_path):
    people = pd.DataFrame({"participant_id": range(101, 125), "dx": ["HC", "SZ"] * 12})
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(24, 6))).add_prefix("m").round(3)
    write(tmp_path / "one/participants.csv", people.to_csv(index=False))
    for at, site in enumerate(SITES):
        part = people.join(values)[8 * at : 8 * at + 8]
        write(tmp_path / f"one/{site}/t.csv", part.drop(columns="dx").to_csv(index=False))
        write(tmp_path / f"each/{site}.csv", part.to_csv(index=False))
    text = neurogauge.init(tmp_path / "one", tmp_path / "one.toml").read_text()
    assert "CHECK: 01 St Mary's, Oxford, Prisma_3T might be sites" in text
    dataset = drafted_and_loaded(tmp_path / "each", tmp_path)
    assert dataset.participants.site.tolist() == np.repeat(SITES, 8).tolist()
    np.testing.assert_allclose(dataset.blocks["table"], values, atol=1e-6)


def test_one_modalitys_folders_give_every_modality_its_sites(tmp_path):
    people = cohort(tmp_path, "{site}/sub-{n:02}.txt", "participants.csv")
    (tmp_path / "d/Oxford/sub-03.txt").unlink()
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(24, 6)), people.participant_id)
    values.add_prefix("lh_thickness").to_csv(tmp_path / "d/aparc.csv")
    dataset = build(tmp_path, drafted(tmp_path / "d", tmp_path))
    ids = dataset.participants.ids
    assert len(ids) == 23
    assert dataset.participants.site.tolist() == people.set_index(values.index).site[ids].tolist()
    assert reasons(dataset) == {"no site": 1}
    found = dataset.modalities["measures"].blocks["table"]
    np.testing.assert_allclose(found, values.loc[ids], atol=1e-6)
