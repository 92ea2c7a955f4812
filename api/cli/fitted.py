"""Commands that make and apply a model file."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import neurogauge
from neurogauge.cli.options import DataDir


def fit(
    benchmark: Annotated[str, Argument(metavar="NAME | FILE.toml | RUN")],
    method: Annotated[
        str | None, Option(metavar="NAME", help="Needed if there are several.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="MODEL", help="Default: NAME.model.")] = None,
    variant: Annotated[
        str | None, Option(metavar="NAME", help="Needed if there are several.")
    ] = None,
    run: Annotated[
        Path | None,
        Option("--run", metavar="RUN", help="Has the card's score. Default: runs/NAME."),
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Default: the benchmark's first.")] = None,
    private: Annotated[
        bool, Option("--private", help="Write the model even if it holds people's data.")
    ] = False,
    data_dir: DataDir = None,
    profile: Annotated[str, Option(metavar="NAME|FILE", help="The fit's limits.")] = "cpu-1",
) -> None:
    """Tune and train one method on everyone, and write a model file."""
    model = neurogauge.fit(
        benchmark,
        method,
        out,
        variant=variant,
        run=run,
        seed=seed,
        private=private,
        data_dir=data_dir,
        profile=profile,
    )
    typer.echo(f"{model}\n\nModel: {model.path.absolute()}")


def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A file that fit wrote.")],
    data: Annotated[
        str | None,
        Argument(
            metavar="[FILE.toml]",
            help="Needs only [dataset]. Or a table of features. With none, prints the card.",
        ),
    ] = None,
    trust: Annotated[
        bool, Option("--trust", help="Run the code of its author's that the model holds.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Apply a model file to new people, and print CSV."""
    from neurogauge.fitted import FittedModel, prediction_table
    from neurogauge.reports.formats import format_table

    if data is None:
        typer.echo(str(FittedModel(model)))
        return
    table = prediction_table(model, data, trust=trust, data_dir=data_dir)
    typer.echo(format_table(table, "csv"), nl=False)


COMMANDS = (fit, predict)
