"""A board in words: its answer, its design and its machine."""

from neurogauge.core.numbers import count, duration, fixed, interval, with_unit
from neurogauge.core.scores import Score, in_sentence
from neurogauge.core.summary import (
    Board,
    Hardware,
    MethodCard,
    Profile,
    Provenance,
)
from neurogauge.reports.ranking import Ranking


def answer(ranking: Ranking) -> tuple[str, str]:
    """The best method, if there is one, and the rest of the sentence that it begins."""
    best, metric = ranking.best, in_sentence(ranking.metric.title)
    if all(row.entry.failures for row in ranking.rows):
        return "", "No method finished, so there are no scores."
    if not ranking.board.task.ranked or ranking.metric.higher_is_better is None:
        return "", ""
    if best is None or best.main is None:
        return "", f"No method can be ranked: {metric} is undefined on this test set."
    value, span = with_unit(best.main.value, ranking.metric), _span(best.main)
    opening, within = "", best.scores.get(ranking.leading.name) if ranking.leading else None
    if ranking.leading and within and within.value is not None:
        title = in_sentence(ranking.leading.title)
        opening = f"has a {title} of {fixed(within.value)}{_span(within)}. Pooled over sites, it "
    if not ranking.rivals:
        return best.name, f"{opening}scores {value}{span} for {metric}."
    shared = sum(row.standing.rank == 1 for row in ranking.rows if row.standing) > 1
    verb = "shares" if shared else "has"
    end = "best" if ranking.metric.higher_is_better else "lowest"
    return best.name, f"{opening}{verb} the {end} {metric}, {value}{span}."


def _span(score: Score) -> str:
    return f" (95% interval {interval(score)})" if interval(score) else ""


def facts(board: Board) -> list[str]:
    """The design, in a few words each."""
    sizes = [fact for fact in size_facts(board) if fact not in board.split]
    if board.task.unit != "participant":
        return sizes
    return [*sizes, board.split, *filter(None, [board.confounds])]


def size_facts(board: Board) -> list[str]:
    """Without sites, the rows may be images or sentences rather than people."""
    cohort = board.cohort
    if board.task.unit != "participant":
        most = max((score.n for score in board.statistics.scores), default=0)
        return [count(most, board.task.unit)]
    sites = [count(len(cohort.sites), "site")] if cohort.sites else []
    if cohort.people:
        return [f"{count(cohort.size, 'scan')} of {count(cohort.people, 'participant')}", *sites]
    return [count(cohort.size, "participant"), *sites] if sites else [f"n = {cohort.size:,}"]


def short_commit(provenance: Provenance) -> str:
    commit = provenance.commit or ""
    return commit.rstrip("+")[:8] + ("+" if commit.endswith("+") else "")


def describe_profile(profile: Profile) -> str:
    limit = duration(profile.time_limit_seconds).replace(".0 ", " ")
    device = ", a GPU" if profile.device == "cuda" else ""
    cores = count(profile.cores, "core")
    return f"{profile.name} ({cores}{device}, {profile.memory_gb:g} GB and {limit} a cell)"


def describe_hardware(hardware: Hardware) -> str:
    parts = [hardware.processor, count(hardware.cores, "core"), f"{hardware.memory_gb:.0f} GB"]
    return ", ".join(filter(None, [*parts, hardware.accelerator, hardware.system]))


def describe_settings(method: MethodCard) -> str:
    fixed = [f"{name} = {_setting(value)}" for name, value in method.params.items()]
    tuned = [
        f"{k} tuned over {', '.join(map(_setting, tried))}" for k, tried in method.tune.items()
    ]
    return "; ".join([*fixed, *tuned])


def _setting(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
