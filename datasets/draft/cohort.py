"""Who is in a folder's cohort, and which modalities they have."""

from dataclasses import replace

from neurogauge.core.errors import InputError
from neurogauge.datasets.draft.columns import Roles
from neurogauge.datasets.draft.families import Family, find_families
from neurogauge.datasets.draft.feature_tables import draft_features, is_brain_table, joining_tables
from neurogauge.datasets.draft.file_names import data_files
from neurogauge.datasets.draft.findings import DraftedCohort, DraftedModality
from neurogauge.datasets.draft.lines import DraftLine
from neurogauge.datasets.draft.missing import placeholder_ids
from neurogauge.datasets.draft.own_files import draft_own_files
from neurogauge.datasets.draft.people import IdColumn, id_columns
from neurogauge.datasets.draft.repeats import contradicted, session_column
from neurogauge.datasets.draft.sites import (
    Sites,
    hold_other_people,
    sites_of_files,
    sites_of_tables,
    split_for,
    with_sites,
)
from neurogauge.datasets.draft.stacks import draft_stacks
from neurogauge.datasets.draft.survey import Folder, is_named_as_id
from neurogauge.datasets.draft.templates import Templates, index_words, templates_of, with_sessions
from neurogauge.datasets.draft.without_table import draft_from_folders
from neurogauge.datasets.formats.spelling import id_key, is_unnamed


def draft_cohort(folder: Folder) -> DraftedCohort:
    columns = sorted(id_columns(folder.tables), key=lambda column: column.merit, reverse=True)
    if columns:
        people, modalities, sites = _own_files(folder, columns)
        if not modalities:
            people, sites = columns[0], sites_of_tables(columns[0], folder.files)
        if modalities := modalities or draft_stacks(folder, people):
            brain_tables = list(filter(is_brain_table, joining_tables(folder, people)))
            if brain_tables and (measures := draft_features(folder, people, brain_tables)):
                modalities.append(measures)
            if sites and not sites.tables and not any(one.names_sites for one in modalities):
                sites = sites._replace(is_readable=False)
            return _described(folder, people, modalities, sites)
    if cohort := draft_from_folders(folder):
        return cohort
    if cohort := _in_tables(folder, columns):
        return cohort
    raise InputError(_why_nothing(folder, columns), *folder.passed_over[:1])


def _own_files(
    folder: Folder, columns: list[IdColumn]
) -> tuple[IdColumn, list[DraftedModality], Sites | None]:
    index = index_words([name for name in data_files(folder.files) if name not in columns[0].paths])
    words = {key for spans in index.values() for key in spans}
    most = max(len(column.keys & words) for column in columns)
    matching = [column for column in columns if len(column.keys & words) >= 0.8 * most]
    people = max(matching, key=lambda column: (*column.merit, len(column.keys & words)))
    templates = templates_of(index, people.keys)
    if session := session_column(people.table, people.table.text(people.name)):
        templates = with_sessions(templates, set(people.table.text(session)) - {""})
    families, sites = _families(templates, people), sites_of_tables(people, folder.files)
    if families and not (sites and sites.is_readable):
        sites = sites_of_files(people, families[0].files.items()) or sites
    if sites and sites.is_readable:
        families = _families(with_sites(templates, sites.names), people)
    modalities = draft_own_files(folder, families)
    if any("{session}" in one.pattern or "ses-*" in one.pattern for one in families):
        modalities = [replace(one, session=session) for one in modalities]
    return people, modalities, sites


def _families(templates: Templates, people: IdColumn) -> list[Family]:
    """A few numbered files, such as one table a site, are not people's own."""
    return [one for one in find_families(templates) if 20 * len(one.files) >= len(people.keys)]


def _in_tables(folder: Folder, columns: list[IdColumn]) -> DraftedCohort | None:
    pairs = [(column, joining_tables(folder, column)) for column in columns if _is_id_like(column)]
    pairs.sort(
        key=lambda pair: (pair[0].merit[:3], bool(pair[1]), pair[0].merit, len(pair[0].keys)),
        reverse=True,
    )
    for people, joined in pairs:
        if (joined or any(people.merit)) and (measures := draft_features(folder, people, joined)):
            sites = sites_of_tables(people, folder.files)
            paths = ((key, one.path) for one in joined for key in one.owners)
            if not sites and (sites := sites_of_files(people, paths)):
                sites = sites._replace(is_readable=False)
            return _described(folder, people, [measures], sites)
    return None


def _described(
    folder: Folder, people: IdColumn, modalities: list[DraftedModality], sites: Sites | None
) -> DraftedCohort:
    keys = {key.rpartition("/")[2] for modality in modalities for key in modality.keys}
    with_data = (
        row for row, name in enumerate(people.table.text(people.name)) if id_key(name) in keys
    )
    roles = Roles(people.table.take(with_data), people.name)
    placeholders = placeholder_ids(people.table, people.name)
    paths = [folder.locate(path) for path in people.paths]
    if sites and sites.tables:
        paths = [folder.pattern(sites.tables)]
    codes = [*(code for one in modalities for code in one.missing), *placeholders]
    lines = [
        DraftLine("participants", paths if len(paths) > 1 else paths[0]),
        DraftLine("id", "", "The unnamed first column.")
        if is_unnamed(people.name)
        else DraftLine("id", people.name),
        *roles.lines(codes, sites.line if sites else None),
    ]
    ids = ["" if name in placeholders else name for name in people.table.text(people.name)]
    doubtful = contradicted(people.table, ids, roles.described)
    restarts = sites and sites.tables and not hold_other_people(people.keys_by_table)
    if restarts and 10 * len(doubtful) > len(keys):
        lines.append(DraftLine("person", False, "CHECK: each site numbers its own people."))
    session = next(filter(None, (one.session for one in modalities)), None)
    if session := session or (session_column(people.table, ids) if doubtful else None):
        lines.append(
            DraftLine("session", session, "A person's visits stay on one side of every split.")
        )
    left_out = [name for one in modalities for name in one.copies]
    if not session and 10 * len(doubtful) <= len(keys):
        left_out += doubtful
    if left_out:
        comment = "CHECK: each has rows that disagree, or repeats someone else's data."
        lines.append(DraftLine("exclude", left_out, comment))
    split = split_for(sites.names) if sites and sites.is_readable else roles.split
    return DraftedCohort(lines, modalities, split, roles.is_regression)


def _is_id_like(column: IdColumn) -> bool:
    first = column.table.position(column.name) == 0
    return first or is_named_as_id(column.name) or not column.table.is_numeric(column.name)


def _why_nothing(folder: Folder, columns: list[IdColumn]) -> str:
    if any(name.endswith(".fam") for name in folder.files):
        return (
            f"{folder.path}: holds PLINK genotypes, but no brain data with labels. "
            "`neurogauge prs` computes polygenic scores from them."
        )
    if not columns or not any(columns[0].merit):
        return (
            f"{folder.path}: found neither a participants table nor a folder for each group. "
            "Add a CSV, TSV or xlsx file with a column of IDs and a column of labels."
        )
    hint = "" if folder.passed_over else " A file's name or folder must hold its person's ID."
    return (
        f"{folder.path}: found no images, series, matrices or features that can be read for the "
        f"people in {columns[0].paths[0]}.{hint}"
    )
