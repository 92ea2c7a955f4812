"""What pruned networks hear in silence, after which words, and sample transcripts."""

from collections.abc import Sequence

import numpy as np

from neurogauge.core.arrays import Array
from neurogauge.core.figures import AnyFigure, Heatmap, Section, Table
from neurogauge.harness.papers.speech_pruning.tasks.lesion_sweep import PRUNING, Sweep
from neurogauge.harness.statistics.study import CellResult
from neurogauge.harness.summary.evidence import Evidence

_SENTENCES = 6


def sections(evidence: Evidence) -> list[Section]:
    return [_section(method, cells) for method, cells in evidence.study.cells.items()]


def _section(method: str, cells: Sequence[CellResult]) -> Section:
    words = cells[0].load_artefacts()["words"]
    counts = np.array([_counts(cell, len(words)) for cell in cells])
    by_word = counts.sum(axis=1)
    affected = by_word.any(axis=1)
    text = (
        f"At some level of pruning, {affected.sum()} of {len(cells)} networks heard a word in a "
        "pause."
    )
    figures: list[AnyFigure] = []
    if affected.any():
        favourites = np.bincount(by_word[affected].argmax(axis=1))
        ranked = [word for word in np.argsort(-favourites, kind="stable") if favourites[word]]
        listed = ", ".join(f"“{words[word]}” in {favourites[word]} of them" for word in ranked)
        text += f" The word that a network heard most often was {listed}."
        figures.append(_successions(counts.sum(axis=0), words))
    figures.append(_transcript(cells[int(affected.argmax())], words))
    return Section(title=f"Hallucinations of {method}", paragraphs=[text], figures=figures)


def _counts(cell: CellResult, words: int) -> Array:
    """Hallucinations over all pruning levels, by the last word spoken and the word heard."""
    artefacts, counts = cell.load_artefacts(), np.zeros((words, words), int)
    level, step = np.nonzero((artefacts["spoken"] < 0) & (artefacts["heard"] >= 0))
    np.add.at(counts, (artefacts["last_word"][step], artefacts["heard"][level, step]), 1)
    return counts


def _successions(counts: Array, words: Array) -> Heatmap:
    before, heard = counts.any(axis=1), counts.any(axis=0)
    return Heatmap(
        title="Which words are hallucinated after which",
        caption="Over all networks and pruning levels.",
        rows=words[before].tolist(),
        columns=words[heard].tolist(),
        values=(100 * counts[before][:, heard] / counts.sum()).round(1).tolist(),
        row_label="Last word spoken",
        column_label="Word heard in the pause",
        value_label="Hallucinations (%)",
    )


def _transcript(cell: CellResult, words: Array) -> Table:
    artefacts, sweep = cell.load_artefacts(), Sweep(cell.records)
    levels = sweep.between("level", PRUNING).tolist()
    hallucinations = sweep.between("hallucinations", PRUNING)
    worst = levels[hallucinations.argmax()] if hallucinations.any() else 90
    shown = sorted({0, 64, worst})
    spoken, heard = artefacts["spoken"], artefacts["heard"][[levels.index(at) for at in shown]]

    starts = np.flatnonzero((spoken[1:] >= 0) & (spoken[:-1] < 0)) + 1
    sentences = np.split(np.arange(len(spoken)), starts)
    sentences.sort(key=lambda steps: not (heard[:, steps][:, spoken[steps] < 0] >= 0).any())

    def text(steps: Array, perceived: Array) -> str:
        pairs = zip(spoken[steps] >= 0, perceived[steps], strict=True)
        return " ".join(
            (words[word] if word >= 0 else "–") if voiced else f"[{words[word]}]"
            for voiced, word in pairs
            if voiced or word >= 0
        )

    return Table(
        title=f"Transcripts of network {cell.seed}",
        caption="A dash is a missed word, and brackets mark a word heard in the pause. "
        "Networks and sentences with hallucinations are shown first.",
        columns=["Spoken", *(f"Heard, {level:g}% pruned" for level in shown)],
        rows=[[text(steps, row) for row in (spoken, *heard)] for steps in sentences[:_SENTENCES]],
    )
