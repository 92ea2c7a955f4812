"""A model's card, for a terminal."""

from collections.abc import Iterator

from neurogauge.core.errors import some
from neurogauge.core.layout import Layout
from neurogauge.core.modality import COVARIATES
from neurogauge.core.model_card import ModelCard
from neurogauge.core.numbers import count, with_interval
from neurogauge.core.phrases import in_words
from neurogauge.reports.formats import one_line


def card_text(card: ModelCard) -> str:
    return "\n".join(f"{label:<12}{one_line(text)}" for label, text in _lines(card) if text)


def _lines(card: ModelCard) -> Iterator[tuple[str, str]]:
    method, training = card.method, card.training
    if training.private:
        yield "PRIVATE", f"Do not share this file: {'; '.join(training.private)}."
    yield "Method", f"{method.name} ({method.title})" if method.title else method.name
    settings = method.params | training.tuned
    yield "Settings", ", ".join(f"{name} = {value}" for name, value in settings.items())
    kinds = ", ".join(card.classes) or card.target_unit or "a number"
    yield "Predicts", f"{card.target} ({kinds})" if card.target else kinds
    size = count(training.participants, "participant")
    if training.scans:
        size = f"{count(training.scans, 'scan')} of {size}"
    if training.sites:
        size += f" at {count(training.sites, 'site')}"
    synthetic = " (synthetic data)" if card.data.synthetic else ""
    yield "Trained on", f"{size} of {card.data.title or card.benchmark}{synthetic}"
    yield "Cite", "; ".join([*card.data.citation.splitlines(), *method.citation.splitlines()])
    yield "Terms", card.data.terms
    # A stack predicts from the modalities that a person has.
    is_stack = method.use in ("stack", "auto") and len(card.modalities.keys() - {COVARIATES}) > 1
    for name, layout in card.modalities.items():
        yield "Uses" if is_stack else "Needs", "" if name == COVARIATES else _describe(name, layout)
    yield "Covariates", ", ".join(card.covariates)
    if card.adjusted_sites:
        yield "Sites", f"adjusts for {some(card.adjusted_sites, 30)}"
    if card.validation is None:
        yield "Score", "none, since no run of this method on this data was found"
    else:
        for score in card.validation.scores:
            found = f"{card.validation.metric.heading} {with_interval(score)}"
            found += f" on {in_words(score.test_set)}"
            yield "Score", f"{found}, n = {score.n:,}{' scans' if training.scans else ''}"
        yield "Scored by", card.validation.split
    if training.needs_trust:
        yield "Code", "It holds its author's code, so `predict` needs --trust."
    yield "Made", f"{card.created}, by neurogauge {card.versions.get('neurogauge')}"


def _describe(name: str, layout: Layout) -> str:
    shape = " × ".join(map(str, layout.shapes[layout.main]))
    kind = layout.main if name == layout.main else f"{name}: {layout.main}"
    names = f" ({some(layout.geometry.names, 4)})" if layout.geometry.names else ""
    return f"{kind} of {shape}{names}"
