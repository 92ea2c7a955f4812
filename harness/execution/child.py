"""The supervisor's hold on one worker process.

The worker is a fresh interpreter, not a `multiprocessing` child: its thread pools are sized before
numpy loads, the caller's script is never imported again, and a daemon may start it.
"""

import json
import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

import psutil

from neurogauge.harness.execution.jobs import Job, Outcome
from neurogauge.harness.execution.launcher import WORKER, Launcher
from neurogauge.harness.execution.memory import anonymous_bytes

_IMPORT_SECONDS = 120.0
_POLL_SECONDS = (0.002, 0.02)
_RECOUNT_SECONDS = 0.5


class _Stopped(Exception):
    """The worker died or broke a limit."""


class Child:
    def __init__(self, launcher: Launcher, reads: Collection[str] = ()) -> None:
        """Start a worker that can see these files of the user's."""
        self._profile = launcher.profile
        self._sees = frozenset(reads) if launcher.confines else None
        self._popen = subprocess.Popen(
            launcher.command(reads),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=launcher.variables(),
            process_group=0,
        )
        # It ends the worker's group once this process is gone. No thread of the worker's could do
        # that while compiled code holds the interpreter.
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", "read line; kill -s KILL 0"],
            stdin=subprocess.PIPE,
            process_group=self._popen.pid,
        )
        assert self._popen.stdin and self._popen.stdout
        self._jobs, self._replies = self._popen.stdin, self._popen.stdout
        self._process = psutil.Process(self._popen.pid)
        self._unread = b""
        self._peak = 0
        self.owner = ""

    @property
    def reusable(self) -> bool:
        """False once it has died, or holds so much that it could fail the next cell."""
        held_gb = anonymous_bytes(self._process) / 2**30
        return self._popen.poll() is None and held_gb < self._profile.memory_gb / 2

    def suits(self, job: Job) -> bool:
        sees_its_files = self._sees is None or self._sees.issuperset(job.reads)
        return sees_its_files and self.owner in ("", job.owner)

    def current_core(self) -> int | None:
        with suppress(psutil.Error, AttributeError):
            return self._process.cpu_num()
        return None

    def pin(self, cores: list[int]) -> None:
        with suppress(OSError, AttributeError):  # it has died, or the system has no affinity
            for thread in os.listdir(f"/proc/{self._process.pid}/task"):  # noqa: PTH208
                os.sched_setaffinity(int(thread), cores)

    def run(self, job: Job, on_started: Callable[[], None]) -> Outcome:
        limit, baseline = job.seconds or self._profile.time_limit_seconds, 0
        try:
            self._send(json.dumps(job.model_dump(include={"call", "payload"})))
            reply = self._await_reply(max(limit, _IMPORT_SECONDS))
            self._peak = 0
            self._find_worker()
            if "started" in reply:
                on_started()
                self._send("go")
                baseline = reply["started"]
                reply = self._await_reply(limit)
            while "started" in reply:  # a further fit of the same cell
                self._send("go")
                reply = self._await_reply(limit)
        except _Stopped as stopped:
            self.kill()
            reply = {"failure": str(stopped)}
        peak_mb = max(0, self._peak - baseline) / 2**20
        return Outcome(**reply, peak_memory_mb=peak_mb, token=job.token)

    def kill(self) -> None:
        """Stop the worker and all that it started."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._popen.pid, signal.SIGKILL)
        self._popen.wait()

    def close(self) -> None:
        self.kill()
        self._guard.communicate()
        self._replies.close()
        with suppress(BrokenPipeError):
            self._jobs.close()

    def _find_worker(self) -> None:
        """In a container, the worker is a descendant of the process that we started."""
        if self._sees is not None and self._process.pid == self._popen.pid:
            with suppress(psutil.Error):
                family = self._process.children(recursive=True)
                found = (one for one in family if one.cmdline()[1:] == WORKER)
                self._process = next(found, self._process)

    def _send(self, line: str) -> None:
        with suppress(BrokenPipeError):  # waiting for the reply shows how it died
            self._jobs.write(f"{line}\n".encode())
            self._jobs.flush()

    def _await_reply(self, seconds: float) -> dict[str, Any]:
        start = counted = time.monotonic()
        wait, longest_wait = _POLL_SECONDS
        family = [self._process]
        while b"\n" not in self._unread:
            if select.select([self._replies], [], [], wait)[0]:
                if not (received := os.read(self._replies.fileno(), 2**16)):
                    raise _Stopped(self._cause_of_death())
                self._unread += received
            elif self._popen.poll() is not None:  # its own children may keep the pipe open
                raise _Stopped(self._cause_of_death())
            now, wait = time.monotonic(), min(wait * 1.2, longest_wait)
            if now - counted > _RECOUNT_SECONDS:
                with suppress(psutil.Error):
                    counted, family = now, [self._process, *self._process.children(recursive=True)]
            held = sum(map(anonymous_bytes, family))
            self._peak = max(self._peak, held)
            if held > self._profile.memory_gb * 2**30:
                raise _Stopped(f"exceeded the memory limit of {self._profile.memory_gb:g} GB")
            if now - start > seconds:
                raise _Stopped(f"exceeded the time limit of {seconds:g} s")
        line, _, self._unread = self._unread.partition(b"\n")
        return json.loads(line)

    def _cause_of_death(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(1)
        status = self._popen.returncode
        if status and self._sees is not None and status - 128 in signal.valid_signals():
            status = 128 - status  # as a container reports a signal
        if status is not None and status < 0:
            return f"its worker was killed by {signal.Signals(-status).name}"
        return f"its worker exited with status {status}"
