"""What must be said beside a leaderboard, on the page and in whatever goes into a paper."""

from collections.abc import Iterable, Sequence

from neurogauge.core.kinds import WarningKind
from neurogauge.core.numbers import count
from neurogauge.core.phrases import listed
from neurogauge.core.scores import in_sentence
from neurogauge.core.summary import Board
from neurogauge.reports.ranking import Ranking, Row
from neurogauge.reports.scanner import confounding, scanner_answer, warned_of

_MOST_NAMED = 6
_SIGNS = {"tied": "≈", "untested": "?"}
_LEGENDS = {
    "tied": "≈ A paired test cannot tell this method from the best.",
    "untested": "? This method could not be tested against the best.",
}
_SCANNER = {
    "yes": "The best score could come from the site alone.",
    "no": "The best score does not come from the site alone.",
    "can't tell": "We cannot rule out that the best score comes from the site alone.",
}


def sign(ranking: Ranking, row: Row) -> str:
    return _SIGNS.get(ranking.rivals.get(row.name, ""), "")


def legend(ranking: Ranking) -> list[str]:
    signs = [text for stands, text in _LEGENDS.items() if stands in ranking.rivals.values()]
    if ranking.leading:
        return [f"Ranks and ties are by the pooled {in_sentence(ranking.metric.title)}.", *signs]
    return signs


def failures(boards: Sequence[Board]) -> list[str]:
    names = [
        f"{entry.method.name} ({board.variant})" if len(boards) > 1 else entry.method.name
        for board in boards
        for entry in board.entries
        if entry.failures
    ]
    return [f"No scores are given for {_some(names)}, which failed to finish."] if names else []


def of_board(board: Board) -> list[str]:
    """For any figure or table of its scores."""
    return [*failures([board]), *confounding(board), *inflation(board)]


def of_ranking(ranking: Ranking) -> list[str]:
    """For its leaderboard, whose rows have their signs."""
    left_out = filter(None, [ranking.board.statistics.left_out.get(ranking.test_set)])
    missing = [*failures([ranking.board]), *_unscored(ranking), *left_out]
    return [*legend(ranking), *missing, *about_site(ranking), *inflation(ranking.board)]


def inflation(board: Board) -> list[str]:
    """What else can make a score look better than it is."""
    picked = [one.text for one in board.warnings if one.kind == WarningKind.OPTIMISM]
    return [*picked, *warned_of(board, WarningKind.COVARIATE_SHORTCUT, WarningKind.DUPLICATES)]


def about_site(ranking: Ranking) -> list[str]:
    """Nothing where site is not confounded, and cannot be what the best method found."""
    found = scanner_answer(ranking)
    if found is None or len(ranking.board.cohort.sites) < 2:
        return confounding(ranking.board)
    if found.word == "no" and not ranking.confounded:
        return []
    return [_SCANNER[found.word], found.reason]


def ties(ranking: Ranking) -> list[str]:
    """In full sentences, for text that has no signs."""
    sentences = []
    where = f"On {ranking.test_set_phrase}, the" if ranking.several else "The"
    for stands, verb in (("tied", "told from"), ("untested", "tested against")):
        if ranking.best and (names := [n for n, s in ranking.rivals.items() if s == stands]):
            best = f"{where} best method, {ranking.best.name}"
            sentences.append(f"{best}, could not be {verb} {_some(names)}.")
    return sentences


def who_is_missing(rankings: Sequence[Ranking], boards: Sequence[Board]) -> str:
    """The methods that some of these lack, and the people who are not in the first ranking."""
    ranking = rankings[0]
    unscored = (sentence for one in rankings for sentence in _unscored(one))
    sentences = [*failures(boards), *unscored] or ["Every method finished."]
    if left_out := ranking.board.statistics.left_out.get(ranking.test_set):
        sentences.append(left_out)
    if excluded := sum(ranking.board.cohort.exclusions.values()):
        people = count(excluded, "participant was", "participants were")
        if ranking.board.cohort.people:
            people = count(excluded, "participant or scan was", "participants or scans were")
        sentences.append(f"{people} left out of the cohort before any fitting.")
    return " ".join(sentences)


def _unscored(ranking: Ranking) -> Iterable[str]:
    if names := [row.name for row in ranking.rows if not row.main and not row.entry.failures]:
        yield f"{_some(names)} could not be scored on {ranking.test_set_phrase}."


def _some(names: Sequence[str]) -> str:
    if len(names) <= _MOST_NAMED:
        return listed(names)
    return listed([*names[: _MOST_NAMED - 2], f"{len(names) - _MOST_NAMED + 2} other methods"])
