"""`kind = "volumes"`: one NIfTI map a person, all on one grid."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from neurogauge.core.arrays import Array
from neurogauge.core.dataset import Dataset
from neurogauge.core.errors import InputError
from neurogauge.core.modality import Geometry
from neurogauge.datasets.cohort.joining import match_files
from neurogauge.datasets.cohort.options import CohortOptions
from neurogauge.datasets.cohort.participants import read_roster
from neurogauge.datasets.formats.nifti import Scan, VoxelGrid, commonest_grid, resampled, smoothed
from neurogauge.datasets.genetics.blocks import load_genetics
from neurogauge.datasets.genetics.options import GeneticsOptions
from neurogauge.datasets.kinds.origins import computed_from
from neurogauge.datasets.problems import Problems
from neurogauge.datasets.workspace import Workspace

_OTHER_UNITS = 50
_MOST_THREADS = 8
_SIGNED_SHARE = 0.25
"""Of a map's peak. Interpolation takes a tissue map only a little below zero."""


class Options(CohortOptions, GeneticsOptions):
    resample: bool = False
    """Bring maps on other grids onto the commonest one."""
    voxel_size: float | None = Field(None, ge=0.5, le=50)
    """Resample every map to cubic voxels of so many millimetres."""
    smooth: float = Field(0, ge=0, le=50)
    """The Gaussian kernel's full width at half maximum, in millimetres."""
    mask: str | None = None
    mask_threshold: float | None = Field(None, allow_inf_nan=False)
    atlas: str | None = None

    @model_validator(mode="after")
    def _one_kind_of_mask(self) -> Self:
        if self.mask is not None and self.mask_threshold is not None:
            raise ValueError("give either 'mask' or 'mask_threshold', not both.")
        return self


def load(options: Options, workspace: Workspace) -> Dataset:
    roster, paths = match_files(read_roster(options, workspace), options.files, workspace)
    problems = Problems()
    scans = _open_all(paths, problems)
    grid = _shared_grid(scans, options, problems)
    constants: dict[str, Array] = {}
    with problems.collect():
        constants = _constants(options, grid, workspace)
    with problems.collect():
        genetics = load_genetics(options, workspace, roster.subjects)
    problems.refuse()

    volumes = workspace.allocate("volumes", (len(scans), *grid.shape), np.float32)
    gaps, peaks, lows = np.zeros(len(scans), bool), np.zeros(len(scans)), np.zeros(len(scans))

    off_grid = sum(not scan.grid.matches(grid) for scan in scans)
    is_computed, decoded = bool(options.smooth or off_grid), [""] * len(scans)

    def store(row: int) -> None:
        volume, gaps[row] = _read(scans[row])
        if is_computed:
            decoded[row] = scans[row].grid.digest_of(volume)
        if options.smooth:
            volume = smoothed(volume, scans[row].grid, options.smooth)
        volumes[row] = resampled(volume, scans[row].grid, grid)
        lows[row] = volumes[row].min()
        peaks[row] = max(volumes[row].max(), -lows[row])

    # Most of the time goes into decompression, which threads can share.
    pool = ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1))
    try:
        for stored in [pool.submit(store, row) for row in range(len(scans))]:
            with problems.collect():
                stored.result()
    finally:
        pool.shutdown(cancel_futures=True)
    problems.extend(_in_other_units(scans, peaks))
    problems.refuse()

    notes = {
        "NaN voxels are read as zero": int(gaps.sum()),
        "the map is resampled": off_grid,
        "the map is blank": int(np.sum(peaks == 0)),
    }
    is_signed = np.median(lows + _SIGNED_SHARE * peaks) < 0
    if is_signed and options.mask is None and options.mask_threshold is None:
        # The threshold for grey matter would drop every voxel that is negative on average.
        constants["mask_threshold"] = np.array(-np.inf)
        notes["the maps are negative in places, so every voxel is used"] = len(scans)
    dataset = roster.noting({**notes, **genetics.notes}).dataset(
        {"volumes": volumes, **genetics.blocks},
        geometry=Geometry(affine=grid.affine.tolist()),
        constants={**constants, **genetics.constants},
    )
    if not is_computed:
        return dataset
    named = {key: name for key in ("mask", "atlas") if (name := getattr(options, key))}
    marks = {key: _open(workspace.file(name)) for key, name in named.items()}
    marked = {key: scan.grid.digest_of(scan.read()) for key, scan in marks.items()}
    steps = options.smooth, options.voxel_size
    return computed_from(dataset, ["volumes", *marks], decoded, marked, steps)


def _open(path: Path) -> Scan:
    scan = Scan(path)
    if scan.volumes > 1:
        raise InputError(f"{path.name}: holds {scan.volumes} volumes where one map is expected.")
    return scan


def _open_all(paths: list[Path], problems: Problems) -> list[Scan]:
    scans = []
    for path in paths:
        with problems.collect():
            scans.append(_open(path))
    if not scans:
        problems.refuse()
    return scans


def _read(scan: Scan) -> tuple[Array, bool]:
    """The map, and whether it had NaN, which is how SPM marks voxels outside the brain."""
    volume = scan.read()
    if np.isfinite(volume).all():
        return volume, False
    if np.isinf(volume).any():
        raise InputError(f"{scan.path.name}: holds infinite values.")
    return np.nan_to_num(volume), True


def _shared_grid(scans: list[Scan], options: Options, problems: Problems) -> VoxelGrid:
    grid = commonest_grid(scans)
    if options.voxel_size is not None:
        return grid.with_voxel_size(options.voxel_size)
    if not options.resample:
        problems.extend(
            f"{scan.path.name}: has {scan.grid}, but most maps have {grid}. "
            "If they are in the same space, set resample = true."
            for scan in scans
            if not scan.grid.matches(grid)
        )
    return grid


def _constants(options: Options, grid: VoxelGrid, workspace: Workspace) -> dict[str, Array]:
    constants = {}
    if options.mask_threshold is not None:
        constants["mask_threshold"] = np.array(options.mask_threshold)
    if options.mask is not None:
        constants["mask"] = _numbered_voxels(workspace.file(options.mask), grid) > 0
    if options.atlas is not None:
        constants["atlas"] = _numbered_voxels(workspace.file(options.atlas), grid)
    return constants


def _numbered_voxels(path: Path, grid: VoxelGrid) -> Array:
    scan = _open(path)
    values = resampled(_read(scan)[0], scan.grid, grid, nearest=True)
    numbers = values.round()
    if not np.allclose(values, numbers, atol=0.01) or numbers.min() < 0:
        raise InputError(f"{path.name}: a mask or atlas must hold whole numbers from 0.")
    if not numbers.any():
        raise InputError(f"{path.name}: marks no voxel of the maps.")
    return numbers.astype(np.int32)


def _in_other_units(scans: list[Scan], peaks: Array) -> list[str]:
    """Maps that have lost their scale factor, which correlation with the mean cannot notice."""
    usual = np.median(peaks[peaks > 0]) if peaks.any() else 0
    return [
        f"{scan.path.name}: reaches {peak:.3g} where most maps reach {usual:.3g}, "
        "so it seems to be in other units. Rescale it or leave it out."
        for scan, peak in zip(scans, peaks, strict=True)
        if peak and not usual / _OTHER_UNITS < peak < usual * _OTHER_UNITS
    ]
