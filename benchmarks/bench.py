"""What every section is given, and what it gives back."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.timing import WORKERS, medians

Row = tuple[str, str, str, str]
COLUMNS = ("Work", "numgrade", "Beside", "Ratio")


@dataclass(frozen=True)
class Bench:
    folder: Path
    # A trial has tiny classes and one round: it checks the scores, and its times mean nothing.
    trial: bool

    def count(self, students: int) -> int:
        return min(students, 2 * WORKERS) if self.trial else students

    def medians(self, *measures: Callable[[], float], budget: float) -> list[float]:
        return medians(*measures, rounds=1 if self.trial else 7, budget=budget)


def emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.{1 if seconds < 0.02 else 0}f} ms"
    return f"{seconds:.1f} s" if seconds < 100 else f"{seconds:,.0f} s"


def row(work: str, ours: float, other: str, theirs: float) -> Row:
    ratio = max(theirs / ours, ours / theirs)
    figure = f"{ratio:.{0 if ratio >= 20 else 1 if ratio >= 2 else 2}f}x"
    comparison = f"{figure} as fast" if ours <= theirs else f"{figure} the time"
    return work, duration(ours), f"{duration(theirs)}, {other}", comparison
