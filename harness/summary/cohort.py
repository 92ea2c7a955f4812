"""The cohort table: whole for a run's owner, and without small groups for everyone else."""

import numpy as np

from neurogauge.core.arrays import Array, Columns, codes
from neurogauge.core.dataset import Participants
from neurogauge.core.figures import Table
from neurogauge.core.privacy import (
    SMALLEST_GROUP,
    class_codes,
    headcounts,
    small_classes,
    withheld,
    without_rare_quotes,
)
from neurogauge.core.summary import Cohort
from neurogauge.harness.run_folder.manifest import Design
from neurogauge.harness.statistics.study import Study
from neurogauge.harness.summary.covariates import describe_column
from neurogauge.harness.summary.shareable import pooled_sites

_Rows = list[list[str | int | float | None]]
_BLANKS = (
    f"Groups of fewer than {SMALLEST_GROUP} people are pooled with others or left blank, and so is "
    "anything from which they could be worked out."
)
_BESIDE = "Details are left out, since they differ from another variant's by only a few people."


def describe_cohort(study: Study, design: Design, shareable: bool) -> Cohort:
    people = study.participants
    measures = _measures(study, design, shareable)
    table = (_by_set if study.split == "fixed" else _by_site)(study, measures, shareable)
    caption = ["Values are the mean (SD) or counts."] if measures else []
    caption += (
        ["A person with several scans counts once for each."] if people.distinct_people else []
    )
    caption += [_BESIDE if study.withholds else _BLANKS] if shareable else []
    return Cohort(
        card=design.card,
        digest=design.data_digest,
        size=_size(study, design),
        people=people.distinct_people,
        groups=_groups(people),
        classes=list(people.classes),
        sites=[] if people.site is None else np.unique(people.site).tolist(),
        table=table.model_copy(update={"caption": " ".join(caption)}),
        exclusions=without_rare_quotes(design.exclusions) if shareable else design.exclusions,
        notes=without_rare_quotes(design.notes) if shareable else design.notes,
    )


def _size(study: Study, design: Design) -> int:
    if study.split == "fixed" and design.tests_are_copies:
        fold = study.folds[0]
        return len(fold.train) + len(next(iter(fold.tests.values()), ()))
    return int(study.participants.target.known.sum())


def _groups(people: Participants) -> int | None:
    if people.group is None:
        return None
    groups = people.group[people.target.known]
    distinct = len(np.unique(groups))
    return distinct if distinct < len(groups) else None


def _measures(study: Study, design: Design, shareable: bool) -> Columns:
    people = study.participants
    if not study.task.target or (shareable and study.withholds):
        return {}
    target = {design.target or "target": people.labels} if people.target.is_numeric else {}
    return {**target, **people.covariates}


def _by_set(study: Study, measures: Columns, shareable: bool) -> Table:
    """No row is a sum of others, so each is judged alone."""
    people, fold = study.participants, study.folds[0]
    classes = people.classes if len(people.classes) > 1 else ()
    rows: _Rows = []
    for name, members in {"training": fold.train, **fold.tests}.items():
        counts: list[int | None] = [
            int((people.labels[members] == index).sum()) for index in range(len(classes))
        ]
        if shareable and (len(small_classes(people, members)) or study.withholds == "classes"):
            counts = [None] * len(classes)
        described = [describe_column(people, v, [members], shareable)[0] for v in measures.values()]
        rows.append([name, len(members), *counts, *described])
    if unlabelled := int((~people.target.known).sum()):
        rows.append(["unlabelled", unlabelled, *[None] * (len(classes) + len(measures))])
    return Table(title="Cohort", columns=["set", "n", *classes, *measures], rows=rows)


def _by_site(study: Study, measures: Columns, shareable: bool) -> Table:
    people = study.participants
    kinds, names = _kinds(people, shareable)
    if shareable and study.withholds == "classes":
        kinds, names = np.zeros_like(kinds), {0: "all"}
    sites = _sites(study, kinds, shareable)
    test_sets = {name for fold in study.folds for name in fold.tests}
    tested = np.array([name in test_sets for name in sites] or [False])
    by_kind: list[_Rows] = []
    for kind, name in names.items():
        members = people.target.known & (kinds == kind)
        parts = [np.flatnonzero(members & at_site) for at_site in sites.values()]
        whole = np.flatnonzero(members)
        columns = [
            describe_column(people, v, parts or [whole], shareable, tested)
            for v in measures.values()
        ]
        by_kind.append(
            [
                [site, *([name] if people.classes else []), len(rows), *(c[place] for c in columns)]
                for place, (site, rows) in enumerate(
                    [("all", whole), *zip(sites, parts, strict=True)]
                )
            ]
        )
    return Table(
        title="Cohort",
        columns=["site", *(["class"] if people.classes else []), "n", *measures],
        rows=[row for at_site in zip(*by_kind, strict=True) for row in at_site],
    )


def _kinds(people: Participants, shareable: bool) -> tuple[Array, dict[int, str]]:
    """Each row's class, with small classes pooled, and the names."""
    kinds, names = class_codes(people), dict(enumerate(people.classes or ("all",)))
    labelled = np.flatnonzero(people.target.known)
    pooled = np.flatnonzero(withheld(headcounts(people, labelled, kinds)))
    if not shareable or not len(pooled):
        return kinds, names
    names = {kind: name for kind, name in names.items() if kind not in pooled}
    names[int(pooled[0])] = "other classes" if names else "all"
    return np.where(np.isin(kinds, pooled), pooled[0], kinds), names


def _sites(study: Study, kinds: Array, shareable: bool) -> Columns:
    """A mask of the people in each site's rows."""
    site = study.participants.site
    if site is None:
        return {}
    names = np.unique(site)
    pooled = pooled_sites(study, kinds) if shareable else np.zeros(len(names), bool)
    masks = {name: site == name for name in names[~pooled].tolist()}
    if masks and pooled.any():
        masks[f"{pooled.sum()} other sites"] = pooled[codes(site)]
    return masks
