"""Is the best method's lead real? One answer from its paired tests and its test against chance."""

from collections.abc import Iterator, Sequence

from neurogauge.core.numbers import fixed, with_unit
from neurogauge.core.phrases import listed
from neurogauge.reports.ranking import Ranking
from neurogauge.reports.scanner import Answer, outlasts_luck, row_noun, within_luck

_NAMED = 4
_LAST_DIGIT = 0.001


def lead_answer(ranking: Ranking) -> Answer | None:
    """None where there is neither a rival nor a test against chance."""
    tied, untested = _rivals(ranking, "tied"), _rivals(ranking, "untested")
    sentences = [*among_rivals(ranking, "It"), *_versus_chance(ranking)]
    sentences += _what_would_settle(ranking, tied)
    if not sentences:
        return None
    clear = not tied and not untested and not doubts_chance(ranking)
    return Answer("yes" if clear else "can't tell", " ".join(sentences))


def among_rivals(ranking: Ranking, subject: str) -> Iterator[str]:
    tied, behind, untested = (_rivals(ranking, kind) for kind in ("tied", "behind", "untested"))
    if tied:
        ahead = f", and is ahead of {_named(behind)}" if behind else ""
        chance = (row.name for row in ranking.rows if row.entry.method.use == "chance")
        unnamed = ", chance included" if len(tied) > _NAMED and set(chance) & set(tied) else ""
        yield f"{subject} cannot be told from {_named(tied)}{unnamed}{ahead}."
    elif behind:
        everyone = len(behind) > 1 and not untested
        yield f"{subject} is ahead of {'every other method' if everyone else _named(behind)}."
    if untested:
        yield f"{subject} could not be tested against {_named(untested)}."


def doubts_chance(ranking: Ranking) -> bool:
    """Whether the best method may be no better than chance."""
    test = ranking.against_chance.get(ranking.best.name) if ranking.best else None
    if test is None:
        return False
    return not (test.beats_chance and outlasts_luck(test.lead, test.low, ranking.tried))


def _rivals(ranking: Ranking, standing: str) -> list[str]:
    blind = {name for name, test in ranking.against_chance.items() if test.is_chance}
    return [name for name, own in ranking.rivals.items() if own == standing and name not in blind]


def _named(methods: Sequence[str]) -> str:
    return listed(methods) if len(methods) <= _NAMED else f"{len(methods)} other methods"


def _versus_chance(ranking: Ranking) -> Iterator[str]:
    test = ranking.against_chance.get(ranking.best.name) if ranking.best else None
    if test is None or test.is_chance:
        return
    chance = f"chance ({with_unit(test.level, ranking.metric)})"
    span = f"95% interval {fixed(test.low)} to {fixed(test.high)}"
    if not test.beats_chance:
        gap = f": the gap is {fixed(test.lead)} ({span})" if test.paired else ""
        yield f"It is not shown to be better than {chance}{gap}."
    elif doubts_chance(ranking):
        yield f"It is above {chance}, {within_luck(ranking)}."
    else:
        gap = f" by {fixed(test.lead)} ({span})" if test.paired else ""
        yield f"It is better than {chance}{gap}."


def _what_would_settle(ranking: Ranking, tied: list[str]) -> Iterator[str]:
    """For the closest rival that differs from the best at all."""
    best = ranking.best.name if ranking.best else None
    pairs = (
        p for p in ranking.comparisons if p.method == best and p.other in tied and p.difference
    )
    pair = next(pairs, None)
    if pair is None or pair.detectable is None or ranking.board.task.unit != "participant":
        return
    gap = with_unit(abs(pair.difference or 0), ranking.metric)
    if abs(pair.difference or 0) < _LAST_DIGIT <= pair.detectable:
        gap = f"under {with_unit(_LAST_DIGIT, ranking.metric)}"
    yield (
        f"Its lead over {pair.other} is {gap}, and these data can reliably show only a lead of "
        f"{fixed(pair.detectable)} or more."
    )
    if pair.n_needed:
        sites = ", at proportionally more sites," if pair.wins is not None else ""
        yield f"About {pair.n_needed:,} {row_noun(ranking.board)}{sites} would settle it."
