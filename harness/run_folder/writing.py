"""Writing a run folder without losing what it held."""

import json
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from neurogauge.core.digests import digest_bytes
from neurogauge.core.errors import InputError
from neurogauge.core.files import make_private, private_folder
from neurogauge.harness.run_folder.manifest import Manifest
from neurogauge.harness.run_folder.reading import (
    ARTEFACTS,
    AUDIT,
    MANIFEST,
    REPORT,
    SITE_CHECKS,
    SUMMARY,
    DamagedRun,
    RunFolder,
    seal_of,
)

_LOCK, _STAGING, _EARLIER = ".lock", ".incomplete", "earlier"
_DERIVED = (REPORT, AUDIT, SITE_CHECKS)


@contextmanager
def locked(out: Path, benchmarks: Iterable[str]) -> Iterator[RunFolder | None]:
    """Hold `out` for one run, and yield the earlier run of these benchmarks that is in it."""
    out.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out / _LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another run is writing to {out}. Choose another --out.") from None
    try:
        yield check_destination(out, benchmarks)
    finally:
        (out / _LOCK).unlink(missing_ok=True)
        lock.release()


def write_run(
    out: Path, manifest: Manifest, files: Iterable[tuple[str, bytes]], earlier: RunFolder | None
) -> Path | None:
    """Write the run. If it displaces earlier results, return the folder that now keeps them."""
    staging = out / _STAGING
    shutil.rmtree(staging, ignore_errors=True)
    private_folder(staging)
    digests = {}
    for name, content in files:
        _make_room(staging, name).write_bytes(content)
        digests[name] = digest_bytes(content)
    raw = manifest.model_dump(mode="json", exclude_defaults=True)
    raw |= {"format": manifest.format, "files": digests}
    (staging / MANIFEST).write_text(json.dumps({**raw, "seal": seal_of(raw)}))
    old_files = list(earlier.manifest.files) if earlier else []
    before = _results(earlier.manifest) if earlier else set()
    changed = before != _results(manifest)
    displaced = before - _results(manifest) or (changed and (out / AUDIT).exists())
    kept = _keep(earlier) if earlier and displaced else None
    # All is on the disk by now, so a full disk cannot leave a mixture of two runs.
    for name in (*digests, MANIFEST):
        if not _is_shareable(name):
            make_private(staging / name)
        (staging / name).replace(_make_room(out, name))
    # An audit is slow to make, and stays true for as long as the results stay the same.
    for name in (*(_DERIVED if changed else [REPORT]), *old_files):
        if name not in digests:
            (out / name).unlink(missing_ok=True)
    shutil.rmtree(staging)
    return kept


def check_destination(out: Path, benchmarks: Iterable[str]) -> RunFolder | None:
    """Refuse a folder that holds anything but an earlier run of these benchmarks."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Choose another --out.")
    if not (out / MANIFEST).is_file():
        visible = any(path.name[0] != "." for path in out.glob("*"))
        if visible and not (out / _STAGING).is_dir():
            raise InputError(f"{out} holds other files. Choose a new or empty folder for --out.")
        return None
    earlier = RunFolder(out)
    try:
        others = {board.benchmark for board in earlier.manifest.boards} - set(benchmarks)
    except DamagedRun as error:
        raise InputError(f"{error} Choose a new or empty folder for --out.") from None
    if others:
        raise InputError(f"{out} holds a run of {', '.join(sorted(others))}. Choose another --out.")
    return earlier


def _is_shareable(name: str) -> bool:
    return name == SUMMARY or name.startswith(f"{ARTEFACTS}/")


def _make_room(root: Path, name: str) -> Path:
    """The path of a file, whose folder now exists."""
    folder = (root / name).parent
    if not folder.is_dir():
        folder.mkdir()
        if not _is_shareable(name):
            make_private(folder)
    return root / name


def _results(manifest: Manifest) -> set[tuple[str, ...]]:
    return {
        (board.benchmark, board.variant, method.name, cell.key, cell.records)
        for board in manifest.boards
        for method in board.methods
        for cell in method.cells
        if cell.records
    }


def _keep(earlier: RunFolder) -> Path:
    manifest = earlier.manifest
    stamp = re.sub(r"\W", "", f"{manifest.provenance.created[:19]}_{manifest.seal[:6]}")
    kept = private_folder(earlier.path / _EARLIER) / stamp
    for name in (*manifest.files, *_DERIVED, MANIFEST):
        if (earlier.path / name).is_file():
            (kept / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(earlier.path / name, kept / name)
    return kept
