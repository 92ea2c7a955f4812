"""What the commands that run cells have in common."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from neurogauge.core.errors import InputError
from neurogauge.core.files import cache_folder
from neurogauge.core.summary import Profile
from neurogauge.harness.cache.store import Cache
from neurogauge.harness.cache.upkeep import sweep
from neurogauge.harness.execution.jobs import Executor
from neurogauge.harness.execution.launcher import Launcher
from neurogauge.harness.execution.supervisor import Supervisor
from neurogauge.harness.execution.workbench import Workbench
from neurogauge.harness.progress import Progress
from neurogauge.harness.spec.request import Request
from neurogauge.terminal import progress_for

PathLike = str | os.PathLike[str]

_NEEDED_AFTER_CELLS = ("neurogauge.harness.summary.boards", "neurogauge.reports.report")


def data_folder(data_dir: PathLike | None) -> str | None:
    given = data_dir or os.environ.get("NEUROGAUGE_DATA")
    return str(Path(given).expanduser().absolute()) if given else None


def split_names(names: str | Sequence[str] | None) -> list[str]:
    parts = names.split(",") if isinstance(names, str) else names or ()
    return [name.strip() for name in parts if name.strip()]


def make_request(
    benchmarks: Any,
    data_dir: PathLike | None = None,
    methods: str | Sequence[str] | None = None,
    seeds: int | None = None,
) -> Request:
    return Request.parse(
        {
            "benchmarks": _references(benchmarks) or ["demo"],
            "data_dir": data_folder(data_dir),
            "methods": split_names(methods) if methods else None,
            "seeds": seeds,
        }
    )


def _references(benchmarks: Any) -> list[str]:
    """One name or path, or any nesting of lists of them."""
    if isinstance(benchmarks, str | os.PathLike):
        return [str(os.fspath(benchmarks))]
    if not isinstance(benchmarks, list | tuple | set | Iterator):
        raise InputError(
            f"A benchmark is a name or a file, not a {type(benchmarks).__name__}. "
            "For data in memory, use neurogauge.evaluate."
        )
    return [name for item in benchmarks for name in _references(item)]


def repeat_request(
    stored: Request, data_dir: PathLike | None, benchmarks: Sequence[PathLike] = ()
) -> Request:
    """A stored run's request, with the data and benchmark files wherever they are now."""
    if data_dir is None and stored.data_dir and Path(stored.data_dir).is_dir():
        data_dir = stored.data_dir
    return make_request(benchmarks or stored.benchmarks, data_dir, stored.methods, stored.seeds)


@contextmanager
def open_workbench(
    profile: Profile,
    jobs: int | None = None,
    quiet: bool = False,
    cache: Path | None = None,
    image: str | None = None,
    scheduler: str | None = None,
    expect_cells: bool = False,
) -> Iterator[Workbench]:
    """A workbench whose workers are stopped when the block ends, however it ends."""
    if jobs is not None and jobs < 1:
        raise InputError("--jobs must be 1 or more.")
    store, progress = Cache(cache or cache_folder()), progress_for(quiet)
    sweep(store)
    executor = _executor(profile, jobs, store, progress, image, scheduler)
    with closing(executor), store.scratch():
        if expect_cells and isinstance(executor, Supervisor) and not image:
            executor.start_worker()
        yield Workbench(profile, executor, store, progress, _NEEDED_AFTER_CELLS)


def _executor(
    profile: Profile,
    jobs: int | None,
    cache: Cache,
    progress: Progress,
    image: str | None,
    scheduler: str | None,
) -> Executor:
    is_file = image and image.lower().endswith(".sif")
    file = Path(image).expanduser().absolute() if image and is_file else None
    if scheduler:
        if image and not file:
            raise InputError("With --scheduler, --image must be an Apptainer .sif file.")
        from neurogauge.harness.execution.cluster import ClusterExecutor

        return ClusterExecutor(scheduler, profile, jobs, cache, progress, file)
    if file:
        from neurogauge.harness.execution.apptainer import Apptainer

        return Supervisor(Apptainer(profile, file, cache), jobs)
    if image:
        from neurogauge.harness.execution.container import ContainerExecutor

        return ContainerExecutor(image, profile, jobs, cache)
    return Supervisor(Launcher(profile), jobs)
