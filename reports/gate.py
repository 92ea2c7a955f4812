"""A verdict of the gate: for a terminal, a pull request, a CI system and a browser."""

from collections import Counter
from xml.etree import ElementTree

from neurogauge.core import numbers
from neurogauge.core.errors import Exit
from neurogauge.core.figures import Table
from neurogauge.core.verdict import GateCheck, Verdict
from neurogauge.reports.formats import format_table, markdown_text, one_line
from neurogauge.reports.tables import table_of

_HEADLINES = {
    Exit.FINE: "Passed",
    Exit.FAILED_CHECK: "Regression",
    Exit.FAILED_CELL: "Failed or missing cells",
    Exit.NOT_COMPARABLE: "Not comparable",
}
_ORDER = ("not comparable", "failed", "worse", "unclear", "better", "new", "not measured", "same")
_COLUMNS = ["Finding", "Benchmark", "Method", "Measure", "Base", "New", "Change", "p", "Note"]
_MOST_MARKDOWN_ROWS = 150  # a pull request's comment holds 65,536 characters


def verdict_text(verdict: Verdict) -> str:
    lines = map(one_line, [*verdict.notes, _tally(verdict), _headline(verdict)])
    return "\n".join([format_table(_table(_by_concern(verdict)), "table"), *lines])


def verdict_markdown(verdict: Verdict) -> str:
    verdict = _shareable(verdict)
    checks = _by_concern(verdict)
    notable = [check for check in checks if check.finding != "same"][:_MOST_MARKDOWN_ROWS]
    same = [check for check in checks if check.finding == "same"]
    parts = [
        f"### neurogauge: {markdown_text(_headline(verdict))}\n",
        markdown_text(f"{verdict.new} against {verdict.base}: {_tally(verdict)}") + "\n",
    ]
    if notable:
        parts.append(format_table(_table(notable), "markdown"))
    if same and len(checks) <= _MOST_MARKDOWN_ROWS:
        table = format_table(_table(same), "markdown")
        parts.append(f"<details><summary>Unchanged</summary>\n\n{table}\n</details>\n")
    notes = [_rules(verdict), *verdict.notes[:20]]
    return "\n".join([*parts, "".join(f"- {markdown_text(note)}\n" for note in notes)])


def verdict_junit(verdict: Verdict) -> str:
    """A regression is a failure; a failed cell or an incomparable run is an error."""
    verdict = _shareable(verdict)
    suite = ElementTree.Element("testsuite", name="neurogauge", tests=str(len(verdict.checks)))
    for check in _by_concern(verdict):
        name = _xml_text(": ".join(filter(None, (check.method, check.measure))))
        case = ElementTree.SubElement(
            suite, "testcase", classname=_xml_text(check.benchmark), name=name
        )
        row = zip(_COLUMNS, _row(check), strict=True)
        message = _xml_text("; ".join(f"{heading}: {cell}" for heading, cell in row if cell))
        if check.status:
            tag = "failure" if check.status == Exit.FAILED_CHECK else "error"
            ElementTree.SubElement(case, tag, message=message).text = message
        elif check.finding in ("new", "not measured"):
            ElementTree.SubElement(case, "skipped", message=message)
        else:
            ElementTree.SubElement(case, "system-out").text = message
    for count, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(count, str(len(suite.findall(f"testcase/{tag}"))))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True).decode() + "\n"


def verdict_html(verdict: Verdict) -> str:
    from neurogauge.reports.pages import render_page

    verdict = _shareable(verdict)
    benchmarks: dict[str, list[tuple[GateCheck, list[str]]]] = {}
    for check in _by_concern(verdict):
        benchmarks.setdefault(check.benchmark, []).append((check, _row(check)))
    return render_page(
        "gate.html.j2",
        verdict=verdict,
        headline=_headline(verdict),
        outcome=_HEADLINES[verdict.status],
        cause=_cause(verdict),
        tally=_tally(verdict),
        rules=_rules(verdict),
        benchmarks=benchmarks,
        reaches={name: _reach([check for check, _ in rows]) for name, rows in benchmarks.items()},
    )


