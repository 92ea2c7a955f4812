"""What a run says of how it was made, so that someone else can make it again."""

import shlex
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from neurogauge.core.summary import Profile, Provenance
from neurogauge.datasets.catalogue import named_datasets
from neurogauge.harness.cache.environment import current_commit
from neurogauge.harness.execution.workbench import Workbench
from neurogauge.harness.planning.cells import BoardPlan
from neurogauge.harness.spec.benchmark import EVALUATION_FILE, BenchmarkFile, built_in_benchmarks
from neurogauge.harness.spec.profiles import DEFAULT_PROFILE, built_in_profiles
from neurogauge.harness.spec.request import Request
from neurogauge.harness.spec.settings import Settings, datasets_used, shareable_settings


def describe_run(request: Request, bench: Workbench) -> Provenance:
    environment = bench.executor.environment
    return Provenance(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        command=_command(request, bench.profile, environment.image),
        commit=current_commit(),
        profile=bench.profile,
        environment=environment,
    )


def shared_settings(
    benchmarks: Sequence[BenchmarkFile], plans: list[BoardPlan]
) -> dict[str, Settings]:
    settings = {}
    for file in benchmarks:
        if datasets := [plan.stored.dataset for plan in plans if plan.spec.name == file.spec.name]:
            settings[file.spec.name] = shareable_settings(file, datasets)
    return settings


def portable(request: Request, plans: list[BoardPlan]) -> Request:
    """The request in a form that works from any directory, naming only the paths it needs."""
    built_in = built_in_benchmarks()
    references = [
        name if name in built_in else str(Path(name).expanduser().absolute())
        for name in request.benchmarks
    ]
    tables = [plan.spec.model_dump(include={"dataset", "test_cohorts"}) for plan in plans]
    needs_data = any(named_datasets()[name].folder for name in datasets_used(tables))
    data_dir = request.data_dir if needs_data else None
    return request.model_copy(update={"benchmarks": references, "data_dir": data_dir})


def _command(request: Request, profile: Profile, image: str | None) -> str:
    """The command that reproduces a run, without local paths."""
    if any(EVALUATION_FILE.fullmatch(Path(name).name) for name in request.benchmarks):
        return "neurogauge.evaluate(...)  # the author's call, in Python"
    words = ["neurogauge", "run", *(Path(name).name for name in request.benchmarks)]
    words += ["--data-dir", "DATA"] if request.data_dir else []
    words += ["--methods", ",".join(request.methods)] if request.methods else []
    words += ["--seeds", str(request.seeds)] if request.seeds else []
    if profile.name != DEFAULT_PROFILE:
        words += [
            "--profile",
            profile.name + ("" if profile.name in built_in_profiles() else ".toml"),
        ]
    if image:
        words += ["--container", *(["--image", "IMAGE.sif"] if image.startswith("sif:") else [])]
    return shlex.join(words)
