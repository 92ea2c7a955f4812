"""What each member of a stack adds to the others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from neurogauge.core.arrays import Array
from neurogauge.core.figures import AnyFigure, Forest, Section, Table
from neurogauge.core.kinds import SectionKind
from neurogauge.core.numbers import fixed, with_interval
from neurogauge.core.prediction import MEMBER, WITHOUT
from neurogauge.core.privacy import is_small
from neurogauge.core.scores import Comparison, Score, in_sentence
from neurogauge.harness.statistics.analysis import comparisons, overall_scores
from neurogauge.harness.statistics.study import CellResult, Study
from neurogauge.harness.statistics.uncertainty import holm
from neurogauge.harness.summary.evidence import Evidence
from neurogauge.harness.summary.wording import effect_span, titled
from neurogauge.harness.tasks.task import Metric

_MEANING = (
    "To see what a member adds, the stack's weights are learned again without it, on the same "
    "inner folds, and the two stacks are compared on the same people. A member that repeats what "
    "the others know adds nothing, however well it does alone."
)


def sections(evidence: Evidence) -> Iterator[Section]:
    task = replace(evidence.study.task, metrics=evidence.study.task.metrics[:1])
    study = replace(evidence.study, task=task)
    for name in (entry.method.name for entry in evidence.entries if entry.method.members):
        if cells := study.cells.get(name):
            figures = list(_figures(evidence, study, name, cells))
            title = f"What each member of {name} adds"
            yield Section(
                title=title, kind=SectionKind.STACK, paragraphs=[_MEANING], figures=figures
            )


def _figures(
    evidence: Evidence, study: Study, stack: str, cells: Sequence[CellResult]
) -> Iterator[AnyFigure]:
    stored = [cell.load_artefacts() for cell in cells]
    members, metric = stored[0]["members"].tolist(), study.task.metrics[0]
    shares = np.mean([one["member_shares"] for one in stored], axis=0)
    parts = {
        key: [_scored_by(cell, one.get(key)) for cell, one in zip(cells, stored, strict=True)]
        for member in members
        for key in (MEMBER + member, WITHOUT + member)
    }
    scores = [s for s in overall_scores(replace(study, cells=parts)) if not is_small(s.n)]
    pairs = {
        (pair.test_set, member): pair
        for member in members
        for pair in comparisons(replace(study, cells={"": cells, member: parts[WITHOUT + member]}))
        if pair.difference is not None and not is_small(pair.n)
    }
    for test_set in (name for name, methods in evidence.records.items() if stack in methods):
        where = test_set if len(evidence.records) > 1 else ""
        gains = {name: pairs[test_set, name] for name in members if (test_set, name) in pairs}
        yield _forest(
            gains, titled("The stack minus the stack without a member", where), stack, metric
        )
        own: dict[str, Score] = {
            score.method: score for score in scores if score.test_set == test_set
        }
        # A member's own interval has its half fits behind it, and is the leaderboard's.
        for score in evidence.ranked(test_set):
            inside = own.get(MEMBER + score.method)
            if inside and (inside.n, fixed(inside.value)) == (score.n, fixed(score.value)):
                own[inside.method] = score
        yield Table(
            title=titled("The members", where),
            caption=f"{metric.title} with 95% intervals. Weights are means over the folds.",
            methods=[stack],
            columns=["Member", "Weight", "Alone", "The stack without it"],
            rows=[
                [
                    name,
                    round(float(share), 2),
                    *(with_interval(own.get(part + name)) for part in (MEMBER, WITHOUT)),
                ]
                for name, share in zip(members, shares, strict=True)
            ],
        )


def _scored_by(cell: CellResult, output: Array | None) -> CellResult:
    """The cell with other scores, for the people who have one. Its half fits no longer apply."""
    if output is None:  # the stack could use nobody in this fold
        return replace(cell, load_artefacts=dict)
    records = {name: values for name, values in cell.records.items() if name != "probability"}
    if "score" not in records:
        records["predicted"] = output
    else:
        predicted = output.argmax(axis=1) if output.ndim > 1 else (output > 0).astype(int)
        records |= {"score": output, "predicted": predicted}
    has = ~np.isnan(output.reshape(len(output), -1)[:, 0])
    return replace(cell, records={k: v[has] for k, v in records.items()}, load_artefacts=dict)


def _forest(gains: dict[str, Comparison], title: str, stack: str, metric: Metric) -> Forest:
    adjusted = holm([pair.p for pair in gains.values()])
    side = "above" if metric.higher_is_better else "below"
    return Forest(
        title=title,
        caption=f"A member that helps lies {side} zero. The intervals are 95%, and the p-values "
        "are adjusted for the number of members.",
        methods=[stack],
        spans=[effect_span(*item, p) for item, p in zip(gains.items(), adjusted, strict=True)],
        label=f"Difference in {in_sentence(metric.title)}",
        zero=True,
    )
