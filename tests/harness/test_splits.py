import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neurogauge import Dataset, InputError, Participants
from neurogauge.harness.cache.packing import pack_folds, unpack_folds
from neurogauge.harness.planning.splits import make_folds
from neurogauge.harness.spec.split import SplitSpec
from neurogauge.harness.tasks.targets.classes import CLASSES

SPLITS = [
    SplitSpec(kind="leave-site-out"),
    SplitSpec(kind="k-fold", folds=4, repeats=2),
    SplitSpec(kind="holdout", test_size=0.3),
    SplitSpec(kind="external", test_sites=["S0"]),
    SplitSpec(kind="external", test_sites=["s0", "s1"], folds=3),
]


def cohort(seed, size=90, grouped=False):
    rng = np.random.default_rng(seed)
    people = Participants(
        ids=np.arange(size).astype(str),
        labels=rng.choice(3, size, p=[0.5, 0.3, 0.2]),
        classes=("a", "b", "c"),
        site=np.char.add("s", (np.arange(size) % 4).astype(str)),
        group=rng.integers(size // 2, size=size).astype(str) if grouped else None,
    )
    return Dataset(people, {"table": np.zeros((size, 1))})


@given(st.integers(0, 10_000), st.sampled_from(SPLITS))
def test_no_participant_or_group_is_on_both_sides(seed, split):
    dataset = cohort(seed, grouped=True)
    group = dataset.participants.group
    for fold in unpack_folds(pack_folds(make_folds(dataset, split))):
        assert len(fold.train)
        for rows in fold.tests.values():
            assert len(rows)
            assert not set(group[rows]) & set(group[fold.train])


@given(st.integers(0, 10_000), st.integers(2, 10))
def test_k_fold_tests_everyone_once_and_stratifies_by_class_and_site(seed, k):
    dataset = cohort(seed)
    people = dataset.participants
    tests = [
        fold.tests["held-out"] for fold in make_folds(dataset, SplitSpec(kind="k-fold", folds=k))
    ]
    assert sorted(np.concatenate(tests)) == list(range(90))
    for strata in (people.labels, np.char.add(people.site, people.labels.astype(str))):
        counts = [[(strata[rows] == value).sum() for value in np.unique(strata)] for rows in tests]
        assert np.ptp(counts, axis=0).max() <= 1


@given(st.integers(0, 10_000), st.floats(0.1, 0.6))
def test_holdout_takes_its_share_of_each_class(seed, share):
    dataset = cohort(seed)
    (fold,) = make_folds(dataset, SplitSpec(kind="holdout", test_size=share))
    labels = dataset.participants.labels
    tested = np.bincount(labels[fold.tests["held-out"]], minlength=3)
    assert np.abs(tested - share * np.bincount(labels)).max() <= 1


def test_held_out_sites_never_train():
    dataset = cohort(0)
    site = dataset.participants.site
    for split in (SPLITS[0], *SPLITS[3:]):
        for fold in make_folds(dataset, split):
            for name, rows in fold.tests.items():
                assert (name == "validation") == bool(set(site[rows]) & set(site[fold.train]))


def test_a_site_named_validation_is_not_replaced_by_a_training_fold():
    site = np.repeat(["discovery", "validation"], 20)
    people = Participants(np.arange(40).astype(str), np.arange(40) % 2, ("a", "b"), site)
    split = SplitSpec(kind="external", test_sites=["validation"], folds=2)
    for fold in make_folds(Dataset(people, {"table": np.zeros((40, 1))}), split):
        assert fold.tests["validation"].tolist() == list(range(20, 40))
        assert set(site[fold.tests["internal validation"]]) == {"discovery"}


@pytest.mark.parametrize(("name", "split"), [("held-out", SPLITS[1]), ("s0", SPLITS[3])])
def test_two_test_sets_never_share_a_name(name, split):
    dataset = cohort(0)
    dataset.test_sets = {name: np.arange(10)}
    with pytest.raises(InputError, match=f"a test set named '{name}'"):
        make_folds(dataset, split)


def test_the_split_seed_and_the_repeat_change_the_folds():
    def tested(seed):
        split = SplitSpec(kind="holdout", repeats=2, seed=seed)
        return [tuple(fold.tests["held-out"]) for fold in make_folds(cohort(0), split)]

    assert tested(0) == tested(0)
    assert len({*tested(0), *tested(1)}) == 4


def test_a_class_that_one_site_holds_whole_is_named_before_training():
    dataset = cohort(0)
    people = dataset.participants
    people.labels[(people.labels == 2) & (people.site != "s1")] = 0
    (problem,) = CLASSES.problems(people, make_folds(dataset, SPLITS[0]))
    assert "class 'c'" in problem
    assert "fold s1" in problem


def test_the_same_data_on_both_sides_is_refused_unless_grouped(study):
    study.features[2] = study.features[0]
    study.save_features()
    with pytest.raises(InputError, match="person00000, person00002 have identical data"):
        study.run()
    lines = (study.folder / "people.csv").read_text().splitlines()
    families = ["family", "twins", "f1", "twins", *(f"f{i}" for i in range(3, 60))]
    study.write("people.csv", "\n".join(map(",".join, zip(lines, families, strict=True))))
    study.write(
        "study.toml", study.file.read_text().replace("[dataset]", '[dataset]\ngroup = "family"')
    )
    splits = study.run().results("splits").query("id in ['person00000', 'person00002']")
    assert splits.groupby("fold").role.nunique().max() == 1
