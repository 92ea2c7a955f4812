"""Whether the best method works as well for everyone."""

from collections.abc import Iterator, Sequence

from neurogauge.core.figures import AnyFigure, Forest, Section, Span
from neurogauge.core.kinds import SectionKind, WarningKind
from neurogauge.core.numbers import p_is
from neurogauge.core.phrases import listed
from neurogauge.core.privacy import SMALLEST_GROUP
from neurogauge.core.scores import SubgroupScore, in_sentence
from neurogauge.harness.statistics.variance import ALPHA
from neurogauge.harness.summary.evidence import Evidence
from neurogauge.harness.summary.subgroups import UNKNOWN
from neurogauge.harness.summary.wording import titled

_TEXT = (
    "The p-value asks whether a covariate's levels score alike, and is adjusted for the number of "
    "covariates and metrics. A gap that cannot be shown may still be there, so read the intervals. "
    "Levels can also differ because their people come from different sites. A level with fewer "
    f"than {SMALLEST_GROUP} people of a class is pooled with another. "
    "`neurogauge results --level subgroups` has every method."
)


def sections(evidence: Evidence) -> list[Section]:
    titles = {metric.name: metric.title for metric in evidence.study.task.metrics}
    paragraphs: list[str] = []
    figures: list[AnyFigure] = []
    for test_set in evidence.records:
        scores = [score for score in evidence.statistics.subgroups if score.test_set == test_set]
        if not scores:
            continue
        best, where = scores[0].method, test_set if len(evidence.records) > 1 else ""
        subject = f"{best} on {where}" if where else best
        gaps = [f"For {subject}, {gap}" for gap in _gaps(scores, titles)]
        paragraphs += gaps or [f"For {subject}, no gap between subgroups could be shown."]
        if gaps:
            evidence.warn(WarningKind.SUBGROUP_GAP, gaps[0])
        for metric in dict.fromkeys(score.metric for score in scores):
            own = [score for score in scores if score.metric == metric]
            figures.append(
                _forest(own, titled(f"{titles[metric]} by subgroup", best, where), titles[metric])
            )
    section = Section(
        title="Subgroups",
        kind=SectionKind.SUBGROUPS,
        paragraphs=[*paragraphs, _TEXT],
        figures=figures,
    )
    return [section] if figures else []


def _gaps(scores: Sequence[SubgroupScore], titles: dict[str, str]) -> Iterator[str]:
    """The clearest first."""
    clear = [s for s in scores if s.p_adjusted is not None and s.p_adjusted < ALPHA]
    clear.sort(key=lambda score: score.p or 0)
    for covariate, metric in dict.fromkeys((score.covariate, score.metric) for score in clear):
        levels = [
            s
            for s in clear
            if (s.covariate, s.metric) == (covariate, metric) and s.level != UNKNOWN
        ]
        low, *_, high = sorted(levels, key=lambda score: score.value)
        yield (
            f"{in_sentence(titles[metric])} differs by {covariate}: "
            f"{low.value:.2f} for '{low.level}' and "
            f"{high.value:.2f} for '{high.level}' ({p_is(low.p_adjusted)})."
        )


def _forest(scores: Sequence[SubgroupScore], title: str, metric: str) -> Forest:
    tests = {score.covariate: p_is(score.p_adjusted) for score in scores if score.p is not None}
    gaps = listed(f"by {covariate} ({p})" for covariate, p in tests.items())
    return Forest(
        title=title,
        caption="With 95% intervals." + (f" The test is for a gap {gaps}." if gaps else ""),
        methods=[scores[0].method],
        spans=[
            Span(
                f"{s.covariate}: {s.level}",
                s.value,
                s.low,
                s.high,
                f"{s.value:.2f}" + (f", n = {s.n:,}" if s.n else ""),
            )
            for s in scores
        ],
        label=metric,
    )
