"""A loader's access to the disk."""

import glob
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from neurogauge.core.arrays import Array
from neurogauge.core.errors import InputError
from neurogauge.core.files import stamp

Stamp = list[int] | None


@dataclass
class Workspace:
    """Finds a loader's files and remembers them, so that a cached dataset notices any change.

    Every file that a loader reads must come from `file` or `glob`.
    """

    base: Path
    """The folder that relative paths start from."""
    scratch: Path
    stamps: dict[str, Stamp] = field(default_factory=dict)
    matches: dict[str, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.base = self.base.absolute()

    def file(self, name: str | Path) -> Path:
        path = self.base / Path(name).expanduser()
        if not path.is_file():
            raise InputError(f"{path}: no such file.")
        self.stamps[str(path)] = stamp(path)
        return path

    def glob(self, pattern: str) -> list[Path]:
        """The files that match, sorted. `**` crosses folders."""
        whole = str(Path(glob.escape(str(self.base)), Path(pattern).expanduser()))
        self.matches[whole] = _match(whole)
        return [self.file(name) for name in self.matches[whole]]

    def files(self, patterns: Iterable[str]) -> list[Path]:
        """Each named file, or the matches of a name with wildcards, once."""
        paths = []
        for pattern in patterns:
            found = self.glob(pattern) if glob.has_magic(pattern) else []
            paths += found or [self.file(pattern)]
        return list(dict.fromkeys(paths))

    def allocate(self, name: str, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
        """A zeroed array on disk, for a block too large to build in memory."""
        number = len(list(self.scratch.glob("allocated-*")))  # modalities may share block names
        path = self.scratch / f"allocated-{number}-{name}.npy"
        array = np.lib.format.open_memmap(path, "w+", dtype, shape)
        # Writing to a sparse map on a full disk is a bus error, so look first.
        if shutil.disk_usage(self.scratch).free < array.nbytes:
            raise InputError(
                f"The cache needs {array.nbytes / 2**30:.1f} GB more for this dataset. "
                "Free some space, or move the cache with NEUROGAUGE_CACHE."
            )
        return array

    def unchanged(self) -> bool:
        return all(stamp(name) == known for name, known in self.stamps.items()) and all(
            _match(pattern) == names for pattern, names in self.matches.items()
        )


def _match(pattern: str) -> list[str]:
    names = glob.glob(pattern, recursive=True)  # noqa: PTH207
    return sorted(name for name in names if Path(name).is_file())
