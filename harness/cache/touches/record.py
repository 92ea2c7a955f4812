"""The state of all that some work touched, and how it differs from the state now."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path

from neurogauge.core.digests import checksum_file, digest
from neurogauge.core.files import stamp
from neurogauge.core.models import Model
from neurogauge.harness.cache.store import Cache
from neurogauge.harness.plugins.user_code import current_digest, forget_bytecode

Seen = tuple[str | None, list[int] | None]
"""A file's digest or checksum, and the stamp that spares reading it again."""

WORKING_FOLDER = "the working folder"
VARIABLE_NAMES = "the set of environment variables"


class Touches(Model):
    modules: dict[str, dict[str, Seen]] = {}
    """Installed modules, by their folder on `sys.path` and their path within it."""
    missing_modules: list[str] = []
    files: dict[str, Seen] = {}
    listings: dict[str, str | None] = {}
    exists: dict[str, bool] = {}
    variables: dict[str, str] = {}
    """Digests, since a value may be a secret."""
    unseen: str = ""
    """What it did whose effects cannot be seen, which rules out any reuse."""

    def as_json(self) -> bytes:
        # A path need not be valid text, which pydantic's own JSON insists on.
        return json.dumps(self.model_dump(exclude_defaults=True), sort_keys=True).encode()

    def joined(self, other: "Touches") -> "Touches":
        if other == NO_TOUCHES:
            return self
        return Touches(**{name: _join(mine, getattr(other, name)) for name, mine in self})

    def changes(self, variables: Mapping[str, str]) -> Iterator[str]:
        """`variables` is the environment in which the work would run now."""
        if self.unseen:
            yield self.unseen
        for name, known in self.variables.items():
            if variable_digest(name, variables) != known:
                yield f"changed: {name}"
        paths = [
            *(path for path, known in self.exists.items() if (stamp(path) is not None) != known),
            *(path for path, known in self.listings.items() if listing_digest(path) != known),
            *(
                path
                for path, (known, then) in self.files.items()
                if stamp(path) != then and current_digest(path) != known
            ),
            *(path for root, files in self.modules.items() for path in _edited(root, files)),
        ]
        for path in paths:
            forget_bytecode(path)
        yield from (f"changed: {Path(*Path(path).parts[-2:])}" for path in paths)
        for name in self.missing_modules:
            if (found := PathFinder.find_spec(name)) and found.origin:
                yield f"changed: {name} is now installed"


NO_TOUCHES = Touches()


def first_change(cache: Cache, touches: str, variables: Mapping[str, str]) -> str:
    """How the touches stored under this digest are out of date. Empty if they are not."""
    if (content := cache.get(touches)) is None:
        return "damaged in the cache"
    return next(Touches.model_validate(json.loads(content)).changes(variables), "")


def variable_digest(name: str, variables: Mapping[str, str]) -> str:
    if name == WORKING_FOLDER:
        return digest(Path.cwd())
    return digest(sorted(variables) if name == VARIABLE_NAMES else variables.get(name))


def listing_digest(path: str) -> str | None:
    with suppress(OSError, ValueError):
        return digest(sorted(set(os.listdir(path)) - {"__pycache__"}))  # noqa: PTH208
    return None


def module_checksum(path: str) -> Seen:
    now = stamp(path)
    return (_checksum_as_of(path, *now) if now else None), now


@cache
def _checksum_as_of(path: str, *_stamp: int) -> str | None:
    with suppress(OSError):
        return str(checksum_file(Path(path)))
    return None


def _edited(root: str, files: dict[str, Seen]) -> Iterator[str]:
    """Each file is sought where an import would find it now, which may be another environment."""
    roots: dict[str, list[str]] = {}
    for name, (known, then) in files.items():
        if (top := name.partition("/")[0]) not in roots:
            roots[top] = [other for other in sys.path if other and stamp(f"{other}/{top}")]
        for other in (*roots[top], root):
            if now := stamp(path := f"{other}/{name}"):
                break
        if now != then and module_checksum(path)[0] != known:
            yield path


def _join(mine: object, other: object) -> object:
    if isinstance(mine, dict) and isinstance(other, dict):
        return other | mine
    if isinstance(mine, list) and isinstance(other, list):
        return sorted({*mine, *other})
    return mine or other
