"""A benchmark's settings as a summary carries them: all but paths, IDs and small groups' names."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from neurogauge.core.dataset import Dataset
from neurogauge.core.privacy import small_classes, small_sites, without_folders
from neurogauge.datasets.catalogue import named_datasets
from neurogauge.datasets.formats.spelling import id_key
from neurogauge.harness.spec.benchmark import BUILT_IN, BenchmarkFile, BenchmarkSpec

Settings = dict[str, Any]

FILL_IN = "FILL IN"
CODE = re.compile(r"[^\n]+:[A-Za-z_][\w.]*")
"""How a benchmark names a class or function: `module:Name` or `file.py:Name`."""

_PROSE = {"title", "description", "citation", "terms"}
_NAMES = {
    *("methods", "modalities", "kind", "use", "steps"),
    *("id", "label", "site", "group", "session", "person", "covariates", "categorical", "regress"),
}
_FREE_TABLES = {"params", "tune", "keep", "classes"}
"""Their keys are the user's own words, and so say nothing of what the values are."""
_MOST_VALUES_KEPT = 20
_DATASET_TABLES = {"dataset", "test_cohorts"}
_PRIVATE_KEYS = {
    *("participants", "files", "folder", "stack_ids", "regions", "atlas", "mask", "motion"),
    *("grey_matter", "white_matter", "ventricles", "genotypes", "sumstats", "reference_panel"),
    *("exclude", "exclude_files", "merge_sites"),
}
_LISTS_OF_VALUES = {"keep", "test_sites", "classes", "unlabelled"}
_SHIPPED = ("aal116",)
_PATH = re.compile(r".*[/\\].*|~.*|.+\.[A-Za-z][A-Za-z0-9]{0,6}", re.DOTALL)


def settings_of(spec: BenchmarkSpec) -> Settings:
    return spec.model_dump(mode="json", exclude={"include"}, exclude_unset=True, exclude_none=True)


def shareable_settings(file: BenchmarkFile, datasets: Iterable[Dataset]) -> Settings:
    """The keys that the file sets, with `FILL_IN` in place of each private value."""
    private: set[str] = set()
    # A built-in benchmark names nobody, though a code such as 2 may equal someone's ID.
    if not file.path.is_relative_to(BUILT_IN):
        private = {key for dataset in datasets for key in _private_names(dataset)}
    return _veiled(settings_of(file.spec), (), private)


def settings_needed(spec: BenchmarkSpec, methods: list[str]) -> list[Settings]:
    """For each variant, what a run of only these methods reads."""
    needed = []
    for _, variant in spec.expand():
        chosen = [one.model_dump(mode="json") for one in variant.methods if one.label in methods]
        if chosen:
            needed.append(
                variant.model_dump(mode="json", exclude={"methods"}) | {"methods": chosen}
            )
    return needed


def withheld_keys(settings: list[Settings]) -> list[str]:
    return list(dict.fromkeys(".".join(keys) for keys, text in _texts(settings) if text == FILL_IN))


def named_code(settings: list[Settings]) -> list[str]:
    """Whatever may name a class or function outside neurogauge. Any colon counts, to be safe."""
    texts = (text for keys, text in _texts(settings) if not _is_prose(keys))
    return sorted({text for text in texts if ":" in text})


def datasets_used(settings: list[Settings]) -> list[str]:
    uses = (
        text for keys, text in _texts(settings) if keys[-1] == "use" and _DATASET_TABLES & {*keys}
    )
    return [name for name in dict.fromkeys(uses) if name in named_datasets()]


def _texts(value: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _texts(item, (*keys, key))
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, keys)
    elif isinstance(value, str):
        yield keys, value


def _is_prose(keys: tuple[str, ...]) -> bool:
    is_choice = keys[0] == "methods" and keys[-2:-1] == ("choices",)
    is_label = keys[-1] in (*_PROSE, "name", "grid", "members") or is_choice
    return is_label and not _FREE_TABLES & {*keys}


def _private_names(dataset: Dataset) -> Iterator[str]:
    people = dataset.participants
    yield from map(id_key, people.ids.tolist())
    yield from (id_key(exclusion.id) for exclusion in dataset.exclusions)
    if people.group is not None:
        yield from map(id_key, set(people.group.tolist()))
    yield from map(id_key, small_sites(people))
    if people.classes:
        small = small_classes(people, np.flatnonzero(people.target.known))
        yield from (id_key(people.classes[index]) for index in small)


def _veiled(value: Any, keys: tuple[str, ...], private: set[str]) -> Any:
    """A withheld value keeps its type, so that the settings can still be read."""
    if _is_private_key(keys) and not _is_harmless(value, keys[-1]):
        return FILL_IN
    if isinstance(value, dict):
        if any(_is_private(key, private) and not _is_dotted_name(key) for key in value):
            return {FILL_IN: [FILL_IN]}
        return {key: _veiled(item, (*keys, key), private) for key, item in value.items()}
    if isinstance(value, list):
        items = [_veiled(item, keys, private) for item in value]
        lists_people = "keep" in keys and len(items) > _MOST_VALUES_KEPT
        return [FILL_IN] if lists_people or FILL_IN in items else items
    if not isinstance(value, str):
        names_someone = _LISTS_OF_VALUES & {*keys} and keys[-1] not in ("min", "max")
        return FILL_IN if names_someone and id_key(value) in private else value
    if _is_prose(keys):
        return value
    if CODE.fullmatch(value) or keys[-1] == "predictions":  # the leaderboard shows this much
        return without_folders(value)
    is_name = keys[-1] in _NAMES and not _FREE_TABLES & {*keys}
    return FILL_IN if not is_name and _is_private(value, private) else value


def _is_private_key(keys: tuple[str, ...]) -> bool:
    is_users_word = keys[-2:-1] == ("modalities",) or _FREE_TABLES & {*keys}
    return bool(_DATASET_TABLES & {*keys}) and keys[-1] in _PRIVATE_KEYS and not is_users_word


def _is_harmless(value: Any, key: str) -> bool:
    """A switch, an atlas that ships with neurogauge, or a generator's number of regions."""
    is_count = key == "regions" and isinstance(value, int)
    return isinstance(value, bool) or is_count or value in _SHIPPED


def _is_private(text: str, private: set[str]) -> bool:
    return bool(_PATH.fullmatch(text)) or id_key(text) in private


def _is_dotted_name(key: str) -> bool:
    """A key such as `pca.components`, or a column such as `Age.years`, is no file."""
    return bool(re.fullmatch(r"[\w-]+(\.[\w-]+)+", key))
