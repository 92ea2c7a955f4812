"""What the steps that keep some columns have in common."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted, validate_data

from neurogauge.core.arrays import FLOATS, Array, codes
from neurogauge.methods.params import check_params


class Selection(TransformerMixin, BaseEstimator):
    """Keeps the columns `chosen_`, the best first."""

    linear: ClassVar[bool] = True
    numeric_target: ClassVar[bool] = False

    def choose(self, X: Array, y: Array) -> Array:
        """The columns to keep. `y` holds class numbers, or floats for a numeric target."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:
        check_params(self)
        X, y = validate_data(self, X, y, dtype=FLOATS)
        if self.numeric_target:
            y = y.astype(float)
        else:
            check_classification_targets(y)
            y = codes(y)
        self.chosen_ = self.choose(X, y)
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        return validate_data(self, X, dtype=FLOATS, reset=False).take(self.chosen_, axis=1)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return _check_feature_names_in(self, input_features)[self.chosen_]

    def input_weights(self, weights: Array) -> Array:
        """From weights of the kept columns, those of all the columns."""
        spread = np.zeros((len(weights), self.n_features_in_))
        spread[:, self.chosen_] = weights
        return spread

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
