"""Scores and paired comparisons, as the statistics hand them to the reports."""

from neurogauge.core.models import Model

_POWER_FACTOR = (1.96 + 0.84) / 1.96
_MOST_GROWTH = 1000
_NAMED_AFTER = "Brier"


def in_sentence(title: str) -> str:
    """'Balanced accuracy' loses its capital; 'AUC' and 'Brier score' keep theirs."""
    if title[1:2].islower() and not title.startswith(_NAMED_AFTER):
        return title[0].lower() + title[1:]
    return title


class MetricCard(Model):
    name: str
    title: str
    higher_is_better: bool | None = True
    """None for a measure that describes a method without ranking it."""
    target_unit: str = ""
    """Such as years, for a metric that is in the target's units."""

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.target_unit})" if self.target_unit else self.title


class Score(Model):
    """A method's score on a test set, with a 95% interval. None where undefined."""

    test_set: str
    method: str
    metric: str
    value: float | None
    low: float | None = None
    high: float | None = None
    n: int
    """The participants or networks that count towards this score. Seeds and repeats add none."""
    undefined: int = 0
    """Folds on which the metric is undefined and which the mean leaves out."""


class SiteScore(Score):
    site: str


class SubgroupScore(Model):
    """A method's score among the people at one level of a covariate."""

    test_set: str
    method: str
    metric: str
    covariate: str
    level: str
    value: float
    low: float | None = None
    high: float | None = None
    n: int | None = None
    """None where it would give away a small group."""
    p: float | None = None
    """For the gap between the covariate's levels, and so the same at each."""
    p_adjusted: float | None = None


class Comparison(Model):
    """`method` minus `other`, on the units that both scored."""

    test_set: str
    metric: str
    method: str
    other: str
    difference: float | None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    p_adjusted: float | None = None
    n: int
    wins: int | None = None
    """Held-out sites on which `method` did better, and on which it did worse."""
    losses: int | None = None
    note: str = ""

    @property
    def detectable(self) -> float | None:
        """The smallest true difference that this test would show four times in five."""
        if self.low is None or self.high is None:
            return None
        return _POWER_FACTOR * (self.high - self.low) / 2

    @property
    def n_needed(self) -> int | None:
        """About how many people, at as many more sites, would show a difference of this size."""
        if not self.difference or self.p is None or self.p < 0.05 or self.detectable is None:
            return None
        growth = (self.detectable / self.difference) ** 2
        return int(float(f"{self.n * growth:.2g}")) if growth < _MOST_GROWTH else None


class VariantComparison(Model):
    """A method in `variant` minus the same in `other_variant`, on the people that both scored."""

    variant: str
    other_variant: str
    test_set: str
    method: str
    metric: str
    difference: float
    low: float | None = None
    high: float | None = None
    p: float | None = None
    p_adjusted: float | None = None
    n: int


class ChanceTest(Model):
    """A method's lead over chance on the main metric. A positive lead is better."""

    test_set: str
    method: str
    level: float
    """What chance scores."""
    lead: float
    low: float
    high: float
    paired: bool
    """False if chance has a fixed score, so that this is the method's own interval, shifted."""
    is_chance: bool
    """The method says the same of everyone."""

    @property
    def beats_chance(self) -> bool:
        return self.low > 0 and not self.is_chance


class CalibrationBin(Model):
    """People with similar predicted probabilities, and how often the prediction came true."""

    test_set: str
    method: str
    bin: int
    predicted: float
    observed: float
    n: int


class Standing(Model):
    """A method's place on the task's main metric."""

    test_set: str
    method: str
    rank: int
    tied_with_best: bool
    """True for the best method and those that cannot be told from it."""
    p: float | None = None
    """For its gap to the best, allowing for the number of rivals and how alike they are."""


class Statistics(Model):
    scores: list[Score] = []
    sites: list[SiteScore] = []
    comparisons: list[Comparison] = []
    standings: list[Standing] = []
    subgroups: list[SubgroupScore] = []
    variants: list[VariantComparison] = []
    """This variant against each earlier one."""
    against_chance: list[ChanceTest] = []
    calibration: list[CalibrationBin] = []
    scopes: dict[str, str] = {}
    """By test set, what its intervals estimate, as a phrase such as 'the mean over new sites'."""
    left_out: dict[str, str] = {}
    """By test set, sentences that say who was tested and is not in the main score."""
    notes: list[str] = []
    """What the intervals estimate, and what the design cannot tell."""
