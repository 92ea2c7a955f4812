"""How numbers read wherever a person sees them."""

from collections.abc import Iterable

from neurogauge.core.scores import Comparison, MetricCard, Score
from neurogauge.core.summary import Cost, Entry

UNDEFINED = "undefined"
_ROUNDING = 1e-9


def decimals_for(values: Iterable[float | None]) -> int:
    """Three decimals for scores; fewer for large numbers and for those that were rounded."""
    known = [value for value in values if value is not None]
    largest = max(map(abs, known), default=0)
    most = 3 if largest < 10 else 2 if largest < 100 else 1 if largest < 1000 else 0
    return next((d for d in range(most) if all(round(v, d) == v for v in known)), most)


def number(value: float, decimals: int = 3) -> str:
    """A value too small for `decimals`, such as a p-value, keeps its magnitude."""
    if decimals >= 3 and 1e-300 < abs(value) < 0.0005:
        return f"{value:.1e}"
    return f"{value:z.{decimals}f}"


def fixed(value: float | None, sign: str = "") -> str:
    if value is None:
        return UNDEFINED
    if _ROUNDING < abs(value) < 0.0005:  # an error in a target with small units is not zero
        return f"{value:{sign}.1e}"
    if abs(value) <= _ROUNDING:
        sign = ""
    return f"{value:{sign}z.{3 if abs(value) < 10 else 2 if abs(value) < 100 else 1}f}"


def with_unit(value: float | None, metric: MetricCard) -> str:
    return f"{fixed(value)} {metric.target_unit}".rstrip()


def interval(estimate: Score | Comparison) -> str:
    if estimate.low is None or estimate.high is None:
        return ""
    return f"{fixed(estimate.low)} to {fixed(estimate.high)}"


def with_interval(score: Score | None) -> str:
    if score is None:
        return ""
    span = interval(score)
    return f"{fixed(score.value)} ({span})" if span else fixed(score.value)


def p_value(p: float | None) -> str:
    if p is None:
        return ""
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def p_is(p: float | None) -> str:
    text = p_value(p)
    return text and (f"p {text}" if text.startswith("<") else f"p = {text}")


def duration(seconds: float) -> str:
    if seconds < 0.001:
        return "< 1 ms"
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def memory(megabytes: float) -> str:
    return f"{megabytes:.0f} MB" if megabytes < 1000 else f"{megabytes / 1000:.1f} GB"


def timing(cost: Cost, entry: Entry) -> str:
    """Whether the cost was measured in this run. A failed cell has no cost, and is never cached."""
    if cost.fresh_cells >= entry.cells - len(entry.failures):
        return "fresh"
    return "partly cached" if cost.fresh_cells else "cached"


def count(n: int, noun: str, plural: str = "") -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"
