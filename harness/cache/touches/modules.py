"""The modules that a process has loaded."""

import sys
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from neurogauge.harness.cache.touches.record import Seen, Touches, module_checksum
from neurogauge.harness.plugins.user_code import is_installed, user_place

_STATUS = Path("/proc/self/status")


class LoadedModules:
    """A library stays loaded, so it counts for the cell that imported it and for all later ones."""

    def __init__(self) -> None:
        self.batches: list[bytes] = []
        """`Touches` of the libraries, which many cells share."""
        self._known: set[str] = set()
        self._roots = sorted(filter(None, sys.path), key=len, reverse=True)

    def update(self, in_cell: bool) -> list[str]:
        """Add the new libraries to `batches`, and return the files of the user's own modules."""
        own = []
        found: dict[str, dict[str, Seen]] = defaultdict(dict)
        for name in sorted(sys.modules.keys() - self._known):
            file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
            if in_cell and user_place(name):
                own += [file] if file else []
                continue
            self._known.add(name)
            if isinstance(file, str) and not _in_every_key(name):
                root = next((root for root in self._roots if file.startswith(f"{root}/")), "")
                found[root][file[len(root) + 1 :]] = module_checksum(file)
        if found:
            self.batches.append(Touches(modules=found).as_json())
        return own


def own_shared_libraries() -> frozenset[str]:
    """Compiled code that the user built, however it came to be loaded. Only Linux tells."""
    with suppress(OSError):
        _, _, rest = _STATUS.read_bytes().partition(b"VmLib:")
        return _mapped_libraries(rest.partition(b"\n")[0] or object())
    return frozenset()


@lru_cache(maxsize=1)
def _mapped_libraries(_size_of_all_code: object) -> frozenset[str]:
    """Listing the maps takes as long as a small cell, so it waits until more code is loaded."""
    lines = Path("/proc/self/maps").read_text(errors="surrogateescape").splitlines()
    files = {line[line.index("/") :] for line in lines if " r-xp " in line and "/" in line}
    system = ("/usr/", "/lib", f"{sys.base_prefix}/", f"{sys.prefix}/")
    return frozenset(file for file in files if not (file.startswith(system) or is_installed(file)))


def _in_every_key(module: str) -> bool:
    package = module.partition(".")[0]
    return (
        package in ("neurogauge", "__main__", "__mp_main__") or package in sys.stdlib_module_names
    )
