"""Studies made straight from scores, for the statistics and the exhibits."""

import numpy as np

from neurogauge.core.dataset import Participants
from neurogauge.core.prediction import Prediction
from neurogauge.harness.statistics.study import CellResult, Study
from neurogauge.harness.tasks import regression
from neurogauge.harness.tasks.classification import TASK
from neurogauge.harness.tasks.task import Fold


def cohort(labels, site=None, **more):
    classes = tuple(f"class {index}" for index in range(max(labels.max() + 1, 2)))
    ids = np.array([f"person-{row}" for row in range(len(labels))])
    return Participants(ids, labels, classes, None if site is None else site.astype(str), **more)


def folds_of(*partitions):
    """Cross-validation, with one repeat for each array of part numbers."""
    return [
        Fold(f"{repeat}.{part}", np.flatnonzero(~test), {"test": np.flatnonzero(test)}, repeat)
        for repeat, parts in enumerate(partitions)
        for part in np.unique(parts)
        for test in [parts == part]
    ]


def records_of(people, rows, score):
    if not people.classes:
        return regression.TASK.target.records(people, "test", rows, Prediction(score))
    return {
        "test_set": np.full(len(rows), "test"),
        "row": rows,
        "site": np.full(len(rows), "") if people.site is None else people.site[rows],
        "label": people.labels[rows],
        "predicted": (score > 0).astype(int) if score.ndim == 1 else score.argmax(axis=1),
        "score": score,
    }


def study_of(people, scores, folds=None, split="fixed"):
    """`scores` has, by method, each row's score or a list of those by seed. NaN is unscored."""
    folds = folds or [Fold("fixed", np.arange(0), {"test": np.arange(len(people))})]
    cells = {
        method: [
            CellResult(method, fold, seed, records_of(people, rows, score[rows]))
            for seed, score in enumerate(by_seed if isinstance(by_seed, list) else [by_seed])
            for fold in folds
            for tested in fold.tests.values()
            for rows in [tested[~np.isnan(score[tested].reshape(len(tested), -1)[:, 0])]]
        ]
        for method, by_seed in scores.items()
    }
    return Study(TASK if people.classes else regression.TASK, people, split, folds, cells)


def alone(metric, records):
    """A metric on the records of one cell."""
    return metric.measure(records, np.zeros(len(next(iter(records.values()))), int))


def pick(items, **wanted):
    (found,) = (one for one in items if all(getattr(one, k) == v for k, v in wanted.items()))
    return found
