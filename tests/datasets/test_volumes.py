import gzip
import tracemalloc

import nibabel as nib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nibabel.affines import apply_affine, from_matvec
from nilearn.image import resample_img, smooth_img

from neurogauge.core.errors import InputError
from neurogauge.datasets.formats.nifti import Scan, VoxelGrid, resampled
from neurogauge.datasets.kinds import volumes
from neurogauge.datasets.synthetic import imaging_genetics
from neurogauge.datasets.workspace import Workspace
from neurogauge.methods.plain.voxels import MaskedVoxels

AFFINE = from_matvec(np.diag([2.0, 3, 4]), [-10, -20, -5])
MAPS = np.random.default_rng(0).uniform(size=(4, 12, 10, 8)).astype(np.float32)


def image(values=MAPS[0], affine=AFFINE):
    return nib.Nifti1Image(values, affine)


@pytest.fixture
def folder(tmp_path):
    rows = [f"sub-{row},{'ab'[row % 2]},{row / 10 or ''}" for row in range(4)]
    (tmp_path / "people.csv").write_text("\n".join(["participant_id,dx,risk", *rows]))
    for row, values in enumerate(MAPS):
        image(values).to_filename(tmp_path / f"sub-{row}_gm.nii.gz")
    return tmp_path


def load(folder, **options):
    base = {"participants": "people.csv", "files": "{id}_*.nii*", "label": "dx"}
    options = volumes.Options.parse({**base, "classes": ["a", "b"], **options})
    return volumes.load(options, Workspace(folder, folder))


def replace_first(folder, new, name="sub-0_gm.nii.gz"):
    (folder / "sub-0_gm.nii.gz").unlink()
    if isinstance(new, bytes):
        (folder / name).write_bytes(new)
    else:
        new.to_filename(folder / name)


def test_maps_load_in_order_and_a_mask_among_them_is_ignored(folder):
    image(np.ones(MAPS[0].shape, np.uint8)).to_filename(folder / "sub-1_mask.nii.gz")
    dataset = load(folder, extra={"polygenic_score": "risk"})
    assert np.array_equal(dataset.blocks["volumes"], MAPS)
    assert np.array_equal(dataset.geometry.affine, AFFINE)
    assert np.allclose(dataset.blocks["polygenic_score"], [np.nan, 0.1, 0.2, 0.3], equal_nan=True)
    assert any("mask" in note for note in dataset.notes)


@given(st.permutations(range(3)), st.tuples(*[st.sampled_from([1, -1])] * 3))
def test_any_axis_order_reads_the_same(tmp_path_factory, axes, flips):
    path = tmp_path_factory.mktemp("axes") / "map.nii"
    image().as_reoriented(np.column_stack([axes, flips])).to_filename(path)
    scan = Scan(path)
    assert scan.grid.matches(VoxelGrid(MAPS[0].shape, AFFINE))
    assert np.array_equal(scan.read(), MAPS[0])


@pytest.mark.parametrize(
    "form",
    [
        nib.Nifti1Image(MAPS[0], AFFINE, dtype=np.uint8),
        nib.Nifti1Image(MAPS[0], AFFINE, nib.Nifti1Header(endianness=">"), dtype=np.int16),
        nib.Nifti2Image(MAPS[0].astype(float), AFFINE),
        image(MAPS[0][..., None]),
        image(affine=AFFINE + np.pad(np.full((3, 4), 1e-4), ((0, 1), (0, 0)))),
    ],
    ids=["scaled bytes", "big-endian", "NIfTI-2", "4-D with one volume", "rounded affine"],
)
def test_other_forms_of_the_same_map(folder, form):
    replace_first(folder, form, "sub-0_gm.nii")
    dataset = load(folder)
    assert np.allclose(dataset.blocks["volumes"], MAPS, atol=0.003)
    assert not dataset.notes


def test_nan_is_background_and_is_counted(folder):
    replace_first(folder, image(np.where(MAPS[0] < 0.2, np.nan, MAPS[0])))
    dataset = load(folder)
    assert np.array_equal(dataset.blocks["volumes"][0], MAPS[0] * (MAPS[0] >= 0.2))
    assert dataset.notes == {"NaN voxels are read as zero": 1}


def claiming(*shape):
    header = image().header
    header.set_data_shape(shape)
    return gzip.compress(header.binaryblock + bytes(1000))


