import tracemalloc

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import subspace_angles
from sklearn.base import clone

from neurogauge.core.dataset import Dataset
from neurogauge.core.errors import InputError
from neurogauge.core.inputs import Inputs
from neurogauge.datasets.synthetic import voxelwise
from neurogauge.datasets.workspace import Workspace
from neurogauge.methods.connectome.binarising import above_mean
from neurogauge.methods.imaging import infomax
from neurogauge.methods.networks import description, scans
from neurogauge.methods.networks.connectivity import NetworkConnectivity
from neurogauge.methods.networks.group_ica import GroupICA
from neurogauge.methods.networks.group_pca import principal_maps
from neurogauge.methods.networks.intrinsic import IntrinsicNetworks
from neurogauge.methods.networks.resilience import NetworkResilience

PLANTED, COMPONENTS = 16, 22


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    folder = tmp_path_factory.mktemp("voxelwise")
    options = {"sizes": [30, 30], "components": PLANTED, "volumes": 80, "focal_edges": 0.9}
    return voxelwise.load(voxelwise.Options.parse(options), Workspace(folder, folder))


@pytest.fixture(scope="module")
def fitted(cohort):
    return IntrinsicNetworks(COMPONENTS).fit(cohort.inputs(), cohort.participants.labels)


def regions_only(cohort):
    return Inputs.of(timeseries=cohort.blocks["timeseries"], geometry=cohort.geometry)


def test_planted_networks_are_recovered_kept_and_named(cohort, fitted):
    partners, r = description.match_maps(cohort.truth["planted_maps"], fitted.ica_.maps_)
    assert r.min() > 0.85
    assert set(partners) <= set(fitted.kept_)
    networks = description.atlas_networks(fitted.ica_.maps_[partners], cohort.inputs())
    assert networks == list(cohort.geometry.networks[::2])


def test_stopping_early_among_noise_leaves_the_networks_as_they_are(cohort):
    inputs = cohort.inputs()
    principal = principal_maps(scans.each_scan(inputs), scans.place_count(inputs), 40)
    thorough, early = (
        infomax.maps_of(infomax.independent_filters(principal, 40, effort=effort))
        for effort in (infomax.THOROUGH, infomax.AMONG_NOISE)
    )
    networks = thorough[description.match_maps(cohort.truth["planted_maps"], thorough)[0]]
    assert description.match_maps(networks, early)[1].min() > 0.999


def test_planted_artefacts_are_rejected_by_their_rules(cohort, fitted):
    partners, r = description.match_maps(cohort.truth["planted_artefacts"], fitted.ica_.maps_)
    assert r.min() > 0.8
    reasons = ["peak outside grey matter"] * 3 + ["mostly fast fluctuations"]
    assert fitted.rejections_[partners].tolist() == reasons


def test_back_reconstruction_is_least_squares_and_finds_the_planted_courses(cohort, fitted):
    scan = cohort.blocks["voxel_series"][-1].astype(float)
    scan = (scan - scan.mean(axis=0)) / scan.std(axis=0) / np.sqrt(len(scan))
    design = np.column_stack([*fitted.ica_.maps_, np.ones(scan.shape[1])])
    courses = next(fitted.ica_.time_courses(cohort.inputs()[-1]))
    np.testing.assert_allclose(courses, np.linalg.lstsq(design, scan.T)[0][:-1].T, atol=1e-5)
    partners, _ = description.match_maps(cohort.truth["planted_maps"], fitted.ica_.maps_)
    planted = cohort.truth["planted_courses"][-1]
    assert np.corrcoef(planted.T, courses[:, partners].T)[:PLANTED, PLANTED:].diagonal().min() > 0.8


@given(
    st.integers(0, 99),
    st.sampled_from([40, 1100]),
    st.lists(st.integers(8, 40), min_size=1, max_size=6),
)
def test_group_pca_finds_the_leading_maps_of_the_joined_scans(seed, places, lengths):
    rng = np.random.default_rng(seed)
    sources = rng.standard_normal((4, places))
    parts = [rng.normal(size=(n, 4)) @ sources + rng.normal(0, 0.1, (n, places)) for n in lengths]
    joined = np.vstack(parts)
    _, values, maps = np.linalg.svd(joined - joined.mean(1, keepdims=True), full_matrices=False)
    found = principal_maps(iter(parts), places, 4)[:4]
    assert subspace_angles(found.T, maps[:4].T).max() < 0.01
    np.testing.assert_allclose(np.linalg.norm(found, axis=1), values[:4], rtol=1e-3)


def test_memory_does_not_grow_with_the_number_of_scans(cohort):
    def peak(count):
        tracemalloc.start()
        GroupICA(COMPONENTS).fit(cohort.inputs()[:count])
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(60) < peak(6) + cohort.blocks["voxel_series"][0].nbytes / 2


