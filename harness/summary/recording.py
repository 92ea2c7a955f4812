"""From a plan and its finished cells to what the run folder stores of a board."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from neurogauge.core.inputs import Confounds
from neurogauge.core.modality import Block
from neurogauge.harness.cache.packing import pack_participants
from neurogauge.harness.execution.outcomes import Finished
from neurogauge.harness.planning.cells import BoardPlan, Cell
from neurogauge.harness.planning.splits import describe_split
from neurogauge.harness.run_folder.contents import pack_geometry
from neurogauge.harness.run_folder.manifest import Design, StoredBoard, StoredCell, StoredMethod

_GENERAL_EXHIBITS = ("grid", "stack", "variants", "subgroups", "weights", "importance")


def record_board(plan: BoardPlan, finished: Mapping[str, Finished]) -> StoredBoard:
    methods = [
        StoredMethod(
            name=method.card.name,
            card=method.card,
            ingredients=method.ingredients,
            cells=[record_cell(cell, finished) for cell in plan.cells(method)],
        )
        for method in plan.methods
    ]
    return StoredBoard(
        benchmark=plan.spec.name,
        variant=plan.variant,
        subset=plan.subset,
        task=plan.task.name,
        metric=plan.task.metrics[0].name,
        prevalence=plan.spec.prevalence,
        split=plan.split,
        comparison_key=plan.comparison_key,
        participants=plan.cache.put(pack_participants(plan.stored.dataset.participants)),
        folds=plan.packed_folds,
        methods=methods,
        design=None if plan.subset else record_design(plan),
    )


def record_cell(cell: Cell, finished: Mapping[str, Finished]) -> StoredCell:
    """Equal folds share a key, and so an outcome, but each keeps its own place."""
    done = finished[cell.key]
    return replace(done.stored, fold=cell.fold, artefacts=done.artefacts)


def record_design(plan: BoardPlan) -> Design:
    spec, dataset = plan.spec, plan.stored.dataset
    of_methods = [name for method in plan.methods for name in method.exhibits if plan.task.ranked]
    general = _GENERAL_EXHIBITS if plan.task.ranked and plan.task.target else ()
    geometry = {name: modality.geometry for name, modality in dataset.modalities.items()}
    return Design(
        title=spec.title,
        description=spec.description,
        split=describe_split(spec.split, plan.folds),
        confounds=_describe_confounds(spec.confounds),
        target=dataset.card.label,
        target_unit=spec.target_unit,
        card=dataset.card,
        data_digest=plan.stored.description.data_digest,
        exclusions=dict(Counter(exclusion.reason for exclusion in dataset.exclusions)),
        notes=dict(dataset.notes),
        tests_are_copies=Block.IMAGES in dataset.modalities,
        geometry=plan.cache.put(pack_geometry(geometry)),
        exhibits=list(dict.fromkeys([*plan.task.exhibits, *general, *of_methods, *spec.exhibits])),
    )


def _describe_confounds(confounds: Confounds) -> str:
    steps = [f"regression on {' and '.join(confounds.regress)}"] if confounds.regress else []
    steps += {"none": [], "centre": ["centring by site"], "combat": ["ComBat"]}[confounds.site]
    return " and ".join(steps)
