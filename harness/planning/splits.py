"""The outer folds, and the checks that they pass before anything trains."""

import numpy as np

from neurogauge.core.arrays import Array
from neurogauge.core.dataset import Dataset, Participants
from neurogauge.core.errors import InputError, some, suggest
from neurogauge.core.folds import stratified_parts
from neurogauge.core.phrases import in_words
from neurogauge.datasets.formats.spelling import category_key
from neurogauge.harness.spec.split import Everyone, SplitSpec
from neurogauge.harness.tasks.task import Fold

HELD_OUT = "held-out"
FIXED = "fixed"
"""The fold that trains on everyone outside the dataset's own test sets, and is tested on them."""
_DEFAULT_FOLDS = 5
_LEAST_SHARE_LEFT = 0.25


def make_folds(dataset: Dataset, split: SplitSpec) -> list[Fold]:
    people = dataset.participants
    rows = np.flatnonzero(people.target.known)
    if not dataset.test_sets:
        if isinstance(split, Everyone):
            return [Fold(FIXED, rows, {HELD_OUT: rows[:0]})]
        if split.kind == "fixed":
            raise InputError("The dataset has no test set of its own, so [split] needs a 'kind'.")
        return _split(people, rows, split)
    tests = {name: np.asarray(tested) for name, tested in dataset.test_sets.items()}
    rows = np.setdiff1d(rows, np.concatenate(list(tests.values())))
    fixed = _fold(people, FIXED, rows, tests)
    if split.kind == "fixed":
        return [fixed]
    folds = _split(people, rows, split)
    if taken := sorted({name for fold in folds for name in fold.tests} & set(tests)):
        raise InputError(
            f"[split] makes a test set named '{taken[0]}', and the dataset has another of that "
            "name. Rename the dataset's, or their scores would be mixed."
        )
    if FIXED in (fold.name for fold in folds):
        raise InputError(f"The test cohorts' fold is named '{FIXED}', and so is a site. Rename it.")
    return [*folds, fixed]


def _split(people: Participants, rows: Array, split: SplitSpec) -> list[Fold]:
    if split.kind == "leave-site-out":
        site = _sites(people, rows, split)
        return [
            _fold(people, str(name), rows[site != name], {HELD_OUT: rows[site == name]})
            for name in np.unique(site)
        ]
    if split.kind == "external":
        return _external(people, rows, split)
    folds = []
    for repeat in range(split.repeats):
        prefix = f"{repeat + 1}." if split.repeats > 1 else ""
        if split.kind == "holdout":
            shares, tested_parts = np.array([split.test_size, 1 - split.test_size]), 1
        else:
            tested_parts = split.folds or _DEFAULT_FOLDS
            shares = np.ones(tested_parts)
        parts = _parts(people, rows, shares, split.seed, repeat)
        folds += [
            Fold(
                f"{prefix}{part + 1}", rows[parts != part], {HELD_OUT: rows[parts == part]}, repeat
            )
            for part in range(tested_parts)
        ]
    return folds


def describe_split(split: SplitSpec, folds: list[Fold]) -> str:
    if split.kind == "fixed":
        names = list(folds[0].tests)
        if names == ["test"]:
            return "one training set and one test set"
        tested = in_words(names[0]) if len(names) == 1 else f"{len(names)} test sets"
        return f"one training set and {tested}"
    if folds[-1].name == FIXED and HELD_OUT not in folds[-1].tests:
        tested = some(folds[-1].tests, 10)
        return f"{describe_split(split, folds[:-1])}, and one more model tested on {tested}"
    repeats = f", repeated {split.repeats} times" if split.repeats > 1 else ""
    if split.kind == "leave-site-out":
        return f"leave-site-out cross-validation over {len(folds)} sites"
    if split.kind == "k-fold":
        return f"stratified {len(folds) // split.repeats}-fold cross-validation{repeats}"
    if split.kind == "holdout":
        return f"a stratified holdout of {split.test_size:.0%} of the participants{repeats}"
    trained = f", with one model for each of {split.folds} training folds" if split.folds else ""
    # As the data spells them, which is how a small site's name is found and taken out.
    sites = list(folds[0].tests)[: -1 if split.folds else None]
    return f"external validation on {some(sites, 10)}{trained}"


def check_copies(people: Participants, folds: list[Fold], copies: list[list[int]]) -> list[str]:
    """A problem for each set of identical rows that a split would separate."""
    problems = []
    for rows in copies:
        if any(_straddles(rows, fold) for fold in folds):
            problems.append(
                f"{some(people.ids[rows])} have identical data and would be on both sides of a "
                "split. List the copies in `exclude`, or give them one value in a 'group' column."
            )
    return problems


def _straddles(rows: list[int], fold: Fold) -> bool:
    tested = any(np.isin(rows, test).any() for test in fold.tests.values())
    return tested and bool(np.isin(rows, fold.train).any())


def _external(people: Participants, rows: Array, split: SplitSpec) -> list[Fold]:
    site = _sites(people, rows, split)
    known = {category_key(name): name for name in np.unique(site).tolist()}
    tests = {}
    for wanted in map(str, split.test_sites):
        if (name := known.get(category_key(wanted))) is None:
            hint = suggest(wanted, known.values())
            raise InputError(f"'split.test_sites' names no site '{wanted}'. {hint}")
        tests[name] = rows[site == name]
    train = rows[~np.isin(site, list(tests))]
    if not len(train):
        raise InputError("'split.test_sites' leaves no site to train on.")
    if split.folds is None:
        return [_fold(people, "external", train, tests)]
    parts = _parts(people, train, np.ones(split.folds), split.seed, 0)
    validation = "validation"
    while validation in tests:  # a test site may have that name
        validation = f"internal {validation}"
    return [
        _fold(
            people,
            str(part + 1),
            train[parts != part],
            {**tests, validation: train[parts == part]},
        )
        for part in range(split.folds)
    ]


def _fold(people: Participants, name: str, train: Array, tests: dict[str, Array]) -> Fold:
    """Someone whose relative or repeat scan is tested at another site does not train."""
    if people.group is not None:
        tested = people.group[np.concatenate(list(tests.values()))]
        apart = ~np.isin(people.group[train], tested)
        if apart.sum() < _LEAST_SHARE_LEFT * len(train):
            raise InputError(
                f"In fold '{name}', {np.sum(~apart)} of the {len(train)} training rows share a "
                "person or group with a tested row, which leaves too few to train on. If each "
                "site numbers its own people, set person = false. Otherwise use k-fold."
            )
        train = train[apart]
    return Fold(name, train, tests)


def _parts(people: Participants, rows: Array, shares: Array, seed: int, repeat: int) -> Array:
    site, group = (None if keys is None else keys[rows] for keys in (people.site, people.group))
    if len(shares) <= len(rows):
        rng = np.random.default_rng([seed, repeat])
        parts = stratified_parts(people.target.values[rows], shares, rng, site, group)
        if len(np.unique(parts)) == len(shares):
            return parts
    raise InputError(f"{len(rows)} participants are too few for this [split]: a part is empty.")


def _sites(people: Participants, rows: Array, split: SplitSpec) -> Array:
    if people.site is None or len(np.unique(people.site[rows])) < 2:
        raise InputError(
            f"A split of kind '{split.kind}' needs 'dataset.site', with two sites or more."
        )
    return people.site[rows]
