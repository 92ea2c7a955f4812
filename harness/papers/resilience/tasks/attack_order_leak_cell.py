"""A cell that leaks on purpose. No method can do this, since none is given held-out labels."""

from dataclasses import replace

import numpy as np

from neurogauge.core.arrays import Array
from neurogauge.core.errors import InputError
from neurogauge.core.inputs import Inputs
from neurogauge.harness.papers.resilience.tasks.attack_order_leak import Options
from neurogauge.harness.tasks.targets.classes import CLASSES
from neurogauge.harness.tasks.task import CellContext, CellOutput, join_records
from neurogauge.methods import contract
from neurogauge.methods.connectome.resilience import Resilience, ResilienceCurve


def run(cell: CellContext) -> CellOutput:
    options, method, fold = Options.parse(cell.options, "task_options"), cell.method, cell.fold
    if not isinstance(method, Resilience) or method.confounds is not None:
        raise InputError("This demonstration takes only 'resilience', without tuning or confounds.")
    labels = cell.dataset.participants.labels.copy()
    if options.labels == "shuffled":
        rng = np.random.default_rng([cell.seed, fold.repeat, *fold.train])
        for rows in (fold.train, *fold.tests.values()):
            labels[rows] = rng.permutation(labels[rows])
    people = replace(cell.dataset.participants, labels=labels)
    group = labels if options.order == "own-group" else np.zeros_like(labels)

    with cell.timed("fit"):
        attacks = {
            int(own): ResilienceCurve(method.confidence) for own in np.unique(group[fold.train])
        }
        for own, attack in attacks.items():
            attack.fit(cell.inputs[fold.train[group[fold.train] == own]])
        training_curves = _curves(attacks, cell.inputs[fold.train], group[fold.train])
        classifier = method.make_classifier().fit(training_curves, labels[fold.train])
    parts = []
    for name, rows in fold.tests.items():
        with cell.timed("predict"):
            # The leak: a held-out person's group chooses the order of their attack.
            curves = _curves(attacks, cell.inputs[rows], group[rows])
            prediction = contract.predict(classifier, curves, classifier.classes_)
        parts.append(CLASSES.records(people, name, rows, prediction))
    means = [training_curves[labels[fold.train] == k].mean(axis=0) for k in classifier.classes_]
    return CellOutput(join_records(parts), {"mean_curves": np.stack(means)})


def _curves(attacks: dict[int, ResilienceCurve], inputs: Inputs, group: Array) -> Array:
    """Each person's curve under the attack of their own group."""
    by_group = np.stack([attack.transform(inputs) for attack in attacks.values()])
    return by_group[group, np.arange(len(inputs))]
