"""A learning curve's scores, and whether its last step still helped."""

from collections.abc import Mapping

from neurogauge.core.curve import Curve, CurvePoint, LastStep
from neurogauge.harness.statistics.analysis import overall_scores
from neurogauge.harness.statistics.families import adjusted, by_column
from neurogauge.harness.statistics.study import Study
from neurogauge.harness.statistics.variants import compare_variants

_NUMBERS = {"test_set", "method", "metric", "difference", "low", "high", "p", "n"}


def learning_curve(whole: Study, smaller: Mapping[int, Study]) -> Curve:
    points = [
        CurvePoint(train_size=size or whole.train_size(score.test_set), **vars(score))
        for size, study in [*sorted(smaller.items()), (None, whole)]
        for score in overall_scores(study)
    ]
    steps = compare_variants({"before": smaller[max(smaller)], "whole": whole})
    last_steps = (
        LastStep(
            other=step.method,
            train_size=whole.train_size(step.test_set),
            other_size=max(smaller),
            **step.model_dump(include=_NUMBERS),
        )
        for step in steps
    )
    return Curve(points=points, last_steps=adjusted(last_steps, by_column))
