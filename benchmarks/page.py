"""The table as Markdown, and its place in docs/performance.md."""

import platform
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.bench import COLUMNS, Row
from benchmarks.environments import CHECKOUT, versions
from benchmarks.timing import WORKERS, BenchmarkError

PAGE = CHECKOUT / "docs" / "performance.md"
_BEGIN, _END = "<!-- benchmarks: begin -->", "<!-- benchmarks: end -->"


def line(row: Row) -> str:
    return f"| {' | '.join(row)} |"


def markdown(rows: Sequence[Row]) -> str:
    return "\n".join([_machine(), "", line(COLUMNS), "|---" * len(COLUMNS) + "|", *map(line, rows)])


def surroundings() -> tuple[str, str]:
    """The page's text before the table and after it."""
    before, _, rest = PAGE.read_text(encoding="utf-8").partition(_BEGIN)
    _, found, after = rest.partition(_END)
    if not found:
        raise BenchmarkError(f"{PAGE} needs the line {_BEGIN} and after it {_END}.")
    return before + _BEGIN, _END + after


def write(text: str) -> None:
    before, after = surroundings()
    PAGE.write_text(f"{before}\n\n{text}\n\n{after}", encoding="utf-8")


def _machine() -> str:
    packages = ", ".join(f"{name} {number}" for name, number in sorted(versions.items()))
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{_processor()}, {psutil.cpu_count()} cores, {memory:.0f} GB, {platform.system()}, "
        f"Python {platform.python_version()}; {WORKERS} workers.\n{packages}."
    )


def _processor() -> str:
    with suppress(OSError):
        for entry in Path("/proc/cpuinfo").read_text().splitlines():
            if entry.startswith("model name"):
                return entry.partition(":")[2].strip()
    return platform.machine()
