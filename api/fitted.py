"""A stored model, and applying it to new people."""

import glob
from pathlib import Path
from typing import TYPE_CHECKING, Any

from neurogauge.core.dataset import Dataset
from neurogauge.core.errors import InputError, about
from neurogauge.core.figures import Table
from neurogauge.core.files import cache_folder
from neurogauge.core.model_card import ModelCard
from neurogauge.datasets.assembly.request import DatasetRequest
from neurogauge.datasets.formats.text import format_of
from neurogauge.harness.cache.loading import load_dataset
from neurogauge.harness.cache.sources import Sources
from neurogauge.harness.cache.store import Cache
from neurogauge.harness.models.archive import read_card
from neurogauge.harness.models.predicting import open_model
from neurogauge.harness.spec.benchmark import locate_benchmark, read_toml
from neurogauge.reports.model_card import card_text
from neurogauge.session import PathLike, data_folder
from neurogauge.terminal import progress_for

if TYPE_CHECKING:
    import pandas as pd

_TABLE_FORMATS = (".csv", ".tsv", ".txt", ".xlsx")


class FittedModel:
    """A model file. It can stand wherever a path can, and prints as its card.

    Parameters
    ----------
    path : path
        A file that `fit` wrote. Only its card is read.

    Attributes
    ----------
    card : ModelCard
        The data, the method, the inputs that it needs, and its cross-validated score.

    Examples
    --------
    >>> model = neurogauge.fit("demo-connectome", "logistic", "demo.model", quiet=True)
    >>> neurogauge.FittedModel("demo.model").card.classes
    ['control', 'patient']
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).expanduser()
        self.card = read_card(self.path)

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return card_text(self.card)


def predict(
    model: PathLike,
    data: Any,
    *,
    site: Any = None,
    covariates: Any = None,
    trust: bool = False,
    data_dir: PathLike | None = None,
    quiet: bool = False,
) -> "pd.DataFrame":
    """Apply a model file to new people.

    Named columns and regions are matched to the model's in any order. Missing ones are refused.
    A stack or `auto` predicts from the modalities that a person has.

    Parameters
    ----------
    model : path or FittedModel
        A file that `fit` wrote.
    data : path, array, DataFrame, dict or Dataset
        A benchmark file, of which only `[dataset]` is read and which needs no label. Or a file with
        a table of features. Or data in memory, in any form that `evaluate` takes.
    site : array, optional
        For data in memory, where each person was measured.
    covariates : DataFrame or dict, optional
        For data in memory, the covariates that the model's card lists.
    trust : bool
        If true, a model that holds its author's own code is opened, which runs that code.
    data_dir : path, optional
        The folder that holds one folder for each real dataset. The default is the environment
        variable `NEUROGAUGE_DATA`.
    quiet : bool
        If true, the notes on who was left out or flagged are not printed.

    Returns
    -------
    DataFrame
        A row for each person, with `id`, `predicted`, `score`, `probability` if the method has
        one, and `outlier`, which is true for someone unlike the training data.

    Examples
    --------
    >>> from pathlib import Path
    >>> model = neurogauge.fit("demo-connectome", "logistic", "demo.model", quiet=True)
    >>> _ = Path("new.toml").write_text('[dataset]\\nuse = "synthetic-connectome"\\nseed = 1')
    >>> neurogauge.predict(model, "new.toml", quiet=True).columns.tolist()
    ['id', 'predicted', 'score', 'probability', 'outlier']
    """
    import pandas as pd

    table = prediction_table(model, data, site, covariates, trust, data_dir, quiet)
    return pd.DataFrame(table.rows, columns=table.columns)


def prediction_table(
    model: PathLike,
    data: Any,
    site: Any = None,
    covariates: Any = None,
    trust: bool = False,
    data_dir: PathLike | None = None,
    quiet: bool = False,
) -> Table:
    with open_model(Path(model).expanduser(), trust) as opened:
        if isinstance(data, str) or hasattr(data, "__fspath__"):
            if site is not None or covariates is not None:
                raise InputError("Name the site and the covariates in the file's [dataset].")
            dataset = _from_file(str(data), opened.card, data_dir)
        else:
            from neurogauge.datasets.in_memory.dataset import unlabelled
            from neurogauge.datasets.matching import match

            card = opened.card
            dataset = unlabelled(data, site, covariates, card.modalities)
            dataset = match(dataset, card.modalities, card.covariates)
        table, notes = opened.predict(dataset)
    for note in notes:
        progress_for(quiet).say(f"Note: {note}")
    return table


def _dataset_table(path: Path, card: ModelCard) -> dict[str, Any]:
    """A benchmark file's `[dataset]`, or one that describes a table of features."""
    if format_of(path) in _TABLE_FORMATS:
        if card.adjusted_sites:
            raise InputError(
                "This model adjusts for sites. Describe the table in a TOML file with a [dataset] "
                "table, and name its column of sites there if it has one."
            )
        return {"kind": "table", "files": glob.escape(path.name), "covariates": [*card.covariates]}
    if not isinstance(table := read_toml(path).get("dataset"), dict):
        raise InputError(f"{path.name}: it needs a [dataset] table.")
    return table


def _from_file(reference: str, card: ModelCard, data_dir: PathLike | None) -> Dataset:
    if Path(reference).expanduser().is_dir():
        raise InputError(
            f"{reference} is a folder. Describe its data in a TOML file with a [dataset] table, "
            'as in kind = "timeseries" and files = "FOLDER/{id}.txt", and name that file.'
        )
    path, folder = locate_benchmark(reference, Path()).absolute(), data_folder(data_dir)
    table = _dataset_table(path, card)
    request = DatasetRequest(
        table,
        path.parent,
        Path(folder) if folder else None,
        target="none",
        layouts=card.modalities,
        categories=card.covariates,
    )
    with about(path.name):
        return load_dataset(request, Cache(cache_folder()), Sources(), lambda: None).dataset