def _shareable(verdict: Verdict) -> Verdict:
    """Files get passed on, so they keep only the finding for a test set of a few people."""
    hidden = dict.fromkeys(("base", "new", "change", "low", "high", "margin", "p"))
    update = {**hidden, "measure": "A score on a small test set"}
    checks = [one.model_copy(update=update) if one.private else one for one in verdict.checks]
    return verdict.model_copy(update={"checks": checks})


def _reach(checks: list[GateCheck]) -> float:
    """How far from zero the plots of one benchmark's changes extend."""
    ends = [
        abs(end or 0)
        for check in checks
        if check.margin is not None
        for end in (check.low, check.change, check.high, 2 * check.margin)
    ]
    return max(ends, default=0) or 1.0


def _headline(verdict: Verdict) -> str:
    return ": ".join(filter(None, [_HEADLINES[verdict.status], _cause(verdict)]))


def _cause(verdict: Verdict) -> str:
    """The check that decided a verdict other than a pass; of several losses, the largest."""
    deciding = [check for check in verdict.checks if check.status == verdict.status != Exit.FINE]
    if not deciding:
        return ""
    check = max(deciding, key=lambda one: abs(one.change or 0) / one.margin if one.margin else 0)
    subject = " on ".join(filter(None, [check.method, check.benchmark]))
    if check.finding != "worse" or check.base is None or check.new is None:
        return f"{subject}. {check.note}"
    ends = f"from {_value(check, check.base)} to {_value(check, check.new)}"
    verb = "fell" if check.new < check.base else "rose"
    return f"{subject}. {check.measure} {verb} {ends} ({_change(check, interval=False)})."


def _by_concern(verdict: Verdict) -> list[GateCheck]:
    """The gravest first, and with synthetic data marked."""
    return [
        check.model_copy(update={"benchmark": f"{check.benchmark} (synthetic)"})
        if check.benchmark in verdict.synthetic
        else check
        for check in sorted(verdict.checks, key=lambda check: _ORDER.index(check.finding))
    ]


def _tally(verdict: Verdict) -> str:
    counts = Counter(map(_finding, _by_concern(verdict)))
    return ", ".join(f"{count} {finding}" for finding, count in counts.items()) + "."


def _rules(verdict: Verdict) -> str:
    rules, kinds = verdict.rules, {check.kind for check in verdict.checks}
    margins = sorted({check.margin for check in verdict.checks if check.margin is not None})
    margin = f"its margin ({', '.join(f'{one:.2g}' for one in margins)})"
    limits = {
        "quality": f"a score loses more than {margin} and the seeds cannot explain it",
        "time": f"time grows beyond {rules.time_limit:g} times the base",
        "memory": f"peak memory grows beyond {rules.memory_limit:g} times the base",
    }
    judged = [limit for kind, limit in limits.items() if kind in kinds]
    return (
        f"A finding is 'worse' if {', or if '.join(judged)}." if judged else "Nothing was judged."
    )


def _finding(check: GateCheck) -> str:
    reported = check.finding == "worse" and not check.blocking
    return "worse (reported only)" if reported else check.finding


def _table(checks: list[GateCheck]) -> Table:
    rows = [_row(check) for check in checks]
    return table_of("", {name: [row[i] for row in rows] for i, name in enumerate(_COLUMNS)})


def _row(check: GateCheck) -> list[str]:
    values = ["" if one is None else _value(check, one) for one in (check.base, check.new)]
    subject = [_finding(check), check.benchmark, check.method, check.measure]
    return [*subject, *values, _change(check), numbers.p_value(check.p), check.note]


def _value(check: GateCheck, value: float) -> str:
    if check.kind == "time":
        return numbers.duration(value) if value >= 0.01 else f"{value * 1000:.2g} ms"
    return numbers.memory(value) if check.kind == "memory" else numbers.fixed(value)


def _change(check: GateCheck, interval: bool = True) -> str:
    if check.change is None:
        return ""
    if check.kind != "quality":
        return f"{check.change - 1:+z.0%}"
    span = f" ({numbers.fixed(check.low)} to {numbers.fixed(check.high)})"
    return numbers.fixed(check.change, "+") + (
        span if interval and check.change and check.low is not None else ""
    )


def _xml_text(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)
