"""The `prs` command."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from neurogauge.core.errors import InputError


class _WithoutExtras:
    """Arrow imports pandas and numba imports scipy if they can, which is a third of the command."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name in ("pandas", "scipy"):
            raise ModuleNotFoundError(name)


@contextmanager
def _without_extras() -> Iterator[None]:
    sys.meta_path.insert(0, _WithoutExtras)
    try:
        yield
    finally:
        sys.meta_path.remove(_WithoutExtras)


@_without_extras()
def prs_command(
    bfile: Annotated[Path, Option(metavar="PREFIX", help="PLINK's .bed, .bim and .fam.")],
    sumstats: Annotated[Path, Option(metavar="FILE", help="GWAS summary statistics.")],
    clump: Annotated[bool, Option(help="Keep one SNP of each linked group.")] = True,
    p_threshold: Annotated[float, Option(metavar="P", help="The largest p-value to score.")] = 1,
    clump_r2: Annotated[float, Option(metavar="R2", help="Linked means r² above this.")] = 0.1,
    window_kb: Annotated[float, Option(metavar="KB", help="And nearer than this.")] = 250,
    reference_panel: Annotated[
        Path | None, Option(metavar="PREFIX", help="Measure linkage in this fileset instead.")
    ] = None,
    keep_ambiguous: Annotated[
        bool, Option("--keep-ambiguous", help="Keep A/T and C/G SNPs: the strands are the same.")
    ] = False,
    column: Annotated[
        list[str] | None,
        Option(metavar="ROLE=HEADING", help="Name a column, as in effect_allele=ALT. Repeatable."),
    ] = None,
) -> None:
    """Print each person's polygenic score as CSV."""
    if malformed := [text for text in column or () if "=" not in text]:
        raise InputError(f"--column takes ROLE=HEADING, as in p=PVAL, not '{malformed[0]}'.")

    from neurogauge.core.figures import Table
    from neurogauge.genetics import prs
    from neurogauge.reports.formats import format_table

    result = prs(
        bfile,
        sumstats,
        clump=clump,
        p_threshold=p_threshold,
        clump_r2=clump_r2,
        window_kb=window_kb,
        reference_panel=reference_panel,
        keep_ambiguous=keep_ambiguous,
        columns=dict(text.split("=", 1) for text in column or ()),
    )
    scores = [None if math.isnan(score) else float(f"{score:.12g}") for score in result.scores]
    rows: list[list[str | int | float | None]] = [
        [name, score] for name, score in zip(result.ids, scores, strict=True)
    ]
    typer.echo(f"{result.account} Scored {len(result.snps):,} SNPs.", err=True)
    typer.echo(format_table(Table(title="", columns=["id", "score"], rows=rows), "csv"), nl=False)


COMMANDS = (prs_command,)
