"""The findings of `neurogauge audit`, as text and as a part of the report."""

from neurogauge.core import numbers
from neurogauge.core.audit import Audit, SiteChecks
from neurogauge.core.figures import Section, Table
from neurogauge.core.kinds import SectionKind
from neurogauge.reports.formats import format_table, one_line

_MOST_PAIRS = 20


def audit_text(audit: Audit) -> str:
    parts = [
        f"{table.title}\n{format_table(table, 'table')}{table.caption}\n"
        for table in (_sites(audit), _permutations(audit), _duplicates(audit))
        if table.rows
    ]
    lines = (
        []
        if audit.duplicates or audit.failures
        else ["No duplicate or near-duplicate participants were found."]
    )
    lines += [*audit.notes, *(f"FAILED  {failure}" for failure in audit.failures)]
    return "\n".join([*parts, *map(one_line, lines)]).rstrip()


def with_checks(section: Section, checks: SiteChecks) -> Section:
    """A board's audit section begins with what `neurogauge audit` found."""
    if section.kind != SectionKind.AUDIT:
        return section
    tables = [table for table in (_permutations(checks), _sites(checks)) if table.rows]
    return section.model_copy(update={"figures": [*tables, *section.figures]})


def _sites(audit: Audit | SiteChecks) -> Table:
    return Table(
        title="Predicting the site from the features",
        caption="If this is well above chance, a method can learn the site wherever that helps it.",
        columns=["Benchmark", "Sites", "Balanced accuracy", "Chance", "AUC"],
        rows=[
            [
                f"{signal.benchmark} ({signal.modality})" if signal.modality else signal.benchmark,
                signal.sites,
                numbers.with_interval(signal.balanced_accuracy),
                numbers.fixed(1 / signal.sites),
                numbers.with_interval(signal.auc),
            ]
            for signal in audit.site_signals
        ],
    )


def _permutations(audit: Audit | SiteChecks) -> Table:
    tests = audit.permutation_tests
    shuffles = max((test.permutations for test in tests), default=0)
    return Table(
        title="Refitting on labels shuffled within each site",
        caption=f"A small p means that the score is more than the site explains. {shuffles} "
        f"shuffles can give no p under {1 / (shuffles + 1):.2g}. The score is from the first seed "
        "and repeat, so it can differ from the leaderboard's.",
        columns=["Benchmark", "Test set", "Method", "Score", "Shuffled (95%)", "p", "Adjusted p"],
        rows=[
            [
                test.benchmark,
                test.test_set,
                test.method,
                f"{test.metric} {numbers.fixed(test.observed)}",
                "{} ({} to {})".format(
                    *map(numbers.fixed, (test.null_mean, test.null_low, test.null_high))
                ),
                numbers.p_value(test.p),
                numbers.p_value(test.p_adjusted),
            ]
            for test in tests
        ],
    )


def _duplicates(audit: Audit) -> Table:
    pairs = sorted(audit.duplicates, key=lambda pair: not pair.across_split)
    return Table(
        title="Participants with the same or nearly the same data",
        caption=f"audit.json lists {numbers.count(len(pairs), 'pair')}. Remove copies; give repeat "
        "scans and relatives one value in a `group` column.",
        columns=["Benchmark", "Participant", "Other", "Data", "Split"],
        rows=[
            [
                pair.benchmark,
                *pair.ids,
                "identical" if pair.identical else "nearly the same",
                "on both sides" if pair.across_split else "on one side",
            ]
            for pair in pairs[:_MOST_PAIRS]
        ],
    )
