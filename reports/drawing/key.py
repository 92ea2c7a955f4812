"""What a figure must know of its benchmark: each method's pen, and the marks on its scores."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from neurogauge.core.publication import marks
from neurogauge.core.summary import Board
from neurogauge.reports.drawing.palette import GREY, PENS, Pen
from neurogauge.reports.ranking import flags


@dataclass(frozen=True)
class Key:
    pens: dict[str, Pen] = field(default_factory=dict)
    marks: dict[str, list[str]] = field(default_factory=dict)
    """By method. Synthetic data marks the whole figure instead."""
    synthetic: bool = False
    artefacts: Path | None = None
    caveats: Sequence[str] = ()
    """Sentences that go with each download."""

    @classmethod
    def of(
        cls, boards: Sequence[Board], pens: Mapping[str, Pen], artefacts: Path | None = None
    ) -> "Key":
        """The key for figures about these boards."""
        marked: dict[str, list[str]] = {}
        for board in boards:
            for entry in board.entries:
                own = marked.setdefault(entry.method.name, [])
                own += [f for f in flags(entry.method, marks(board, entry.method)) if f not in own]
        own_pens = {name: pens[name] for name in marked}
        return cls(own_pens, marked, any(b.cohort.card.synthetic for b in boards), artefacts)

    def without_scores(self) -> "Key":
        """For a table of costs or settings, to which the scores' caveats do not apply."""
        return replace(self, synthetic=False, caveats=())

    def method(self, name: str) -> str | None:
        """The method that a name such as 'tangent' or 'tangent: controls' speaks of."""
        return next((n for n in (name, name.partition(": ")[0]) if n in self.pens), None)

    def label(self, name: str) -> str:
        own = self.marks.get(self.method(name) or "")
        return f"{name} ({', '.join(own)})" if own else name

    def pens_for(self, names: Sequence[str]) -> list[Pen]:
        """Methods keep their own pens, unless that would leave two series alike."""
        methods = [self.method(name) for name in names]
        named = [method for method in methods if method]
        if len(set(named)) < len(named):
            return [Pen.numbered(index) for index in range(len(names))]
        spare = _pens_besides({self.pens[method] for method in named})
        return [self.pens[method] if method else next(spare) for method in methods]


def shared_pens(benchmarks: Sequence[Sequence[Board]]) -> dict[str, Pen]:
    """One pen a method, unlike that of any method it meets in a benchmark."""
    groups = [
        {e.method.name: e.method.use for b in boards for e in b.entries} for boards in benchmarks
    ]
    pens: dict[str, Pen] = {}
    for name, use in {name: use for group in groups for name, use in group.items()}.items():
        taken = {pens.get(other) for group in groups if name in group for other in group}
        pens[name] = GREY if use == "chance" else next(_pens_besides(taken))
    return pens


def _pens_besides(taken: Container[Pen | None]) -> Iterator[Pen]:
    """Once all pens are taken, they come round again."""
    return (Pen.numbered(i) for i in count() if i >= PENS or Pen.numbered(i) not in taken)
