"""A study as strangers may know it: small sites and classes have no names."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Literal

import numpy as np

from neurogauge.core.arrays import Array, Columns, codes, is_known
from neurogauge.core.dataset import Participants
from neurogauge.core.prediction import MEMBER, WITHOUT
from neurogauge.core.privacy import (
    class_codes,
    headcount,
    headcounts,
    is_small,
    small_classes,
    small_sites,
)
from neurogauge.harness.statistics.study import CellResult, Study
from neurogauge.harness.summary.covariates import MOST_LEVELS
from neurogauge.harness.tasks.task import Fold


def veiled(study: Study) -> Study:
    """The study itself if it has no small group. A small test set is dropped whole."""
    people = study.participants
    if study.task.unit != "participant":
        return study
    sites, classes, dropped = _site_aliases(study), _class_names(study), _small_test_sets(study)
    if not sites and not dropped and classes == people.classes:
        return study
    folds = {fold: _fold(study, fold, sites, dropped) for fold in study.folds}
    site = None if people.site is None else _renamed(people.site, sites)

    def cell(one: CellResult) -> CellResult:
        kept = ~np.isin(one.records["test_set"], dropped)
        records = {name: values[kept] for name, values in one.records.items()}
        if site is not None:
            records["site"] = site[records["row"]]
        if kept.all():
            return replace(one, fold=folds[one.fold], records=records)

        def artefacts() -> Columns:
            found = one.load_artefacts().items()
            # A stack's details have a value for each record.
            return {name: v[kept] if name.startswith((MEMBER, WITHOUT)) else v for name, v in found}

        return replace(one, fold=folds[one.fold], records=records, load_artefacts=artefacts)

    return replace(
        study,
        participants=replace(people, site=site, classes=classes),
        folds=list(folds.values()),
        cells={method: [*map(cell, cells)] for method, cells in study.cells.items()},
    )


def guarded_against(study: Study, earlier: Iterable[Study]) -> Study:
    """Marked if subtracting its tables from those of an earlier variant would describe a few."""
    withholds: Literal["details", "classes"] | None = None
    for other in earlier if study.task.unit == "participant" else ():
        for first, second in ((study, other), (other, study)):
            people = first.participants
            theirs = second.participants.ids[second.participants.target.known]
            rows = np.flatnonzero(people.target.known & ~np.isin(people.ids, theirs))
            if not len(rows) or len(rows) == people.target.known.sum():
                continue
            if len(small_classes(people, rows)):
                return replace(study, withholds="classes")
            tables = (
                headcounts(people, rows, codes(one), class_codes(people))
                for one in _categories(people)
            )
            if any(is_small(counts).any() for counts in tables):
                withholds = "details"
    return replace(study, withholds=withholds) if withholds else study


def _categories(people: Participants) -> Iterator[Array]:
    """What the cohort table counts people by."""
    if people.site is not None:
        yield people.site
    for values in people.covariates.values():
        few = len(np.unique(values)) <= MOST_LEVELS + 1
        yield values if few else is_known(values)


def _site_aliases(study: Study) -> dict[str, str]:
    small = small_sites(study.participants)
    return {name: f"unnamed site {place}" for place, name in enumerate(small, start=1)}


def _class_names(study: Study) -> tuple[str, ...]:
    people = study.participants
    small = small_classes(people, np.flatnonzero(people.target.known))
    return tuple(
        f"unnamed class {index + 1}" if index in small else name
        for index, name in enumerate(people.classes)
    )


def _small_test_sets(study: Study) -> list[str]:
    tested: dict[str, list[Array]] = {}
    for fold in study.folds:
        for name, rows in fold.tests.items():
            tested.setdefault(name, []).append(rows)
    return [
        name
        for name, parts in tested.items()
        if is_small(headcount(study.participants, np.unique(np.concatenate(parts))))
    ]


def _fold(study: Study, fold: Fold, sites: Mapping[str, str], dropped: list[str]) -> Fold:
    name = sites.get(fold.name, fold.name) if study.split == "leave-site-out" else fold.name
    tests = {name: rows for name, rows in fold.tests.items() if name not in dropped}
    return replace(fold, name=name, tests=tests)


def _renamed(values: Array, names: Mapping[str, str]) -> Array:
    distinct, places = np.unique(values, return_inverse=True)
    return np.array([names.get(name, name) for name in distinct.tolist()])[places]
