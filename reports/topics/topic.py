"""A heading that folds, with its words and panels."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from neurogauge.core.figures import Figure, Section, Table
from neurogauge.core.kinds import FigureRole, SectionKind
from neurogauge.reports.drawing.key import Key
from neurogauge.reports.panels import Panel, panel

_HALF_PAGE = 500
_FIRST_FIGURES, _MANY_FIGURES = 6, 9
_SHORT_TABLE = 8


class OwnKind(StrEnum):
    """Of the topics that a report makes itself, and not from a summary's sections."""

    COMPARISONS = auto()
    SITES = auto()
    METRICS = auto()
    COST = auto()
    METHODS = auto()
    COHORT = auto()
    ORIGINS = auto()


@dataclass(frozen=True, eq=False)
class Topic:
    title: str
    panels: Sequence[Panel] = ()
    paragraphs: Sequence[str] = ()
    references: Sequence[str] = ()
    kind: SectionKind | OwnKind = SectionKind.OTHER
    question: str = ""
    """What its first paragraph answers."""

    def divided(self) -> tuple[Sequence[Panel], Sequence[Panel]]:
        """What to show and, of very many figures, the rest."""
        many = sum(not panel.folded for panel in self.panels) > _MANY_FIGURES
        return (
            (self.panels[:_FIRST_FIGURES], self.panels[_FIRST_FIGURES:])
            if many
            else (self.panels, ())
        )

    @property
    def solo(self) -> bool:
        """One small drawing, which leaves room for the words beside it."""
        shown = [panel for panel in self.panels if not panel.folded]
        return len(shown) == 1 and 0 < shown[0].width <= _HALF_PAGE


def section_topic(section: Section, key: Key) -> Topic:
    """Beside drawings, a table of more than a few rows is for those who ask."""
    drawn = not all(isinstance(figure, Table) for figure in section.figures)

    def folded(figure: Figure) -> bool:
        long = drawn and isinstance(figure, Table) and len(figure.rows) > _SHORT_TABLE
        # Findings come first and sum up the claims that follow.
        summed_up = section.kind == SectionKind.CLAIMS and figure is not section.figures[0]
        return long or summed_up or figure.role == FigureRole.DETAIL

    panels = [panel(figure, key, folded(figure)) for figure in section.figures]
    panels.sort(key=lambda one: one.folded)
    return Topic(
        section.title, panels, section.paragraphs, kind=section.kind, question=section.question
    )
