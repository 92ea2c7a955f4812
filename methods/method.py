"""What chains, tuned methods and stacks have in common: the whole scikit-learn interface."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import ClassifierTags, RegressorTags, Tags, check_consistent_length
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from neurogauge.core.arrays import FLOATS, Array
from neurogauge.core.errors import InputError
from neurogauge.core.inputs import Inputs
from neurogauge.core.modality import Block, Geometry
from neurogauge.core.prediction import Prediction
from neurogauge.methods.contract import decision_scores
from neurogauge.methods.params import check_params


class Method(BaseEstimator):
    """A classifier or regressor of `Inputs`, arrays or data frames.

    A subclass writes `learn` and `respond`, and says what it predicts.
    """

    def learn(self, inputs: Inputs, y: Array, pool: Inputs | None) -> None:
        raise NotImplementedError

    def respond(self, inputs: Inputs) -> Prediction:
        raise NotImplementedError

    def predicts_numbers(self) -> bool:
        raise NotImplementedError

    def has_probabilities(self) -> bool:
        raise NotImplementedError

    def plain_block(self) -> str | None:
        """The block that a plain array stands for. None leaves the array as it is."""
        return Block.TABLE

    def fit(self, X: Any, y: Any, pool: Inputs | None = None) -> Self:
        check_params(self)
        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        inputs, y = self.as_inputs(X, reset=True), column_or_1d(y, warn=True)
        check_consistent_length(inputs, y)
        if y.dtype.kind == "f" and not np.isfinite(y).all():
            raise InputError("Input y contains NaN or infinity.")
        if self.predicts_numbers():
            y = y.astype(float)
        else:
            check_classification_targets(y)
            self.classes_ = np.unique(y)
        self.learn(inputs, y, pool)
        return self

    def as_inputs(self, X: Any, reset: bool = False) -> Any:
        """A table's columns must be those of training, in their order."""
        block = self.plain_block()
        if isinstance(X, Inputs) or block is None:
            return X
        if block != Block.TABLE:
            blocks: dict[str, Any] = {str(block): X}
            return Inputs.of(**blocks)
        table = validate_data(self, X, reset=reset, dtype=FLOATS, ensure_all_finite="allow-nan")
        names = tuple(getattr(self, "feature_names_in_", ()))
        return Inputs.of(table=table, geometry=Geometry(names=names))

    @property
    def known_classes(self) -> Array | None:
        """The classes of training, or None for a numeric target."""
        return getattr(self, "classes_", None)

    def prediction(self, X: Any) -> Prediction:
        """Predictions, scores and probabilities from one pass through the steps."""
        check_is_fitted(self)
        return self.respond(self.as_inputs(X))

    def predict(self, X: Any) -> Array:
        return self.prediction(X).predicted

    @available_if(lambda self: not self.predicts_numbers())
    def classify(self, X: Any) -> tuple[Array, Array]:
        """The predicted labels, and a column of scores for each class."""
        found = self.prediction(X)
        assert found.scores is not None
        return found.predicted, found.scores

    @available_if(lambda self: not self.predicts_numbers())
    def decision_function(self, X: Any) -> Array:
        return decision_scores(self.classify(X)[1])

    @available_if(lambda self: not self.predicts_numbers() and self.has_probabilities())
    def predict_proba(self, X: Any) -> Array:
        return np.asarray(self.prediction(X).probabilities)

    def score(self, X: Any, y: Any) -> float:
        """Accuracy, or R² for a numeric target, as in scikit-learn."""
        return float((r2_score if self.predicts_numbers() else accuracy_score)(y, self.predict(X)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = True
        if self.predicts_numbers():
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        else:
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags


def predicts_numbers(estimator: Any) -> bool:
    """Whether an estimator declares itself a regressor."""
    if not isinstance(estimator, BaseEstimator):
        return False
    return bool(estimator.__sklearn_tags__().estimator_type == "regressor")
