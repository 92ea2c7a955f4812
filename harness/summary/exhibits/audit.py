"""The checks that every report of predictions carries. They fit none of the methods again."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from neurogauge.core.dataset import Participants
from neurogauge.core.errors import some
from neurogauge.core.figures import AnyFigure, Section, Table
from neurogauge.core.kinds import FigureRole, SectionKind, WarningKind
from neurogauge.core.numbers import p_is, with_interval
from neurogauge.core.phrases import in_words
from neurogauge.core.privacy import SMALLEST_GROUP, class_codes, headcounts, is_small
from neurogauge.core.scores import Score
from neurogauge.harness.audit.duplicates import Duplicates
from neurogauge.harness.audit.shortcuts import COVARIATES, SITE, shared_covariates
from neurogauge.harness.audit.wording import WORDING, Wording
from neurogauge.harness.statistics.analysis import chance_tests, overall_scores
from neurogauge.harness.statistics.records import Records, by_test_set
from neurogauge.harness.statistics.study import CellResult, Study
from neurogauge.harness.statistics.variance import ALPHA
from neurogauge.harness.summary.evidence import Evidence
from neurogauge.harness.summary.shareable import has_large_classes
from neurogauge.harness.tasks.task import Metric

_SMALLEST_ASSOCIATION = 0.1


def sections(evidence: Evidence) -> list[Section]:
    study = evidence.study
    assert study.task.target
    words, known = WORDING[study.task.target.name], {m.name: m for m in study.task.metrics}
    mixed_sites = study.participants.site is not None and study.split != "leave-site-out"
    names = [*words.metrics]
    if mixed_sites:
        names.insert(1, words.within_site)
    metrics = tuple(known[name] for name in names)
    shortcuts = replace(
        study, task=replace(study.task, metrics=metrics), cells=_shortcuts(evidence)
    )
    records = by_test_set(shortcuts)
    scores = [s for s in overall_scores(shortcuts) if _may_show(s, records[s.test_set][s.method])]
    paragraphs = [
        *_confounding(evidence, words, known[words.within_site]),
        _duplicates(evidence),
        *_unchecked(study.participants),
    ]
    _warn_of_shortcuts(evidence, shortcuts, scores)
    figures: list[AnyFigure] = [_shortcut_table(scores, metrics, words)] if scores else []
    return [Section(title="Audit", kind=SectionKind.AUDIT, paragraphs=paragraphs, figures=figures)]


def _may_show(score: Score, records: Records) -> bool:
    """A covariate's score would give away where the few members of a small class stand on it.

    Beside two large classes, one that blends all the classes and covariates does not.
    """
    if is_small(score.n):
        return False
    if has_large_classes(records):
        return True
    people = records.study.participants
    large = headcounts(people, records.rows, class_codes(people)) >= SMALLEST_GROUP
    return score.method in (SITE, COVARIATES) and bool(large.sum() > 1)


def _shortcuts(evidence: Evidence) -> dict[str, list[CellResult]]:
    """The predictions of the audit's cell, on the test sets that may be shown."""
    cells: dict[str, list[CellResult]] = {}
    for name, columns in evidence.computed.items():
        for place in np.unique(columns.get("fold", ())).astype(int):
            fold = evidence.study.folds[place]
            own = (columns["fold"] == place) & np.isin(columns["test_set"], list(fold.tests))
            records = {key: values[own] for key, values in columns.items()}
            cells.setdefault(name, []).append(CellResult(name, fold, 0, records))
    return cells


def _confounding(evidence: Evidence, words: Wording, within_site: Metric) -> Iterator[str]:
    if (found := evidence.computed.get("association")) is None:
        return
    strength, p = float(found["strength"]), float(found["p"])
    numbers = f"{words.strength(strength)}, {p_is(p)}"
    confounded = f"The label is confounded with site ({numbers})"
    if p >= ALPHA:
        yield f"{words.subject} does not clearly differ between sites ({numbers})."
    elif strength < _SMALLEST_ASSOCIATION:
        yield f"{words.subject} differs only slightly between sites ({numbers})."
    elif evidence.study.split in ("leave-site-out", "external") and words.at_a_new_site:
        yield f"{confounded}. {words.at_a_new_site}"
    else:
        yield f"{confounded}."
        evidence.warn(
            WarningKind.SITE_CONFOUNDED,
            f"{confounded}, so a method can score by recognising the site. "
            f"{within_site.title} is free of that.",
        )


def _duplicates(evidence: Evidence) -> str:
    found = Duplicates(**evidence.computed["duplicates"])
    if not len(found.pairs):
        return "No duplicate or near-duplicate participants were found."
    labels = evidence.study.participants.labels[found.pairs]
    if across := int(found.across_split.sum()):
        evidence.warn(
            WarningKind.DUPLICATES,
            f"Pairs of participants with nearly the same data on both sides of a split: {across}. "
            "They can inflate scores. `neurogauge audit` names them; a `group` column keeps "
            "each pair on one side.",
        )
    return (
        f"Pairs of duplicate participants: {found.identical.sum()}; of near-duplicates: "
        f"{(~found.identical).sum()}. Pairs on both sides of a split: {across}; with "
        f"conflicting labels: {(labels[:, 0] != labels[:, 1]).sum()}."
    )


def _unchecked(people: Participants) -> Iterator[str]:
    if people.site is None:
        yield "The dataset names no sites, so their effect could not be checked."
    if not people.covariates:
        yield "The dataset names no covariates, so their effect could not be checked."
    if one_sided := sorted(set(people.covariates) - set(shared_covariates(people))):
        yield f"Left out, since a whole class has no value: {some(one_sided)}."


def _warn_of_shortcuts(evidence: Evidence, shortcuts: Study, scores: list[Score]) -> None:
    metric = shortcuts.task.metrics[0]
    names = some(shared_covariates(evidence.study.participants))
    shown = {(s.method, s.test_set): s for s in scores if s.metric == metric.name}
    for shortcut, source, kind in (
        (SITE, "Site alone", WarningKind.SITE_SHORTCUT),
        (COVARIATES, f"The covariates alone ({names})", WarningKind.COVARIATE_SHORTCUT),
    ):
        # What the site gives away is a question about these sites, not about new ones.
        split = "k-fold" if shortcut == SITE else shortcuts.split
        alone = replace(shortcuts, split=split, cells={shortcut: shortcuts.cells.get(shortcut, ())})
        own = [test for test in chance_tests(alone) if (shortcut, test.test_set) in shown]
        best = max(own, key=lambda test: test.low, default=None)
        if best and best.low > 0:
            where = f" on {in_words(best.test_set)}" if len(own) > 1 else ""
            score = f"{metric.title} {with_interval(shown[shortcut, best.test_set])}{where}"
            evidence.warn(
                kind, f"{source} would score {score}. Compare with that, not {best.level:.3g}."
            )


def _shortcut_table(scores: list[Score], metrics: Sequence[Metric], words: Wording) -> Table:
    several = len({score.test_set for score in scores}) > 1
    rows: dict[str, list[str]] = {}
    for score in scores:
        name = f"{score.method} ({score.test_set})" if several else score.method
        rows.setdefault(name, []).append(with_interval(score))
    return Table(
        title="Scores without the data",
        role=FigureRole.SHORTCUTS,
        caption=f"Fitted on the same folds, with 95% intervals. {words.shortcuts}",
        columns=["Predictor", *(metric.title for metric in metrics)],
        rows=[[name, *texts] for name, texts in rows.items()],
    )
