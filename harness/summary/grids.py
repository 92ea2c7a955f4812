"""What a grid of pipelines says: the effect of each choice, and the score of choosing honestly."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from neurogauge.core.summary import MethodCard
from neurogauge.harness.statistics.contrast import contrast
from neurogauge.harness.statistics.records import Records
from neurogauge.harness.statistics.study import CellResult, Study
from neurogauge.harness.statistics.uncertainty import Difference
from neurogauge.harness.tasks.task import Fold, Metric


@dataclass(frozen=True)
class Effect:
    """Pipelines with `option` in `place`, minus the same pipelines with each other option."""

    place: str
    option: str
    difference: Difference


def choice_effects(
    cards: Sequence[MethodCard], records: Mapping[str, Records], metric: Metric
) -> Iterator[Effect]:
    """A pipeline counts only if its counterparts with every other option were scored too."""
    scored = [card for card in cards if card.name in records]
    for place in dict.fromkeys(place for card in scored for place in card.choices):
        options = list(dict.fromkeys(card.choices.get(place, "") for card in scored))
        alike: dict[tuple[str, ...], dict[str, Records]] = defaultdict(dict)
        for card in scored:
            rest = tuple(step for other, step in card.choices.items() if other != place)
            alike[rest][card.choices.get(place, "")] = records[card.name]
        whole = [same for same in alike.values() if len(same) == len(options) > 1]
        for option in options if whole else ():
            others = [one for same in whole for name, one in same.items() if name != option]
            if found := contrast([same[option] for same in whole], others, metric):
                yield Effect(place, option, found)


def nested_choice(study: Study, methods: Sequence[str]) -> list[CellResult]:
    """For each fold and seed, the cell of the method that did best on that fold's inner folds.

    Each keeps its own method's name. There are none unless every cell has an inner score.
    """
    sign = 1 if study.participants.classes else -1  # AUC, or an error
    seeds = max((sorted({cell.seed for cell in study.cells[name]}) for name in methods), key=len)
    rivals: dict[tuple[Fold, int], list[tuple[float, CellResult]]] = defaultdict(list)
    for name in methods:
        seeded = len({cell.seed for cell in study.cells[name]}) > 1
        for cell in study.cells[name]:
            if (inner := cell.load_artefacts().get("inner_score")) is None:
                return []
            for seed in [cell.seed] if seeded else seeds:
                rivals[cell.fold, seed].append((sign * float(inner), replace(cell, seed=seed)))
    return [max(cells, key=lambda pair: pair[0])[1] for cells in rivals.values()]
