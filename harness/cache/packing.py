"""Arrays as bytes, without pickle. The same content always gives the same bytes."""

import io
from collections.abc import Sequence

import numpy as np

from neurogauge.core.arrays import Array, Columns
from neurogauge.core.dataset import Participants
from neurogauge.harness.tasks.task import Fold


def pack_records(records: Columns) -> bytes:
    """One `.npy` structured array, which reads several times as fast as an archive of columns."""
    columns = {name: np.asarray(values) for name, values in records.items()}
    fields = [(name, values.dtype, values.shape[1:]) for name, values in columns.items()]
    table = np.empty(len(next(iter(columns.values()))), fields)
    for name, values in columns.items():
        table[name] = values
    buffer = io.BytesIO()
    np.save(buffer, table, allow_pickle=False)
    return buffer.getvalue()


def unpack_records(content: bytes) -> dict[str, Array]:
    table = np.load(io.BytesIO(content), allow_pickle=False)
    return {name: table[name].copy() for name in table.dtype.names}


def pack_arrays(arrays: Columns) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack_arrays(content: bytes) -> dict[str, Array]:
    with np.load(io.BytesIO(content), allow_pickle=False) as archive:
        return dict(archive)


def pack_participants(participants: Participants) -> bytes:
    optional = {
        "site": participants.site,
        "group": participants.group,
        "person": participants.person,
    }
    return pack_arrays(
        {
            "ids": np.asarray(participants.ids, dtype=str),
            "labels": participants.target.values,
            "classes": np.array(participants.classes, dtype=str),
            "covariates": np.array(list(participants.covariates), dtype=str),
            **{
                k: np.asarray(values, dtype=str)
                for k, values in optional.items()
                if values is not None
            },
            **{
                f"covariate-{i}": values
                for i, values in enumerate(participants.covariates.values())
            },
        }
    )


def unpack_participants(content: bytes) -> Participants:
    arrays = unpack_arrays(content)
    return Participants(
        ids=arrays["ids"],
        labels=arrays["labels"],
        classes=tuple(arrays["classes"].tolist()),
        site=arrays.get("site"),
        group=arrays.get("group"),
        covariates={
            name: arrays[f"covariate-{i}"] for i, name in enumerate(arrays["covariates"].tolist())
        },
        person=arrays.get("person"),
    )


def pack_folds(folds: Sequence[Fold]) -> bytes:
    """Each fold's training rows and then its test sets, end to end."""
    parts = [
        (index, name, rows)
        for index, fold in enumerate(folds)
        for name, rows in (("", fold.train), *fold.tests.items())
    ]
    return pack_arrays(
        {
            "names": np.array([fold.name for fold in folds]),
            "repeats": np.array([fold.repeat for fold in folds]),
            "part_fold": np.array([index for index, _, _ in parts]),
            "part_name": np.array([name for _, name, _ in parts]),
            "part_end": np.cumsum([len(rows) for _, _, rows in parts]),
            "rows": np.concatenate([rows for _, _, rows in parts]).astype(np.int32),
        }
    )


def unpack_folds(content: bytes) -> list[Fold]:
    arrays = unpack_arrays(content)
    parts: list[dict[str, Array]] = [{} for _ in arrays["names"]]
    rows = np.split(arrays["rows"].astype(np.int64), arrays["part_end"][:-1])
    for index, name, members in zip(arrays["part_fold"], arrays["part_name"], rows, strict=True):
        parts[index][str(name)] = members
    return [
        Fold(str(name), tests.pop(""), tests, int(repeat))
        for name, repeat, tests in zip(arrays["names"], arrays["repeats"], parts, strict=True)
    ]
