"""Commands that bring data in."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

import neurogauge
from neurogauge.cli.options import DataDir, Mirror


def init(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="It is only read.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE.toml", help="Default: FOLDER's name, in the current directory."),
    ] = None,
) -> None:
    """Draft a benchmark file for the data in a folder."""
    path = neurogauge.init(folder, out)
    typer.echo(path)
    text = path.read_text("utf-8")
    step = "Read it through"
    if "\n# FILL IN" in text:
        step = "Complete what says FILL IN"
    if "\n# CHECK" in text:
        step += ", look again at what says CHECK"
    typer.echo(f"{step}, then: neurogauge check {shlex.quote(str(path))}", err=True)


def fetch(
    datasets: Annotated[
        list[str], typer.Argument(metavar="DATASET...", help="Such as abide or cnp.")
    ],
    data_dir: DataDir = None,
    mirror: Mirror = None,
) -> None:
    """Download public datasets, or the rest of them."""
    for dataset in datasets:
        folder = neurogauge.fetch(dataset, data_dir, mirror=mirror)
        typer.echo(folder)
    typer.echo(f"Run benchmarks with --data-dir {shlex.quote(str(folder.parent))}", err=True)


COMMANDS = (init, fetch)
