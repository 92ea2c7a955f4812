"""Class-weighted logistic regression."""

from collections.abc import Iterator

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight

from neurogauge.core.arrays import Array
from neurogauge.methods.baselines.penalised import PenalisedClassifier
from neurogauge.methods.params import Positive


class LogisticClassifier(PenalisedClassifier):
    """The predictor of `Logistic`."""

    path_params = ("C",)

    def __init__(self, C: Positive = 10.0) -> None:
        self.C = C

    def solve(self, features: Array, y: Array, penalties: list[float]) -> Iterator[Array]:
        weights = compute_sample_weight("balanced", y)
        for C in penalties:
            model = LogisticRegression(C=C, solver="newton-cg", tol=1e-5).fit(features, y, weights)
            yield np.vstack([model.coef_.T, model.intercept_]).astype(float)

    def output(self, raw: Array) -> Array:
        """Log-odds for two classes, and otherwise probabilities."""
        return softmax(raw, axis=1) if raw.shape[1] > 1 else super().output(raw)

    def predict_proba(self, X: Array) -> Array:
        return softmax(super().output(self.weighted_sums(X)), axis=1)
