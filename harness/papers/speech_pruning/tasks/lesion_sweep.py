"""The lesion sweep, and what it takes for each claim of Hoffman and McGlashan to hold.

A cell is one network, and a record is its performance under one lesion at one level, in per cent.
A claim scores 1 or 0 for a network, so its mean is the share of networks in which it holds.
"""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic import Field

from neurogauge.core.arrays import Array, Columns
from neurogauge.core.models import Model
from neurogauge.harness.tasks.metrics.building import cell_by_cell
from neurogauge.harness.tasks.task import Metric, Task

PRUNING = "pruning"
CELL_LOSSES = tuple(
    f"{choice} {layer} cells"
    for layer in ("storage", "hidden")
    for choice in ("most active", "least active", "random")
)
_CHANGE = 0.02
"""The smallest change in detection that counts: two words in a test of about a hundred."""


class Options(Model):
    hearings: int = Field(4, ge=1, le=100)
    """How often the test sentences are heard, each time degraded anew."""
    units_off: int = Field(2, ge=0, le=25)


@dataclass(frozen=True)
class Sweep:
    """One network's records."""

    records: Columns

    def between(self, column: str, lesion: str, low: float = 0, high: float = 100) -> Array:
        level = self.records["level"]
        rows = (self.records["lesion"] == lesion) & (low <= level) & (level <= high)
        return self.records[column][rows]

    def at(self, column: str, level: float = 0, lesion: str = PRUNING) -> float:
        """Without a level, the intact network."""
        return float(self.between(column, lesion, level, level)[0])

    def best_level(self, lesion: str, low: float = 0, high: float = 100) -> float:
        """Picked on the validation sentences; the mildest of equals."""
        detection = self.between("validation_detection", lesion, low, high)
        return float(self.between("level", lesion, low, high)[detection.argmax()])

    def gain(self, level: float, lesion: str = PRUNING) -> float:
        return self.at("detection", level, lesion) - self.at("detection")

    def best_gain(self, lesion: str, low: float = 0, high: float = 100) -> float:
        return self.gain(self.best_level(lesion, low, high), lesion)

    def hallucinates(self, lesion: str, low: float = 0, high: float = 100) -> bool:
        """More than the intact network does."""
        return self.between("hallucinations", lesion, low, high).max() > self.at("hallucinations")

    def share_of_hallucinations(self, column: str) -> float:
        """Over all levels of pruning; 0 if pruning causes none."""
        if not self.hallucinates(PRUNING):
            return 0.0
        return self.between(column, PRUNING).sum() / self.between("hallucinations", PRUNING).sum()

    def further_synapse_loss(self) -> float:
        """From 64% to 77% pruning, as a share of the synapses that 64% leaves."""
        return 1 - (1 - self.at("synapse_loss", 77)) / (1 - self.at("synapse_loss", 64))


def _metric(
    name: str, title: str, value: Callable[[Sweep], float], higher: bool | None = None
) -> Metric:
    return Metric(name, title, cell_by_cell(lambda records: value(Sweep(records))), higher)


MEASURES = (
    _metric("detection", "Words detected when intact", lambda s: s.at("detection"), higher=True),
    _metric(
        "pruned_detection", "Words detected at 64% pruning", lambda s: s.at("detection", 64), True
    ),
    _metric("best_pruning", "Best share to prune", lambda s: s.best_level(PRUNING) / 100),
)

CLAIMS = (
    _metric("pruning_helps", "Some pruning helps", lambda s: s.best_gain(PRUNING) >= _CHANGE),
    _metric("large_gain_at_64", "64% pruning helps greatly", lambda s: s.gain(64) >= 0.12),
    _metric(
        "pruning_ends_misidentification",
        "64% pruning ends misidentifications",
        lambda s: s.at("misidentification", 64) < min(0.005, s.at("misidentification") / 2),
    ),
    _metric(
        "pruning_hallucinates", "Pruning causes hallucinations", lambda s: s.hallucinates(PRUNING)
    ),
    _metric(
        "hallucinations_at_80_to_95",
        "Hallucinations come at 80–95% pruning",
        lambda s: s.hallucinates(PRUNING, 80, 95) and not s.hallucinates(PRUNING, 0, 70),
    ),
    _metric(
        "only_wont",
        "The hallucinated word is “won't”",
        lambda s: s.share_of_hallucinations("hallucinated_wont") >= 0.9,
    ),
    _metric(
        "only_in_order",
        "Hallucinations follow fitting words",
        lambda s: s.share_of_hallucinations("hallucinated_in_order") >= 0.9,
    ),
    _metric(
        "cell_loss_is_silent",
        "Cell loss causes no hallucinations",
        lambda s: not any(map(s.hallucinates, CELL_LOSSES)),
    ),
    _metric(
        "storage_loss_helps",
        "Losing 5–7% of storage cells helps",
        lambda s: s.best_gain("most active storage cells", 5, 7.5) >= _CHANGE,
    ),
    _metric(
        "hidden_loss_harms",
        "Slight hidden-cell loss harms",
        lambda s: s.best_gain("most active hidden cells", 5, 7.5) <= -_CHANGE,
    ),
    _metric(
        "other_loss_never_helps",
        "Other cell loss never helps",
        lambda s: all(s.best_gain(loss) < _CHANGE for loss in CELL_LOSSES if "most" not in loss),
    ),
    _metric(
        "synapses_at_64",
        "64% pruning removes 29% of synapses",
        lambda s: abs(s.at("synapse_loss", 64) - 0.29) <= 0.05,
    ),
    _metric(
        "synapses_at_77",
        "77% pruning removes a further 20%",
        lambda s: abs(s.further_synapse_loss() - 0.20) <= 0.05,
    ),
    _metric(
        "shuffling_harms",
        "Shuffled words are harder to detect",
        lambda s: s.gain(0, "shuffled") <= -0.05,
    ),
)

TASK = Task(
    name="lesion-sweep",
    runner="neurogauge.harness.papers.speech_pruning.tasks.lesion_sweep_cell:run",
    unit="network",
    metrics=(*MEASURES, *CLAIMS),
    exhibits=("lesion-claims", "lesion-curves", "hallucinations"),
    options=Options,
)
