"""Group ICA by temporal concatenation, and back-reconstruction by regression."""

from collections.abc import Iterator
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field
from sklearn.utils.validation import check_is_fitted

from neurogauge.core.arrays import Array
from neurogauge.core.errors import InputError
from neurogauge.core.inputs import Inputs
from neurogauge.core.modality import Block
from neurogauge.methods.connectome.representation import pair_names
from neurogauge.methods.imaging.infomax import AMONG_NOISE, THOROUGH, independent_filters, maps_of
from neurogauge.methods.networks.group_pca import principal_maps
from neurogauge.methods.networks.scans import each_scan, is_voxelwise, place_count
from neurogauge.methods.params import check_params
from neurogauge.methods.plain.blocks import refuse_unread
from neurogauge.methods.plain.edges import correlate, fisher_z
from neurogauge.methods.step import Representation

COMPONENTS = 75
FEWEST_COMPONENTS = 3
_REGIONS_PER_COMPONENT = 3  # with fewer, a component is little more than one region

Components = Annotated[int, Field(ge=FEWEST_COMPONENTS)] | None


class ComponentCorrelations(Representation):
    """Gives the correlations between the time courses of components that it has found."""

    blocks = (Block.TIMESERIES, Block.VOXEL_SERIES)
    array_block = Block.TIMESERIES
    layout = "edges"
    learns_columns = True

    matrices: bool
    kept_: Array
    """The components whose correlations are given."""

    def time_courses(self, inputs: Inputs) -> Iterator[Array]:
        """Each participant's `[volumes, components]`."""
        raise NotImplementedError

    def transform(self, X: Inputs | Array) -> Array:
        check_is_fitted(self)
        courses = self.time_courses(self.as_inputs(X))
        matrices = np.stack([correlate(own[:, self.kept_]) for own in courses])
        return matrices if self.matrices else fisher_z(matrices)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        nodes = tuple(f"component {number + 1}" for number in self.kept_)
        return np.array(pair_names(nodes, self.layout), object)


class GroupICA(ComponentCorrelations):
    """Fisher's z between the time courses of spatially independent maps that the scans share.

    The maps are fitted to every training participant's voxels or, failing those, region series.
    It needs no seed. A plain array stands for region series `[n, volumes, regions]`.

    Parameters
    ----------
    components : int, optional
        By default 75 for voxels, and a third of the regions for region series.
    matrices : bool
        Give the correlation matrices instead, as a chain does if another representation follows.

    Attributes
    ----------
    maps_ : array of shape (components, places)
        z-scores with a positive peak, in falling order of the variance that they explain.
    filters_ : array of shape (components, places)
        A volume's products with these regress it on all the maps.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> series = rng.normal(size=(5, 40, 3)) @ rng.laplace(size=(3, 60))
    >>> GroupICA(3).fit_transform(series).shape
    (5, 3)
    """

    def __init__(self, components: Components = None, matrices: bool = False) -> None:
        self.components = components
        self.matrices = matrices

    def fit(self, X: Inputs | Array, y: Array | None = None) -> Self:
        check_params(self)
        inputs = self.as_inputs(X)
        count = self._count(inputs)
        refuse_unread(inputs, *self.blocks)
        principal = principal_maps(each_scan(inputs), place_count(inputs), count)
        effort = AMONG_NOISE if is_voxelwise(inputs) else THOROUGH
        filters = independent_filters(principal, count, effort=effort)
        maps = maps_of(filters)
        peaks = np.take_along_axis(maps, np.abs(maps).argmax(axis=1)[:, None], axis=1)
        scale = np.sign(peaks) * maps.std(axis=1, keepdims=True)
        maps, filters = maps / scale, filters * scale
        order = np.argsort(-np.linalg.norm(principal @ filters.T, axis=0), kind="stable")
        self.maps_, self.filters_ = maps[order], filters[order].astype(np.float32)
        self.kept_ = np.arange(count)
        return self

    def time_courses(self, inputs: Inputs) -> Iterator[Array]:
        if (places := place_count(inputs)) != self.maps_.shape[1]:
            raise InputError(f"The maps cover {self.maps_.shape[1]} places, these scans {places}.")
        return (scan @ self.filters_.T for scan in each_scan(inputs))

    def _count(self, inputs: Inputs) -> int:
        places, count = place_count(inputs), self.components
        if count is None:
            most = COMPONENTS if is_voxelwise(inputs) else places // _REGIONS_PER_COMPONENT
            count = max(FEWEST_COMPONENTS, min(COMPONENTS, most))
        if count >= places:
            kind = "voxels" if is_voxelwise(inputs) else "regions"
            raise InputError(f"components must be fewer than the {places} {kind}, not {count}.")
        return int(count)
