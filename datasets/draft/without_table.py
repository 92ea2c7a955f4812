"""The draft of a cohort whose folders stand in for a participants table."""

from collections import Counter

from neurogauge.core.errors import some
from neurogauge.datasets.draft.columns import classes_line
from neurogauge.datasets.draft.families import find_families
from neurogauge.datasets.draft.file_names import data_files
from neurogauge.datasets.draft.findings import DraftedCohort
from neurogauge.datasets.draft.group_folders import find_group_folders
from neurogauge.datasets.draft.lines import DraftLine
from neurogauge.datasets.draft.own_files import draft_own_files
from neurogauge.datasets.draft.sites import (
    Sites,
    split_for,
)
from neurogauge.datasets.draft.survey import Folder


def draft_from_folders(folder: Folder) -> DraftedCohort | None:
    groups = find_group_folders(data_files(folder.files))
    if not (groups and (modalities := draft_own_files(folder, find_families(groups.templates)))):
        return None
    labels = Counter(key.partition("/")[0] for key in sorted(modalities[0].keys))
    if len(labels) < 2:
        return None
    lines = [classes_line(labels)]
    if groups.sites:
        lines.append(Sites(groups.sites).line)
    elif groups.perhaps_sites:
        comment = (
            f"CHECK: {some(groups.perhaps_sites, 12)} hold the same IDs. If they are sites that "
            "each number their own people, put {site} in their place in `files`, and set this."
        )
        lines.append(DraftLine("person", False, comment, active=False))
    return DraftedCohort(lines, modalities[:1], split_for(groups.sites))
