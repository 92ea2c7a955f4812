"""The benchmark file behind a published run: found, or written again from its summary."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomli_w

from neurogauge.core.digests import digest
from neurogauge.core.errors import InputError, some
from neurogauge.core.files import write_atomic
from neurogauge.core.summary import Summary
from neurogauge.harness.spec.benchmark import (
    BenchmarkFile,
    BenchmarkSpec,
    built_in_benchmarks,
    read_benchmark,
)
from neurogauge.harness.spec.settings import (
    FILL_IN,
    named_code,
    settings_needed,
    settings_of,
    withheld_keys,
)

_MODULE = re.compile(r"([^/\\]+\.py)(:[\w.]+)")


def published_seeds(summary: Summary) -> int | None:
    """The run's `--seeds`, which the settings do not hold."""
    found = re.search(r" --seeds (\d+)", summary.provenance.command)
    return int(found[1]) if found else None


def built_in_file(summary: Summary, name: str) -> BenchmarkFile | None:
    """Today's built-in benchmark, if that is what ran. Format 1 has only the name to go by."""
    if name not in built_in_benchmarks():
        return None
    file = read_benchmark(built_in_benchmarks()[name])
    if name in summary.settings:
        return file if settings_of(file.spec) == summary.settings[name] else None
    return None if f"{name}.toml" in shlex.split(summary.provenance.command) else file


def rewritten_file(
    summary: Summary, name: str, methods: list[str], places: Sequence[Path], home: Path
) -> BenchmarkFile:
    """The summary's settings as a file in `home`. The authors' modules are sought in `places`."""
    if name not in summary.settings:
        raise InputError(
            f"{name}: this summary was made before summaries carried their settings. Ask its "
            "authors for the benchmark file, and pass it with --benchmark FILE.toml."
        )
    settings = {key: value for key, value in summary.settings[name].items() if key != "include"}
    settings = _with_modules(settings | {"name": name}, places)
    needed = settings_needed(BenchmarkSpec.parse(settings), methods)
    for code in filter(_MODULE.fullmatch, named_code(needed)):
        raise InputError(
            f"{name}: the run used '{code}', and a summary holds no code. Put that file beside the "
            "summary or in the current directory, or choose other methods with --methods."
        )
    text, lacking = tomli_w.dumps(settings), withheld_keys(needed)
    # A file to be filled in has a plain name, and is never replaced.
    path = home / f"{folder_name(name)}{'' if lacking else f'-{digest(text)[:8]}'}.toml"
    if not (lacking and path.exists()):
        write_atomic(path, text)
    if lacking:
        raise InputError(
            f"{name}: a summary holds no paths or IDs, so it lacks {some(lacking, 12)}. Its other "
            f'settings are in {path}. Complete each "{FILL_IN}" there, then add '
            f"--benchmark {shlex.quote(str(path))} to this command."
        )
    return read_benchmark(path)


def folder_name(benchmark: str) -> str:
    return re.sub(r"[^\w-]+", "-", benchmark)[:100]


def _with_modules(value: Any, places: Sequence[Path]) -> Any:
    if isinstance(value, dict):
        return {key: _with_modules(item, places) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_modules(item, places) for item in value]
    if not (isinstance(value, str) and (code := _MODULE.fullmatch(value))):
        return value
    found = next((place / code[1] for place in places if (place / code[1]).is_file()), None)
    return f"{found.absolute()}{code[2]}" if found else value
