"""`predict`: a model file applied to new people."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from neurogauge.core.arrays import Array, Columns
from neurogauge.core.dataset import Dataset
from neurogauge.core.errors import InputError
from neurogauge.core.figures import Table
from neurogauge.core.files import write_atomic
from neurogauge.core.inputs import Inputs
from neurogauge.core.layout import Layout
from neurogauge.core.modality import COVARIATES, Modality
from neurogauge.core.model_card import ModelCard
from neurogauge.core.prediction import Prediction
from neurogauge.datasets.assembly.modalities import WITHOUT_MODALITY
from neurogauge.datasets.cohort.roster import SAME_PERSON
from neurogauge.harness.models import archive
from neurogauge.harness.models.familiarity import is_unusual
from neurogauge.harness.models.putting_together import put_together
from neurogauge.harness.plugins.user_code import user_modules
from neurogauge.methods import contract


@dataclass(frozen=True)
class OpenModel:
    card: ModelCard
    method: Any
    usual: dict[str, Columns]

    def predict(self, dataset: Dataset) -> tuple[Table, list[str]]:
        """A row for each person of a dataset that matches the card, and notes for the user."""
        inputs, classes = self._inputs(dataset), self.card.classes
        usable = contract.usable(self.method, inputs)
        if not usable.any():
            lacking = [f"'{n}'" for n in inputs.modalities if not inputs.modality(n).present.all()]
            cause = f" It cannot do without {' or '.join(lacking)}." if lacking else ""
            raise InputError(f"None of these people has the data that the model needs.{cause}")
        known = np.arange(len(classes)) if classes else None
        columns = _columns(contract.predict(self.method, inputs[usable], known), classes)
        columns["outlier"] = self._outliers(inputs[usable])
        values = zip(*(column.tolist() for column in columns.values()), strict=True)
        rows = [
            [name, *(next(values) if used else [None] * len(columns))]
            for name, used in zip(dataset.participants.ids.tolist(), usable, strict=True)
        ]
        counts = Counter(f"left out: {one.reason}" for one in dataset.exclusions)
        counts.update({note: n for note, n in dataset.notes.items() if _concerns_predicting(note)})
        for name in inputs.modalities:
            note = f"predicted without '{name}', so perhaps less well than the card's score says"
            counts[note] = int(np.sum(usable & ~inputs.modality(name).present))
        counts["not predicted, for lack of data that the model needs"] = int((~usable).sum())
        counts["unlike the training data, so see the column 'outlier'"] = columns["outlier"].sum()
        if self.card.adjusted_sites:
            seen = int(np.isin(np.asarray(inputs.site), self.card.adjusted_sites).sum())
            counts["adjusted as the training site of the same name"] = seen
            counts["from no training site, and so not adjusted for site"] = len(inputs) - seen
        notes = [f"{note} ({count:,})" for note, count in counts.items() if count]
        return Table.model_construct(
            title="Predictions", columns=["id", *columns], rows=rows
        ), notes

    def _inputs(self, dataset: Dataset) -> Inputs:
        people = dataset.participants
        if people.site is None and self.card.adjusted_sites:
            people = replace(people, site=np.full(len(people), ""))
        # As in training, a method that names no modalities must not be given the covariates.
        own = {
            name: dataset.modalities.get(name) or _nobodys(layout, len(people))
            for name, layout in self.card.modalities.items()
            if name != COVARIATES
        }
        inputs = Dataset(people, modalities=own or dataset.modalities).inputs()
        if layout := self.card.modalities.get(COVARIATES):
            return inputs.with_covariate_columns(layout.geometry.names)
        return inputs

    def _outliers(self, inputs: Inputs) -> Array:
        flags = np.array(contract.outliers(self.method, inputs), bool)
        for name, usual in self.usual.items():
            own = inputs.modality(name)
            flags[own.present] |= is_unusual(own[own.present], usual)
        return flags


@contextmanager
def open_model(path: Path, trust: bool) -> Iterator[OpenModel]:
    """The user's modules that it holds can be imported within the block, and only with trust."""
    card = archive.read_card(path)
    with tempfile.TemporaryDirectory() as folder:
        with archive.reading(path):
            members = archive.unzipped(path)
        code = archive.sources(members) if trust else {}
        for name, source in code.items():
            write_atomic(Path(folder, name), source)
        with user_modules(folder if code else None, ()):
            with archive.reading(path):
                method = put_together(archive.unpack_pieces(members, trust), trust)
                model = OpenModel(card, method, archive.unpack_usual(members))
            yield model


def _nobodys(layout: Layout, rows: int) -> Modality:
    blocks = {name: np.empty((0, *shape), np.float32) for name, shape in layout.shapes.items()}
    return Modality(blocks, layout.geometry, present=np.zeros(rows, bool))


def _concerns_predicting(note: str) -> bool:
    """Nothing is split or scored here."""
    return note != SAME_PERSON and not note.endswith(WITHOUT_MODALITY)


def _columns(prediction: Prediction, classes: list[str]) -> dict[str, Array]:
    if not classes:
        return {"predicted": prediction.predicted, "score": prediction.predicted}
    columns = {"predicted": np.array(classes)[prediction.predicted.astype(int)]}
    scores, chances = np.asarray(prediction.scores, float), prediction.probabilities
    if len(classes) == 2:
        columns["score"] = contract.decision_scores(scores)
        return columns if chances is None else {**columns, "probability": chances[:, 1]}
    for stem, values in (("score", scores), ("probability", chances)):
        if values is not None:
            columns |= {f"{stem}_{name}": values[:, at] for at, name in enumerate(classes)}
    return columns
