"""The TRIPOD+AI sheet: the items that a run can answer, and those that only its authors can."""

import tomllib
from pathlib import Path

from neurogauge.core.errors import some
from neurogauge.core.figures import Section, Table
from neurogauge.core.kinds import FigureRole, SectionKind, WarningKind
from neurogauge.core.numbers import with_interval
from neurogauge.core.scores import in_sentence
from neurogauge.core.summary import Board, Provenance

_MOST_NAMED = 8


def checklist_sections(board: Board, provenance: Provenance) -> list[Section]:
    """For a board that predicts something about people with a site or covariates."""
    if not board.statistics.standings or not (board.cohort.sites or board.statistics.subgroups):
        return []
    items = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    answers = {**_data(board), **_analysis(board, provenance), **_results(board)}
    answered = Table(
        title="Items that this run answers",
        caption="Add what the run cannot know, such as how a diagnosis was made.",
        role=FigureRole.DETAIL,
        columns=["Item", "What to report", "From this run"],
        rows=[[item, topic, answers[item]] for item, topic in items.items() if answers.get(item)],
    )
    left = Table(
        title="Items for the authors",
        role=FigureRole.DETAIL,
        columns=["Item", "What to report"],
        rows=[[item, topic] for item, topic in items.items() if not answers.get(item)],
    )
    text = (
        "Many journals ask for the TRIPOD+AI checklist (Collins et al., BMJ 2024;385:e078378). "
        f"This sheet, for {board.name}, keeps its numbers and puts its items in our own words. "
        "Use it to fill in the official form."
    )
    kind = SectionKind.CHECKLIST
    return [
        Section(title="TRIPOD+AI sheet", kind=kind, paragraphs=[text], figures=[answered, left])
    ]


def _data(board: Board) -> dict[str, str]:
    cohort, card = board.cohort, board.cohort.card
    reasons = "; ".join(f"{reason}: {count:,}" for reason, count in cohort.exclusions.items())
    left_out = (
        f"{sum(cohort.exclusions.values()):,} were left out ({reasons})."
        if reasons
        else "Nobody was left out."
    )
    size = f"{cohort.size:,} participants were analysed"
    if cohort.people:
        size = f"{cohort.size:,} scans of {cohort.people:,} participants were analysed"
    if cohort.groups and cohort.groups != cohort.people:
        size += f" (rows of data, in {cohort.groups:,} groups)"
    handled = "; ".join(f"{note}: {count:,}" for note, count in cohort.notes.items())
    source = ["The data are synthetic." if card.synthetic else "", card.description, card.citation]
    return {
        "5a": " ".join(filter(None, source)),
        "6a": f"Sites: {len(cohort.sites)} ({some(cohort.sites, _MOST_NAMED)})."
        if cohort.sites
        else "",
        "7": f"Kept, with special handling: {handled}." if handled else "",
        "8a": f"The classes are {some(cohort.classes, _MOST_NAMED)}." if cohort.classes else "",
        "18e": card.terms,
        "20a": f"{size}. {left_out}",
        "20b": "See the cohort table.",
    }


def _analysis(board: Board, provenance: Provenance) -> dict[str, str]:
    cards = [entry.method for entry in board.entries]
    methods = f"The methods were {some((card.name for card in cards), _MOST_NAMED)}."
    if tuned := [card.name for card in cards if card.candidates > 1]:
        methods += (
            f" Settings were chosen by nested cross-validation for {some(tuned, _MOST_NAMED)}."
        )
    if imported := [card.name for card in cards if card.unverified]:
        methods += (
            f" The predictions of {some(imported)} were imported, and their training is unverified."
        )
    main, *others = (in_sentence(metric.title) for metric in board.task.metrics)
    covariates = list(dict.fromkeys(score.covariate for score in board.statistics.subgroups))
    scopes = " and ".join(dict.fromkeys(board.statistics.scopes.values()))
    environment = provenance.environment
    return {
        "12a": f"By {board.split}.",
        "12b": f"Features were adjusted by {board.confounds}." if board.confounds else "",
        "12c": methods,
        "12d": f"Each site was scored apart. The 95% intervals are for {scopes}."
        if len(board.cohort.sites) > 1
        else "",
        "12e": f"Methods were ranked by {main} and compared by paired tests. "
        f"Also measured: {some(others, 20)}.",
        "12g": f"By neurogauge {environment.neurogauge} on Python {environment.python}.",
        "14": f"Scores were compared between the levels of {some(covariates, _MOST_NAMED)}."
        if covariates
        else "",
        "18f": f"With the data and the benchmark's files, run: {provenance.command}",
    }


def _results(board: Board) -> dict[str, str]:
    found, metric = board.statistics, board.task.metrics[0]
    scores = {(s.test_set, s.method): s for s in found.scores if s.metric == metric.name}
    best = [scores[one.test_set, one.method] for one in found.standings if one.rank == 1]
    best = list({score.test_set: score for score in reversed(best)}.values())[::-1]
    performance = [
        f"On '{s.test_set}' the best {in_sentence(metric.title)} was {with_interval(s)}, "
        f"by {s.method}."
        for s in best
    ]
    performance += ["See the section on subgroups."] if found.subgroups else []
    counts = [f"{score.n:,} are in the main score on '{score.test_set}'." for score in best]
    by_site = [
        s.value
        for s in found.sites
        if best
        and (s.test_set, s.method, s.metric) == (best[0].test_set, best[0].method, metric.name)
        if s.value is not None
    ]
    spread = ""
    if len(by_site) > 1:
        ends = f"{min(by_site):.3f} to {max(by_site):.3f}"
        spread = f"Over {len(by_site)} sites, {best[0].method} scored from {ends}."
    warnings = (one.text for one in board.warnings if one.kind != WarningKind.WITHHELD)
    return {
        "21": " ".join([*counts, *found.left_out.values()]),
        "23a": " ".join(performance),
        "23b": spread,
        "26": " ".join([*warnings, *found.notes]),
    }
