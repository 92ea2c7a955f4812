"""Runs jobs on this machine within a profile. A dead or hung child fails its own job alone."""

import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from pathlib import Path

from neurogauge.core.files import write_atomic
from neurogauge.harness.cache.environment import available_cores
from neurogauge.harness.cache.store import Cache
from neurogauge.harness.cache.touches.record import first_change
from neurogauge.harness.execution.child import Child
from neurogauge.harness.execution.jobs import Job, Outcome, read_receipt
from neurogauge.harness.execution.launcher import Launcher
from neurogauge.harness.spec.profiles import capacity


class Supervisor:
    """Never runs more jobs at once than the machine has cores and memory for."""

    def __init__(self, launcher: Launcher, jobs: int | None = None) -> None:
        self.profile, self._launcher = launcher.profile, launcher
        try:
            self.environment = launcher.environment()
            most = capacity(self.profile, self.environment.hardware)
        except BaseException:
            launcher.close()
            raise
        self.slots = min(jobs or most, most)
        self._vacancies = threading.Semaphore(self.slots)
        self._lock = threading.Lock()
        self._cores = available_cores()
        self._free_cores = list(self._cores)
        self._idle: list[Child] = []
        self._busy: set[Child] = set()
        self._closed = False

    def start_worker(self) -> None:
        """Let a worker load its libraries while the first job is still being planned."""
        self._idle.append(Child(self._launcher))

    def run(self, jobs: Iterable[Job]) -> Iterator[tuple[int, Outcome]]:
        waiting = enumerate(jobs)
        running: dict[Future[Outcome], tuple[int, Job]] = {}
        threads = ThreadPoolExecutor(self.slots)
        try:
            while True:
                for position, job in islice(waiting, 2 * self.slots - len(running)):
                    running[threads.submit(self._execute, job)] = position, job
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    position, job = running.pop(future)
                    _keep_receipt(job, future.result())  # here, while the worker goes on
                    yield position, future.result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def run_one(self, job: Job, reserved: list[int] | None = None) -> Outcome:
        """Run a job, on cores that the caller has `reserved` if any. Safe in several threads."""
        if job.token and (kept := read_receipt(job.receipt)) and kept.token == job.token:
            return kept
        outcome = self._execute(job, reserved)
        _keep_receipt(job, outcome)
        return outcome

    def first_change(self, cache: Cache, touches: str) -> str:
        if self._launcher.confines:
            return ""  # it sees only the image and files that its key holds
        return first_change(cache, touches, self._launcher.variables())

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for child in self._busy:
                child.kill()
            while self._idle:
                self._idle.pop().close()
        self._launcher.close()

    def _execute(self, job: Job, reserved: list[int] | None = None) -> Outcome:
        with self._vacancies:
            child = self._take_child(job)
            cores: list[int] = []
            try:
                return child.run(job, lambda: child.pin(reserved or self._allot(child, cores)))
            finally:
                self._release(child, cores)

    def _take_child(self, job: Job) -> Child:
        with self._lock:
            if self._closed:
                raise RuntimeError("the supervisor is closed")
            self._idle.sort(key=lambda child: (child.suits(job), child.owner == job.owner))
            child = self._idle.pop() if self._idle else None
            if child and not child.suits(job):
                child.close()
            if not (child and child.suits(job)):
                child = Child(self._launcher, job.reads)
            child.owner = job.owner
            self._busy.add(child)
            return child

    def _allot(self, child: Child, cores: list[int]) -> list[int]:
        # Keeping the core that the system chose lets separate runs share a machine.
        current = child.current_core()
        with self._lock:
            self._free_cores.sort(key=lambda core: core != current)
            cores += self._free_cores[: self.profile.cores]
            del self._free_cores[: self.profile.cores]
        return cores

    def _release(self, child: Child, cores: list[int]) -> None:
        child.pin(self._cores)
        with self._lock:
            self._free_cores += cores
            self._busy.remove(child)
            if child.reusable and not self._closed:
                self._idle.append(child)
            else:
                child.close()


def _keep_receipt(job: Job, outcome: Outcome) -> None:
    if job.receipt and outcome.failure is None:
        write_atomic(Path(job.receipt), outcome.model_dump_json(), private=True)
