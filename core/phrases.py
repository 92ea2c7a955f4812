"""Names as a sentence lists them."""

from collections.abc import Iterable


def listed(names: Iterable[str]) -> str:
    *first, last = list(names) or [""]
    return f"{', '.join(first)} and {last}" if first else last
