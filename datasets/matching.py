"""Lining new people up with the data that a model is trained on, by name and never by order."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from neurogauge.core.arrays import Array
from neurogauge.core.dataset import Dataset
from neurogauge.core.errors import InputError, some
from neurogauge.core.layout import TIMING, Categories, Layout
from neurogauge.core.modality import COVARIATES, Block, Modality, covariate_modality
from neurogauge.datasets.cohort.covariates import match_covariates
from neurogauge.datasets.formats.spelling import column_key
from neurogauge.datasets.genetics.blocks import NO_CALL

Allocate = Callable[[str, tuple[int, ...], np.dtype], Array]

_NAMED_AXES = {
    Block.TABLE: (0,),
    Block.TIMESERIES: (1,),
    Block.MATRICES: (0, 1),
    Block.WEIGHTS: (0, 1),
}
_BY_POSITION = "columns or regions are matched by position, since one side has no names"
_SAME_PLACE_MM = 0.01


def match(
    dataset: Dataset,
    layouts: Mapping[str, Layout],
    categories: Categories | None = None,
    allocate: Allocate = lambda name, shape, dtype: np.zeros(shape, dtype),
) -> Dataset:
    """The dataset with these modalities, in their columns and regions, and these covariates.

    Further columns, regions and modalities are left out. Missing columns or regions, and another
    grid, are refused. One of the modalities is enough, since some methods can do without others.
    """
    covariates = match_covariates(dataset.participants.covariates, categories or {})
    modalities, notes = {}, dict(dataset.notes)
    found = {name: _counterpart(dataset, name, layouts) for name in layouts if name != COVARIATES}
    _refuse_misnamed(dataset, layouts, found)
    for name, layout in layouts.items():
        if name == COVARIATES:
            modalities[name] = covariate_modality(covariates, layout.geometry.names)
        elif (own := found[name]) is not None:
            modalities[name] = _lined_up(dataset.modalities[own], layout, allocate, notes)
    people = replace(dataset.participants, covariates=covariates)
    return replace(dataset, participants=people, modalities=modalities, notes=notes)


def _counterpart(dataset: Dataset, name: str, layouts: Mapping[str, Layout]) -> str | None:
    """The modality of this name. One of its kind stands in only if either of them has no name."""
    if name in dataset.modalities:
        return name
    kind = layouts[name].main
    alike = [key for key, one in dataset.modalities.items() if one.main == kind]
    unclaimed = [key for key in alike if key not in layouts]
    wanted = [key for key, one in layouts.items() if one.main == kind and key not in alike]
    # A modality without a name of its own is called after its main block.
    if len(unclaimed) == len(wanted) == 1 and kind in (name, *unclaimed):
        return unclaimed[0]
    return None


def _refuse_misnamed(
    dataset: Dataset, layouts: Mapping[str, Layout], found: Mapping[str, str | None]
) -> None:
    """Going without a modality is wrong if these people may have it under another name."""
    lacking = {name: layouts[name].main for name, own in found.items() if own is None}
    held = {name: modality.main for name, modality in dataset.modalities.items()}
    spare = [name for name in held if name not in found.values() and held[name] in lacking.values()]
    if spare or (lacking and len(lacking) == len(found)):
        wanted, own = (some(f"'{n}' ({kind})" for n, kind in k.items()) for k in (lacking, held))
        advice = f" Give '{spare[0]}' the name that it has in the training data, or leave it out."
        raise InputError(
            f"the training data has {wanted}, and these people have {own}.{advice if spare else ''}"
        )


def _lined_up(
    modality: Modality, layout: Layout, allocate: Allocate, notes: dict[str, int]
) -> Modality:
    if lacking := [name for name in layout.shapes if name not in modality.blocks]:
        raise InputError(f"the training data has {some(lacking)}, which these people lack.")
    own = Layout.of(modality)
    _refuse_another_grid(own, layout)
    blocks = {name: modality.blocks[name] for name in layout.shapes}
    if (order := _order(own, layout)) is not None:
        for name in blocks.keys() & _NAMED_AXES.keys():
            blocks[name] = _reordered(blocks[name], order, _NAMED_AXES[Block(name)], allocate)
    elif bool(own.geometry.names) != bool(layout.geometry.names):
        notes[_BY_POSITION] = len(modality.rows)
    if own.snps != layout.snps and Block.GENOTYPES in blocks:
        places = {snp: place for place, snp in enumerate(own.snps)}
        order = np.array([places.get(snp, -1) for snp in layout.snps])
        if 2 * (untyped := int(np.sum(order < 0))) > len(order):
            raise InputError(f"{untyped:,} of the training data's {len(order):,} SNPs are missing.")
        blocks[Block.GENOTYPES] = _reordered(blocks[Block.GENOTYPES], order, (0,), allocate)
        blocks[Block.GENOTYPES][:, order < 0] = NO_CALL
        if untyped:
            notes[f"{untyped:,} untyped SNPs count as the training mean"] = len(modality.rows)
    blocks |= {name: modality.blocks[name] for name in TIMING if name in modality.blocks}
    geometry = layout.geometry.model_copy(update={"repetition_time": own.geometry.repetition_time})
    modality = replace(modality, blocks=blocks, geometry=geometry)
    for name, shape in Layout.of(modality).shapes.items():
        if shape != layout.shapes[name]:
            raise InputError(
                f"each person's {name} has the shape {list(shape)}, and "
                f"{list(layout.shapes[name])} in the training data. No names say which is which."
            )
    return modality


def _order(own: Layout, layout: Layout) -> Array | None:
    """Where each of the layout's columns or regions lies. None if nothing is to move."""
    wanted, names = layout.geometry.names, own.geometry.names
    if not wanted or not names or wanted == names:
        return None
    what = "column" if layout.main == Block.TABLE else "region"
    for key in (str, column_key):
        places = {key(name): place for place, name in enumerate(names)}
        if len(places) < len(names) or len(set(map(key, wanted))) < len(wanted):
            if key is str:
                raise InputError(f"two {what}s have the same name, so they cannot be matched.")
            break
        if not (lacking := [name for name in wanted if key(name) not in places]):
            return np.array([places[key(name)] for name in wanted])
    raise InputError(
        f"{len(lacking)} of the training data's {len(wanted)} {what}s are missing: "
        f"{some(f'{name!r}' for name in lacking)}."
    )


