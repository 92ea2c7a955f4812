"""Principal components of standardised columns."""

from typing import Any, Self

import numpy as np
from scipy.linalg import eigh
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.extmath import svd_flip
from sklearn.utils.validation import check_is_fitted, validate_data

from neurogauge.core.arrays import FLOATS, Array
from neurogauge.core.errors import InputError
from neurogauge.methods.baselines.scaling import Scale
from neurogauge.methods.params import Count, check_params

_NEGLIGIBLE_VARIANCE = 1e-6  # of the first component's; single precision resolves no less


class PrincipalComponents(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """The leading principal components of the standardised columns. They are exact, not random.

    Parameters
    ----------
    components : int
        The components to keep. If the training rows span fewer, all of those are kept.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=(30, 1000))
    >>> PrincipalComponents(5).fit_transform(X).shape
    (30, 5)
    """

    reads_targets = False
    linear = True

    def __init__(self, components: Count = 20) -> None:
        self.components = components

    def fit(self, X: Any, y: Any = None) -> Self:
        check_params(self)
        X = validate_data(self, X, dtype=FLOATS, ensure_min_samples=2)
        scale = Scale(X)
        standard = scale(X)
        # scikit-learn's exact solvers are slow on wide data, where the rows' products are small.
        wide = X.shape[1] > len(X)
        products = standard @ standard.T if wide else standard.T @ standard
        variances, axes = leading_eigenpairs(products, self.components)
        if variances[0] <= 0:
            raise InputError("PCA needs a feature that varies between the training participants.")
        kept = variances > _NEGLIGIBLE_VARIANCE * variances[0]
        axes = axes[kept].astype(X.dtype)
        if wide:
            axes = axes @ standard / np.sqrt(variances[kept, None]).astype(X.dtype)
        self.mean_ = scale.mean
        self.filters_ = svd_flip(None, axes, u_based_decision=False)[1] * scale.factor
        self.filters_ *= scale.columns**0.5
        self._n_features_out = len(axes)
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        return (validate_data(self, X, dtype=FLOATS, reset=False) - self.mean_) @ self.filters_.T

    def input_weights(self, weights: Array) -> Array:
        """From weights of the components, those of the columns."""
        return weights @ self.filters_


def leading_eigenpairs(gram: Array, count: int) -> tuple[Array, Array]:
    """Eigenvalues from the largest, and their eigenvectors as rows."""
    last = len(gram) - 1
    values, vectors = eigh(gram.astype(float), subset_by_index=(max(0, last + 1 - count), last))
    return values[::-1], np.ascontiguousarray(vectors.T[::-1])
