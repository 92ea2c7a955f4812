"""A benchmark from arrays or data frames in memory."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from neurogauge.core.dataset import Dataset
from neurogauge.core.errors import InputError
from neurogauge.core.files import cache_folder
from neurogauge.core.inputs import Confounds
from neurogauge.datasets.in_memory.dataset import labelled
from neurogauge.harness.cache.sessions import Session
from neurogauge.harness.cache.store import Cache
from neurogauge.harness.spec.profiles import DEFAULT_PROFILE
from neurogauge.runs import Run, run
from neurogauge.session import PathLike

_DEFAULT_METHODS = ("ridge", "chance")


def evaluate(
    X: Any,
    y: Any = None,
    *,
    site: Any = None,
    group: Any = None,
    person: Any = None,
    covariates: Any = None,
    methods: Mapping[str, Any] | Sequence[str] = _DEFAULT_METHODS,
    task: str | None = None,
    classes: Sequence[Any] | None = None,
    split: str | Mapping[str, Any] | None = None,
    confounds: Confounds | Mapping[str, Any] | None = None,
    name: str = "evaluation",
    out: PathLike | None = None,
    seeds: int | None = None,
    profile: PathLike = DEFAULT_PROFILE,
    jobs: int | None = None,
    fresh: bool = False,
    quiet: bool = False,
    **settings: Any,
) -> Run:
    """Compare methods on data in memory, with the statistics, cache and report of a benchmark.

    Parameters
    ----------
    X : array, DataFrame, dict or Dataset
        The data, with a row for each participant: a table or a stack of correlation matrices.
        A dict holds several modalities by name. Other kinds of data go under the key
        `timeseries`, `weights` or `images`, or in a `Modality`. A data frame's index gives the
        IDs. A `Dataset` brings its own labels, sites, groups and covariates.
    y : array, optional
        Each participant's class, or the number to predict. Those with none are left out.
    site : array, optional
        Where each participant was measured.
    group : array, optional
        Rows with the same value, such as a family, stay on one side of every split.
    person : array, optional
        Whose each row is, where some people have several scans. A person's scans stay on one
        side of every split, and move together when the audit shuffles the labels.
    covariates : DataFrame or dict, optional
        Columns such as age and sex, for confound adjustment, the audit and subgroups.
    methods : dict or list of str
        The methods by name. Each is an estimator, a built-in method's name, a list of steps, or
        a dict with the keys of a `[[methods]]` table. An estimator may be defined in a notebook.
    task : str, optional
        `classification` or `regression`. By default it is the kind of your estimators or, failing
        that, classification if `y` holds text or at most ten different whole numbers.
    classes : list, optional
        The classes in order, with the controls first. By default they are sorted, except that
        one spelt like `control` or `HC` comes first.
    split : str or dict, optional
        A kind of split, or the keys of a `[split]` table. The default is `leave-site-out` if
        there are several sites, and `k-fold` otherwise.
    confounds : Confounds or dict, optional
        What to remove from the features before any method sees them.
    name : str
        The benchmark's name in the report.
    out : path, optional
        The run folder. By default each different evaluation gets its own, under `runs`.
    seeds : int, optional
        Methods that use random numbers run with the seeds from 0 to `seeds - 1`.
    profile : str or path
        The cores, memory and time that one cell may use: a built-in profile's name, or a file.
    jobs : int, optional
        The most cells to run at once. By default, as many as the cores and the memory allow.
    fresh : bool
        If true, cached cells run again too.
    quiet : bool
        If true, progress is not printed.
    **settings
        Other top-level keys of a benchmark file, such as `title`, `metric` or `variants`.

    Returns
    -------
    Run
        The finished run. A notebook shows its report.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.svm import SVC
    >>> X, y = make_classification(90, random_state=0)
    >>> methods = {"svm": SVC(), "chance": "chance"}
    >>> run = neurogauge.evaluate(X, y, site=list("ABC") * 30, methods=methods, quiet=True)
    >>> run.results().query("metric == 'auc'").method.tolist()
    ['svm', 'chance']
    """
    named = _by_name(methods)
    if isinstance(X, Dataset):
        if any(given is not None for given in (y, site, group, person, covariates, classes)):
            raise InputError("A Dataset brings its own labels, sites, groups and covariates.")
        dataset = X
    else:
        task = task or ("classification" if classes is not None else _declared_task(named))
        dataset = labelled(X, y, site, group, covariates, task, classes, person)
    settings |= {
        "name": name,
        "task": task or ("classification" if dataset.participants.classes else "regression"),
        "split": _split(split, dataset),
        "confounds": confounds or {},
    }
    file = Session(Cache(cache_folder())).benchmark_file(dataset, named, settings)
    folder = out or Path("runs", f"evaluation-{file.stem[:8]}-{seeds or 1}")
    try:
        return run(
            file, out=folder, seeds=seeds, profile=profile, jobs=jobs, fresh=fresh, quiet=quiet
        )
    except InputError as error:
        raise InputError(*(one.removeprefix(f"{file.name}: ") for one in error.problems)) from None


def _by_name(methods: Any) -> Mapping[str, Any]:
    if isinstance(methods, Mapping) and methods:
        return methods
    names = [methods] if isinstance(methods, str) else methods
    if not (isinstance(names, Sequence) and names and all(isinstance(n, str) for n in names)):
        raise InputError("""Give 'methods' by name, as in {"mine": estimator, "ridge": "ridge"}.""")
    return {name: name for name in names}


def _declared_task(methods: Mapping[str, Any]) -> str | None:
    given: Iterable[Any] = (
        one.get("use") if isinstance(one, Mapping) else one for one in methods.values()
    )
    tagged = [
        one for one in given if hasattr(one, "__sklearn_tags__") and not isinstance(one, type)
    ]
    kinds = {one.__sklearn_tags__().estimator_type for one in tagged} - {None}
    tasks = {"classifier": "classification", "regressor": "regression"}
    return tasks.get(kinds.pop()) if len(kinds) == 1 else None


def _split(split: str | Mapping[str, Any] | None, dataset: Dataset) -> dict[str, Any]:
    if not isinstance(split, str | Mapping | None):
        raise InputError(
            "'split' takes a kind of split or the keys of [split], as in "
            '{"kind": "k-fold", "folds": 10}.'
        )
    given = {"kind": split} if isinstance(split, str) else dict(split or {})
    if dataset.test_sets:
        return given
    site = dataset.participants.site
    by_site = site is not None and len(np.unique(site)) > 1
    return {"kind": "leave-site-out" if by_site else "k-fold", **given}
