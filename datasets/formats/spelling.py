"""When two spellings mean the same person, category, column or number."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

Value = bool | int | float | str
"""A cell's value, as a benchmark file may give it."""

NO_VALUE = frozenset({"", "n/a", "n.a", "#n/a", "nan", "<na>", "#null!", ".", "-", "–", "—", "?"})
PERHAPS_NO_VALUE = frozenset({"na", "null", "none"})
"""Missing among numbers, but possibly the name of a site."""

_WHOLE = re.compile(r"(-?)0*([0-9]+)(?:[.,]0{1,2})?")
_DECIMAL = re.compile(r"-?[0-9]+[.,][0-9]+")
_UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.\d+")
_FULL_STOP = re.compile(r"(?<=[a-z])\.$")
_POINT_ZERO = re.compile(r"^(-?[0-9]+)[.,]0$")
_SUBJECT_PREFIX = re.compile(r"^sub[-_](?=.)")
_ID_COLUMN = re.compile(
    r"(participant|subject|subj|sub|patient|person|file|scan)(s|_?ids?)?|e?ids?"
)
_CONTROL = re.compile(r"(healthy.?)?controls?|healthy|hc|hv|cn|nc|ctrl?|ctl|con|td|tdc|normal")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{grouping} ']\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d+)?"
    )
    for mark, grouping in (".,", ",.")
}


def tidy(text: str) -> str:
    """The text without stray spaces, and with one form of each accent and of the minus sign."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("−", "-")
        text = text.replace("\u200b", "").replace("\ufeff", "")
    return " ".join(text.split())


@lru_cache(maxsize=2**14, typed=True)
def category_key(value: Value) -> str:
    """Equal for `Control ` and `control`, and for `1`, `01` and `1.0`."""
    text = _FULL_STOP.sub("", unicodedata.normalize("NFKC", tidy(str(value))).casefold())
    return whole[1] + whole[2] if (whole := _WHOLE.fullmatch(text)) else text


def id_key(value: Value) -> str:
    """Equal for `0040061`, `40061` and `sub-40061`. IDs never pass through a float."""
    return category_key(_SUBJECT_PREFIX.sub("", tidy(str(value)).casefold()))


@lru_cache(maxsize=2**16)
def column_key(name: str) -> str:
    """Equal for `Participant ID`, `participant_id` and R's `Participant.ID`."""
    return re.sub(r"[ _.-]+", "_", tidy(name).casefold().lstrip("# "))


def unify(cells: Iterable[str]) -> list[str]:
    """Each cell in the commonest spelling of its category."""
    cells = list(cells)
    counts = Counter(cells)
    spellings: dict[str, str] = {}
    for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)):
        spellings.setdefault(category_key(cell), _POINT_ZERO.sub(r"\1", cell))
    unified = {cell: spellings[category_key(cell)] for cell in counts}
    return [unified[cell] for cell in cells]


def parse_number(cell: str, mark: str) -> float | None:
    """The number that `cell` spells if `mark` is the decimal mark."""
    cell = unicodedata.normalize("NFKC", cell)
    if not _NUMBER[mark].fullmatch(cell):
        return None
    return float(re.sub(rf"[^{mark}\deE+-]", "", cell).replace(",", "."))


def reads_either_way(cell: str) -> bool:
    """Whether the cell is like `1,234`, which is about one or about a thousand."""
    return bool(_EITHER_WAY.fullmatch(cell))


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some of these cells prove to be in use."""
    proven = set()
    for cell in cells:
        if "." in cell or "," in cell:
            marks = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)]
            if len(marks) == 1:
                proven.add(marks[0])
    return proven


def value_key(value: Value) -> str:
    """As `category_key`, and equal for `0.5` and `0.50` too."""
    key = category_key(value)
    return key.rstrip("0").replace(",", ".") if _DECIMAL.fullmatch(key) else key


def is_unnamed(name: str) -> bool:
    """Whether a heading is blank, or is what pandas or R call a blank one."""
    return bool(_UNNAMED.fullmatch(name))


def looks_like_id_column(name: str) -> bool:
    return bool(_ID_COLUMN.fullmatch(column_key(name)))


def is_control(name: str) -> bool:
    """Whether a class is spelt like the healthy controls."""
    return bool(_CONTROL.fullmatch(category_key(name)))
