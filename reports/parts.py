"""What every board has below its leaderboard: sites, comparisons, cost, cohort and methods."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from neurogauge.core.figures import Forest, Heatmap, Line, LinePlot, Span, Table
from neurogauge.core.scores import Comparison, in_sentence
from neurogauge.core.summary import Board, Provenance
from neurogauge.reports import caveats
from neurogauge.reports.blocks import Block, OwnKind, Part, block
from neurogauge.reports.drawing.key import Key
from neurogauge.reports.formats import TableValue
from neurogauge.reports.leaderboard import score_table
from neurogauge.reports.methods_text import methods_paragraph
from neurogauge.reports.numbers import count, p_is, p_value, timing, with_interval
from neurogauge.reports.prose import (
    describe_hardware,
    describe_profile,
    describe_settings,
)
from neurogauge.reports.ranking import Ranking, Row
from neurogauge.reports.tables import table_of

_FEW_SITES = 3
_ADJUSTED = "Only the p-values are adjusted for the number of methods."


def sites_part(rankings: Sequence[Ranking], key: Key) -> Part:
    return Part(
        "Site by site",
        [found for r in rankings for found in _site_blocks(r, key)],
        kind=OwnKind.SITES,
    )


def _site_blocks(ranking: Ranking, key: Key) -> Iterator[Block]:
    scores = {
        (score.method, score.site): score
        for score in ranking.board.statistics.sites
        if (score.test_set, score.metric) == (ranking.test_set, ranking.metric.name)
    }
    sizes: dict[str, int] = {}
    for score in sorted(scores.values(), key=lambda score: (-score.n, score.site)):
        sizes.setdefault(score.site, score.n)
    if len(sizes) < 2:
        return
    methods = [row.name for row in ranking.rows if row.main]
    grid = [[scores.get((method, site)) for site in sizes] for method in methods]
    title = _on(ranking, f"{ranking.metric.heading} at each site")
    sites = [f"{site} ({n:,})" for site, n in sizes.items()]
    if many := len(sites) > _FEW_SITES:
        values = [[score.value if score else None for score in row] for row in grid]
        noun = ranking.board.cohort.row_noun
        caption = f"Largest site first, with its number of {noun}s. Small sites are noisy."
        if ranking.metric.higher_is_better is False:
            caption += " Lower is better."
        if any(None in row for row in values):
            example = ", as at a site with one class" if ranking.board.cohort.classes else ""
            caption += f" A dash marks an undefined score{example}."
        yield block(
            Heatmap(title=title, caption=caption, rows=methods, columns=sites, values=values), key
        )
    rows: list[list[TableValue]] = [
        [method, *map(with_interval, row)] for method, row in zip(methods, grid, strict=True)
    ]
    columns = ["Method", *(f"{site} (n = {n:,})" for site, n in sizes.items())]
    table = Table(title=f"{title}, with 95% intervals", columns=columns, rows=rows)
    yield block(table, key, folded=many)


def comparisons_part(rankings: Sequence[Ranking], key: Key) -> Part:
    blocks = []
    for ranking in rankings:
        pairs, best, metric = ranking.comparisons, ranking.best, ranking.metric.heading
        p = {row.name: row.standing.p for row in ranking.rows if row.standing}
        if not ranking.ties_by_hsu:
            p = {pair.other: pair.p_adjusted for pair in pairs if best and pair.method == best.name}
        spans = [
            Span(pair.other, pair.difference, pair.low, pair.high, p_is(p.get(pair.other)))
            for pair in pairs
            if best and pair.method == best.name and pair.difference is not None
        ]
        if best and spans:
            title = _on(ranking, f"The lead of {best.name}")
            label = f"Difference in {in_sentence(metric)}"
            caption = f"{best.name} minus each method, with 95% intervals. {_ADJUSTED}"
            if ranking.metric.higher_is_better is False:
                caption += " Lower is better, so a lead is below zero."
            forest = Forest(
                title=title,
                caption=caption,
                methods=[best.name],
                spans=spans,
                label=label,
                zero=True,
            )
            blocks.append(block(forest, key))
        if pairs:
            table = _pair_table(_on(ranking, f"Every pair on {in_sentence(metric)}"), pairs)
            blocks.append(
                block(table, key, folded=bool(spans) and "untested" not in ranking.rivals.values())
            )
    return Part(
        "Paired comparisons", sorted(blocks, key=lambda one: one.folded), kind=OwnKind.COMPARISONS
    )


def _pair_table(title: str, pairs: Sequence[Comparison]) -> Table:
    columns: dict[str, list[TableValue]] = {
        "Method": [pair.method for pair in pairs],
        "Minus": [pair.other for pair in pairs],
        "Difference": [pair.difference for pair in pairs],
        "Low": [pair.low for pair in pairs],
        "High": [pair.high for pair in pairs],
        "Adjusted p": [p_value(pair.p_adjusted) for pair in pairs],
        "n": [pair.n or None for pair in pairs],
        "Sites won": [pair.wins for pair in pairs],
        "Sites lost": [pair.losses for pair in pairs],
        "Note": [pair.note for pair in pairs],
    }
    return table_of(title, columns)


def metrics_part(rankings: Sequence[Ranking], key: Key) -> Part:
    blocks = []
    for ranking in rankings:
        notes = [*caveats.ties(ranking), *key.caveats]
        table = score_table(ranking, ranking.metrics)
        blocks.append(block(table, replace(key, caveats=notes), ranking is not rankings[0]))
    return Part("Every metric", blocks, kind=OwnKind.METRICS)


def machines(provenances: Mapping[str, Provenance]) -> dict[str, list[str]]:
    """Methods by where they ran. Times compare only within one of these."""
    methods: dict[str, list[str]] = {}
    for method, ran in provenances.items():
        where = f"{describe_profile(ran.profile)} on {describe_hardware(ran.environment.hardware)}"
        methods.setdefault(where, []).append(method)
    return methods


def cost_part(ranking: Ranking, provenances: Mapping[str, Provenance], key: Key) -> Part:
    blocks: list[Block] = []
    groups = machines(provenances)
    for where, methods in groups.items():
        rows = [row for row in ranking.rows if row.name in methods and row.entry.cost]
        if rows:
            blocks += _cost_blocks(ranking, rows, f"Profile {where}.", key)
    apart = "Times from different profiles or machines cannot be compared, so they stand apart."
    return Part("Time and memory", blocks, [apart] if len(groups) > 1 else [], kind=OwnKind.COST)


def _cost_blocks(ranking: Ranking, rows: Sequence[Row], where: str, key: Key) -> Iterator[Block]:
    costs = [(row, cost) for row in rows if (cost := row.entry.cost)]
    measured = [timing(cost, row.entry) for row, cost in costs]
    columns: dict[str, list[TableValue]] = {
        "Method": [row.name for row in rows],
        "Settings tried": [row.entry.method.candidates for row in rows],
        "Cells": [row.entry.cells for row in rows],
        "Fit (s)": [round(cost.fit_seconds, 3) for _, cost in costs],
        "Predict (s)": [round(cost.predict_seconds, 3) for _, cost in costs],
        "Preparation (s)": [round(cost.preparation_seconds, 2) for _, cost in costs],
        "Peak memory (MB)": [round(cost.peak_memory_mb) for _, cost in costs],
        "Measured": list(measured),
    }
    caption = f"{where} Fit includes tuning; preparation is shared work, done once for all cells."
    if cached := set(measured) != {"fresh"}:
        caption += " Cached times were measured in an earlier run."
    yield block(table_of("Mean cost of a cell", columns, caption), _scoreless(key))
    points = [
        Line(
            name=row.name,
            x=[max(cost.fit_seconds, 0.001)],
            y=[row.main.value],
            low=[row.main.low],
            high=[row.main.high],
            style="points",
        )
        for row, cost in costs
        if row.main and row.standing
    ]
    if len(points) > 1:
        plot = LinePlot(
            title=_on(ranking, "Score against cost"),
            caption="With 95% intervals. Fits under 1 ms are drawn at 1 ms.",
            x_label="Seconds to fit a cell" + (" (some cached)" if cached else ""),
            y_label=ranking.metric.heading,
            lines=points,
            log_x=True,
        )
        yield block(plot, key)


def cohort_part(board: Board, key: Key) -> Part:
    cohort = board.cohort
    tables = [cohort.table]
    for title, column, counts in (
        ("Left out", "Reason", cohort.exclusions),
        ("Kept, with special handling", "Handling", cohort.notes),
    ):
        tables.append(table_of(title, {column: list(counts), "Count": list(counts.values())}))
    card = cohort.card
    paragraphs = [card.description, card.terms and f"Terms of use: {card.terms}"]
    if not cohort.exclusions and cohort.sites:
        paragraphs.append("Nobody was left out.")
    plain = Key(synthetic=key.synthetic)
    blocks = [block(table, plain) for table in tables if table.rows]
    return Part(
        "Cohort",
        blocks,
        [" ".join(filter(None, paragraphs))] if any(paragraphs) else [],
        kind=OwnKind.COHORT,
    )


def methods_part(
    rankings: Sequence[Ranking], provenances: Mapping[str, Provenance], key: Key
) -> Part:
    environments = [provenance.environment for provenance in provenances.values()]
    paragraph, references = methods_paragraph(rankings, environments)
    cards = [entry.method for entry in rankings[0].board.entries]
    columns: dict[str, list[TableValue]] = {
        "Method": [card.name for card in cards],
        "What it is": [card.description or card.title or card.use for card in cards],
        "Settings": [describe_settings(card) for card in cards],
        "Settings tried": [card.candidates for card in cards],
        "Seeds": [len(card.seeds) or None for card in cards],
    }
    table = table_of(count(len(cards), "method").capitalize(), columns)
    blocks = [block(table, _scoreless(key))]
    return Part("Methods, for a paper", blocks, [paragraph], references, OwnKind.METHODS)


def _scoreless(key: Key) -> Key:
    return replace(key, synthetic=False, caveats=())


def _on(ranking: Ranking, title: str) -> str:
    return f"{title}: {ranking.test_set}" if ranking.several else title
