"""A board's results twice over: as its owner sees them, and as they may be shared."""

from collections.abc import Mapping
from dataclasses import dataclass

from neurogauge.core.privacy import is_small
from neurogauge.core.scores import Statistics
from neurogauge.harness.statistics.analysis import analyse
from neurogauge.harness.statistics.study import Study
from neurogauge.harness.statistics.variants import compare_variants
from neurogauge.harness.summary.shareable import abridged, shareable_statistics
from neurogauge.harness.summary.subgroups import subgroups_of_the_best
from neurogauge.harness.summary.veil import guarded_against, veiled


@dataclass(frozen=True, eq=False)
class View:
    study: Study
    statistics: Statistics
    shareable: bool


def views_of(studies: Mapping[str, Study]) -> dict[str, tuple[View, View]]:
    """By variant: the owner's view, and the shareable one."""
    views = {
        variant: _views(guarded_against(study, list(studies.values())[:place]))
        for place, (variant, study) in enumerate(studies.items())
    }
    shown = {
        (variant, standing.test_set, standing.method)
        for variant, (_, shared) in views.items()
        for standing in shared.statistics.standings
    }
    ranked = {variant: study for variant, study in studies.items() if study.task.ranked}
    for pair in compare_variants(ranked) if len(ranked) > 1 else ():
        whole, shared = views[pair.variant]
        whole.statistics.variants.append(pair)
        sides = {(name, pair.test_set, pair.method) for name in (pair.variant, pair.other_variant)}
        if sides <= shown and not is_small(pair.n):
            shared.statistics.variants.append(pair)
    return views


def _views(study: Study) -> tuple[View, View]:
    shown, whole = veiled(study), analyse(study)
    shared = shareable_statistics(whole if shown is study else analyse(shown), shown)
    subgroups = subgroups_of_the_best(shown, shared)
    whole, shared = (
        one.model_copy(update={"variants": [], "subgroups": subgroups}) for one in (whole, shared)
    )
    return View(study, whole, shareable=False), View(shown, abridged(shared, shown), shareable=True)
