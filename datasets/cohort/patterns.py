"""The `files` pattern: a glob in which `{id}`, `{session}`, `{site}` and `{label}` may stand."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Self

from neurogauge.core.errors import InputError
from neurogauge.datasets.workspace import Workspace

FIELDS = ("id", "session", "site", "label")

_PIECE = re.compile(r"(\{(?:id|session|site|label)\}|\*\*/|\*\*|\*|\?|\[[^/]+?\])")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_WORD_EDGE = r"(?:(?<![^\W_])|(?![^\W_]))"
_MASK = re.compile(r"mask(?![a-z])", re.IGNORECASE)


class FilePattern:
    """Beside a `*`, a field must be a whole word, so that `1` is not found in `10`."""

    def __init__(self, text: str, values: Mapping[str, Iterable[str]] | None = None) -> None:
        """`values` holds what each field is known to take, which may be several words."""
        self.text, self._values = text, values or {}
        self._pieces = [part for part in _PIECE.split(Path(text).expanduser().as_posix()) if part]
        self._last = {piece: at for at, piece in enumerate(self._pieces)}
        at = self._last.get("{id}", 0)
        parts = [self._translate(index) for index in range(len(self._pieces))]
        self._whole = re.compile("".join(parts))
        self._head, self._tail = (re.compile("".join(end)) for end in (parts[:at], parts[at + 1 :]))
        self._is_loose = self._is_star(at - 1), self._is_star(at + 1)

    @classmethod
    def with_id(cls, text: str, values: Mapping[str, Iterable[str]] | None = None) -> Self:
        if "{id}" not in text:
            raise InputError(f"files = '{text}' needs {{id}} where the participant's ID stands.")
        return cls(text, values)

    def find(self, workspace: Workspace) -> tuple[dict[str, Path], int]:
        """The matching files by name, without masks, and the number of masks."""
        paths = workspace.glob(re.sub(r"\**(\{(id|session|site|label)\}\**)+", "*", self.text))
        if not paths:
            raise InputError(f"No file in {workspace.base} matches '{self.text}'.")
        data = [path for path in paths if not _MASK.search(path.name)]
        if not data or _MASK.search(Path(self.text).name):
            data = paths
        base = "" if self._pieces[0].startswith("/") else f"{workspace.base.as_posix()}/"
        names = {path.as_posix().removeprefix(base.replace("//", "/")): path for path in data}
        return names, len(paths) - len(data)

    def fields(self, name: str) -> dict[str, str] | None:
        """What the name holds in each field, where no table says which IDs to expect."""
        return match.groupdict() if (match := self._whole.fullmatch(name)) else None

    def readings(self, name: str) -> Iterator[tuple[tuple[int, int], dict[str, str]]]:
        """Each place where the ID may lie, and what the other fields then hold."""
        starts, ends = (
            [at for at in range(len(name) + 1) if not (loose and _inside_word(name, at))]
            for loose in self._is_loose
        )
        tails = {end: tail for end in ends if (tail := self._tail.fullmatch(name, end))}
        for start in starts:
            if head := self._head.fullmatch(name, 0, start):
                for end, tail in tails.items():
                    if end > start and "/" not in name[start:end]:
                        yield (start, end), head.groupdict() | tail.groupdict()

    def _translate(self, at: int) -> str:
        piece = self._pieces[at]
        if not _PIECE.fullmatch(piece):
            return re.escape(piece)
        if piece in _WILDCARDS:
            return _WILDCARDS[piece]
        if piece.startswith("["):
            return re.sub(r"^\[!", "[^", piece.replace("[[", r"[\["))
        if self._last[piece] != at:
            return _WILDCARDS["*"]
        field = piece.strip("{}")
        known = sorted(filter(None, set(self._values.get(field, ()))), key=len, reverse=True)
        choices = "|".join([*map(re.escape, known), "(?:sub[-_]|ses-)?[^/]+?"])
        before, after = (_WORD_EDGE if self._is_star(near) else "" for near in (at - 1, at + 1))
        return f"{before}(?P<{field}>(?i:{choices})){after}"

    def _is_star(self, at: int) -> bool:
        if not 0 <= at < len(self._pieces):
            return False
        return self._pieces[at] in ("*", "**")


def find_tables(patterns: Iterable[str], workspace: Workspace) -> dict[Path, str]:
    """The tables that `participants` names, and the site that each one's path names, if any."""
    tables = {}
    for text in patterns:
        if "{site}" in text:
            pattern = FilePattern(text)
            for name, path in pattern.find(workspace)[0].items():
                tables[path] = (pattern.fields(name) or {}).get("site", "")
        else:
            tables |= dict.fromkeys(workspace.files([text]), "")
    return tables


def _inside_word(name: str, at: int) -> bool:
    return 0 < at < len(name) and name[at - 1 : at + 1].isalnum()
