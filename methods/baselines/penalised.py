"""What linear predictors with an L2 penalty share: scaling, wide data, and a path of penalties."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from neurogauge.core.arrays import FLOATS, Array, column_runs
from neurogauge.core.errors import InputError
from neurogauge.methods.baselines.row_space import (
    RowSpace,
    from_rows,
    inner_products,
    is_wide,
    wide_products,
)
from neurogauge.methods.baselines.scaling import Scale
from neurogauge.methods.contract import class_scores, decision_scores
from neurogauge.methods.params import check_params


class Penalised(BaseEstimator):
    """Once fitted it holds a weight for each column, and none of the training rows.

    A subclass writes `solve`.
    """

    linear = True
    path_params: ClassVar[tuple[str, ...]]
    """The one parameter that sets the penalty."""

    def solve(self, features: Array, y: Array, penalties: list[float]) -> Iterator[Array]:
        """For each penalty, weights `[columns + 1, scores]` with the intercepts last."""
        raise NotImplementedError

    def output(self, raw: Array) -> Array:
        """Scores or predictions, from the weighted sums `[..., rows, scores]`."""
        raise NotImplementedError

    def fit(self, X: Array, y: Array, split: Any = None) -> Self:
        """A chain passes the `split` that `X` comes from, whose inner products are shared."""
        check_params(self)
        X, y = validate_data(self, X, y, dtype=FLOATS, y_numeric=not is_classifier(self))
        if is_classifier(self):
            check_classification_targets(y)
            self.classes_ = np.unique(y)
            if len(self.classes_) < 2:
                raise InputError("The training rows need at least two classes, not one class.")
        scale = Scale(X)
        gram = None
        if is_wide(X) and scale.columns:
            gram = (
                split.shared(inner_products) if split else inner_products(X, X[:0], scale)
            ).train
        weights, self.intercept_ = self.fit_scaled(X, y, scale, gram)
        coef = weights.T * scale.factor
        self.intercept_ = self.intercept_ - coef @ scale.mean
        self.coef_ = coef if is_classifier(self) else coef[0]
        return self

    def fit_scaled(
        self, X: Array, y: Array, scale: Scale, gram: Array | None
    ) -> tuple[Array, Array]:
        """The weights `[columns, scores]` and intercepts for the scaled columns."""
        penalties = [getattr(self, self.path_params[0])]
        if gram is None:
            solved = next(self.solve(scale(X), y, penalties))
            return solved[:-1], solved[-1]
        space = RowSpace(gram)
        solved = next(self.solve(space.train, y, penalties))
        return from_rows(space.on_rows(solved[:-1]), X, scale), solved[-1]

    def score_path(self, split: Any, y: Array, settings: list[dict[str, Any]]) -> Array:
        penalties = [setting[self.path_params[0]] for setting in settings]
        if (products := wide_products(split)) and products.columns:
            space = RowSpace(products.train)
            solved = self.solve(space.train, y, penalties)
            raw = [products.test @ space.on_rows(one[:-1]) + one[-1] for one in solved]
        else:
            scale = Scale(split.train)
            solved, test = self.solve(scale(split.train), y, penalties), scale(split.test)
            raw = [test @ one[:-1] + one[-1] for one in solved]
        return np.array([self.output(one) for one in raw])

    def weighted_sums(self, X: Array) -> Array:
        check_is_fitted(self)
        X, coef = validate_data(self, X, dtype=FLOATS, reset=False), np.atleast_2d(self.coef_)
        return sum((X[:, part] @ coef[:, part].T for part in column_runs(X)), self.intercept_)


class PenalisedClassifier(ClassifierMixin, Penalised):
    """It has one score for two classes, and otherwise one for each."""

    def output(self, raw: Array) -> Array:
        return class_scores(raw[:, 0]) if raw.shape[1] == 1 else raw

    def classify(self, X: Array) -> tuple[Array, Array]:
        scores = self.output(self.weighted_sums(X))
        return self.classes_[scores.argmax(axis=1)], scores

    def predict(self, X: Array) -> Array:
        return self.classify(X)[0]

    def decision_function(self, X: Array) -> Array:
        return decision_scores(self.classify(X)[1])


class PenalisedRegressor(RegressorMixin, Penalised):
    def output(self, raw: Array) -> Array:
        return raw[:, 0]

    def predict(self, X: Array) -> Array:
        return self.output(self.weighted_sums(X))
