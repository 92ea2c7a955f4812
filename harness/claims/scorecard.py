"""The papers' claims beside our measurements, as sections of a report or a site."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import get_args

from neurogauge.core.figures import AnyFigure, Section, Table
from neurogauge.core.kinds import SectionKind
from neurogauge.core.phrases import listed, verdict_of
from neurogauge.core.publication import Scorecard
from neurogauge.core.summary import Board
from neurogauge.harness.claims.judging import (
    RULE,
    ClaimVerdict,
    Judgement,
    Measured,
    finding_verdict,
    holds,
    judge,
    measure_settings,
)
from neurogauge.harness.claims.papers import Claim, Paper, papers

_Findings = Mapping[str, Sequence[Judgement]]
_Runs = Sequence[Sequence[Board]]
_QUESTION = "Does the paper replicate?"
_UNTESTED = "These data cannot test the paper's findings. The table of claims gives the reason."


def scorecard(runs: _Runs) -> Scorecard:
    """Every claim of every paper, each judged within the first of the runs that measures it."""
    sections, tallies, measured = [], {}, False
    for paper in papers():
        findings = {
            title: [judge(claim, paper, _measuring(claim, paper, runs)) for claim in claims]
            for title, claims in paper.findings().items()
        }
        sections.append(_section(paper, findings, runs))
        tallies[paper.paper] = _tally(findings)
        measured |= any(one.measured for judged in findings.values() for one in judged)
    return Scorecard(RULE, sections, tallies, measured, _benchmarks())


def _benchmarks() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for claim in (claim for paper in papers() for claim in (*paper.claims, *paper.premises)):
        for words in (claim.statement, claim.finding):
            found.setdefault(words, []).append(claim.benchmark)
    return found


def claim_sections(boards: Sequence[Board]) -> list[Section]:
    """For one benchmark's report: the claims that its boards measure."""
    sections = []
    for paper in papers():
        findings = {}
        for title, claims in paper.findings().items():
            judged = [judge(claim, paper, boards) for claim in claims]
            if measured := [one for one in judged if one.measured]:
                findings[title] = measured
        if findings:
            whole = _section(paper, findings, [boards], RULE)
            tested = set(_tally(findings)) != {"not testable on this data"}
            update = {
                "title": _QUESTION,
                "question": _QUESTION if tested else "",
                "paragraphs": [
                    _tally_sentence(findings) if tested else _UNTESTED,
                    *whole.paragraphs,
                ],
            }
            sections.append(whole.model_copy(update=update))
    return sections


def _tally_sentence(findings: _Findings) -> str:
    """Such as: Of the 3 findings measured here, 2 are not replicated and 1 is inconclusive."""

    def predicate(verdict: str, number: int) -> str:
        if verdict.startswith("depends"):
            return verdict_of(number, verdict)
        return f"is {verdict}" if number == 1 else f"are {verdict}"

    tally, total = _tally(findings), len(findings)
    if len(tally) == 1:
        subject = "The one finding" if total == 1 else f"All {total} findings"
        return f"{subject} measured here {predicate(next(iter(tally)), total)}."
    counts = listed(f"{number} {predicate(verdict, number)}" for verdict, number in tally.items())
    return f"Of the {total} findings measured here, {counts}."


def _measuring(claim: Claim, paper: Paper, runs: _Runs) -> Sequence[Board]:
    return next((boards for boards in runs if measure_settings(claim, paper, boards)), ())


def _verdict(judged: Sequence[Judgement]) -> ClaimVerdict:
    return finding_verdict(one.verdict for one in judged)


def _tally(findings: _Findings) -> dict[str, int]:
    counts = Counter(map(_verdict, findings.values()))
    return {name: counts[name] for name in get_args(ClaimVerdict) if counts[name]}


def _section(paper: Paper, findings: _Findings, runs: _Runs, rule: str = "") -> Section:
    figures: list[AnyFigure] = [
        _findings_table(paper, findings, rule),
        _claims_table(paper, findings),
    ]
    if paper.premises:
        figures.append(_premises_table(paper, runs))
    paragraphs = [text for text in (paper.citation, paper.note) if text]
    return Section(
        title=paper.paper, kind=SectionKind.CLAIMS, paragraphs=paragraphs, figures=figures
    )


def _findings_table(paper: Paper, findings: _Findings, caption: str) -> Table:
    """A finding that rests on other benchmarks too may have another verdict on the scorecard."""
    totals = {title: len(claims) for title, claims in paper.findings().items()}

    def claims(title: str) -> int | str:
        here = len(findings[title])
        return here if here == totals[title] else f"{here} of {totals[title]}"

    return Table(
        title=f"Findings: {paper.paper}",
        caption=caption,
        columns=["Finding", "Verdict", "Claims"],
        verdict_column=1,
        rows=[[title, _verdict(judged), claims(title)] for title, judged in findings.items()],
    )


def _claims_table(paper: Paper, findings: _Findings) -> Table:
    judged = [one for group in findings.values() for one in group]
    return Table(
        title=f"Each claim, with our measurement: {paper.paper}",
        caption="Our measurements have 95% intervals.",
        columns=["Claim", "Verdict", "Ours", "Holds if", "Paper"],
        verdict_column=1,
        rows=[
            [one.claim.statement, one.verdict, *_beside(one.claim, one.measured)] for one in judged
        ],
        row_notes=[f"{_what(one.measured)} {one.reason}".strip() for one in judged],
    )


def _premises_table(paper: Paper, runs: _Runs) -> Table:
    checked = [
        (premise, measure_settings(premise, paper, _measuring(premise, paper, runs)))
        for premise in paper.premises
    ]

    def outcome(premise: Claim, measured: Mapping[str, Measured]) -> str:
        if not measured:
            return "not measured"
        return "passed" if holds(premise, measured) else "failed"

    return Table(
        title=f"Premises: {paper.paper}",
        caption="These must hold in every setting, or no claim of the paper is judged.",
        columns=["Premise", "Check", "Ours", "Holds if", "Paper"],
        verdict_column=1,
        rows=[[one.statement, outcome(one, found), *_beside(one, found)] for one, found in checked],
        row_notes=[_what(found) for _, found in checked],
    )


def _beside(claim: Claim, measured: Mapping[str, Measured]) -> list[str | None]:
    """Our figure, the range in which the claim holds, and the paper's figure."""
    values = [one.value for one in measured.values() if one.value is not None]
    if len(values) > 1:
        ours = f"{min(values):z.3f} to {max(values):z.3f} ({len(values)} settings)"
    else:
        ours = "".join(map(_with_interval, measured.values()))
    return [ours, _range(claim), None if claim.paper_value is None else f"{claim.paper_value:g}"]


def _what(measured: Mapping[str, Measured]) -> str:
    what = next((one.what for one in measured.values()), "")
    if len(measured) < 2:
        return what
    each = "; ".join(f"{name} {_with_interval(one)}" for name, one in measured.items())
    return f"{what} By setting: {each}."


def _range(claim: Claim) -> str:
    if math.isinf(claim.at_most):
        return "" if math.isinf(claim.at_least) else f"at least {claim.at_least:g}"
    if math.isinf(claim.at_least):
        return f"at most {claim.at_most:g}"
    return f"{claim.at_least:g} to {claim.at_most:g}"


def _with_interval(found: Measured) -> str:
    if found.value is None:
        return ""
    span = [] if found.low is None else [f"{found.low:z.3f} to {found.high:z.3f}"]
    aside = ", ".join([*span, *found.marks])
    return f"{found.value:z.3f} ({aside})" if aside else f"{found.value:z.3f}"
