"""Holds a child to its limits from outside, where its code cannot interfere."""

import contextlib
import sys
import time
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from numgrade.errors import GraderError
from numgrade.records.result import Verdict
from numgrade.records.suite import Limits
from numgrade.sandbox import scratch

if TYPE_CHECKING:
    import psutil

TICK = 0.05
MAX_THREADS = 64


class Stopped(Exception):
    """The child was ended, or ended itself, before it replied."""

    def __init__(self, verdict: Verdict, text: str) -> None:
        super().__init__(text)
        self.verdict: Verdict = verdict
        self.text = text


class Meter:
    """Time is CPU time plus time spent asleep, so waiting for a busy machine's cores is free.

    Nothing is measured until a tick has passed, which most calls never see.
    """

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.spent = 0.0
        self._started = time.monotonic()
        self._cpu: float | None = None

    def charge(self, cpu: float, asleep_for: float) -> None:
        used = 0.0 if self._cpu is None else cpu - self._cpu
        self._cpu = cpu
        self.spent += max(used, asleep_for)
        if self.spent > self.seconds:
            raise Stopped("out of time", f"It was still running after {self.seconds:g} seconds.")
        if time.monotonic() - self._started > 60 + 40 * self.seconds:
            raise GraderError("The machine is too busy to time this fairly. Grade it again.")


class Watch:
    """What one child uses."""

    def __init__(self, pid: int, limits: Limits, overfull: Callable[[], bool]) -> None:
        self._pid = pid
        self._limits = limits
        self._overfull = overfull

    @cached_property
    def _process(self) -> "psutil.Process":
        import psutil

        return psutil.Process(self._pid)

    def has_ended(self) -> bool:
        """A process closes its channel a moment before it ends."""
        import psutil

        with contextlib.suppress(psutil.Error):
            for _ in range(200):
                if self._process.status() == psutil.STATUS_ZOMBIE:
                    break
                time.sleep(0.001)
            else:
                return False
        return True

    def check(self, meter: Meter, waited: float) -> None:
        import psutil

        # A process that has just died is found when its channel closes.
        with contextlib.suppress(psutil.Error), self._process.oneshot():
            times = self._process.cpu_times()
            # Windows and macOS call every process running, so there any wait counts.
            asleep = sys.platform != "linux" or self._process.status() in (
                psutil.STATUS_SLEEPING,
                psutil.STATUS_STOPPED,
                psutil.STATUS_ZOMBIE,
            )
            meter.charge(times.user + times.system, waited if asleep else 0.0)
            if self._process.num_threads() > MAX_THREADS:
                raise Stopped("over a limit", f"It started more than {MAX_THREADS} threads.")
            # On Linux the address-space limit acts first. The allowance is for the libraries.
            if self._process.memory_info().rss > (self._limits.memory + 300) * 2**20:
                raise Stopped("out of memory", f"It used more than {self._limits.memory} MB.")
            if self._written() > 4 * scratch.MAX_BYTES or self._overfull():
                limit = f"{scratch.MAX_BYTES >> 20} MB or {scratch.MAX_ENTRIES} files"
                raise Stopped("over a limit", f"It wrote more than {limit}.")

    def _written(self) -> int:
        """Files that are deleted but still open show only here. Not every system tells."""
        import psutil

        try:
            return self._process.io_counters().write_bytes
        except (psutil.Error, AttributeError, ValueError, RuntimeError):
            return 0
