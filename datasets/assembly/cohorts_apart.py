"""Cohorts that are stored apart and never trained on, as further rows and test sets."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from neurogauge.core.arrays import Array
from neurogauge.core.dataset import Dataset, DatasetCard, Exclusion, Participants
from neurogauge.core.errors import InputError, some
from neurogauge.core.layout import Layout, categories_of
from neurogauge.datasets.assembly.overlap import shared_rows
from neurogauge.datasets.assembly.rows import all_data, all_people
from neurogauge.datasets.formats.spelling import category_key
from neurogauge.datasets.matching import match
from neurogauge.datasets.workspace import Workspace

TRAINING_SITE = "training cohort"


def lined_up(cohort: Dataset, training: Dataset, workspace: Workspace) -> Dataset:
    """The cohort in the training data's columns and classes. It may share none of its people."""
    layouts = {name: Layout.of(modality) for name, modality in training.modalities.items()}
    categories = categories_of(training.participants.covariates)
    cohort = match(cohort, layouts, categories, workspace.allocate)
    cohort = _only_the_scorable(cohort)
    people = _with_classes(cohort.participants, training.participants.classes)
    for name, theirs in cohort.modalities.items():
        ours = training.modalities[name]
        if pairs := shared_rows(ours, theirs):
            ids = training.participants.ids[ours.rows], people.ids[theirs.rows]
            listed = some(f"'{ids[1][other]}' (as '{ids[0][one]}')" for one, other in pairs)
            advice = "List them in this cohort's `exclude`."
            if len(pairs) == len(theirs.rows):
                advice = "That is everyone: give this cohort its own `participants` and `files`."
            raise InputError(f"the training data holds the same data as {listed}. {advice}")
    covariates = {name: people.covariates[name] for name in categories}
    return replace(cohort, participants=replace(people, covariates=covariates))


def join_test_cohorts(
    training: Dataset, cohorts: Mapping[str, Dataset], workspace: Workspace
) -> Dataset:
    parts = [training, *cohorts.values()]
    has_sites = any(part.participants.site is not None for part in parts)
    people = [training.participants]
    if has_sites and people[0].site is None:
        people[0] = replace(people[0], site=np.full(len(people[0]), TRAINING_SITE))
    test_sets, notes = dict(training.test_sets), dict(training.notes)
    exclusions = list(training.exclusions)
    for name, cohort in cohorts.items():
        if name in test_sets:
            raise InputError(f"The name '{name}' of a test cohort is taken.")
        test_sets[name] = sum(map(len, people)) + np.arange(len(cohort.participants))
        own = cohort.participants
        if has_sites and own.site is None:
            own = replace(own, site=np.full(len(own), name))
        if any(np.isin(own.ids, earlier.ids).any() for earlier in people):
            own = replace(own, ids=np.char.add(f"{name}/", own.ids))
        people.append(own)
        notes |= {f"{name}: {note}": count for note, count in cohort.notes.items()}
        if cohort.card.synthetic and not training.card.synthetic:
            notes[f"{name}: the data is synthetic"] = len(own)
        exclusions += (
            Exclusion(id=f"{name}/{left.id}", reason=f"{name}: {left.reason}")
            for left in cohort.exclusions
        )
    modalities = {}
    for name in training.modalities:
        present = np.concatenate([_mask(part, name) for part in parts])
        members = [part.modalities[name] for part in parts if name in part.modalities]
        joined = all_data(members, workspace)
        modalities[name] = replace(joined, present=None if present.all() else present)
    return replace(
        training,
        participants=all_people(people),
        modalities=modalities,
        test_sets=test_sets,
        exclusions=tuple(exclusions),
        notes=notes,
        card=_crediting([part.card for part in parts]),
    )


def _crediting(cards: list[DatasetCard]) -> DatasetCard:
    """The first card, with everyone's citations and terms of use."""
    works = dict.fromkeys(work for card in cards for work in card.citation.splitlines())
    terms = dict.fromkeys(card.terms for card in cards if card.terms)
    return cards[0].model_copy(update={"citation": "\n".join(works), "terms": " ".join(terms)})


def _only_the_scorable(cohort: Dataset) -> Dataset:
    """Its unlabelled people must not join the pool, which methods train on."""
    people = cohort.participants
    has_data = np.any([modality.mask for modality in cohort.modalities.values()], axis=0)
    kept, reasons = people.target.known & has_data, np.where(has_data, "no label", "no data")
    if kept.all():
        return cohort
    if not kept.any():
        raise InputError("nobody has both a label and data.")
    modalities = {
        name: modality.take(kept)
        for name, modality in cohort.modalities.items()
        if kept[modality.rows].any()
    }
    left_out = (Exclusion(id=people.ids[row], reason=reasons[row]) for row in np.flatnonzero(~kept))
    exclusions = (*cohort.exclusions, *left_out)
    return replace(
        cohort, participants=people.take(kept), modalities=modalities, exclusions=exclusions
    )


def _with_classes(people: Participants, classes: tuple[str, ...]) -> Participants:
    indices = {category_key(name): index for index, name in enumerate(classes)}
    if unknown := [name for name in people.classes if category_key(name) not in indices]:
        raise InputError(
            f"the training data has no class {some(unknown)}; its classes are {some(classes)}. "
            f"Give this cohort's label values those names, as in classes = {{ {classes[0]} = … }}."
        )
    if not classes:
        return people
    labels = np.array([indices[category_key(name)] for name in people.classes])[people.labels]
    return replace(people, labels=labels, classes=classes)


def _mask(dataset: Dataset, name: str) -> Array:
    if name in dataset.modalities:
        return dataset.modalities[name].mask
    return np.zeros(len(dataset.participants), bool)
