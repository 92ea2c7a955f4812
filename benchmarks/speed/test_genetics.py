"""ComBat against neuroCombat; polygenic scores against PLINK and against pandas with bed-reader."""

import io
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from bed_reader import open_bed
from neuroCombat import neuroCombat

from neurogauge.core.inputs import Confounds, Inputs
from neurogauge.genetics import prs
from neurogauge.methods.confounds import ConfoundAdjuster
from tests.reference.genetics import needs_plink, plink_clumps, plink_scores, write_fileset

PEOPLE, SNPS = 1000, 100_000
SIZE = f"{PEOPLE:,} people × {SNPS:,} SNPs, Python already started"


def test_combat(versus):
    rng = np.random.default_rng(0)
    site = rng.integers(4, size=634)
    covariates = {"age": rng.integers(18, 60, 634), "sex": rng.choice(["F", "M"], 634)}
    features = rng.standard_normal((634, 20_000), np.float32) * np.float32(1 + site[:, None] / 4)
    inputs = Inputs.of(table=features, site=site, covariates=covariates)
    adjuster = ConfoundAdjuster(Confounds(regress=("age", "sex"), site="combat"))
    table = pd.DataFrame({"site": site, **covariates})
    ours, theirs = versus(
        "ComBat, 634 people × 20,000 features",
        lambda: adjuster.fit(features, inputs).transform(features, inputs),
        "neuroCombat",
        lambda: neuroCombat(features.T, table, "site", ["sex"], ["age"]),
    )
    kept = theirs["estimates"]["mod.mean"].T
    np.testing.assert_allclose(ours, theirs["data"].T - kept + kept.mean(axis=0), atol=1e-3)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("genotypes") / "cohort"
    sumstats = prefix.with_name("gwas.txt")
    write_fileset(prefix, PEOPLE, SNPS, missing=0.01).to_csv(sumstats, sep="\t", index=False)
    prs(prefix, sumstats, p_threshold=0.001)
    return prefix, sumstats


def score_with_pandas(prefix, sumstats):
    with open_bed(f"{prefix}.bed", num_threads=1) as bed:
        variants = pd.DataFrame({"SNP": bed.sid, "counted": bed.allele_1}).reset_index()
        matched = variants.merge(pd.read_csv(sumstats, sep="\t"), on="SNP")
        dosages = bed.read(np.s_[:, matched["index"].to_numpy()])
    np.copyto(dosages, np.nanmean(dosages, axis=0), where=np.isnan(dosages))
    swapped, beta = (matched["A1"] != matched["counted"]).to_numpy(), matched["BETA"].to_numpy()
    return dosages @ np.where(swapped, -beta, beta).astype(np.float32) + 2 * beta[swapped].sum()


@pytest.mark.parametrize(
    ("name", "rival"),
    [
        ("pandas and bed-reader", score_with_pandas),
        pytest.param("PLINK 1.9", plink_scores, marks=needs_plink),
    ],
)
def test_scoring(versus, files, name, rival):
    ours, theirs = versus(
        f"Polygenic scores from files, {SIZE}",
        lambda: prs(*files, clump=False),
        name,
        lambda: rival(*files),
        rival_rounds=3,
    )
    np.testing.assert_allclose(ours.scores, theirs, rtol=1e-4, atol=1e-3)


def repeated(prefix, copies, folder):
    """The fileset with each person several times."""
    calls = np.fromfile(f"{prefix}.bed", np.uint8)
    larger = folder / "cohort"
    with larger.with_suffix(".bed").open("wb") as bed:
        calls[:3].tofile(bed)
        np.tile(calls[3:].reshape(SNPS, -1), copies).tofile(bed)
    shutil.copy(f"{prefix}.bim", f"{larger}.bim")
    people = (f"P{n} P{n} 0 0 0 -9\n" for n in range(PEOPLE * copies))
    larger.with_suffix(".fam").write_text("".join(people))
    return larger


def clump_and_score_with_plink(prefix, sumstats, table):
    kept = prefix.with_name("kept.txt")
    clumps = plink_clumps(prefix, sumstats)
    table[table["SNP"].isin(clumps)].to_csv(kept, sep="\t", index=False)
    return clumps, plink_scores(prefix, kept)


@needs_plink
@pytest.mark.parametrize("copies", [1, 20])
@pytest.mark.parametrize("clump", [True, False])
def test_as_a_command(versus, files, tmp_path, clump, copies):
    prefix, sumstats = repeated(files[0], copies, tmp_path), files[1]
    table, name = pd.read_csv(sumstats, sep="\t"), "prs" if clump else "prs --no-clump"
    words = "-m", "neurogauge", *name.split(), "--bfile", prefix, "--sumstats", sumstats

    def with_plink():
        if clump:
            return clump_and_score_with_plink(prefix, sumstats, table)[1]
        return plink_scores(prefix, sumstats)

    ours, theirs = versus(
        f"`neurogauge {name}`, {PEOPLE * copies:,} people × {SNPS:,} SNPs",
        lambda: subprocess.run([sys.executable, *words], check=True, capture_output=True).stdout,
        "PLINK 1.9",
        with_plink,
        rival_rounds=2,
    )
    np.testing.assert_allclose(pd.read_csv(io.BytesIO(ours))["score"], theirs, rtol=1e-4, atol=1e-3)


@needs_plink
def test_clumping(versus, files):
    prefix, sumstats = files
    table = pd.read_csv(sumstats, sep="\t")
    ours, (clumps, scores) = versus(
        f"Clumping and scores from files, {SIZE}",
        lambda: prs(prefix, sumstats),
        "PLINK 1.9",
        lambda: clump_and_score_with_plink(prefix, sumstats, table),
        rival_rounds=3,
    )
    assert set(ours.snps) == clumps
    np.testing.assert_allclose(ours.scores, scores, rtol=1e-5, atol=1e-6)
