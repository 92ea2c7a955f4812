"""A weighted sum of methods, whose weights are learned from predictions made out of fold."""

import numpy as np
from scipy.special import softmax

from neurogauge.core.arrays import Array, Columns
from neurogauge.core.errors import InputError
from neurogauge.core.inputs import Inputs
from neurogauge.core.prediction import MEMBER, WITHOUT, Prediction
from neurogauge.methods.contract import decision_scores
from neurogauge.methods.ensembles.blend import Blend
from neurogauge.methods.ensembles.members import Ensemble
from neurogauge.methods.fitting.inner_folds import among, inner_folds, scorable


class Stack(Ensemble):
    """Adds up its members' scores, with non-negative weights that are learned on inner folds.

    Each member is trained on the people whom it can use. Someone who lacks a modality is predicted
    by the other members, with weights for just those. A member that can use too few of the
    training participants gets no weight.

    Parameters
    ----------
    members : mapping of str to estimator
        The methods to combine, by name. A `Tuned` one is tuned on the same inner folds.
    folds : int
        The number of inner folds.
    split_seed : int
        The seed of those folds.

    Examples
    --------
    >>> from sklearn.datasets import make_regression
    >>> from neurogauge.methods import ChanceRegressor, Ridge
    >>> X, y = make_regression(n_features=5, random_state=0)
    >>> Stack({"mean": ChanceRegressor(), "ridge": Ridge()}).fit(X, y).shares_.round(1)
    array([0., 1.])
    """

    def learn(self, inputs: Inputs, y: Array, pool: Inputs | None) -> None:
        numeric = self.predicts_numbers()
        members, self.members_ = self.make_members(inputs), {}
        folds = inner_folds(inputs, y, self.folds, self.split_seed, numeric)
        target = y[:, None] if numeric else (y[:, None] == self.classes_).astype(float)
        held_out = np.full((len(members), *target.shape), np.nan)
        for scores, (name, member) in zip(held_out, members.items(), strict=True):
            has = member.usable(inputs)
            own = scorable(among(folds, has), y[has], numeric)
            # All who have a modality may be at the site that is held out.
            if own and (numeric or target[has].any(axis=0).all()):
                search = member.search(inputs[has], y[has], own, pool)
                member.adopt(search, inputs[has], y[has], pool)
                scores[has] = _centred(member.held_out(search, inputs[has], y[has], pool))
                self.members_[name] = member
        if not self.members_:
            raise InputError("Each member can use too few of the training participants.")
        weights = np.ones(len(y)) if numeric else target @ (1 / target.mean(axis=0))
        self.names_, self.blend_ = list(members), Blend(held_out, target, weights)
        everyone = self.blend_.weights(np.ones(len(held_out), bool))
        self.shares_ = everyone / (everyone.sum() or 1)

    def respond(self, inputs: Inputs) -> Prediction:
        """Its `details` hold each member's own score, and the stack's without that member."""
        width = len(self.blend_.offset)
        scores = np.full((len(self.names_), len(inputs), width), np.nan)
        details, has_each = {}, self.usable_by_member(inputs)
        if lacking := np.sum(~has_each.any(axis=0)):
            raise InputError(f"No member can use {lacking} of these participants; see `usable`.")
        for has, (name, member) in zip(has_each, self.members_.items(), strict=True):
            if has.any():
                output = member.respond(inputs[has]).output
                scores[self.names_.index(name), has] = _centred(output)
        for place, name in enumerate(self.names_):
            others = scores.copy()
            others[place] = np.nan
            details[MEMBER + name] = self._shown(scores[place])
            details[WITHOUT + name] = self._shown(self._combined(others))
        combined = self._combined(scores)
        if self.predicts_numbers():
            return Prediction(combined[:, 0], details=details)
        predicted = self.classes_[combined.argmax(axis=1)]
        chances = softmax(combined, axis=1)
        return Prediction(predicted, combined, chances, details)

    def usable(self, inputs: Inputs) -> Array:
        return self.usable_by_member(inputs).any(axis=0)

    def outliers(self, inputs: Inputs) -> Array:
        flags = np.zeros(len(inputs), bool)
        for has, member in zip(self.usable_by_member(inputs), self.members_.values(), strict=True):
            if has.any():
                flags[has] |= member.outliers(inputs[has])
        return flags

    def artefacts(self) -> Columns:
        return {"members": np.array(self.names_), "member_shares": self.shares_}

    def has_probabilities(self) -> bool:
        return True

    def _combined(self, scores: Array) -> Array:
        estimates, explained = self.blend_.combine(scores)
        if self.predicts_numbers():
            return estimates
        # A regression of class membership is a linear discriminant, whose log-odds these are.
        return (estimates - self.blend_.offset) * estimates.shape[1] / (1 - explained[:, None])

    def _shown(self, scores: Array) -> Array:
        return scores[:, 0] if self.predicts_numbers() else decision_scores(scores)


def _centred(output: Array) -> Array:
    """Predictions as a column, or class scores about their mean."""
    return output[:, None] if output.ndim == 1 else output - output.mean(axis=1, keepdims=True)