def _reordered(block: Array, order: Array, axes: tuple[int, ...], allocate: Allocate) -> Array:
    shape = [len(order) if axis in axes else size for axis, size in enumerate(block.shape[1:])]
    moved = allocate("matched", (len(block), *shape), block.dtype)
    for place, row in enumerate(block):
        for axis in axes:
            row = row.take(order, axis)
        moved[place] = row
    return moved


def _refuse_another_grid(own: Layout, layout: Layout) -> None:
    ours, theirs = layout.geometry.affine, own.geometry.affine
    shapes = [list(each.shapes.get(Block.VOLUMES, ())) for each in (own, layout)]
    if not {Block.VOLUMES, Block.VOXEL_SERIES} & layout.shapes.keys():
        return
    if shapes[0] != shapes[1] or own.voxels != layout.voxels:
        sizes = f" of {shapes[0]} voxels, not {shapes[1]}" if shapes[0] else " or mask"
        raise InputError(
            f"the maps lie on another grid{sizes}. Resample them to the training grid."
        )
    if ours and theirs and not np.allclose(ours, theirs, 0, _SAME_PLACE_MM):
        raise InputError(
            f"the maps lie on another grid, whose affine is {np.round(theirs[:3], 2).tolist()}, "
            f"not {np.round(ours[:3], 2).tolist()}. Resample them to the training grid."
        )
