"""A linear method's weights and activation patterns, averaged over its fits."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neurogauge.core.arrays import Array, Columns
from neurogauge.core.modality import COVARIATES
from neurogauge.core.privacy import headcount, is_small, small_classes
from neurogauge.core.weights import FeatureSet, feature_sets
from neurogauge.harness.statistics.study import CellResult, Study


@dataclass(frozen=True, eq=False)
class PooledWeights:
    """Of one set of features. Each array is `[scores, features]`; two classes have one score."""

    features: FeatureSet
    mask: Array | None
    """Of voxels, those that any fit used."""
    fits: int
    weight: Array
    """The change in the score for one standard deviation of the feature."""
    pattern: Array
    """The feature's correlation with the score in training: Haufe's pattern, standardised."""
    sign_agreement: Array
    """The share of fits whose weight has the sign of the mean weight."""
    similarity: tuple[float, float]
    """The mean cosine between two fits' weights, and between their patterns."""


class _Sums:
    """Fits are added one at a time, since the maps of all of them may not fit in memory."""

    def __init__(self, features: FeatureSet) -> None:
        self.features, self.fits = features, 0
        self.mask: Array | None = None
        self.totals: Array = np.zeros(())

    def add(self, fit: Columns, columns: slice) -> None:
        spreads = fit["spreads"][columns].astype(float)
        weight = fit["weights"][:, columns] * spreads
        # The stored pattern is the feature's slope on the score.
        slope = fit["patterns"][:, columns] * fit["score_spreads"][:, None]
        pattern = np.clip(slope / np.where(spreads > 0, spreads, np.inf), -1, 1)
        units = (one / (np.linalg.norm(one) or 1) for one in (weight, pattern))
        parts = np.stack([weight, pattern, weight > 0, weight < 0, *units])
        if (mask := fit.get(f"mask/{self.features.modality}")) is not None:
            self.mask = mask if self.mask is None else self.mask | mask
            on_grid = np.zeros((*parts.shape[:2], mask.size))
            on_grid[..., mask.ravel()] = parts
            parts = on_grid
        self.totals, self.fits = self.totals + parts, self.fits + 1

    def means(self) -> PooledWeights:
        totals = self.totals if self.mask is None else self.totals[..., self.mask.ravel()]
        weight, pattern, positive, negative = totals[:4] / self.fits
        agreement = np.select([weight > 0, weight < 0], [positive, negative], np.nan)
        pairs = self.fits * (self.fits - 1) or np.nan
        first, second = (np.square(totals[4:]).sum(axis=(1, 2)) - self.fits) / pairs
        if self.fits == 1:
            agreement[:] = np.nan
        features = self.features.model_copy(update={"count": weight.shape[1]})
        return PooledWeights(
            features, self.mask, self.fits, weight, pattern, agreement, (first, second)
        )


def pooled_weights(cells: Sequence[CellResult]) -> list[PooledWeights]:
    """Empty if no fit is linear. Where fits chose other features, the commonest choice counts."""
    sums: dict[tuple[FeatureSet, ...], list[_Sums]] = {}
    counts: Counter[tuple[FeatureSet, ...]] = Counter()
    for cell in cells:
        fit = cell.load_artefacts()
        if not (sets := feature_sets(fit)):
            continue
        kind = tuple(_kind(one) for one, _ in sets)
        counts[kind] += 1
        for total, (one, columns) in zip(
            sums.setdefault(kind, [*map(_Sums, kind)]), sets, strict=True
        ):
            if not (one.learned and total.fits):
                total.add(fit, columns)
    return [total.means() for kind, _ in counts.most_common(1) for total in sums[kind]]


def shareable_features(study: Study, found: PooledWeights) -> Array:
    """A mask of the features that may be named."""
    if found.features.modality != COVARIATES or not found.features.names:
        return np.ones(found.features.count, bool)
    return ~np.isin(found.features.names, rare_columns(study))


def rare_columns(study: Study) -> list[str]:
    """The columns of the `covariates` modality that are named after a small group."""
    people = study.participants
    return [
        f"{name}={level}"
        for name, values in people.covariates.items()
        if values.dtype.kind == "U"
        for level in np.unique(values)
        if is_small(headcount(people, np.flatnonzero(values == level)))
    ]


def has_small_class(study: Study) -> bool:
    """In all or in training. A pattern would be the difference between those few and the rest.

    So would the difference between the patterns of two variants that differ by a few.
    """
    people = study.participants
    trained = np.zeros(len(people), bool)
    for fold in study.folds:
        trained[fold.train] = True
    groups = (np.flatnonzero(people.target.known), np.flatnonzero(trained))
    is_few = bool(people.classes) and any(len(small_classes(people, rows)) for rows in groups)
    return study.withholds == "classes" or is_few


def uses_a_small_class(study: Study, method: str) -> bool:
    """A method that skips some people, as for lack of a modality, may have few of a class left."""
    cells = study.cells[method]
    used = np.unique(np.concatenate([cell.records["row"] for cell in cells]))
    tested = np.unique(np.concatenate([rows for one in cells for rows in one.fold.tests.values()]))
    return len(used) < len(tested) and len(small_classes(study.participants, used)) > 0


def _kind(features: FeatureSet) -> FeatureSet:
    """Each fit may have its own mask of voxels, or its own number of components."""
    varies = features.arrangement == "voxels" or features.learned
    return features.model_copy(update={"count": 0}) if varies else features
