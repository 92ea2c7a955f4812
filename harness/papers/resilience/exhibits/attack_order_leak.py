"""The page of the attack-order demonstration."""

from collections.abc import Iterator, Sequence

import numpy as np

from neurogauge.core.figures import Forest, Line, LinePlot, Section, Span
from neurogauge.core.numbers import fixed, with_interval
from neurogauge.core.phrases import listed
from neurogauge.core.scores import Score
from neurogauge.harness.papers.resilience.group_figures import rounded
from neurogauge.harness.summary.evidence import Evidence

_EXPLANATION = [
    "The resilience study removes regions in “the group order of betweenness centrality”, in its "
    "test samples too. That can mean one order pooled over all training participants, or the "
    "order of each person's own diagnostic group. The paper does not say which, and this page "
    "makes no claim about what its authors did.",
    "Under the second reading a held-out person's label chooses their attack, so their curve "
    "carries the label. Shuffled labels say nothing about anyone's brain: an honest pipeline "
    "scores an AUC near 0.5 on them, and whatever lies above that has leaked.",
]


def sections(evidence: Evidence) -> list[Section]:
    if not evidence.describable:
        return []
    return [Section(title="Resilience under this order", figures=[_curves(evidence)])]


def overview(variants: Sequence[Evidence]) -> list[Section]:
    scores = [
        (evidence, score)
        for evidence in variants
        for score in evidence.statistics.scores
        if score.metric == "auc" and score.value is not None
    ]
    forest = Forest(
        title="Held-out AUC under each reading",
        caption="With 95% intervals. This demonstrates a mistake, so it enters no leaderboard.",
        spans=[
            Span(evidence.variant, score.value or 0.0, score.low, score.high, with_interval(score))
            for evidence, score in scores
        ],
        label="AUC",
    )
    answer = list(_leak(scores))
    section = Section(
        title="How an attack order leaks",
        question="How much leaks?" if answer else "",
        paragraphs=[*answer, *_EXPLANATION],
        figures=[forest],
    )
    return [section]


def _leak(scores: Sequence[tuple[Evidence, Score]]) -> Iterator[str]:
    def shuffled(order: str) -> str:
        return listed(
            fixed(score.value)
            for evidence, score in scores
            if evidence.variant.endswith(f"{order}-order-shuffled-labels")
        )

    if shuffled("own-group") and shuffled("pooled"):
        yield (
            "Shuffled labels should give an AUC near 0.5. With one pooled order they give "
            f"{shuffled('pooled')}. With the order of each person's own group they give "
            f"{shuffled('own-group')}."
        )


def _curves(evidence: Evidence) -> LinePlot:
    cell = next(iter(evidence.study.cells.values()))[0]
    curves = cell.load_artefacts()["mean_curves"]
    regions = curves.shape[1] + 1
    x = (100 * np.arange(1, regions) / regions).round(1).tolist()
    return LinePlot(
        title="Mean resilience curves",
        caption="Mean curves of the first fold's training participants, by their given label.",
        x_label="Regions removed (%)",
        y_label="Efficiency / intact efficiency",
        lines=[
            Line(name=name, x=x, y=rounded(curve))
            for name, curve in zip(evidence.study.participants.classes, curves, strict=True)
        ],
    )
