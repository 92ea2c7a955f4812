"""A child process: reads jobs from its input and writes replies, one JSON line each."""

import ctypes
import gc
import json
import os
import signal
import sys
import time
import traceback
from importlib import import_module
from typing import Any, TextIO

import numpy as np
import psutil

from neurogauge.core.errors import InputError, valid_text
from neurogauge.harness.execution.memory import anonymous_bytes
from neurogauge.harness.plugins.importing import import_target

_RECALIBRATE_SECONDS = 2.0
_TRIM_BYTES = 2 * 2**20


def calibrate() -> float:
    """The CPU time of a fixed mix of interpreter, matrix and memory work: the best of three.

    Timings from different machines are compared by their ratio to this one.

    Examples
    --------
    >>> calibrate() < 10
    True
    """
    matrix, values = np.full((192, 192), 0.5), np.sin(np.arange(50_000))
    times = []
    for _ in range(3):
        start = time.thread_time()
        sum(index * index for index in range(30_000))
        for _ in range(4):
            _ = matrix @ matrix, np.sort(values)
        times.append(time.thread_time() - start)
    return min(times)


class _Worker:
    def __init__(self, orders: TextIO, replies: TextIO) -> None:
        self._orders, self._replies = orders, replies
        self._process = psutil.Process()
        self._trim = getattr(ctypes.CDLL(None), "malloc_trim", None)
        self._trimmed_bytes = 0
        self._calibration = 0.0
        self._calibrated_at = -_RECALIBRATE_SECONDS

    def serve(self, job: dict[str, Any]) -> None:
        reply: dict[str, Any]
        try:
            reply = {"value": import_target(job["call"])(job["payload"], self._started)}
        except BaseException as error:
            plain = isinstance(error, InputError)
            reply = {
                "failure": f"raised {type(error).__name__}",
                "detail": valid_text(str(error) if plain else f"{type(error).__name__}: {error}"),
                "traceback": valid_text(traceback.format_exc()),
            }
        _resume_collecting()
        self.send({**reply, "calibration_seconds": self._calibration})

    def send(self, message: dict[str, Any]) -> None:
        self._replies.write(json.dumps(message) + "\n")
        self._replies.flush()

    def _started(self) -> None:
        """Imports are done: the time limit and the memory count begin here."""
        _resume_collecting()
        if time.monotonic() - self._calibrated_at > _RECALIBRATE_SECONDS:
            self._calibration, self._calibrated_at = calibrate(), time.monotonic()
        held = anonymous_bytes(self._process)
        # Memory that earlier cells freed but the allocator kept would hide this cell's use.
        if self._trim and held > self._trimmed_bytes + _TRIM_BYTES:
            self._trim(0)
            held = self._trimmed_bytes = anonymous_bytes(self._process)
        self.send({"started": held})
        self._orders.readline()  # the supervisor answers once this process is on its cores


def _resume_collecting() -> None:
    """What the first job imported lives as long as the worker, so no collection need visit it."""
    if not gc.isenabled():
        gc.freeze()
        gc.enable()


def main() -> None:
    gc.disable()
    # Methods may print and read as they like without disturbing the conversation.
    source, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    import_module("neurogauge.harness.execution.cell")  # perhaps before the first job is ready
    worker = _Worker(source, replies)
    while line := source.readline():
        worker.serve(json.loads(line))


if __name__ == "__main__":
    main()
