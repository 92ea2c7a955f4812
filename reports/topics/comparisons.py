"""The paired tests between methods."""

from collections.abc import Sequence

from neurogauge.core.figures import Forest, Span, Table
from neurogauge.core.numbers import p_is, p_value
from neurogauge.core.scores import Comparison, in_sentence
from neurogauge.reports.drawing.key import Key
from neurogauge.reports.formats import TableValue
from neurogauge.reports.panels import panel
from neurogauge.reports.ranking import Ranking
from neurogauge.reports.tables import table_of
from neurogauge.reports.topics.topic import OwnKind, Topic

_ADJUSTED = "The p-values allow for the number of methods, and the 95% intervals do not."


def comparisons_topic(rankings: Sequence[Ranking], key: Key) -> Topic:
    panels = []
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
            title = ranking.titled(f"The lead of {best.name}")
            label = f"Difference in {in_sentence(metric)}"
            caption = f"The score of {best.name} minus that of each method. {_ADJUSTED}"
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
            panels.append(panel(forest, key))
        if pairs:
            table = _pair_table(ranking.titled(f"Every pair on {in_sentence(metric)}"), pairs)
            panels.append(
                panel(table, key, folded=bool(spans) and "untested" not in ranking.rivals.values())
            )
    return Topic(
        "Paired comparisons", sorted(panels, key=lambda one: one.folded), kind=OwnKind.COMPARISONS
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
