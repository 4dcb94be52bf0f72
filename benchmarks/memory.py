"""The peak memory of a command and all the processes below it."""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import psutil

from benchmarks.timing import Command

# Reading a process's memory takes milliseconds from the cores that are being timed.
_SAMPLE_SECONDS = 0.25


def timed_with_peak(command: Command) -> tuple[float, int]:
    """Seconds and bytes."""
    start = time.perf_counter()
    process = command.start()
    root, peak = psutil.Process(process.pid), 0
    with ThreadPoolExecutor(1) as pool:
        finished = pool.submit(command.finish, process)
        while not wait([finished], _SAMPLE_SECONDS).done:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(map(_share, [root, *root.children(recursive=True)])))
        finished.result()
    return time.perf_counter() - start, peak


def _share(process: psutil.Process) -> int:
    """PSS, which counts a page that forks share once. Failing that RSS, which can only be more."""
    with suppress(psutil.NoSuchProcess):
        with suppress(psutil.AccessDenied, AttributeError):
            return process.memory_full_info().pss
        return process.memory_info().rss
    return 0
