"""Checking a benchmark before it runs, and a run afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from neurogauge.core.errors import Exit, InputError, some
from neurogauge.core.files import cache_folder
from neurogauge.harness.cache.environment import source_digest
from neurogauge.harness.cache.store import Cache
from neurogauge.harness.check import exclusions_table, plan_table, try_methods
from neurogauge.harness.planning.cells import BoardPlan
from neurogauge.harness.planning.splits import describe_split
from neurogauge.harness.run_folder.reading import RunFolder
from neurogauge.harness.spec.profiles import DEFAULT_PROFILE, read_profile
from neurogauge.harness.statistics.study import Study
from neurogauge.harness.summary.cohort import describe_cohort
from neurogauge.harness.summary.recording import record_design
from neurogauge.harness.verify import Verification, verify_stored
from neurogauge.harness.verify import replay as replay_cells
from neurogauge.reports.formats import format_table, one_line
from neurogauge.runs import Run
from neurogauge.session import PathLike, make_request, open_workbench, repeat_request


@dataclass(frozen=True)
class CheckResult:
    description: str
    cells: int
    problems: list[str]
    """Users' methods that broke the contract or were not deterministic."""

    @property
    def status(self) -> Exit:
        return Exit.BAD_INPUT if self.problems else Exit.FINE

    def __repr__(self) -> str:
        return "\n".join([self.description, *self.problems])


def check(
    *benchmarks: PathLike, data_dir: PathLike | None = None, quiet: bool = False
) -> CheckResult:
    """Load and describe a benchmark's data and plan, without running it.

    Each of your own methods is also fitted twice on a few training rows, to see that it works
    and gives the same predictions both times.

    Parameters
    ----------
    *benchmarks : str or path
        Names of built-in benchmarks, or benchmark files.
    data_dir : path, optional
        The folder that holds one folder for each real dataset. The default is the environment
        variable `NEUROGAUGE_DATA`.
    quiet : bool
        If true, progress is not printed.

    Returns
    -------
    CheckResult
        It has the `description`, the number of `cells`, the `problems` of your methods and a
        `status`, which is 0 if there are none.

    Examples
    --------
    >>> found = neurogauge.check("demo-connectome", quiet=True)
    >>> found.problems
    []
    """
    with open_workbench(read_profile(DEFAULT_PROFILE), quiet=quiet) as bench:
        boards = bench.plan(make_request(benchmarks, data_dir))
        passed, problems = try_methods(boards, bench)
    cells = sum(board.size for board in boards)
    whole = (board for board in boards if not board.subset)
    parts = [*map(_describe, whole), *map(one_line, passed), f"{cells:,} cells in all."]
    return CheckResult("\n".join(parts), cells, problems)


def verify(
    run: PathLike,
    replay: int = 0,
    data_dir: PathLike | None = None,
    benchmarks: Sequence[PathLike] = (),
    jobs: int | None = None,
    quiet: bool = False,
) -> Verification:
    """Check that a run's files are undamaged and that its scores follow from its predictions.

    Parameters
    ----------
    run : path or Run
        A run folder.
    replay : int
        Also run this many cells again without the cache, and compare their predictions. This
        needs the data, and runs the benchmark's code.
    data_dir : path, optional
        The data directory, if it has moved since the run.
    benchmarks : list of paths
        The benchmark files, if they have moved since the run.
    jobs : int, optional
        The most cells to run at once. By default, as many as the cores and the memory allow.
    quiet : bool
        If true, progress is not printed.

    Returns
    -------
    Verification
        It lists what `passed` and the `problems`. Its `status` is 0 if all is well.

    Examples
    --------
    >>> run = neurogauge.run("demo-connectome", methods="logistic,chance", quiet=True)
    >>> neurogauge.verify(run).problems
    []
    """
    if replay < 0:
        raise InputError("--replay must be 0 or more.")
    folder = RunFolder(Path(run).expanduser())
    result = verify_stored(folder)
    if result.problems:
        return result
    provenance, shown = folder.manifest.provenance, Run(run)
    # Another version draws the same summary differently.
    comparable = provenance.environment.source == source_digest() and shown.report.is_file()
    if comparable and shown.report.read_bytes() != shown.render().encode():
        result.problems.append(f"{shown.report} is not what the summary renders as.")
    if replay:
        request = repeat_request(folder.manifest.request, data_dir, benchmarks)
        with (
            Cache(cache_folder()).scratch() as cache,
            open_workbench(provenance.profile, jobs, quiet, cache) as bench,
        ):
            replay_cells(folder, replay, request, bench, result)
    return result


def _describe(board: BoardPlan) -> str:
    dataset = board.stored.dataset
    study = Study(board.task, dataset.participants, board.split, board.folds, {})
    cohort = describe_cohort(study, record_design(board), shareable=False)
    blocks = ", ".join(
        (f"{modality}: " if len(dataset.modalities) > 1 else "") + f"{name} {list(block.shape)}"
        for modality, data in dataset.modalities.items()
        for name, block in data.blocks.items()
    )
    kind = "synthetic " if cohort.card.synthetic else ""
    size = f"{cohort.people or cohort.size:,} {kind}participants"
    if cohort.people:
        size = f"{cohort.size:,} scans of {size}"
    sizes = sorted(set(board.spec.split.train_sizes))
    lines = [
        f"{board.name}: {size}; {blocks}",
        f"Split: {describe_split(board.spec.split, board.folds)}",
        *([f"Learning curve: {some(sizes, 10)}, then the whole training set"] if sizes else []),
        *(f"Note: {note} ({count})" for note, count in cohort.notes.items()),
    ]
    tables = (cohort.table, exclusions_table(board), plan_table(board))
    shown = [format_table(table, "table") for table in tables if table.rows]
    return "\n".join([*map(one_line, lines), "", *shown])
