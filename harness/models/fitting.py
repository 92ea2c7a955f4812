"""`fit`: from one method of a benchmark to the content of a model file."""

import io
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from neurogauge.core.errors import InputError, some
from neurogauge.core.layout import Layout, categories_of
from neurogauge.core.modality import COVARIATES, Modality, covariate_modality
from neurogauge.core.model_card import ModelCard, Training, Validation
from neurogauge.harness.cache.packing import unpack_arrays, unpack_records
from neurogauge.harness.execution.workbench import Workbench
from neurogauge.harness.models import archive
from neurogauge.harness.planning.cells import BoardPlan, Override
from neurogauge.harness.planning.orders import MethodOrder
from neurogauge.harness.run_folder.reading import RunFolder
from neurogauge.harness.spec.grids import ExpandedMethod
from neurogauge.methods.catalogue import catalogue

_RUNNER = "neurogauge.harness.models.fit_cell:run"


def fit_model(board: BoardPlan, bench: Workbench, run: RunFolder | None) -> tuple[ModelCard, bytes]:
    """`board` has one method and one fold. `run` may hold that method's cross-validated score."""
    [method], [spec], confounds = board.methods, board.spec.methods, board.spec.confounds
    assert isinstance(spec, ExpandedMethod) and method.order
    dataset, people = board.stored.dataset, board.stored.dataset.participants
    names = list(dict.fromkeys(_modalities_read(spec, dict(dataset.modalities))))
    covariates = list(people.covariates if COVARIATES in names else confounds.regress)
    options = {"modalities": names, "covariates": covariates, "by_site": confounds.site != "none"}
    board = replace(board, override=Override(runner=_RUNNER, options=options))
    done = bench.run_cells([board], reason="on everyone")[next(board.cells(method)).key]
    if done.artefacts is None:
        reason = done.stored.detail or done.stored.failure
        raise InputError(f"'{method.card.name}' could not be fitted and stored: {reason}")
    found = unpack_arrays(bench.cache.read(done.artefacts))
    modalities = dict(dataset.modalities)
    if COVARIATES in names:
        modalities[COVARIATES] = covariate_modality(people.covariates)
    trained = unpack_records(bench.cache.read(str(done.stored.records)))["row"]
    sites = [] if people.site is None else np.unique(people.site[trained]).tolist()
    environment = bench.executor.environment
    card = ModelCard(
        created=datetime.now(UTC).date().isoformat(),
        versions={"neurogauge": environment.neurogauge, **environment.libraries},
        benchmark=board.name,
        data=dataset.card,
        data_digest=board.stored.description.data_digest,
        target=dataset.card.label,
        target_unit=board.spec.target_unit,
        classes=list(people.classes),
        method=method.card,
        confounds=confounds,
        training=Training.model_validate_json(str(found["training"])),
        modalities={name: Layout.of(one) for name, one in modalities.items() if name in names},
        covariates=categories_of({name: people.covariates[name] for name in covariates}),
        adjusted_sites=sites if options["by_site"] else [],
        validation=_validation(board, run) if run else None,
    )
    members = {archive.CARD: card.model_dump_json(indent=1).encode()}
    members |= archive.unzipped(io.BytesIO(found["members"].tobytes()))
    if card.training.needs_trust:
        members |= _own_code(method.order)
    return card, archive.zipped(members)


def _modalities_read(method: ExpandedMethod, modalities: dict[str, Modality]) -> Iterator[str]:
    for member in method.stacked:
        yield from _modalities_read(member, modalities)
    for step in (step for place in method.places[:1] for step in place):
        blocks = set(catalogue()[step.use].blocks) if step.use in catalogue() else set()
        suited = (
            name for name, one in modalities.items() if not blocks or blocks & set(one.blocks)
        )
        yield from method.modalities or suited


def _validation(board: BoardPlan, run: RunFolder) -> Validation | None:
    """Only from a run of the same data, settings and code."""
    [method] = board.methods
    for shared in run.summary.boards:
        stored = (
            one.ingredients
            for kept in run.manifest.boards
            for one in kept.methods
            if (kept.benchmark, kept.variant) == (shared.benchmark, shared.variant)
            if one.name == method.card.name
        )
        same = {"data", "parameters", "code"}
        ours, metric = method.ingredients.model_dump(include=same), shared.task.metrics[0]
        if any(one.model_dump(include=same) == ours for one in stored):
            scores = shared.statistics.scores
            own = [s for s in scores if (s.method, s.metric) == (method.card.name, metric.name)]
            return Validation(split=shared.split, metric=metric, scores=own) if own else None
    return None


def _own_code(order: MethodOrder) -> dict[str, bytes]:
    """The user's modules, so that whoever trusts the model needs no other file."""
    files = [Path(name) for name in order.files if name.endswith(".py")]
    if outside := [file for file in files if not file.is_relative_to(order.folder or "/")]:
        raise InputError(f"Move {some(outside)} beside the method, so that the model can hold it.")
    return {
        archive.CODE + file.relative_to(order.folder).as_posix(): file.read_bytes()
        for file in files
        if order.folder
    }
