"""What is built in."""

from neurogauge.core.errors import InputError, suggest
from neurogauge.core.numbers import count
from neurogauge.datasets.catalogue import named_datasets
from neurogauge.harness.spec.benchmark import built_in_benchmarks, read_toml
from neurogauge.harness.spec.method import STACK
from neurogauge.harness.spec.profiles import built_in_profiles, read_profile
from neurogauge.methods.catalogue import catalogue


def list_all(kind: str | None = None) -> dict[str, dict[str, str]]:
    """List what is built in.

    Parameters
    ----------
    kind : str, optional
        One of `benchmarks`, `methods`, `steps`, `datasets` and `profiles`. The default is all.

    Returns
    -------
    dict
        For each kind, a line about each name.

    Examples
    --------
    >>> neurogauge.list("methods")["methods"]["logistic"]
    'Logistic regression'
    """
    listed = catalogue().items()
    found = {
        "benchmarks": {
            name: read_toml(path).get("title", "") for name, path in built_in_benchmarks().items()
        },
        "methods": {
            **{name: one.title for name, one in listed if one.role in ("method", "predictor")},
            STACK: "A weighted combination of other methods",
        },
        "steps": {
            name: f"{one.title} ({role})"
            for role in ("representation", "selection", "predictor")
            for name, one in listed
            if one.role == role
        },
        "datasets": {
            name: named.card.title + (" (needs --data-dir)" if named.folder else "")
            for name, named in named_datasets().items()
        },
        "profiles": {name: _describe_profile(name) for name in built_in_profiles()},
    }
    if kind is not None and kind not in found:
        raise InputError(f"There is no list of '{kind}'. {suggest(kind, found)}")
    return {kind: found[kind]} if kind else found


def _describe_profile(name: str) -> str:
    profile = read_profile(name)
    cores = count(profile.cores, "core")
    device = ", a CUDA device" if profile.device == "cuda" else ""
    hours = profile.time_limit_seconds / 3600
    return f"{cores}, {profile.memory_gb:g} GB{device} and {hours:g} hours for a cell"
