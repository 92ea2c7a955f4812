"""Participants, blocks and modalities, end to end."""

from collections.abc import Sequence

import numpy as np

from neurogauge.core.arrays import Array
from neurogauge.core.dataset import Participants
from neurogauge.core.digests import digest
from neurogauge.core.layout import SERIES, TIMING
from neurogauge.core.modality import Block, Modality
from neurogauge.datasets.cohort.copies import row_digests
from neurogauge.datasets.cohort.persons import alone
from neurogauge.datasets.workspace import Workspace


def all_people(parts: Sequence[Participants]) -> Participants:
    """The parts have the same classes and covariates."""
    sites = [part.site for part in parts if part.site is not None]
    return Participants(
        np.concatenate([part.ids for part in parts]),
        np.concatenate([part.labels for part in parts]),
        parts[0].classes,
        np.concatenate(sites) if len(sites) == len(parts) else None,
        _all_names(parts, [part.group for part in parts]),
        {
            name: np.concatenate([part.covariates[name] for part in parts])
            for name in parts[0].covariates
        },
        _all_names(parts, [part.person for part in parts]),
    )


def _all_names(parts: Sequence[Participants], names: Sequence[Array | None]) -> Array | None:
    """Groups or persons. In a part that has none, each row is its own."""
    if all(own is None for own in names):
        return None
    pairs = zip(parts, names, strict=True)
    return np.concatenate([alone(part.ids.tolist()) if own is None else own for part, own in pairs])


def all_rows(parts: Sequence[Array] | Sequence[Sequence[Array]], workspace: Workspace) -> Array:
    """On disk, since blocks may be large. Series that are shorter are padded with zeros."""
    rows = [row for part in parts for row in part]
    shape = tuple(np.max([np.shape(part[0]) for part in parts], axis=0).astype(int).tolist())
    dtype = np.result_type(*(part[0] for part in parts))
    block = workspace.allocate("joined", (len(rows), *shape), dtype)
    for place, row in enumerate(rows):
        corner = (slice(place, place + 1), *(slice(size) for size in np.shape(row)))
        block[corner] = row
    return block


def all_data(members: Sequence[Modality], workspace: Workspace) -> Modality:
    """The members have one layout. The result has the constants of the first."""
    first = members[0]
    names = [name for name in first.blocks if name not in TIMING]
    blocks = {name: all_rows([each.blocks[name] for each in members], workspace) for name in names}
    geometry = first.geometry
    if series := next((name for name in names if name in SERIES), None):
        lengths, seconds = zip(*(_timing(each, series) for each in members), strict=True)
        blocks[Block.LENGTHS] = np.concatenate(lengths)
        if len({each.geometry.repetition_time for each in members}) > 1:
            geometry = geometry.model_copy(update={"repetition_time": None})
        if not np.isnan(all_seconds := np.concatenate(seconds)).any():
            blocks[Block.REPETITION_TIMES] = all_seconds
    origins = dict(first.origins)
    for name in names:
        if any(name in each.origins for each in members):
            held = (each.origins.get(name) or row_digests(each.blocks[name]) for each in members)
            origins[name] = digest(*held)
    return Modality(blocks, geometry, first.constants, origins=origins)


def _timing(modality: Modality, series: str) -> tuple[Array, Array]:
    people, volumes = modality.blocks[series].shape[:2]
    seconds = np.full(people, modality.geometry.repetition_time or np.nan)
    return (
        modality.blocks.get(Block.LENGTHS, np.full(people, volumes)),
        modality.blocks.get(Block.REPETITION_TIMES, seconds),
    )
