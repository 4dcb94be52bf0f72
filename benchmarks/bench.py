"""What every section is given, and what it gives back."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.timing import WORKERS, medians

Row = tuple[str, ...]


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


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def speedup(work: str, peer: str, ours: float, theirs: float, target: float) -> Row:
    ratio = theirs / ours
    times = duration(ours), f"{duration(theirs)}, {peer}"
    return work, *times, f"{target:.3g}x", f"{ratio:.2f}x", verdict(ratio >= target)
