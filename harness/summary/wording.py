"""The rows of a forest plot, and figures' titles."""

from typing import TYPE_CHECKING

from neurogauge.core.figures import Span
from neurogauge.core.numbers import fixed, p_is
from neurogauge.core.scores import Comparison, VariantComparison

if TYPE_CHECKING:
    from neurogauge.harness.statistics.uncertainty import Difference


def effect_span(
    name: str, effect: "Difference | Comparison | VariantComparison", p: float | None
) -> Span:
    value = (
        (effect.difference or 0.0)
        if isinstance(effect, Comparison | VariantComparison)
        else effect.value
    )
    note = ", ".join(filter(None, [fixed(value, "+"), p_is(p)]))
    return Span(name, value, effect.low, effect.high, note)


def titled(title: str, *details: str) -> str:
    """A title, with whichever details are needed to tell it from others."""
    return ": ".join(filter(None, [title, ", ".join(filter(None, details))]))
