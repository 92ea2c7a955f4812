"""Calling the loaders, and putting what they return together."""

import importlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from neurogauge.core.dataset import Dataset
from neurogauge.core.errors import InputError, about
from neurogauge.core.layout import Layout
from neurogauge.core.modality import Block
from neurogauge.datasets.assembly.cohorts_apart import join_test_cohorts, lined_up
from neurogauge.datasets.assembly.modalities import join_modalities
from neurogauge.datasets.assembly.namesakes import (
    have_one_listing,
    named_apart,
    refuse_the_same_people,
)
from neurogauge.datasets.assembly.request import CohortSource, DatasetRequest, TargetKind, TomlTable
from neurogauge.datasets.assembly.validation import checked, with_target
from neurogauge.datasets.cohort.exclusion import refuse_unknown_scans
from neurogauge.datasets.cohort.options import CohortOptions, PeopleOptions
from neurogauge.datasets.matching import match
from neurogauge.datasets.problems import Problems
from neurogauge.datasets.workspace import Workspace

CallPlugin = Callable[[CohortSource], Dataset]
_CARD_KEYS = ("title", "description", "citation", "terms")


def assemble(
    request: DatasetRequest,
    sources: list[CohortSource],
    workspace: Workspace,
    call_plugin: CallPlugin,
) -> Dataset:
    def load(source: CohortSource, layouts: Mapping[str, Layout]) -> Dataset:
        if source.plugin:
            dataset = call_plugin(source)
        else:
            dataset = _load(source, request.target, layouts, replace(workspace, base=source.base))
        return with_target(checked(dataset), request.target)

    dataset = load(sources[0], request.layouts)
    if request.layouts:
        return match(dataset, request.layouts, request.categories, workspace.allocate)
    layouts = {name: Layout.of(modality) for name, modality in dataset.modalities.items()}
    problems = Problems()
    cohorts: dict[str, Dataset] = {}
    for source in sources[1:]:
        with problems.collect(), about(f"test cohort '{source.name}'"):
            cohort = lined_up(load(source, layouts), dataset, workspace)
            if have_one_listing(source, sources[0], workspace):
                refuse_the_same_people(cohort.participants, dataset.participants)
            else:
                cohort = named_apart(cohort, source.name, [dataset, *cohorts.values()])
            cohorts[source.name] = cohort
    problems.refuse()
    return join_test_cohorts(dataset, cohorts, workspace) if cohorts else dataset


def _load(
    source: CohortSource, target: TargetKind, layouts: Mapping[str, Layout], workspace: Workspace
) -> Dataset:
    keys = {key: value for key, value in source.options.items() if key != "modalities"}

    def read(loader: str, table: TomlTable, where: str, name: str = "") -> Dataset:
        module = importlib.import_module(loader)
        fields = module.Options.model_fields
        if source.inherited:  # some may belong to another kind
            table = {k: v for k, v in table.items() if k in fields or k not in source.inherited}
        if issubclass(module.Options, CohortOptions):
            table = {**table, **_label_keys(table, target), "inherited": source.inherited}
        elif name:
            raise InputError("this kind has no participants table, so it cannot be a modality.")
        if "training_columns" in fields:
            table = {**table, "training_columns": _columns(layouts, name)}
        return module.load(module.Options.parse(table, where), workspace)

    if not source.modalities:
        if source.loader is None:
            raise InputError(f"[{source.where}] has no modality left.")
        dataset = read(source.loader, keys, source.where)
        _check_exclude(source, [dataset])
        return _with_card(dataset, source)
    if "files" in keys and not source.loader:
        name = next(iter(source.modalities))
        raise InputError(f"each modality has its own 'files'. Set modalities.{name}.files.")
    parts, faults = {}, {name: Problems() for name in source.modalities}
    shared = {key: value for key, value in keys.items() if key in PeopleOptions.model_fields}
    PeopleOptions.parse(shared if source.loader else keys, source.where)
    if any("{site}" in str(own.get("files")) for _, own in source.modalities.values()):
        shared["sites_are_elsewhere"] = True
    if source.loader:
        name = source.loader.rpartition(".")[2]
        parts[name] = read(source.loader, keys, source.where, name)
    for name, (loader, own) in source.modalities.items():
        with faults[name].collect():
            for key in own.keys() & PeopleOptions.model_fields.keys() - {"missing"}:
                raise InputError(f"'{key}' holds for every modality, so it belongs in [dataset].")
            if name in parts:
                raise InputError("the keys directly under [dataset] have this name already.")
            parts[name] = read(loader, shared | own, f"{source.where}.modalities.{name}", name)
    Problems(_by_modality(faults)).refuse()
    _check_exclude(source, list(parts.values()))
    dataset = join_modalities(parts, workspace)
    return _with_card(dataset, source)


def _check_exclude(source: CohortSource, parts: list[Dataset]) -> None:
    typed = source.options.get("exclude")
    # `keep` may have left the scan out already.
    if isinstance(typed, list) and not ("exclude" in source.inherited or "keep" in source.options):
        refuse_unknown_scans(list(map(str, typed)), parts)


def _by_modality(faults: Mapping[str, Problems]) -> Iterator[str]:
    """A problem that every modality meets lies in what they share, such as the participants."""
    for name, problems in faults.items():
        for problem in problems:
            is_shared = len(faults) > 1 and all(problem in others for others in faults.values())
            yield problem if is_shared else f"modality '{name}': {problem}"


def _with_card(dataset: Dataset, source: CohortSource) -> Dataset:
    card = source.card or dataset.card
    typed = {key: text for key, text in source.options.items() if key in _CARD_KEYS}
    label = card.label or dataset.card.label
    return replace(dataset, card=card.model_copy(update={**typed, "label": label}))


def _label_keys(table: TomlTable, target: TargetKind) -> TomlTable:
    if target == "none":
        return {"label": None, "classes": None, "unlabelled": []}
    if target == "number" and table.get("classes"):
        raise InputError('task = "regression" predicts a number, so leave `classes` out.')
    return {"classes": None} if target == "number" else {}


def _columns(layouts: Mapping[str, Layout], name: str) -> list[str]:
    """The columns that a table must have. Without a namesake, those of any table will do."""
    wanted = [layouts[name]] if name in layouts else layouts.values()
    return [column for one in wanted if one.main == Block.TABLE for column in one.geometry.names]
