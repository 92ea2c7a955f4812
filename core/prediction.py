"""What a fitted method says about some rows."""

from dataclasses import dataclass, field

from neurogauge.core.arrays import Array, Columns

MEMBER, WITHOUT = "member/", "without/"
"""Before a member's name, a stack's details: that member's score, and the stack's without it."""


@dataclass(frozen=True, eq=False)
class Prediction:
    predicted: Array
    """A class index or a number for each row."""
    scores: Array | None = None
    """`[rows, classes]`, larger for a likelier class. None for a numeric target."""
    probabilities: Array | None = None
    """`[rows, classes]`, where the method has them."""
    details: Columns = field(default_factory=dict)
    """Further values for each row, such as the scores of a stack's members."""

    @property
    def output(self) -> Array:
        """The scores of the classes, or else the predicted numbers."""
        return self.predicted if self.scores is None else self.scores

    def __getitem__(self, rows: Array) -> "Prediction":
        scores, shares = (x if x is None else x[rows] for x in (self.scores, self.probabilities))
        return Prediction(self.predicted[rows], scores, shares)
