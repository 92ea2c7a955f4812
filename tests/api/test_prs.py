import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bed_reader import open_bed, to_bed
from typer.testing import CliRunner

from neurogauge.cli import app
from neurogauge.core.errors import InputError
from neurogauge.genetics import prs
from tests.reference.genetics import needs_plink, plink_clumps, plink_scores, write_fileset

REAL = Path(__file__).parents[3] / "shared/data/genotypes"
OPPOSITE = str.maketrans("ACGT", "TGCA")


def saved(table, path, sep="\t"):
    table.to_csv(path, sep=sep, index=False)
    return path


def assert_printed_equal(ours, plinks):
    """PLINK prints six significant digits."""
    np.testing.assert_allclose(ours, plinks, rtol=6e-6, atol=1e-9)


@pytest.mark.skipif(not REAL.exists(), reason="needs the 1000 Genomes sample")
@pytest.mark.parametrize("threshold", ["0.001", "0.05", "0.5", "1"])
@pytest.mark.parametrize("kind", ["clumped", "noclump"])
def test_real_scores_and_clumps_equal_plinks(kind, threshold):
    options = {"clump": kind == "clumped", "p_threshold": float(threshold)}
    ours = prs(REAL / "1000G_eur_chr22", REAL / "sumstats.txt", **options)
    theirs = pd.read_csv(REAL / f"plink/{kind}.{threshold}.profile", sep=r"\s+")
    assert ours.ids == theirs["IID"].tolist()
    assert_printed_equal(ours.scores, theirs["SCORESUM"])
    if (kind, threshold) == ("clumped", "1"):
        assert set(ours.snps) == set((REAL / "plink/clump.snps").read_text().split())


@needs_plink
@pytest.mark.parametrize(
    ("people", "missing", "children", "r2", "window_kb"),
    [
        (120, 0, 0, 0.1, 250),
        (131, 0.08, 0, 0.1, 250),
        (90, 0.05, 30, 0.5, 250),
        (200, 0, 0, 0.1, 20),
        (200, 0, 0, 0.1, 20.001),
        (14, 0.1, 0, 0.31, 250),
    ],
)
def test_flips_odds_ratios_and_missing_calls_give_plinks_answer(
    tmp_path, people, missing, children, r2, window_kb
):
    prefix = tmp_path / "cohort"
    clean = write_fileset(prefix, people, 2000, missing, children)
    clean["P"] = clean["P"].round(2).clip(lower=0.01)
    clumps = plink_clumps(prefix, saved(clean, tmp_path / "clean.txt"), r2, window_kb)
    expected = plink_scores(prefix, saved(clean[clean["SNP"].isin(clumps)], tmp_path / "kept.txt"))

    table = clean.assign(OR=np.exp(clean["BETA"])).drop(columns="BETA")
    for column in ("A1", "A2"):
        table.loc[::3, column] = table[column].str.translate(OPPOSITE)
    table.loc[::4, "SNP"] = "."
    shuffled = saved(table.sample(frac=1, random_state=0), tmp_path / "gwas.tsv.gz")
    ours = prs(prefix, shuffled, clump_r2=r2, window_kb=window_kb)
    assert set(ours.snps) == clumps
    assert_printed_equal(ours.scores, expected)
    assert "667 on the other strand" in ours.account


@needs_plink
def test_a_reference_panel_decides_the_clumps(tmp_path):
    sumstats = saved(write_fileset(tmp_path / "cohort", 20), tmp_path / "gwas.txt")
    write_fileset(tmp_path / "panel", 150, 600, seed=1)
    ours = prs(tmp_path / "cohort", sumstats, reference_panel=tmp_path / "panel.bed")
    assert set(ours.snps) == plink_clumps(tmp_path / "panel", sumstats)
    assert ours.snps != prs(tmp_path / "cohort", sumstats).snps


@pytest.fixture
def score(tmp_path):
    """Scores people with 0, 1 and 2 copies of each first allele, and one with no calls."""

    def run(variants, rows, **options):
        columns = ("sid", "chromosome", "bp_position", "allele_1", "allele_2")
        properties = dict(zip(columns, zip(*map(str.split, variants), strict=True), strict=True))
        properties["bp_position"] = [int(text) for text in properties["bp_position"]]
        calls = np.repeat(np.int8([[0], [1], [2], [-127]]), len(variants), axis=1)
        to_bed(tmp_path / "few.bed", calls, properties)
        (tmp_path / "gwas.txt").write_text("\n".join(["SNP CHR BP A1 A2 BETA P", *rows]))
        return prs(tmp_path / "few", tmp_path / "gwas.txt", clump=False, **options)

    return run


