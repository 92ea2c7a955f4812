"""What each variant of a benchmark changes, on the people whom it shares with an earlier one."""

from collections.abc import Iterator, Sequence

from neurogauge.core.digests import digest
from neurogauge.core.figures import Forest, Section
from neurogauge.core.kinds import SectionKind
from neurogauge.core.scores import VariantComparison, in_sentence
from neurogauge.harness.statistics.contrast import contrast
from neurogauge.harness.statistics.study import Study
from neurogauge.harness.statistics.uncertainty import Difference
from neurogauge.harness.summary.evidence import Evidence
from neurogauge.harness.summary.wording import effect_span, titled

_MOST_METHODS = 8
_TEXT = (
    "Each variant is compared with the first one that scored the same people, method by method, "
    "on the first test set that the two share. "
    "`neurogauge results --level variants` has every pair."
)


def overview(variants: Sequence[Evidence]) -> list[Section]:
    figures = [figure for evidence in variants for figure in _forest(evidence, variants)]
    section = Section(
        title="What each variant changes",
        kind=SectionKind.VARIANTS,
        paragraphs=[_TEXT],
        figures=[*figures],
    )
    return [section] if figures else []


def _forest(evidence: Evidence, variants: Sequence[Evidence]) -> Iterator[Forest]:
    tested = evidence.statistics.variants
    others = (one for one in variants if any(pair.other_variant == one.variant for pair in tested))
    if (other := next(others, None)) is None:
        return
    pairs = [pair for pair in tested if pair.other_variant == other.variant]
    pairs = [pair for pair in pairs if pair.test_set == pairs[0].test_set]
    blind = {entry.method.name for entry in evidence.entries if entry.method.use == "chance"}
    pairs = [pair for pair in pairs if pair.method not in blind] or pairs
    order = [score.method for score in evidence.ranked(pairs[0].test_set)]
    shown = sorted(pairs, key=lambda pair: order.index(pair.method))[:_MOST_METHODS]
    spans = [effect_span(pair.method, pair, pair.p_adjusted) for pair in shown]
    if mean := _mean_effect(evidence, other, pairs):
        spans.insert(0, effect_span(f"Mean of {len(pairs)} methods", mean, mean.p))
    metric = evidence.study.task.metrics[0]
    caption = ["With 95% intervals. Each p-value is adjusted for the number of pairs of variants."]
    caption += [f"The best {len(shown)} methods are shown."] if len(shown) < len(pairs) else []
    caption += [] if metric.higher_is_better else ["Lower is better."]
    test_set = pairs[0].test_set
    where = test_set if len(evidence.records) > 1 and test_set != "test" else ""
    yield Forest(
        title=titled(f"{evidence.variant} minus {other.variant}", where),
        caption=" ".join(caption),
        spans=spans,
        label=f"Difference in {in_sentence(metric.title)}",
        zero=True,
    )


def _mean_effect(
    evidence: Evidence, other: Evidence, pairs: Sequence[VariantComparison]
) -> Difference | None:
    """Only where the two have the same participants and folds."""
    first, second = evidence.study, other.study
    if len(pairs) < 2 or _layout(first) != _layout(second):
        return None
    sides = ([one.records[p.test_set][p.method] for p in pairs] for one in (evidence, other))
    return contrast(next(sides), next(sides), first.task.metrics[0])


def _layout(study: Study) -> str:
    people = study.participants
    return digest(people.ids, people.group, [fold.tests for fold in study.folds])
