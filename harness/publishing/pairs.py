"""Paired tests between results of different runs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from neurogauge.core.errors import InputError
from neurogauge.core.publication import led_by
from neurogauge.core.scores import Comparison, Score, Statistics
from neurogauge.core.summary import Board, Entry, Provenance
from neurogauge.harness.run_folder.reading import RunFolder
from neurogauge.harness.statistics.study import Study


@dataclass(frozen=True, eq=False)
class Result:
    """One method on one board of one run."""

    run: str
    board: Board
    entry: Entry
    provenance: Provenance

    @property
    def name(self) -> str:
        return self.entry.method.name

    @property
    def address(self) -> str:
        return f"{self.run}/{self.board.name}/{self.name}"

    @property
    def scores(self) -> list[Score]:
        return [score for score in self.board.statistics.scores if score.method == self.name]


class PairedTests:
    """A site has no records, so it keeps the tests that it once could make."""

    def __init__(self, folders: Mapping[str, RunFolder], kept: Path) -> None:
        self._folders = folders
        self._studies: dict[tuple[str, str], Study] = {}
        self._made: dict[frozenset[str], list[Comparison]] = {}
        try:
            earlier = Statistics.model_validate_json(kept.read_bytes() if kept.exists() else "{}")
        except ValueError:
            raise InputError(f"{kept} is damaged or not a site's. Move it away.") from None
        for pair in earlier.comparisons:
            self._made.setdefault(frozenset((pair.method, pair.other)), []).append(pair)

    def between(self, first: Result, second: Result) -> list[Comparison]:
        """First minus second, by test set and metric. Empty if that needs absent records."""
        if first.board is second.board:
            names = {first.name, second.name}
            own = [p for p in first.board.statistics.comparisons if {p.method, p.other} == names]
            return [led_by(first.name, pair) for pair in own]
        both = frozenset((first.address, second.address))
        if both not in self._made and all(
            self._folders[r.run].has_records for r in (first, second)
        ):
            self._made[both] = self._test(first, second)
        made = self._made.get(both, [])
        return [led_by(first.address, pair) for pair in made]

    def dump(self) -> bytes:
        pairs = [pair for both in sorted(self._made, key=sorted) for pair in self._made[both]]
        return Statistics(comparisons=pairs).model_dump_json(exclude_defaults=True).encode()

    def _test(self, first: Result, second: Result) -> list[Comparison]:
        from neurogauge.harness.statistics.analysis import analyse
        from neurogauge.harness.summary.shareable import abridged, shareable_statistics
        from neurogauge.harness.summary.veil import veiled

        cells = {one.address: self._study(one).cells[one.name] for one in (first, second)}
        study = veiled(replace(self._study(first), cells=cells))
        found = analyse(study)
        pairs = abridged(shareable_statistics(found, study), study).comparisons

        def in_words(note: str) -> str:
            return note.replace(first.address, first.name).replace(second.address, second.name)

        return [pair.model_copy(update={"note": in_words(pair.note)}) for pair in pairs]

    def _study(self, result: Result) -> Study:
        folder, board = self._folders[result.run], result.board
        if (result.run, board.name) not in self._studies:
            stored = {(b.benchmark, b.variant): b for b in folder.manifest.boards}
            study = folder.study(stored[board.benchmark, board.variant])
            self._studies[result.run, board.name] = study
        return self._studies[result.run, board.name]
