"""One kind of data about the participants, such as resting-state series or anatomy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import ConfigDict

from neurogauge.core.arrays import Array, Columns
from neurogauge.core.errors import InputError
from neurogauge.core.models import Model

COVARIATES = "covariates"
"""The name of the modality that every dataset with covariates has."""


class Block(StrEnum):
    """The blocks that built-in loaders write and built-in methods read.

    Each has one row a participant. A member is a `str`, so `"table"` serves for `Block.TABLE`,
    and a plug-in may add blocks under any other name.

    Examples
    --------
    >>> Block.TABLE == "table"
    True
    """

    TIMESERIES = "timeseries"
    """`[n, volumes, regions]`, padded with zeros."""
    LENGTHS = "lengths"
    """`[n]`: the volumes of each series."""
    REPETITION_TIMES = "repetition_times"
    """`[n]`: seconds between volumes, where they differ between people."""
    VOXEL_SERIES = "voxel_series"
    """`[n, volumes, voxels]`, padded with zeros."""
    MATRICES = "matrices"
    """`[n, regions, regions]`: correlations."""
    WEIGHTS = "weights"
    """`[n, regions, regions]`: structural connection weights, such as streamline counts."""
    TABLE = "table"
    """`[n, columns]`, NaN where missing."""
    VOLUMES = "volumes"
    """`[n, x, y, z]`."""
    IMAGES = "images"
    """`[n, height, width]`."""
    POLYGENIC_SCORE = "polygenic_score"
    """`[n]`, NaN for people without genotypes."""
    GENOTYPES = "genotypes"
    """`[n, snps]`: effect alleles, negative where there is no call."""
    GENOTYPED = "genotyped"
    """`[n]`: who has any genotype."""
    SENTENCES = "sentences"
    """`[n, words]`: the word numbers of a speech corpus."""


class Geometry(Model):
    """Where the values of a modality lie.

    Parameters
    ----------
    names : tuple of str
        The regions of series and matrices, or the columns of a table.
    coordinates : tuple of (x, y, z)
        Each region's centre in MNI millimetres.
    networks : tuple of str
        Each region's network.
    affine : 4 × 4 nested tuple, optional
        The matrix that takes voxel indices to millimetres.
    repetition_time : float, optional
        The seconds between volumes.

    Examples
    --------
    >>> Geometry(names=["hippocampus", "amygdala"]).names
    ('hippocampus', 'amygdala')
    """

    model_config = ConfigDict(defer_build=False)  # so that `help` shows the parameters

    names: tuple[str, ...] = ()
    coordinates: tuple[tuple[float, float, float], ...] = ()
    networks: tuple[str, ...] = ()
    affine: tuple[tuple[float, ...], ...] | None = None
    repetition_time: float | None = None


@dataclass(frozen=True, eq=False)
class Modality:
    """One kind of data, with its own geometry and a mask of who has it.

    Parameters
    ----------
    blocks : mapping of str to array
        Arrays with one row for each participant who has this modality, the main array first.
        `Inputs` lists the usual names.
    geometry : Geometry, optional
        The names and places of the columns, regions or voxels.
    constants : mapping of str to array, optional
        Arrays that describe the modality rather than a participant, such as a brain mask.
    present : array of bool, optional
        For each participant of the dataset, whether they have this modality. Everyone by default.
    origins : mapping of str to str, optional
        For a block or constant that the loader computed, a digest of what it was computed from.
        Comparison keys use this in place of the values, whose last digits depend on the CPU.

    Examples
    --------
    >>> import numpy as np
    >>> anatomy = Modality({"table": np.ones((2, 5))}, present=np.array([True, False, True]))
    >>> anatomy.rows.tolist()
    [0, 2]
    """

    blocks: Columns
    geometry: Geometry = field(default_factory=Geometry)
    constants: Columns = field(default_factory=dict)
    present: Array | None = None
    origins: Mapping[str, str] = field(default_factory=dict)

    @property
    def main(self) -> str:
        """The name of the main block."""
        return str(next(iter(self.blocks)))

    @cached_property
    def mask(self) -> Array:
        """`present`, written out where everyone is."""
        if self.present is None:
            return np.ones(len(self.blocks[self.main]), bool)
        return np.asarray(self.present, bool)

    @cached_property
    def rows(self) -> Array:
        """The participant to whom each row of the blocks belongs."""
        return np.flatnonzero(self.mask)

    def take(self, kept: Array) -> Self:
        """For the participants in a mask, who are numbered anew."""
        if kept.all():
            return self
        blocks = {name: block[kept[self.rows]] for name, block in self.blocks.items()}
        present = self.mask[kept]
        return replace(self, blocks=blocks, present=None if present.all() else present)

    def places(self, participants: Array) -> Array:
        """The row of the blocks that each of these participants has."""
        if self.present is None:
            return participants
        if not self.mask[participants].all():
            raise InputError(
                "Some of these participants lack this modality. "
                "Select the others first, as in inputs[inputs.present]."
            )
        return np.searchsorted(self.rows, participants)


def only(modalities: Mapping[str, Modality]) -> Modality:
    """The single modality. Taking the first of several would ignore the others in silence."""
    if len(modalities) > 1:
        first = next(iter(modalities))
        raise InputError(
            f"There are several modalities: {', '.join(modalities)}. Choose one, with "
            f'modalities = ["{first}"] in a benchmark file or inputs.modality("{first}") in Python.'
        )
    return next(iter(modalities.values()))


def covariate_modality(covariates: Columns, names: Sequence[str] | None = None) -> Modality:
    """Covariates as a table, with a column of 0 and 1 for each category, such as `sex=F`.

    `names` fixes the columns, for people who are to be given to a model that is already fitted.
    """
    if names is None:
        names = [column for name in covariates for column in _columns(name, covariates[name])]
    table = np.column_stack([_column(name, covariates) for name in names]).astype(np.float32)
    return Modality({Block.TABLE.value: table}, Geometry(names=tuple(names)))


def _columns(name: str, values: Array) -> list[str]:
    if values.dtype.kind not in "UO":
        return [name]
    return [f"{name}={level}" for level in np.unique(values) if level]


def _column(column: str, covariates: Columns) -> Array:
    if column in covariates:
        return covariates[column]
    name = max((name for name in covariates if column.startswith(f"{name}=")), key=len)
    values = covariates[name]
    return np.where(values == "", np.nan, values == column.removeprefix(f"{name}="))