@pytest.mark.parametrize(
    ("variant", "row", "expected"),
    [
        ("rs1 1 10 A G", "rs1 1 10 A G", [0, 1, 2]),
        ("rs1 1 10 A G", "RS1 1 10 g a", [2, 1, 0]),
        ("rs1 1 10 A G", "rs1 1 10 T C", [0, 1, 2]),
        ("rs1 1 10 A G", "rs1 1 10 C T", [2, 1, 0]),
        ("rs1 1 10 A G", "1:10 chr1 10 G A", [2, 1, 0]),
        ("rs1 1 10 A G", "rs1 1 10 G NA", [2, 1, 0]),
        ("rs1 1 10 0 G", "rs1 1 10 G A", [2, 1, 0]),
        ("rs1 1 10 AT A", "rs1 1 10 A AT", [2, 1, 0]),
    ],
)
def test_the_effect_allele_is_counted(score, variant, row, expected):
    np.testing.assert_array_equal(score([variant], [f"{row} 1 0.5"]).scores, [*expected, np.nan])


def test_what_cannot_be_scored_safely_is_left_out_and_counted(score):
    variants = ["rs1 1 1 A T", "rs2 1 2 A G", "rs3 X 3 A G", "rs4 1 4 A G", "rs5 1 5 A G"]
    variants += ["rs6 1 6 A G", "rs7 1 7 A C", "rs7 1 7 A G"]
    rows = ["rs1 1 1 A T 1 .5", "rs2 1 2 A C 1 .5", "rs3 X 3 A G 1 .5", "rs4 1 4 A G NA .5"]
    rows += ["rs5 1 5 A G 1 .5", "rs5 1 5 A G 2 .5", "rs6 1 6 A G 10 .5", "rs6 1 6 A G 10 .5"]
    rows += ["rs7 1 7 G A 100 1e-400"]
    result = score(variants, rows)
    assert result.snps == ["rs6", "rs7"]
    assert result.scores[:3].tolist() == [200, 110, 20]
    assert result.account == (
        "2 of 9 summary rows are used (1 with swapped alleles, 0 on the other strand); "
        "1 with no genotyped variant of those alleles; 1 without an effect or p-value; "
        "1 not on an autosome; 1 A/T or C/G; 3 repeated. "
        "Columns taken: effect allele 'A1', other allele 'A2', beta 'BETA', p 'P'."
    )
    assert score(variants, rows, keep_ambiguous=True).scores[:3].tolist() == [200, 111, 22]


def test_positions_of_another_genome_build_are_not_trusted(tmp_path):
    table = write_fileset(tmp_path / "cohort", 10)
    table["BP"] += 10_000
    table.loc[::2, "SNP"] = "."
    result = prs(tmp_path / "cohort", saved(table, tmp_path / "gwas.txt"), clump=False)
    assert result.snps == table["SNP"][1::2].tolist()
    with pytest.raises(InputError, match="genome build"):
        prs(tmp_path / "cohort", saved(table.drop(columns="SNP"), tmp_path / "gwas.txt"))


def test_broken_filesets_and_settings_are_refused(tmp_path):
    prefix, bed = tmp_path / "cohort", tmp_path / "cohort.bed"
    table = write_fileset(prefix, 10, 50)
    sumstats = saved(table, tmp_path / "gwas.txt")
    with pytest.raises(InputError, match="p-value threshold"):
        prs(prefix, sumstats, p_threshold=5)
    with pytest.raises(InputError, match="No SNP has"):
        prs(prefix, saved(table.assign(P=0.5), tmp_path / "weak.txt"), p_threshold=0.1)
    with pytest.raises(InputError, match="r² from 0 to 1"):
        prs(prefix, sumstats, clump_r2=10)
    with pytest.raises(InputError, match="no SNP to score"):
        prs(prefix, saved(table.assign(SNP="rs-none", BP=1), tmp_path / "other.txt"))
    bed.write_bytes(bed.read_bytes()[:-1])
    with pytest.raises(InputError, match=r"(?s)cut short.*absent.txt: no such file"):
        prs(prefix, tmp_path / "absent.txt")
    bed.write_text("chr1\t1\t100\n")
    with pytest.raises(InputError, match="not a PLINK 1 file"):
        prs(prefix, sumstats)


