"""A board's topics in the order of a reader's questions, and which of them start unfolded."""

from collections.abc import Iterable
from typing import NamedTuple

from neurogauge.core.kinds import SectionKind
from neurogauge.reports.topics.topic import OwnKind, Topic

_QUESTIONS: dict[str, tuple[SectionKind | OwnKind, ...]] = {
    "Which differences matter?": (
        SectionKind.GRID,
        SectionKind.VARIANTS,
        SectionKind.STACK,
        SectionKind.LEARNING_CURVE,
        OwnKind.COMPARISONS,
    ),
    "Does it hold up?": (OwnKind.SITES, SectionKind.AUDIT, SectionKind.SUBGROUPS),
    "Where does it go wrong?": (
        SectionKind.REGRESSION,
        SectionKind.ROC,
        SectionKind.CALIBRATION,
        SectionKind.CONFUSION,
        OwnKind.METRICS,
    ),
    "How does it work?": (SectionKind.WEIGHTS, SectionKind.TUNING, OwnKind.COST, SectionKind.OTHER),
    "The original papers": (SectionKind.CLAIMS, SectionKind.PAPER),
    "For your paper": (OwnKind.METHODS, OwnKind.COHORT, SectionKind.CHECKLIST, OwnKind.ORIGINS),
}
_UNFOLDED = {
    SectionKind.GRID,
    SectionKind.VARIANTS,
    SectionKind.STACK,
    SectionKind.LEARNING_CURVE,
    SectionKind.REGRESSION,
    SectionKind.CLAIMS,
    OwnKind.SITES,
}


class Placed(NamedTuple):
    topic: Topic
    anchor: str
    unfolded: bool


class Chapter(NamedTuple):
    question: str
    anchor: str
    topics: list[Placed]


def outline(anchor: str, own: Iterable[Topic], spanning: Iterable[Topic] = ()) -> list[Chapter]:
    """A paper's exhibit that spans a benchmark is what the benchmark is for, so it is unfolded."""
    topics = [(p, p.kind in _UNFOLDED or p.kind == SectionKind.PAPER) for p in spanning]
    topics += [(p, p.kind in _UNFOLDED) for p in own if p.panels or p.paragraphs]
    chapters = []
    for number, (question, kinds) in enumerate(_QUESTIONS.items(), start=1):
        found = [(topic, shown) for kind in kinds for topic, shown in topics if topic.kind == kind]
        here = f"{anchor}.{number}"
        if [topic.kind for topic, _ in found] == [OwnKind.COMPARISONS]:
            pairs = found[0][0]
            found = [(pairs, sum(not panel.folded for panel in pairs.panels) == 1)]
        placed = [Placed(topic, f"{here}.{i}", shown) for i, (topic, shown) in enumerate(found, 1)]
        if placed:
            chapters.append(Chapter(question, here, placed))
    return chapters
