"""Running commands and timing them, under the same conditions for every tool."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

WORKERS = 2
_THREADS = ("OPENBLAS_NUM", "OMP_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
_TIMEOUT_SECONDS = 1800


class BenchmarkError(Exception):
    """A tool failed or gave a wrong score, so its time would mean nothing."""


@dataclass(frozen=True)
class Command:
    """A program of one environment, with its arguments."""

    program: Path
    arguments: Sequence[object]
    folder: Path
    exit_codes: tuple[int, ...] = (0,)

    def start(self) -> "subprocess.Popen[str]":
        # PYTHONDONTWRITEBYTECODE, PYTHONPATH and their kind would slow or redirect some tools.
        variables = {name: v for name, v in os.environ.items() if not name.startswith("PYTHON")}
        variables |= {f"{name}_THREADS": "1" for name in _THREADS}
        # Jupyter finds its kernel's Python on the path.
        variables["PATH"] = os.pathsep.join([str(self.program.parent), *os.get_exec_path()])
        return subprocess.Popen(
            [self.program, *map(str, self.arguments)],
            cwd=self.folder,
            env=variables | {"MPLBACKEND": "Agg"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )

    def finish(self, process: "subprocess.Popen[str]") -> str:
        """Waits for the process and returns what it printed."""
        with process:
            try:
                output, errors = process.communicate(timeout=_TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                raise BenchmarkError(f"`{self}` did not end in {_TIMEOUT_SECONDS} s.") from None
        if process.returncode not in self.exit_codes:
            raise BenchmarkError(
                f"`{self}` in {self.folder} exited with {process.returncode}:\n"
                f"{output[-2000:]}{errors[-2000:]}"
            )
        return output

    def run(self) -> str:
        return self.finish(self.start())

    def __str__(self) -> str:
        return " ".join([self.program.name, *map(str, self.arguments)])


def timed(*commands: Command) -> tuple[float, list[str]]:
    """The wall-clock seconds that the workers need for all the commands, and each one's output."""
    with ThreadPoolExecutor(WORKERS) as pool:
        start = time.perf_counter()
        outputs = list(pool.map(Command.run, commands))
        return time.perf_counter() - start, outputs


def medians(*measures: Callable[[], float], rounds: int, budget: float) -> list[float]:
    """Takes the measures in turn, so that a slow spell of the machine falls on all alike.

    After the first round, none starts that would end more than `budget` seconds from the start.
    """
    start = time.perf_counter()
    taken = []
    for done in range(1, rounds + 1):
        taken.append([measure() for measure in measures])
        if (time.perf_counter() - start) * (done + 1) / done > budget:
            break
    return [statistics.median(column) for column in zip(*taken, strict=True)]


def require(tool: str, found: object, expected: object) -> None:
    if isinstance(found, dict) and isinstance(expected, dict):
        differing = [key for key in found | expected if found.get(key) != expected.get(key)][:5]
        found, expected = ({key: side.get(key) for key in differing} for side in (found, expected))
    if found != expected:
        raise BenchmarkError(f"{tool} gave {found}, but should have given {expected}.")
