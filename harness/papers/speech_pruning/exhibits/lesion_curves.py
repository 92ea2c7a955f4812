"""Perception against the extent of each lesion, over many networks."""

from collections.abc import Sequence

import numpy as np
from scipy.special import betaincinv

from neurogauge.core.arrays import Array
from neurogauge.core.figures import AnyFigure, Line, LinePlot, Section, Table
from neurogauge.harness.papers.speech_pruning.tasks.lesion_sweep import CELL_LOSSES, PRUNING, Sweep
from neurogauge.harness.summary.evidence import Evidence

_PRUNED, _LOST = "Storage connections pruned (%)", "Cells lost (%)"
_WORDS, _NETWORKS = "Words (%)", "Networks that hallucinate (%)"
_CONDITIONS = {"clear": "Clear", PRUNING: "Degraded", "shuffled": "Degraded, in shuffled order"}


def sections(evidence: Evidence) -> list[Section]:
    found = []
    for method, cells in evidence.study.cells.items():
        sweeps = [Sweep(cell.records) for cell in cells]
        figures = [*_pruning(sweeps), *_cell_loss(sweeps, "storage"), *_cell_loss(sweeps, "hidden")]
        figures.insert(0, _intact(sweeps))
        text = (
            f"Lines are means over {len(sweeps)} networks, and bands hold the middle 90% of them. "
            "A share of networks has a 95% Jeffreys interval."
        )
        found.append(Section(title=f"Lesions of {method}", paragraphs=[text], figures=figures))
    return found


def _intact(sweeps: Sequence[Sweep]) -> Table:
    scales = {"detection": 100, "misidentification": 100, "hallucinations": 1}

    def mean(column: str, lesion: str) -> float:
        values = [sweep.at(column, 0, lesion) for sweep in sweeps]
        return round(float(np.mean(values)) * scales[column], 1)

    return Table(
        title="The intact network",
        columns=["Input", "Detected (%)", "Misidentified (%)", "Hallucinations per hearing"],
        rows=[[name, *(mean(c, lesion) for c in scales)] for lesion, name in _CONDITIONS.items()],
    )


def _pruning(sweeps: Sequence[Sweep]) -> list[AnyFigure]:
    outcomes = {"Detected": "detection", "Misidentified": "misidentification"}
    words = [_band(name, sweeps, column, PRUNING) for name, column in outcomes.items()]
    pauses = [_hallucinating("Hallucinating", sweeps, PRUNING)]
    synapses = [_band("Synapses", sweeps, "synapse_loss", PRUNING)]
    return [
        LinePlot(title=f"Pruning: {title}", x_label=_PRUNED, y_label=y_label, lines=lines)
        for title, y_label, lines in (
            ("words", _WORDS, words),
            ("pauses", _NETWORKS, pauses),
            ("synapses", "Summed absolute weight lost (%)", synapses),
        )
    ]


def _cell_loss(sweeps: Sequence[Sweep], layer: str) -> list[AnyFigure]:
    losses = {
        loss.split(f" {layer}")[0].capitalize(): loss for loss in CELL_LOSSES if layer in loss
    }
    words = [_band(name, sweeps, "detection", loss) for name, loss in losses.items()]
    pauses = [_hallucinating(name, sweeps, loss) for name, loss in losses.items()]
    return [
        LinePlot(title=f"Loss of {layer} cells: {title}", x_label=_LOST, y_label=label, lines=lines)
        for title, label, lines in (
            ("words detected", _WORDS, words),
            ("pauses", _NETWORKS, pauses),
        )
    ]


def _band(name: str, sweeps: Sequence[Sweep], column: str, lesion: str) -> Line:
    values = np.array([sweep.between(column, lesion) for sweep in sweeps])
    low, high = np.percentile(values, [5, 95], axis=0)
    return _line(name, sweeps[0].between("level", lesion), values.mean(axis=0), low, high)


def _hallucinating(name: str, sweeps: Sequence[Sweep], lesion: str) -> Line:
    """A share of networks, since one that hears a word in every pause would swamp a mean count."""
    count = np.sum([sweep.between("hallucinations", lesion) > 0 for sweep in sweeps], axis=0)
    share = count / len(sweeps)
    low, high = (betaincinv(count + 0.5, len(sweeps) - count + 0.5, p) for p in (0.025, 0.975))
    levels = sweeps[0].between("level", lesion)
    return _line(name, levels, share, np.minimum(low, share), np.maximum(high, share))


def _line(name: str, levels: Array, *shares: Array) -> Line:
    y, low, high = (100 * np.array(shares)).round(1).tolist()
    return Line(name=name, x=levels.tolist(), y=y, low=low, high=high)
