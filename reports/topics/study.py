"""The cohort and the methods, as a paper describes them."""

from collections.abc import Mapping, Sequence

from neurogauge.core.numbers import count
from neurogauge.core.summary import Board, Provenance
from neurogauge.reports.drawing.key import Key
from neurogauge.reports.formats import TableValue
from neurogauge.reports.methods_text import methods_paragraphs
from neurogauge.reports.panels import panel
from neurogauge.reports.prose import (
    describe_settings,
)
from neurogauge.reports.ranking import Ranking
from neurogauge.reports.tables import table_of
from neurogauge.reports.topics.topic import OwnKind, Topic


def cohort_topic(board: Board, key: Key) -> Topic:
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
    panels = [panel(table, plain) for table in tables if table.rows]
    return Topic(
        "Cohort",
        panels,
        [" ".join(filter(None, paragraphs))] if any(paragraphs) else [],
        kind=OwnKind.COHORT,
    )


def methods_topic(
    rankings: Sequence[Ranking], provenances: Mapping[str, Provenance], key: Key
) -> Topic:
    environments = [provenance.environment for provenance in provenances.values()]
    paragraphs, references = methods_paragraphs(rankings, environments)
    cards = [entry.method for entry in rankings[0].board.entries]
    columns: dict[str, list[TableValue]] = {
        "Method": [card.name for card in cards],
        "What it is": [card.description or card.title or card.use for card in cards],
        "Settings": [describe_settings(card) for card in cards],
        "Settings tried": [card.candidates for card in cards],
        "Seeds": [len(card.seeds) or None for card in cards],
    }
    table = table_of(count(len(cards), "method").capitalize(), columns)
    panels = [panel(table, key.without_scores())]
    return Topic("Methods, for a paper", panels, paragraphs, references, OwnKind.METHODS)
