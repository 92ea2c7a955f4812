"""What every command that runs cells works with, and the stages that they share."""

import uuid
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module

from neurogauge.core.errors import InputError, valid_text
from neurogauge.core.summary import Profile
from neurogauge.harness.cache.step_space import budget_bytes, trim
from neurogauge.harness.cache.store import Cache
from neurogauge.harness.execution.backlog import find_backlog, row_of
from neurogauge.harness.execution.inspection import inspect_methods
from neurogauge.harness.execution.jobs import Executor, Job, Outcome
from neurogauge.harness.execution.ordering import CellQueue
from neurogauge.harness.execution.outcomes import Finished, from_worker
from neurogauge.harness.execution.values import ProvisoChecker, job_for
from neurogauge.harness.planning.cells import BoardPlan, Cell
from neurogauge.harness.planning.planner import Planner
from neurogauge.harness.progress import Progress
from neurogauge.harness.spec.benchmark import BenchmarkFile, read_benchmarks
from neurogauge.harness.spec.request import Request


@dataclass(frozen=True)
class Workbench:
    profile: Profile
    executor: Executor
    cache: Cache
    progress: Progress = field(default_factory=Progress)
    needed_later: Sequence[str] = ()
    """Modules to import while the cells run, which takes about as long as a worker's start."""
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Names this command's run."""

    def plan(self, request: Request, files: Sequence[BenchmarkFile] = ()) -> list[BoardPlan]:
        """The request's boards, from `files` if they are read already. Raises every problem."""
        files = files or read_benchmarks(request.benchmarks)
        for path in map(str, (self.cache.root, *(file.path for file in files))):
            if path != valid_text(path):  # a run's records could not hold it
                raise InputError(f"{valid_text(path)}: this path is not valid UTF-8. Rename it.")
        planner = Planner(self.profile, self.executor.environment, self.cache, self.progress)
        plan = planner.plan(files, request)
        inspect_methods(plan, self._checker)
        if plan.problems:
            raise InputError(*dict.fromkeys(plan.problems))
        return plan.boards

    def run_benchmarks(self, boards: Sequence[BoardPlan], fresh: bool) -> dict[str, Finished]:
        """As `run_cells`, and a method that is seen to draw random numbers gets all its seeds."""
        finished = self.run_cells(boards, fresh)
        drew = {
            method.key
            for board in boards
            for method in board.methods
            if method.seeded is None and any(finished[c.key].drew for c in board.cells(method))
        }
        further = [further_seeds(board, drew) for board in boards]
        finished |= self.run_cells(further, fresh, reason="it draws random numbers")
        cells = (cell for board in boards for one in board.methods for cell in board.cells(one))
        return {cell.key: finished[cell.key] for cell in cells}

    def run_cells(
        self, boards: Sequence[BoardPlan], fresh: bool = False, reason: str = ""
    ) -> dict[str, Finished]:
        """Every cell's result by its key, from the cache or a worker. `reason` is for the user."""
        backlog = find_backlog(boards, self._checker, fresh, reason)
        finished, pending = backlog.finished, backlog.pending
        if not pending:
            return finished
        for row, count in backlog.counts.items():
            self.progress.begin(row, count, backlog.reasons[row])
        if finished:
            self.progress.say(f"{len(finished):,} of {len(finished | pending):,} cells are cached")
        budget_bytes()  # refuses a wrong setting here, rather than in every cell
        with ThreadPoolExecutor(1) as meanwhile, closing(self._run(pending.values(), fresh)) as run:
            meanwhile.map(import_module, self.needed_later)
            finished |= {cell.key: from_worker(cell, outcome) for cell, outcome in run}
        for shelf in ("steps", "container-steps"):
            trim(self.cache, shelf=shelf)
        return finished

    def try_cells(
        self, cells: Iterable[Cell], seconds: float | None = None, share_steps: bool = False
    ) -> Iterator[tuple[int, Outcome]]:
        """Each cell's position and outcome, which neither comes from the cache nor enters it."""
        self.cache.require_writing("methods must be tried")
        orders = (cell.order(share_steps=share_steps) for cell in cells)
        jobs = (job_for(order.model_copy(update={"halves": False})) for order in orders)
        return self.executor.run(job.model_copy(update={"seconds": seconds}) for job in jobs)

    def _run(
        self, cells: Iterable[Cell], fresh: bool
    ) -> Generator[tuple[Cell, Outcome], None, None]:
        queue, started, failed = CellQueue(cells), [], set()

        def jobs() -> Iterator[Job]:
            for cell in queue:
                started.append(cell)
                yield job_for(cell.order(self.token if fresh else ""), cell.receipt, self.token)

        try:
            for position, outcome in self.executor.run(jobs()):
                queue.done(cell := started[position])
                row = row_of(cell.board, cell.method)
                if outcome.failure and row not in failed:
                    failed.add(row)
                    fold, why = cell.board.folds[cell.fold].name, outcome.detail or outcome.failure
                    self.progress.say(f"{row}: fold {fold} failed: {why}")
                self.progress.advance(row)
                yield cell, outcome
        finally:
            self.progress.end()

    @cached_property
    def _checker(self) -> ProvisoChecker:
        return ProvisoChecker(self.executor, self.cache)


def further_seeds(board: BoardPlan, drew: set[str]) -> BoardPlan:
    """Give the methods with these keys their seeds, and return a board of the cells that adds."""
    further, seeds = [], board.spec.seeds
    for place, method in enumerate(board.methods):
        if method.seeded is None and method.key in drew:
            board.methods[place] = method.with_seeds(seeds)
            further.append(method.with_seeds([seed for seed in seeds if seed not in method.seeds]))
    return replace(board, methods=further)
