"""The participants table: who takes part, with which label, site, group and covariates."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from neurogauge.core.arrays import Array
from neurogauge.core.dataset import Participants
from neurogauge.datasets.cohort import labels
from neurogauge.datasets.cohort.attributes import merge_sites, read_covariate, read_names
from neurogauge.datasets.cohort.entries import Entries
from neurogauge.datasets.cohort.exclusion import exclude
from neurogauge.datasets.cohort.leaks import refuse_label_copies
from neurogauge.datasets.cohort.options import CohortOptions
from neurogauge.datasets.cohort.persons import alone
from neurogauge.datasets.cohort.repeats import find_person_column, persons_of, with_persons
from neurogauge.datasets.cohort.roster import Roster
from neurogauge.datasets.cohort.selection import refuse_unknown_values
from neurogauge.datasets.cohort.sources import read_sheet
from neurogauge.datasets.formats.spelling import id_key
from neurogauge.datasets.problems import Problems
from neurogauge.datasets.workspace import Workspace


def read_roster(options: CohortOptions, workspace: Workspace) -> Roster:
    """Everyone who is wanted and has an ID, a label and a site, sorted by ID."""
    files_name_sites = options.files_name_sites
    sheet, options = read_sheet(options, workspace)
    if "keep" not in options.inherited:
        refuse_unknown_values(sheet, options.keep)
    everyone = Entries.of(sheet, options)
    column = find_person_column(everyone, options)
    names_people = options.person or (options.person is None and column != options.group)
    persons = persons_of(everyone, column if names_people else None)
    entries, excluded = exclude(everyone, persons, options, workspace)
    entries = entries.kept(options)
    repeated = sum(len(item.rows) > 1 for item in entries.items) if options.participants else 0
    notes = {"repeated rows that agree are read as one": repeated}
    entries, people, extra = _describe(entries, options, notes)
    roster = Roster(
        people,
        entries.items,
        frozenset(id_key(item.subject) for item in everyone.items),
        extra,
        entries.exclusions,
        card=options.card,
        excluded=excluded,
        finds_persons=options.person is not False,
        takes_sites_from_files=files_name_sites and not options.site,
    ).noting(notes)
    roster.require_people()
    roster = with_persons(roster, entries, column, options)
    for block, values in extra.items():
        refuse_label_copies(values[:, None], [options.extra[block]], people.target, sheet.name)
    return roster


def _describe(
    entries: Entries, options: CohortOptions, notes: dict[str, int]
) -> tuple[Entries, Participants, dict[str, Array]]:
    """Leave out those without a label or a site, and read the columns of the rest."""
    problems, sheet = Problems(), entries.sheet
    with problems.collect():
        entries.refuse_contradictions(options)
    read: Callable[..., tuple[Array, list[str]]] = labels.read_numbers
    values = np.full(len(entries), np.nan)
    with problems.collect():
        if options.label and options.classes is not None:
            labels.refuse_unknown_classes(sheet, options.label, options)
            read = labels.read_classes
        if options.label:
            values, reasons = read(entries.column(options.label), options.label, options)
            entries, values = entries.without(reasons), values[[not why for why in reasons]]
    sites = groups = None
    with problems.collect():
        if options.site:
            names = read_names(entries.column(options.site), options.site, options, notes)
            if options.label is not None:  # a prediction needs no site
                entries = entries.without("" if name else "no site" for name in names)
                values, names = values[[bool(name) for name in names]], list(filter(None, names))
            sites = merge_sites(names, sheet.present(options.site), options)
    ids = [item.name for item in entries.items]
    with problems.collect():
        if options.group:
            names = read_names(entries.column(options.group), options.group, options, notes)
            groups = np.array([a or b for a, b in zip(names, alone(ids), strict=True)], str)
    covariates, extra = {}, {}
    for name in options.covariates:
        with problems.collect():
            covariates[name] = read_covariate(entries.column(name), name, options)
    for block, name in options.extra.items():
        with problems.collect():
            extra[block] = entries.column(name).numbers(name)
    problems.refuse()
    people = Participants(np.array(ids, str), values, (), sites, groups, covariates)
    if options.label:
        people = replace(people, classes=tuple(name for name, _ in options.class_values))
    return entries, people, extra
