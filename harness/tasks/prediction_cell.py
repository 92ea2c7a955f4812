"""A cell of either task: fit once, then predict each test set."""

from copy import deepcopy
from dataclasses import replace

import numpy as np

from neurogauge.core.arrays import Array, Columns
from neurogauge.core.inputs import Inputs
from neurogauge.harness.tasks.targets.classes import CLASSES
from neurogauge.harness.tasks.targets.number import NUMBER
from neurogauge.harness.tasks.task import (
    CellContext,
    CellOutput,
    Fold,
    TargetRules,
    join_records,
)
from neurogauge.methods import contract

_GAP_FOLDS = 5


def classify(cell: CellContext) -> CellOutput:
    return _run(cell, CLASSES)


def regress(cell: CellContext) -> CellOutput:
    if not cell.options.get("corrected_gap"):
        return _run(cell, NUMBER)
    unfitted = deepcopy(cell.method)
    output = _run(cell, NUMBER)
    trend = _gap_trend(replace(cell, method=unfitted))
    label, predicted = output.records["label"], output.records["predicted"]
    gap = predicted - label - np.polyval(trend, label)
    return CellOutput({**output.records, "corrected_gap": gap}, output.artefacts)


def _gap_trend(cell: CellContext) -> Array:
    """The line of prediction minus target against target, from inner folds of the training rows.

    The errors on the rows that a model was fitted to would be far smaller than a test set's.
    """
    from neurogauge.methods.fitting.inner_folds import inner_folds

    train = cell.fold.train
    y, parts = cell.dataset.participants.labels[train], []
    for inner, held in inner_folds(cell.inputs[train], y, _GAP_FOLDS, 0, numeric=True):
        fold = Fold(cell.fold.name, train[inner], {"inner": train[held]})
        again = replace(cell, fold=fold, method=deepcopy(cell.method), seconds={**cell.seconds})
        parts.append(_run(again, NUMBER).records)
    records = join_records(parts)
    return np.polyfit(records["label"], records["predicted"] - records["label"], 1)


def _pool(cell: CellContext) -> Inputs | None:
    if not len(cell.dataset.pool):
        return None
    tested = cell.inputs[np.concatenate(list(cell.fold.tests.values()))]
    return contract.pool_for(cell.inputs[cell.dataset.pool], cell.inputs[cell.fold.train], tested)


def _run(cell: CellContext, target: TargetRules) -> CellOutput:
    people, method = cell.dataset.participants, cell.method

    def usable(rows: Array) -> Array:
        return rows[contract.usable(method, cell.inputs[rows])]

    train = usable(cell.fold.train)
    if target.problems(people, [Fold(cell.fold.name, train, {})]):
        raise ValueError("the method can use too few of the training participants")
    pool = _pool(cell)
    with cell.timed("fit"):
        contract.fit(method, cell.inputs[train], people.labels[train], pool)
    classes = np.arange(len(people.classes)) if people.classes else None
    parts: list[Columns] = []
    details: list[Columns] = []
    for name, members in cell.fold.tests.items():
        if len(rows := usable(members)):
            with cell.timed("predict"):
                prediction = contract.predict(method, cell.inputs[rows], classes)
            details.append(prediction.details)
            records = target.records(people, name, rows, prediction)
            parts.append({**records, "outlier": contract.outliers(method, cell.inputs[rows])})
    nobody = train[:0]
    parts = parts or [target.records(people, "", nobody, target.blind(people, train, nobody))]
    # The details have a value for each record, in the records' order.
    artefacts = {**contract.artefacts(method), **join_records(details or [{}])}
    records = join_records(parts)
    if details and hasattr(method, "test_artefacts"):
        rows = np.unique(records["row"])
        artefacts |= method.test_artefacts(method, cell.inputs[rows], people.labels[rows])
    return CellOutput(records, artefacts)
