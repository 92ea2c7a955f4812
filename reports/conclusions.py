"""What a ranking shows about its best method, in words."""

from collections.abc import Iterator

from neurogauge.reports.numbers import fixed, with_unit
from neurogauge.reports.ranking import Ranking


def versus_chance(ranking: Ranking) -> Iterator[str]:
    test = ranking.against_chance.get(ranking.best.name) if ranking.best else None
    if test is None or test.is_chance:
        return
    verdict = "is better than" if test.beats_chance else "is not shown to be better than"
    gap = f": its lead is {fixed(test.lead)} (95% interval {fixed(test.low)} to {fixed(test.high)})"
    level = with_unit(test.level, ranking.metric)
    yield f"It {verdict} chance ({level}){gap if test.paired else ''}."


def what_would_settle(ranking: Ranking, tied: list[str]) -> Iterator[str]:
    """For the closest rival that differs from the best at all."""
    best = ranking.best.name if ranking.best else None
    pairs = (
        p for p in ranking.comparisons if p.method == best and p.other in tied and p.difference
    )
    pair = next(pairs, None)
    if pair is None or pair.detectable is None or ranking.board.task.unit != "participant":
        return
    gap = with_unit(abs(pair.difference or 0), ranking.metric)
    sentence = f"Its lead over {pair.other} is {gap}, and these data could reliably have shown "
    sentence += f"one of {fixed(pair.detectable)}"
    if pair.n_needed:
        sites = ", at proportionally more sites," if pair.wins is not None else ""
        noun = ranking.board.cohort.row_noun
        sentence += f"; about {pair.n_needed:,} {noun}s{sites} would settle it"
    yield f"{sentence}."
