"""The rules for what may be shared: it neither names nor describes a group of under five people.

That holds by subtraction too, so a small group is never the only thing missing from a total.
"""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from neurogauge.core.arrays import Array, codes
from neurogauge.core.dataset import Participants

SMALLEST_GROUP = 5


def is_small(count: Any) -> Any:
    """Whether a count, or each in an array, is of a small group. Nobody is not a group."""
    return (count > 0) & (count < SMALLEST_GROUP)


def headcounts(
    people: Participants, rows: Array, first: Array, second: Array | None = None
) -> Array:
    """How many people `rows` hold, by one or two codes from 0 that every row of `people` has.

    Rows of one group count once, since they may be one person's scans. Groups that are whole
    sites are not people.
    """
    second = np.zeros_like(first) if second is None else second
    counts = np.zeros((first.max(initial=0) + 1, second.max(initial=0) + 1), int)
    cells = first[rows] * counts.shape[1] + second[rows]
    if people.group is not None and not _groups_are_sites(people):
        cells = np.unique(codes(people.group)[rows] * counts.size + cells) % counts.size
    return np.bincount(cells, minlength=counts.size).reshape(counts.shape)


def headcount(people: Participants, rows: Array) -> int:
    return int(headcounts(people, rows, np.zeros(len(people), int)).sum())


def small_classes(people: Participants, rows: Array) -> Array:
    """The classes of which `rows` hold a small group."""
    return np.flatnonzero(is_small(headcounts(people, rows, class_codes(people))))


def small_sites(people: Participants) -> list[str]:
    """The sites that hold a small group, in all or among those who have a label."""
    if people.site is None:
        return []
    small = [
        is_small(headcounts(people, rows, codes(people.site))[:, 0])
        for rows in (np.flatnonzero(people.target.known), np.arange(len(people)))
    ]
    return np.unique(people.site)[small[0] | small[1]].tolist()


def class_codes(people: Participants) -> Array:
    """Each row's class. With a numeric target, everyone has the same."""
    return np.maximum(people.labels, 0) if people.classes else np.zeros(len(people), int)


def withheld(counts: Array, already: Array | None = None, spared: Array | None = None) -> Array:
    """Which rows of a table of counts must be left out, or be shown only as their sum.

    A row goes if any of its counts is small. More rows follow, the smallest first and `spared`
    ones last, until their sum has no small count and does not put them all in one column.
    """
    hidden = is_small(counts).any(axis=1)
    if already is not None:
        hidden |= already
    sizes = counts.sum(axis=1)
    price = sizes if spared is None else sizes + spared * sizes.sum()
    while hidden.any():
        pooled = counts[hidden].sum(axis=0)
        wanted = is_small(pooled)
        if not wanted.any() and np.count_nonzero(pooled) == 1:
            wanted = pooled == 0
        helpers = np.flatnonzero(~hidden & counts[:, wanted].any(axis=1))
        if not len(helpers):
            break
        hidden[helpers[price[helpers].argmin()]] = True
    return hidden


def without_rare_quotes(counts: Mapping[str, int]) -> dict[str, int]:
    """Counts by reason. A reason that applies to few people no longer quotes their value."""
    merged: Counter[str] = Counter()
    for reason, count in counts.items():
        merged[re.sub(r"(?s)(?<!\w)'.*'", "'…'", reason) if is_small(count) else reason] += count
    return dict(merged)


def without_folders(value: Any) -> Any:
    """Parameters with every path, as a value or as a key, cut to its last part."""
    if isinstance(value, dict):
        return {without_folders(name): without_folders(item) for name, item in value.items()}
    if isinstance(value, list):
        return [without_folders(item) for item in value]
    return re.split(r"[/\\]", value.rstrip("/\\"))[-1] if isinstance(value, str) else value


def _groups_are_sites(people: Participants) -> bool:
    if people.site is None or people.group is None:
        return False
    pairs = codes(people.site) * len(people) + codes(people.group)
    return len(np.unique(pairs)) == len(np.unique(people.site))
