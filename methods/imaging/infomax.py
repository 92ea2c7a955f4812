"""Spatial Infomax ICA (Bell and Sejnowski 1995): voxels are the samples, people the mixtures."""

from dataclasses import dataclass

import numpy as np
from picard import picard

from neurogauge.core.arrays import Array
from neurogauge.core.errors import InputError
from neurogauge.methods.selection.pca import leading_eigenpairs

_SAMPLES_PER_UNKNOWN = 45
_FEWEST_SAMPLES = 18_000
_SPARE_AXES = 12
_REMEMBERED_STEPS = 15
_MOST_ITERATIONS = 2000
_NEGLIGIBLE_VARIANCE = 1e-6


@dataclass(frozen=True)
class Effort:
    opening_steps: int
    """Of FastICA, which are cheaper and save some of Picard's."""
    tolerance: float
    """The largest gradient at which Picard stops."""


THOROUGH = Effort(opening_steps=10, tolerance=2e-4)
AMONG_NOISE = Effort(opening_steps=30, tolerance=1e-3)
"""For many components of fMRI. The networks settle early, and then only the noise still turns."""


def independent_filters(
    voxels: Array, components: int, mask: Array | None = None, effort: Effort = THOROUGH
) -> Array:
    """`[components, voxels]`, whose products with a map are its least-squares loadings.

    Neighbouring voxels say much the same, so the unmixing matrix is fitted to evenly spaced ones;
    `mask` says where the columns lie. The fit starts from the principal components, and so needs
    no seed.
    """
    mask = np.ones(voxels.shape[1], bool) if mask is None else mask
    lattice = _lattice(mask, max(_FEWEST_SAMPLES, _SAMPLES_PER_UNKNOWN * components**2))
    leading = _leading_maps(voxels, lattice, components + _SPARE_AXES)
    whitening = _whitening(leading, components)
    unmixing = picard(
        whitening @ leading.take(lattice, axis=1),
        fun=_Logistic(),
        check_fun=False,
        ortho=False,
        extended=False,
        whiten=False,
        w_init=np.eye(components),
        fastica_it=effort.opening_steps,
        tol=effort.tolerance,
        m=_REMEMBERED_STEPS,
        max_iter=_MOST_ITERATIONS,
    )[1]
    filtering = np.linalg.solve(unmixing.T, whitening) / voxels.shape[1]
    return filtering.astype(voxels.dtype) @ leading


def maps_of(filters: Array) -> Array:
    """`[components, voxels]`, each with a mean of zero."""
    return np.linalg.inv(filters @ filters.T) @ filters


class _Logistic:
    """Picard's `tanh` density, which is Infomax's, evaluated in single precision for speed."""

    def log_lik(self, sources: Array) -> Array:
        size = np.abs(sources, dtype=np.float32)
        return (size + np.log(1 + np.exp(-2 * size))).astype(float)

    def score_and_der(self, sources: Array) -> tuple[Array, Array]:
        score = np.tanh(sources, dtype=np.float32)
        return score, 1 - score * score


def _lattice(mask: Array, samples: int) -> Array:
    """The columns on the coarsest regular lattice that keeps about `samples` of them."""
    count, steps = int(mask.sum()), np.ones(mask.ndim, int)
    while count * steps.min() >= samples * steps.prod() * (steps.min() + 1):
        steps[steps.argmin()] += 1
    chosen = np.zeros_like(mask)
    chosen[tuple(slice(None, None, step) for step in steps)] = True
    return np.flatnonzero(chosen[mask])


def _leading_maps(voxels: Array, lattice: Array, count: int) -> Array:
    """Centred maps that span the principal ones, from the Gram matrix of the lattice's voxels."""
    sample = voxels.take(lattice, axis=1)
    sample -= sample.mean(axis=1, keepdims=True)
    maps = leading_eigenpairs(sample @ sample.T, count)[1].astype(voxels.dtype) @ voxels
    maps -= maps.mean(axis=1, keepdims=True)
    return maps


def _whitening(maps: Array, components: int) -> Array:
    """From centred maps to their leading principal ones, with unit variance over every voxel."""
    variances, axes = leading_eigenpairs(maps @ maps.T / maps.shape[1], components)
    if (rank := np.sum(variances > _NEGLIGIBLE_VARIANCE * variances[0])) < components:
        raise InputError(f"components = {components}, but the training maps span only {rank}.")
    return axes / np.sqrt(variances)[:, None]
