"""The scikit-learn side of a predictor, so that each algorithm is written once for both tasks."""

import copy
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from neurogauge.core.arrays import FLOATS, Array
from neurogauge.core.errors import InputError
from neurogauge.methods import contract
from neurogauge.methods.params import check_params

Function = Callable[[Array], Array]
"""A fitted model: from features to `[n, outputs]`."""


class Predictor(BaseEstimator):
    """An algorithm that gives a model for each value of one parameter at the cost of one fit.

    A subclass names that parameter in `path_params` and writes `solve`. A public class then
    combines it with `ForScores`, `ForProbabilities` or `ForNumbers`.
    """

    path_params: ClassVar[tuple[str]]
    any_shape: ClassVar[bool] = False

    def solve(self, X: Array, y: Array, values: list[Any]) -> Iterable[Function]:
        """A model for each value. `y` holds class numbers, or standardised floats."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        (self.model_,) = self._solved(X, y, [{}])
        return self

    def score_path(self, split: Any, y: Array, settings: list[dict[str, Any]]) -> Array:
        """Each setting's scores for the held-out rows."""
        fitted, scores = copy.copy(self), []
        models = fitted._solved(split.train, y, settings)
        test = fitted._checked(split.test, reset=False)
        for model in models:
            # The rows are checked and scored once, however often the outputs are read.
            fitted.model_ = _always(model(test))
            found = contract.predict(fitted, test[:1], getattr(fitted, "classes_", None))
            scores.append(found.output)
        return np.array(scores)

    def outputs(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.model_(self._checked(X, reset=False)).astype(float)

    def _solved(self, X: Any, y: Any, settings: list[dict[str, Any]]) -> Iterable[Function]:
        variants = [clone(self).set_params(**setting) for setting in settings]
        for variant in variants:
            check_params(variant)
        X, y = self._checked(X, y=y, ensure_min_samples=2)
        values = [getattr(variant, self.path_params[0]) for variant in variants]
        return self.solve(X, self.encode(y), values)

    def _checked(self, X: Any, **options: Any) -> Any:
        return validate_data(self, X, dtype=FLOATS, allow_nd=self.any_shape, **options)


class _ForClasses(ClassifierMixin):
    def encode(self, y: Array) -> Array:
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("Training needs at least two classes, but there is only one class.")
        return codes


class ForScores(_ForClasses):
    """Classifies by regression on `target_columns`."""

    def decision_function(self, X: Any) -> Array:
        outputs = self.outputs(X)
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs

    def predict(self, X: Any) -> Array:
        best = contract.class_scores(self.decision_function(X)).argmax(axis=1)
        return self.classes_[best]


class ForProbabilities(_ForClasses):
    """Classifies with a model whose outputs are the probabilities of the classes."""

    def predict_proba(self, X: Any) -> Array:
        return self.outputs(X)

    def predict(self, X: Any) -> Array:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


class ForNumbers(RegressorMixin):
    """Standardises the target, so that one grid suits any units."""

    def encode(self, y: Array) -> Array:
        y = y.astype(float)
        self.target_mean_, self.target_spread_ = float(y.mean()), float(y.std()) or 1.0
        return (y - self.target_mean_) / self.target_spread_

    def predict(self, X: Any) -> Array:
        return self.outputs(X)[:, 0] * self.target_spread_ + self.target_mean_


def _always(outputs: Array) -> Function:
    return lambda _: outputs


def target_columns(y: Array) -> Array:
    """Numbers as one column; classes as indicators over their shares, less one.

    Each column's mean is then zero, and the largest prediction weighs the classes equally.
    Two classes need only the difference between their columns.
    """
    if y.dtype.kind == "f":
        return y[:, None]
    members = y[:, None] == np.arange(y.max() + 1)
    columns = members / members.mean(axis=0) - 1
    return np.diff(columns) if members.shape[1] == 2 else columns


@dataclass(frozen=True, eq=False)
class Hyperplanes:
    weights: Array
    """`[outputs, features]`."""
    centre: Array

    def __call__(self, X: Array) -> Array:
        return (X - self.centre) @ self.weights.T


class LinearPredictor(Predictor):
    """A predictor whose models are `Hyperplanes`."""

    linear = True
    model_: Hyperplanes

    @property
    def coef_(self) -> Array:
        """Weights in the units of the features and the target, shaped as scikit-learn's are."""
        weights = self.model_.weights
        return weights[0] * self.target_spread_ if isinstance(self, ForNumbers) else weights

    @property
    def intercept_(self) -> Array:
        return getattr(self, "target_mean_", 0) - self.coef_ @ self.model_.centre