WHOLE = gzip.compress(image().to_bytes(), compresslevel=0)
FAULTS = {
    "truncated": (WHOLE[:2000], "truncated"),
    "cut in its checksum": (WHOLE[:-5], "truncated"),
    "a changed byte": (WHOLE[:2000] + bytes([WHOLE[2000] ^ 1]) + WHOLE[2001:], "damaged"),
    "terabytes": (claiming(30000, 30000, 30000), "claims 30000 × 30000 × 30000"),
    "a gigabyte": (claiming(640, 640, 640), "more than the file holds"),
    "empty": (b"", "not a NIfTI"),
    "a web page": (b"<html>Sign in</html>" * 50, "not gzipped"),
    "a series": (image(np.moveaxis(MAPS, 0, 3)), "4 volumes"),
    "a slice": (image(MAPS[0, 0]), "no volume"),
    "unplaced": (image(affine=None), "left cannot be told from right"),
    "infinite": (image(MAPS[0] + np.inf), "infinite"),
    "complex": (image(MAPS[0] * 1j), "complex"),
    "unscaled": (image((MAPS[0] * 255).astype(np.uint8)), "other units"),
    "shifted": (image(affine=AFFINE + np.eye(4, k=3)), "resample = true"),
    "cropped": (image(MAPS[0, 1:]), "resample = true"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_file_is_refused_by_name_without_allocating(folder, fault):
    content, message = FAULTS[fault]
    replace_first(folder, content)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=f"^sub-0_gm.nii.gz: .*{message}") as caught:
            load(folder)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(caught.value.problems) == 1 and peak < 50e6


def test_every_faulty_file_is_named_at_once(folder):
    for row in (1, 3):
        (folder / f"sub-{row}_gm.nii.gz").write_bytes(WHOLE[:2000])
    with pytest.raises(InputError, match=r"sub-1_gm.*\nsub-3_gm"):
        load(folder)


def test_smoothing_equals_nilearns(folder):
    expected = smooth_img(image(), 7).get_fdata()
    assert np.allclose(load(folder, smooth=7).blocks["volumes"][0], expected, atol=1e-5)


@pytest.mark.parametrize("tilt", [0, 0.1])
def test_resampling_equals_nilearns(folder, tilt):
    affine = from_matvec(np.array([[3, tilt, 0], [0, 4, 0], [0, 0, 5]]), [-13, -23, -8])
    other = image(MAPS[0], affine)
    replace_first(folder, other)
    dataset = load(folder, resample=True)
    expected = resample_img(other, AFFINE, MAPS[0].shape, "linear").get_fdata()
    assert np.allclose(dataset.blocks["volumes"][0], expected, atol=1e-5)
    assert np.array_equal(dataset.blocks["volumes"][1:], MAPS[1:])
    assert dataset.notes == {"the map is resampled": 1}


@given(st.floats(1, 9))
def test_a_new_voxel_size_keeps_values_in_their_places(millimetres):
    def ramp(grid):
        return apply_affine(grid.affine, np.moveaxis(np.indices(grid.shape), 0, -1)) @ [1, 2, -1]

    source = VoxelGrid((12, 10, 8), AFFINE)
    target = source.with_voxel_size(millimetres)
    assert np.allclose(target.voxel_size, millimetres)
    inner = np.s_[:-1, :-1, :-1]
    assert np.allclose(resampled(ramp(source), source, target)[inner], ramp(target)[inner])


def test_a_mask_and_an_atlas_follow_the_maps_grid(folder):
    atlas = np.zeros((24, 10, 8), np.int16)
    atlas[:6], atlas[12:] = 7, 2001
    image(atlas, AFFINE @ np.diag([0.5, 1, 1, 1])).to_filename(folder / "atlas.nii")
    constants = load(folder, atlas="atlas.nii", mask="atlas.nii").constants
    assert np.array_equal(constants["atlas"], atlas[::2])
    assert np.array_equal(constants["mask"], atlas[::2] > 0)
    with pytest.raises(InputError, match="whole numbers"):
        load(folder, mask="sub-0_gm.nii.gz")


def generate(folder, **options):
    options = imaging_genetics.Options(**{"voxel_size": 12, "snps": 100, **options})
    return imaging_genetics.load(options, Workspace(folder, folder))


def test_the_synthetic_cohort_has_the_papers_design_and_the_stated_effect(tmp_path):
    dataset = generate(tmp_path, voxel_size=6, focal_effect=1, diffuse_effect=0, site_effects=0)
    people, genotyped = dataset.participants, dataset.blocks["genotyped"]
    training = np.char.startswith(people.site, "train")
    assert np.bincount(people.labels[training]).tolist() == [346, 288]
    assert np.unique(people.site[~training], return_counts=True)[1].tolist() == [635, 255, 160]
    assert np.array_equal(genotyped, people.site != "external-1")

    inverse = np.linalg.inv(dataset.geometry.affine)
    centres = apply_affine(inverse, dataset.truth["planted_centres"]).round().astype(int)
    values = dataset.blocks["volumes"][:, *centres.T]
    controls, patients = values[people.labels == 0], values[people.labels == 1]
    d = (controls.mean(axis=0) - patients.mean(axis=0)) / controls.std(axis=0)
    assert ((d > 0.7) & (d < 1.15)).all()


def test_a_seed_gives_the_same_people_at_every_voxel_size(tmp_path):
    fine, coarse, other = (
        generate(tmp_path, sizes=[4] * 7, **options).blocks["volumes"].copy()
        for options in ({"voxel_size": 6}, {}, {"seed": 1})
    )
    assert np.allclose(fine[:, ::2, ::2, ::2], coarse, atol=0.0011)
    assert not np.allclose(coarse, other, atol=0.01)


def test_maps_of_either_sign_keep_their_negative_voxels(folder):
    assert not MaskedVoxels().fit(load(folder).inputs()).mask_.all()
    for row, values in enumerate(MAPS):
        image(values - 0.5).to_filename(folder / f"sub-{row}_gm.nii.gz")
    assert MaskedVoxels().fit(load(folder).inputs()).mask_.all()
    chosen = MaskedVoxels().fit(load(folder, mask_threshold=0).inputs()).mask_
    assert np.array_equal(chosen, (MAPS - 0.5).mean(axis=0) > 0)
