"""Adjusting p-values for the number of tests in their family."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from neurogauge.core.scores import Comparison, VariantComparison
from neurogauge.harness.statistics.uncertainty import holm

Test = TypeVar("Test", Comparison, VariantComparison)


def adjusted(tests: Iterable[Test], family_of: Callable[[Test], Hashable]) -> list[Test]:
    """Each test with its `p_adjusted`, family after family."""
    families = defaultdict(list)
    for test in tests:
        families[family_of(test)].append(test)
    return [
        test.model_copy(update={"p_adjusted": p})
        for family in families.values()
        for test, p in zip(family, holm([test.p for test in family]), strict=True)
    ]


def by_column(pair: Comparison) -> tuple[str, str]:
    """The pairs of methods on one test set and metric are one family."""
    return pair.test_set, pair.metric
