"""Could the best score be the scanner? One answer from all that the run and its audit know."""

from collections.abc import Iterator
from statistics import NormalDist
from typing import Literal, NamedTuple

from neurogauge.core.audit import PermutationTest
from neurogauge.core.kinds import WarningKind
from neurogauge.core.numbers import p_is, with_interval
from neurogauge.core.scores import Score, in_sentence
from neurogauge.core.summary import Board
from neurogauge.reports.ranking import SITE_WARNINGS, WITHIN_SITE_CHANCE, Ranking

_ALPHA = 0.05
_MOST_DIAGNOSES = 9
_NOT_ALL = "So it found more than the site, though the site can still inflate the pooled score."
_NO_SITES = "The dataset names no sites. If everyone had the same scanner, it cannot be."


class Answer(NamedTuple):
    word: Literal["yes", "no", "can't tell"]
    reason: str


def is_brain_cohort(board: Board) -> bool:
    """Without sites, ten classes or more are taken for pictures and not for people."""
    few_classes = len(board.cohort.classes) <= _MOST_DIAGNOSES
    return board.task.unit == "participant" and (bool(board.cohort.sites) or few_classes)


def row_noun(board: Board) -> str:
    return f"{board.cohort.row_noun}s" if is_brain_cohort(board) else "cases"


def outlasts_luck(lead: float, low: float, methods: int) -> bool:
    """The best of many methods is lucky, so its interval is widened by Bonferroni's rule."""
    quantile = NormalDist().inv_cdf
    return lead > (lead - low) * quantile(_ALPHA / 2 / methods) / quantile(_ALPHA / 2)


def within_luck(ranking: Ranking) -> str:
    return f"but so narrowly that the best of {ranking.tried} methods could get there by luck"


def warned_of(board: Board, *kinds: WarningKind) -> list[str]:
    """What those warnings found, without their advice."""
    found = (one.text.partition(". ")[0] for one in board.warnings if one.kind in kinds)
    return [f"{sentence.removesuffix('.')}." for sentence in found]


def confounding(board: Board) -> list[str]:
    return warned_of(board, *SITE_WARNINGS)


def scanner_answer(ranking: Ranking) -> Answer | None:
    """None where the question does not arise."""
    board, best = ranking.board, ranking.best
    if best is None or not is_brain_cohort(board):
        return None
    if not board.cohort.sites:
        return Answer("can't tell", _NO_SITES)
    if len(board.cohort.sites) == 1:
        return Answer("no", "Everyone comes from one site.")
    score = best.scores.get(ranking.within_site.name) if ranking.within_site else None
    cleared, reasons = _above_chance(score, ranking.tried), [_within_sentence(ranking, score)]
    if shuffles := _shuffles(ranking, best.name):
        cleared, sentence = _after_shuffles(ranking, shuffles, cleared)
        reasons.append(sentence)
    reasons += _site_signal(ranking)
    cautions = confounding(board)
    if cleared:
        if cautions:
            reasons += [_NOT_ALL, *cautions]
        return Answer("no", " ".join(reasons))
    site_scores = any(one.kind == WarningKind.SITE_SHORTCUT for one in board.warnings)
    inseparable = bool(cautions) and (score is None or score.value is None)
    if inseparable or (site_scores and not _above_chance(score)):
        return Answer("yes", " ".join(cautions + reasons))
    return Answer("can't tell", " ".join(reasons + cautions))


def _above_chance(score: Score | None, methods: int = 1) -> bool:
    if score is None or score.value is None or score.low is None:
        return False
    chance = WITHIN_SITE_CHANCE[score.metric]
    return outlasts_luck(score.value - chance, score.low - chance, methods)


def _after_shuffles(ranking: Ranking, test: PermutationTest, cleared: bool) -> tuple[bool, str]:
    """Its adjusted p allows only for the methods that were audited, which may be just the best."""
    shuffled = f"labels shuffled within each site ({p_is(test.p_adjusted)})"
    if test.p_adjusted > _ALPHA:
        return False, f"It does not beat {shuffled}."
    chance = {row.name for row in ranking.rows if row.entry.method.use == "chance"}
    audited = len({one.method for one in ranking.permutation_tests} - chance)
    if cleared or audited >= ranking.tried or test.p * ranking.tried <= _ALPHA:
        return True, f"It beats {shuffled}."
    return False, (
        f"It beats {shuffled}, but the audit tested only {audited} of the {ranking.tried} methods, "
        "so that could be luck too."
    )


def _site_signal(ranking: Ranking) -> Iterator[str]:
    """For the modality that gives the site away most."""
    scores = (signal.auc for signal in ranking.site_signals)
    if auc := max(scores, key=lambda score: score.value or 0, default=None):
        verb = "could" if (auc.low or 0) > 0.5 else "could not"
        yield f"The audit {verb} tell the sites apart by the data: AUC {with_interval(auc)}."


def _shuffles(ranking: Ranking, method: str) -> PermutationTest | None:
    """A test with too few shuffles to be passed says nothing."""
    tests = (test for test in ranking.permutation_tests if 1 / (test.permutations + 1) <= _ALPHA)
    return next((test for test in tests if test.method == method), None)


def _within_sentence(ranking: Ranking, score: Score | None) -> str:
    if ranking.within_site is None or score is None or score.value is None:
        return "The best method has no score within sites."
    verdict = "is above chance" if _above_chance(score) else "is not shown to be above chance"
    if _above_chance(score) and not _above_chance(score, ranking.tried):
        verdict += f", {within_luck(ranking)}"
    metric = in_sentence(ranking.within_site.title)
    return f"The best method's {metric}, {with_interval(score)}, {verdict}."
