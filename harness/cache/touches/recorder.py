"""Recording what the cell that is running touches."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from types import FrameType
from typing import Any

from neurogauge.core.files import stamp
from neurogauge.harness.cache.store import Cache
from neurogauge.harness.cache.touches import hooks
from neurogauge.harness.cache.touches.callers import Caller, find_caller
from neurogauge.harness.cache.touches.modules import LoadedModules, own_shared_libraries
from neurogauge.harness.cache.touches.record import (
    NO_TOUCHES,
    WORKING_FOLDER,
    Touches,
    listing_digest,
    variable_digest,
)
from neurogauge.harness.plugins.user_code import current_digest

_NO_INPUT = ("/proc/", "/sys/", "/dev/", f"{sys.base_prefix}/lib/python3")
_IN_BULK = ("__iter__", "copy")


@dataclass
class _Notes:
    """Each thing's state when it was first touched."""

    stamps: dict[str, list[int] | None] = field(default_factory=dict)
    listings: dict[str, str | None] = field(default_factory=dict)
    exists: dict[str, bool] = field(default_factory=dict)
    variables: set[str] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)
    unseen: str = ""


class Recorder:
    def __init__(self) -> None:
        self.variables = dict(os.environ)
        """As the process found them."""
        self._modules = LoadedModules()
        self._lasting, self._cell, self._adopted = _Notes(), _Notes(), NO_TOUCHES
        self._written: set[str] = set()
        self._watching = self._hooked = False
        self._thread = threading.local()

    @contextmanager
    def cell(self, watched: bool) -> Iterator[None]:
        """Only a cell that runs other code than ours needs to be `watched`, which slows it."""
        self._modules.update(in_cell=False)
        self._cell, self._adopted, self._written = _Notes(), NO_TOUCHES, set()
        if watched and not self._hooked:
            hooks.install(self._listen)
            self._hooked = True
        self._watching = watched
        try:
            yield
        finally:
            self._watching = False

    @contextmanager
    def looking_away(self) -> Iterator[None]:
        """For the harness's own reading, in the middle of a cell."""
        before, self._thread.away = getattr(self._thread, "away", False), True
        try:
            yield
        finally:
            self._thread.away = before

    def libraries(self, cache: Cache) -> list[str]:
        """The digests, in the cache, of the touches of every library loaded so far."""
        with self.looking_away():
            self._modules.update(in_cell=True)
            return [_put(cache, batch) for batch in self._modules.batches]

    def own(self) -> Touches:
        """All else that this cell has touched so far."""
        if not self._watching:
            return self._adopted
        with self.looking_away():
            for file in (*self._modules.update(in_cell=True), *own_shared_libraries()):
                self._note_path("source", file, self._cell)
            lasting = self._touches(self._lasting)
            return self._touches(self._cell).joined(lasting).joined(self._adopted)

    def adopt(self, touches: Touches) -> None:
        """The cell uses the output of work that touched these."""
        self._adopted = self._adopted.joined(touches)

    def _listen(self, touch: hooks.Touch, subject: Any, frame: FrameType | None) -> None:
        away = getattr(self._thread, "away", False)
        if self._watching and not away and isinstance(subject, str | bytes | os.PathLike):
            with self.looking_away():
                self._note(touch, os.fsdecode(subject), frame)

    def _note(self, touch: hooks.Touch, subject: str, frame: FrameType | None) -> None:
        anyone = touch in ("source", "write")
        caller = Caller(False, False) if anyone else find_caller(frame, touch == "import")
        if caller is None:
            return
        notes = self._lasting if caller.lasting else self._cell
        if touch not in ("variable", "import", "unseen"):
            self._note_path(touch, subject, notes)
        elif not caller.direct:
            return
        elif touch == "import":
            notes.imports.add(subject)
        elif touch == "unseen":
            if not caller.lasting:  # packages often ask the system about itself
                notes.unseen = subject
        elif not (caller.lasting and frame and frame.f_code.co_name in _IN_BULK):
            notes.variables.add(subject)

    def _note_path(self, touch: hooks.Touch, given: str, notes: _Notes) -> None:
        path = str(Path(given).absolute())
        no_input = path.startswith(_NO_INPUT) and "-packages/" not in path
        if no_input or "__pycache__" in path:
            return
        if touch == "write":
            self._written.add(path)
        elif not self._is_own_output(path):
            if touch in ("maybe read", "source") and not os.path.isfile(path):  # noqa: PTH113
                return
            if touch == "list":
                notes.listings.setdefault(path, listing_digest(path))
            elif touch == "seek":
                notes.exists.setdefault(path, stamp(path) is not None)
            else:
                notes.stamps.setdefault(path, stamp(path))
            if not given.startswith("/"):
                notes.variables.add(WORKING_FOLDER)

    def _is_own_output(self, path: str) -> bool:
        written = self._written
        return bool(written) and not written.isdisjoint((path, *map(str, Path(path).parents)))

    def _touches(self, notes: _Notes) -> Touches:
        return Touches(
            files={
                path: (current_digest(path) if stamp(path) == then else "changed", then)
                for path, then in sorted(notes.stamps.items())
            },
            listings=notes.listings,
            exists=notes.exists,
            variables={name: variable_digest(name, self.variables) for name in notes.variables},
            missing_modules=sorted(notes.imports - sys.modules.keys()),
            unseen=notes.unseen,
        )


RECORDER = Recorder()


@lru_cache(maxsize=256)
def _put(cache: Cache, content: bytes) -> str:
    return cache.put(content)