def test_only_controls_shape_the_components(cohort, fitted):
    labels, series = cohort.participants.labels, np.array(cohort.blocks["voxel_series"])
    series[labels == 1] = series[labels == 1, :, ::-1]
    blocks = {**cohort.blocks, "voxel_series": series}
    changed = Dataset(cohort.participants, blocks, cohort.geometry, cohort.constants)
    again = IntrinsicNetworks(COMPONENTS).fit(changed.inputs(), labels)
    np.testing.assert_array_equal(again.ica_.maps_, fitted.ica_.maps_)
    np.testing.assert_array_equal(again.kept_, fitted.kept_)


def test_padding_units_and_empty_places_change_nothing(cohort):
    series = np.array(cohort.blocks["timeseries"][:6], float)
    series[2, :, 5] = 0
    ica = GroupICA().fit(Inputs.of(timeseries=series))
    other = np.pad(7 * series + 100, [(0, 0), (0, 9), (0, 0)])
    other[2, :, 5] = np.nan
    padded = Inputs.of(timeseries=other, lengths=np.full(6, series.shape[1]))
    expected = list(ica.time_courses(Inputs.of(timeseries=series)))
    np.testing.assert_allclose(list(ica.time_courses(padded)), expected, atol=1e-9)
    assert np.isnan(other[2, :, 5]).all()


def test_default_components_are_75_or_a_third_of_the_regions(cohort):
    assert len(GroupICA().fit(cohort.inputs()[:4]).maps_) == 75
    assert GroupICA().fit(regions_only(cohort)).maps_.shape == (10, 32)


def test_a_list_names_components_by_number_region_or_position(cohort, fitted):
    inputs, maps = cohort.inputs(), fitted.ica_.maps_
    first, second, third = fitted.kept_[:3].tolist()
    position = (scans.positions(inputs)[maps[third].argmax()] + 2).tolist()
    region = description.peak_names(maps, inputs)[second].upper()
    listed = IntrinsicNetworks(COMPONENTS, [first + 1, region, position, [500, 0, 0]])
    listed.fit(inputs, cohort.participants.labels)
    assert np.flatnonzero(listed.rejections_ == "listed").tolist() == [first, second, third]
    assert len(listed.kept_) == COMPONENTS - 3


def test_both_methods_have_equally_many_features_and_connectivity_finds_edges(cohort):
    inputs, labels = cohort.inputs(), cohort.participants.labels
    train, test = np.arange(60) % 3 > 0, np.arange(60) % 3 == 0
    edges, curves = (
        method(COMPONENTS).fit(inputs[train], labels[train])
        for method in (NetworkConnectivity, NetworkResilience)
    )
    shape = (20, len(edges.steps_[0].kept_) - 1)
    assert edges.features(inputs[test]).shape == shape
    assert curves.features(inputs[test]).shape == shape
    assert edges.score(inputs[test], labels[test]) >= 0.9


def test_the_curve_is_that_of_networkx_in_the_pooled_training_order(cohort):
    inputs, labels = regions_only(cohort), cohort.participants.labels
    model = NetworkResilience().fit(inputs[20:40], labels[20:40])
    graphs = list(
        map(nx.from_numpy_array, above_mean(Inputs.of(matrices=model.steps_[0].transform(inputs))))
    )
    centrality = np.mean([[*nx.betweenness_centrality(g).values()] for g in graphs[20:40]], axis=0)
    order = np.argsort(-centrality)
    graph = graphs[0]
    left = [nx.global_efficiency(graph.subgraph(order[step:])) for step in range(1, len(order))]
    np.testing.assert_allclose(
        model.features(inputs[0])[0], np.array(left) / nx.global_efficiency(graph), atol=1e-6
    )


@pytest.mark.parametrize("method", [NetworkConnectivity, NetworkResilience])
def test_a_plain_array_and_named_labels(cohort, method):
    series = np.array(cohort.blocks["timeseries"])
    labels = np.array(["well", "ill"])[cohort.participants.labels]
    model = clone(method(controls="well")).fit(series, labels)
    together = model.decision_function(series[:3])
    np.testing.assert_allclose(model.decision_function(series[2:3]), together[2:])
    assert set(model.predict(series)) == {"well", "ill"}
    with pytest.raises(InputError, match="Set `controls`"):
        method().fit(series, labels)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"components": 75}, "fewer than the 32 regions"),
        ({"components": 4.5}, "valid integer"),
        ({"reject": "auto"}, "'rules' or a valid list"),
        ({"reject": [0]}, "from 1 to 10"),
        ({"reject": [[1, 2]]}, "a position such as"),
        ({"reject": ["blob-1-X"]}, "Did you mean"),
        ({"reject": list(range(1, 10))}, "Only 1 of 10 components"),
    ],
)
def test_bad_parameters_name_their_cause(cohort, params, message):
    with pytest.raises(InputError, match=message):
        NetworkConnectivity(**params).fit(regions_only(cohort), cohort.participants.labels)


def test_components_are_clustered_where_the_atlas_names_no_networks():
    pair = np.arange(6) // 2
    edges = np.where(pair[:, None] == pair, 0.8, -0.1)[np.triu_indices(6, 1)]
    assert description.clustered_networks(edges, 6) == [f"cluster {n + 1}" for n in pair]
