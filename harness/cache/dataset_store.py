"""A dataset as a folder of memory-mapped arrays, which every worker shares."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from neurogauge.core.arrays import Array, Columns
from neurogauge.core.dataset import Dataset, DatasetCard, Exclusion
from neurogauge.core.digests import digest
from neurogauge.core.modality import Geometry, Modality
from neurogauge.core.models import Model
from neurogauge.datasets.cohort.copies import identical_rows, row_digests
from neurogauge.harness.cache.dataset_files import files_of
from neurogauge.harness.cache.packing import pack_participants, unpack_participants


class StoredModality(Model):
    blocks: list[str]
    constants: list[str]
    geometry: Geometry
    everyone_has_it: bool


class Description(Model):
    digest: str
    """Of all that a cell can see."""
    data_digest: str
    """Of the decoded data and labels alone, which decide whether two runs are comparable."""
    modalities: dict[str, StoredModality]
    truth: list[str]
    test_sets: list[str]
    copies: list[list[int]]
    """Sets of rows whose data is identical."""
    card: DatasetCard
    exclusions: tuple[Exclusion, ...]
    notes: dict[str, int]


@dataclass(frozen=True, eq=False)
class StoredDataset:
    folder: Path
    description: Description
    dataset: Dataset
    key: str = ""
    """Under which the cache finds it."""
    checked: "Callable[[], StoredDataset] | None" = None
    """Reads every byte of it, and returns it, or one made anew if it is damaged."""


def save_dataset(dataset: Dataset, folder: Path) -> None:
    """Write into the folder in which the loader allocated its large blocks."""
    people = dataset.participants
    content: list[object] = []
    computed: list[object] = []
    copies, described = [], {}
    for index, (name, modality) in enumerate(dataset.modalities.items()):
        (main_name, main), *other_blocks = modality.blocks.items()
        rows = row_digests(main)
        main_content = [main_name, main.dtype.str, main.shape, rows]
        content += [
            modality.origins.get(main_name, main_content),
            {key: modality.origins.get(key, block) for key, block in other_blocks},
            {key: modality.origins.get(key, array) for key, array in modality.constants.items()},
        ]
        if modality.origins:
            computed += [main_content, dict(other_blocks), modality.constants]
        if len(dataset.modalities) > 1:
            content += [name, modality.mask]
        copies += [modality.rows[same].tolist() for same in identical_rows(main, rows)]
        described[name] = StoredModality(
            blocks=_save_shelf(modality.blocks, folder / f"blocks-{index}"),
            constants=_save_shelf(modality.constants, folder / f"constants-{index}"),
            geometry=modality.geometry,
            everyone_has_it=modality.present is None,
        )
        if modality.present is not None:
            np.save(folder / f"present-{index}.npy", modality.mask)
    data_digest = digest(*content, [people.ids, people.target.values, people.site, people.group])
    if people.distinct_people:  # the audit reads it, but no score depends on it
        computed.append(people.person)
    geometry = [(name, each.geometry.model_dump()) for name, each in dataset.modalities.items()]
    description = Description(
        digest=digest(
            data_digest, people.classes, people.covariates, geometry, dataset.test_sets, *computed
        ),
        data_digest=data_digest,
        modalities=described,
        truth=_save_shelf(dataset.truth, folder / "truth"),
        test_sets=_save_shelf(dataset.test_sets, folder / "test_sets"),
        copies=copies,
        card=dataset.card,
        exclusions=dataset.exclusions,
        notes=dict(dataset.notes),
    )
    for leftover in folder.glob("allocated-*"):
        leftover.unlink()
    (folder / "participants.npz").write_bytes(pack_participants(people))
    (folder / "dataset.json").write_text(description.model_dump_json(), "utf-8")


def open_dataset(folder: Path) -> StoredDataset:
    files = files_of(folder)
    description = Description.model_validate_json(files["dataset.json"].read_bytes())
    modalities = {
        name: Modality(
            _open_shelf(stored.blocks, files, f"blocks-{index}"),
            stored.geometry,
            _open_shelf(stored.constants, files, f"constants-{index}"),
            None if stored.everyone_has_it else np.load(files[f"present-{index}.npy"]),
        )
        for index, (name, stored) in enumerate(description.modalities.items())
    }
    dataset = Dataset(
        unpack_participants(files["participants.npz"].read_bytes()),
        modalities=modalities,
        truth=_open_shelf(description.truth, files, "truth"),
        test_sets=_open_shelf(description.test_sets, files, "test_sets"),
        exclusions=description.exclusions,
        notes=description.notes,
        card=description.card,
    )
    return StoredDataset(folder, description, dataset)


def _save_shelf(arrays: Columns, stem: Path) -> list[str]:
    for index, array in enumerate(arrays.values()):
        _save_array(array, Path(f"{stem}-{index}.npy"))
    return list(arrays)


def _open_shelf(names: list[str], files: dict[str, Path], stem: str) -> dict[str, Array]:
    return {
        name: np.asarray(np.load(files[f"{stem}-{index}.npy"], mmap_mode="r"))
        for index, name in enumerate(names)
    }


def _save_array(array: Array, path: Path) -> None:
    allocated = Path(getattr(array, "filename", None) or "")
    is_whole_file = allocated.parent == path.parent and not isinstance(array.base, np.ndarray)
    if is_whole_file and allocated.exists():
        allocated.rename(path)
    else:
        np.save(path, array, allow_pickle=False)
