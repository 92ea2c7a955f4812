"""For each grid: which choice matters, the best few, and how optimistic the best is."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from neurogauge.core.errors import some
from neurogauge.core.figures import AnyFigure, Forest, Section, Table
from neurogauge.core.kinds import SectionKind, WarningKind
from neurogauge.core.numbers import fixed, with_interval
from neurogauge.core.scores import Score, in_sentence
from neurogauge.core.summary import MethodCard
from neurogauge.harness.statistics.analysis import overall_scores
from neurogauge.harness.statistics.uncertainty import holm
from neurogauge.harness.statistics.variance import ALPHA
from neurogauge.harness.summary.evidence import Evidence
from neurogauge.harness.summary.grids import Effect, choice_effects, nested_choice
from neurogauge.harness.summary.wording import effect_span, titled

_BEST_FEW = 5
_OPTIMISM = (
    "The top score of {count} pipelines is optimistic, because the same people were used to pick "
    "it and to score it."
)
_NESTED = (
    " The nested choice picks a pipeline in each fold on that fold's training participants alone, "
    "so its score is what to expect from trying them all. Report that one."
)


def sections(evidence: Evidence) -> Iterator[Section]:
    grids: dict[tuple[str, bool], list[MethodCard]] = {}
    for card in (entry.method for entry in evidence.entries):
        if card.grid and card.name in evidence.study.cells:
            grids.setdefault((card.grid, card.transductive), []).append(card)
    for (name, transductive), cards in grids.items():
        if len(cards) > 1:
            details = [name if len(grids) > 1 else "", "transductive" if transductive else ""]
            yield _section(evidence, cards, titled("Which choice matters?", *details))


def _section(evidence: Evidence, cards: Sequence[MethodCard], title: str) -> Section:
    study, names = evidence.study, [card.name for card in cards]
    metric, chosen = study.task.metrics[0], nested_choice(study, names)
    nested = overall_scores(
        replace(study, task=replace(study.task, metrics=(metric,)), cells={"nested": chosen})
    )
    paragraphs: list[str] = []
    figures: list[AnyFigure] = []
    for test_set, records in evidence.records.items():
        where = test_set if len(evidence.records) > 1 else ""
        if effects := list(choice_effects(cards, records, metric)):
            adjusted = _adjusted(effects)
            paragraphs.append(titled(where, _answer(effects, adjusted, metric.title)))
            figures.append(
                _forest(effects, adjusted, titled("Effect of each choice", where), evidence)
            )
        best = [score for score in evidence.ranked(test_set) if score.method in names][:_BEST_FEW]
        honest = [score for score in nested if score.test_set == test_set]
        if best and honest and best[0] == evidence.ranked(test_set)[0]:
            text = f"The nested choice among them scores {with_interval(honest[0])}."
            warning = f"{_OPTIMISM.format(count=len(cards))} {text}"
            evidence.warn(WarningKind.OPTIMISM, titled(where, warning))
        if best:
            picks = Counter(cell.method for cell in chosen)
            figures.append(
                _best(best, honest, picks, titled("The best pipelines", where), metric.title)
            )
    optimism = _OPTIMISM.format(count=len(cards)) + (_NESTED if chosen else "")
    return Section(
        title=title,
        kind=SectionKind.GRID,
        question=title if paragraphs else "",
        paragraphs=[*paragraphs, optimism],
        figures=figures,
    )


def _adjusted(effects: Sequence[Effect]) -> list[float | None]:
    """Where a place has two options, their effects are one test with its sign turned."""
    options = Counter(effect.place for effect in effects)
    tests = [(e.place, e.option if options[e.place] > 2 else "") for e in effects]
    raw = {test: effect.difference.p for test, effect in zip(tests, effects, strict=True)}
    adjusted = dict(zip(raw, holm(list(raw.values())), strict=True))
    return [adjusted[test] for test in tests]


def _answer(effects: Sequence[Effect], adjusted: Sequence[float | None], metric: str) -> str:
    places = list(dict.fromkeys(effect.place for effect in effects))
    clear = [e for e, p in zip(effects, adjusted, strict=True) if p is not None and p < ALPHA]
    if not clear:
        return f"No choice of {' or '.join(places)} has an effect that these data can show."
    largest = max(clear, key=lambda effect: abs(effect.difference.value))
    unclear = [place for place in places if place not in {effect.place for effect in clear}]
    side = "higher" if largest.difference.value > 0 else "lower"
    return (
        f"The {largest.place} matters most: with {largest.option}, {in_sentence(metric)} is "
        f"{fixed(abs(largest.difference.value))} {side} than the mean of the other options."
        + (f" No effect could be shown for the choice of {some(unclear)}." if unclear else "")
    )


def _forest(
    effects: Sequence[Effect], adjusted: Sequence[float | None], title: str, evidence: Evidence
) -> Forest:
    metric = evidence.study.task.metrics[0]
    return Forest(
        title=title,
        caption="Each option minus the other options in its place, paired and averaged over the "
        "rest of the grid, with 95% intervals. The p-values are adjusted for the number of options."
        + ("" if metric.higher_is_better else " Lower is better."),
        spans=[
            effect_span(f"{effect.place}: {effect.option}", effect.difference, p)
            for effect, p in zip(effects, adjusted, strict=True)
        ],
        label=f"Difference in {in_sentence(metric.title)}",
        zero=True,
    )


def _best(
    best: Sequence[Score], nested: Sequence[Score], picks: Counter[str], title: str, metric: str
) -> Table:
    rows: list[list[str | int | float | None]] = [
        [score.method, with_interval(score), f"{picks[score.method]} of {picks.total()}"]
        for score in best
    ]
    rows += [["Nested choice", with_interval(score), None] for score in nested]
    columns = ["Pipeline", metric, "Fits that chose it"][: 3 if nested else 2]
    shown = [row[: len(columns)] for row in rows]
    return Table(title=title, caption="With 95% intervals.", columns=columns, rows=shown)
