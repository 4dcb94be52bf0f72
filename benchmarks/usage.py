"""The time and memory that one command takes, on Linux."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import BenchmarkError


class Usage(NamedTuple):
    output: str
    seconds: float
    cpu_seconds: float
    """Of all its processes."""
    megabytes: float
    """At the peak of its largest process, or of this one when it forked, if that is more."""

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s of CPU, {self.megabytes:.0f} MB"


def measured(folder: Path, *command: str) -> Usage:
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        _, process.returncode, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        if process.returncode:
            raise BenchmarkError(f"{command[0]} failed:\n{output.read()[-2000:]}")
        return Usage(output.read(), seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)


def numgrade(folder: Path, *arguments: str) -> Usage:
    return measured(folder, sys.executable, "-m", "numgrade", *arguments)
