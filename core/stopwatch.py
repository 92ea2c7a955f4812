"""A cell's own time: wall time, less shared work and less waiting for a busy core."""

import os
import sys
import time
from functools import cache

_SCHEDULER_STATISTICS = "/proc/thread-self/schedstat"


def unqueued_time() -> float:
    """Sleeping and reading files count, as does a GPU's work; other processes' turns do not."""
    cuda = sys.modules.get("torch.cuda")
    if cuda and hasattr(cuda, "synchronize") and cuda.is_initialized():  # it may be half imported
        cuda.synchronize()
    try:
        with open(_SCHEDULER_STATISTICS, "rb", buffering=0) as file:  # noqa: PTH123
            return time.perf_counter() - int(file.read(100).split()[1]) / 1e9
    except OSError:
        return time.perf_counter()


class Stopwatch:
    """Stands still inside `with`, which may nest."""

    def __init__(self) -> None:
        self.preparation_seconds = 0.0
        """Spent on compilation and on work for the whole dataset."""
        self._offset = 0.0
        self._depth, self._paused_at = 0, 0.0

    def __enter__(self) -> None:
        if not self._depth:
            self._paused_at = unqueued_time()
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            self._offset -= unqueued_time() - self._paused_at

    def read(self) -> float:
        return (self._paused_at if self._depth else unqueued_time()) + self._offset

    def charge(self, seconds: float) -> None:
        """Add the time of work that another cell did for this one."""
        self._offset += seconds

    def count_as_preparation(self, seconds: float) -> None:
        self._offset -= seconds
        self.preparation_seconds += seconds


STOPWATCH = Stopwatch()


def least_seconds(cpu_seconds: float) -> float:
    """The time that this much work needs on our cores, however many threads share them."""
    return cpu_seconds / int(os.environ.get("OMP_NUM_THREADS", "1"))


def set_compilation_aside() -> None:
    if "numba" in sys.modules:
        _listen_to_numba()


@cache
def _listen_to_numba() -> None:
    from numba.core import event

    starts: list[float] = []

    class Listener(event.Listener):
        def on_start(self, _: object) -> None:
            starts.append(STOPWATCH.read())

        def on_end(self, _: object) -> None:
            if starts:
                STOPWATCH.count_as_preparation(STOPWATCH.read() - starts.pop())

    event.register("numba:compiler_lock", Listener())