def test_the_command_prints_ids_and_scores_as_csv(tmp_path):
    prefix = tmp_path / "cohort"
    table = write_fileset(prefix, 10, 50)
    expected = prs(prefix, saved(table, tmp_path / "clean.txt"), clump=False, p_threshold=0.5)
    sumstats = saved(table.rename(columns={"A1": "ALT"}), tmp_path / "gwas.txt")
    options = ["--no-clump", "--p-threshold", "0.5", "--column", "effect_allele=ALT"]
    result = CliRunner().invoke(
        app, ["prs", f"--bfile={prefix}", f"--sumstats={sumstats}", *options]
    )
    header, *rows = (line.split(",") for line in result.stdout.splitlines())
    assert header == ["id", "score"]
    assert [name for name, _ in rows] == expected.ids
    np.testing.assert_allclose([float(score) for _, score in rows], expected.scores)
    assert "50 of 50 summary rows" in result.stderr


def test_the_command_reads_frequencies_and_clumps_without_pandas_or_scipy(tmp_path):
    prefix = tmp_path / "cohort"
    table = write_fileset(prefix, 60, 300, 0.05)
    table["FRQ"] = np.nanmean(effect_counts(prefix, table), axis=0) / 2
    sumstats = saved(table, tmp_path / "gwas.txt")
    words = ["-m", "neurogauge", "prs", f"--bfile={prefix}", f"--sumstats={sumstats}"]
    done = subprocess.run([sys.executable, "-Ximporttime", *words], capture_output=True, text=True)
    scores = [float(line.split(",")[1]) for line in done.stdout.splitlines()[1:]]
    np.testing.assert_allclose(scores, prs(prefix, sumstats).scores)
    assert " numba.core" in done.stderr
    assert " pandas.core" not in done.stderr
    assert " scipy._lib" not in done.stderr


def effect_counts(prefix, table):
    """Each person's copies of A1 at each SNP, NaN where there is no call."""
    with open_bed(f"{prefix}.bed") as bed:
        return np.where(bed.allele_1 == table["A1"].to_numpy(), bed.read(), 2 - bed.read())


def test_a_frequency_of_the_other_allele_is_refused_until_the_allele_is_named(tmp_path):
    prefix = tmp_path / "cohort"
    table = write_fileset(prefix, 60, 300, 0.05)
    table["FRQ"] = np.nanmean(effect_counts(prefix, table), axis=0) / 2
    expected = prs(prefix, saved(table, tmp_path / "usual.txt"))
    assert "effect allele 'A1', other allele 'A2', beta 'BETA', p 'P'." in expected.account
    munged = saved(table.rename(columns={"A1": "A2", "A2": "A1"}), tmp_path / "munged.txt")
    with pytest.raises(InputError, match="'FRQ' matches the frequency of 'A2'"):
        prs(prefix, munged)
    named = prs(prefix, munged, columns={"effect_allele": "A2"})
    np.testing.assert_array_equal(named.scores, expected.scores)


def test_a_scoring_file_is_summed_whole_with_its_dominant_and_recessive_rows(tmp_path):
    prefix = tmp_path / "cohort"
    table = write_fileset(prefix, 40, 120, 0.05)
    model = np.arange(len(table)) % 4
    names = {"SNP": "rsID", "A1": "effect_allele", "A2": "other_allele", "BETA": "effect_weight"}
    rows = table[list(names)].rename(columns=names)
    rows = rows.assign(is_dominant=model == 1, is_recessive=model == 2, is_haplotype=model == 3)
    path = tmp_path / "PGS000001.txt"
    title = "###PGS CATALOG SCORING FILE\n#pgs_id=PGS000001\n#weight_type=beta\n"
    path.write_text(title + rows.to_csv(sep="\t", index=False))

    copies = effect_counts(prefix, table)
    share = np.nanmean(copies, axis=0) / 2
    models = [model == 0, model == 1, model == 2]
    coded = np.select(models, [copies, copies > 0, copies == 2])
    usual = np.select(models, [2 * share, 1 - (1 - share) ** 2, share**2])
    ours = prs(prefix, path)
    expected = np.where(np.isnan(copies), usual, coded) @ table["BETA"]
    np.testing.assert_allclose(ours.scores, expected, atol=1e-6)
    assert "30 for a haplotype" in ours.account
    with pytest.raises(InputError, match="no p-values"):
        prs(prefix, path, p_threshold=0.05)
