"""Names and verdicts as a sentence gives them."""

from collections.abc import Iterable


def listed(names: Iterable[str]) -> str:
    *first, last = list(names) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def in_words(test_set: str) -> str:
    """A test set's name, for a sentence."""
    usual = {"test": "the main test set", "held-out": "the held-out participants"}
    return usual.get(test_set, f"the test set “{test_set}”")


def verdict_of(number: int, verdict: str) -> str:
    """The verdict as it is said of so many findings."""
    return verdict if number == 1 else verdict.replace("depends", "depend")
