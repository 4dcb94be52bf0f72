"""The sections that put numgrade beside another tool."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from benchmarks.bench import Bench, Row, speedup
from benchmarks.students import (
    LIBRARIES,
    Student,
    classroom,
    student,
    write_notebooks,
    write_scripts,
)
from benchmarks.timing import WORKERS
from benchmarks.tools import gradescope, nbgrader, numgrade, otter, pytest
from benchmarks.work import CASES_EACH, FULL_MARKS, MODULE

CLASS_SIZE = 500
Peer = Callable[[Path, Sequence[Student]], float]


def batch(bench: Bench) -> Iterator[Row]:
    """`grade batch` on scripts, beside gradescope-utils."""
    yield _scripts(bench, "", sample=40, budget=24)


def imports(bench: Bench) -> Iterator[Row]:
    """The same, with submissions that import SciPy, pandas or matplotlib."""
    for library in LIBRARIES:
        yield _scripts(bench, library, sample=12, budget=16)


def notebooks(bench: Bench) -> Iterator[Row]:
    """`grade batch` on notebooks, beside nbgrader and Otter."""
    students = classroom(bench.count(CLASS_SIZE))
    few, more = students[:WORKERS], students[: 20 * WORKERS]
    otter_few = students[: 2 * WORKERS]
    ours, first, longer, otter_seconds = bench.medians(
        numgrade.batch(bench.folder / "numgrade", students, write_notebooks).afresh,
        _warmed(nbgrader.batch, bench.folder / "nbgrader", few),
        partial(nbgrader.batch, bench.folder / "nbgrader", more),
        _warmed(otter.batch, bench.folder / "otter", otter_few),
        budget=120,
    )
    # nbgrader starts once for the whole class, so its start must not be multiplied.
    each = (longer - first) / (len(more) - len(few))
    work = f"batch, {len(students)} notebooks"
    scaled = first + each * (len(students) - len(few))
    yield speedup(work, f"nbgrader, scaled from {len(more)}", ours, scaled, 100)
    scaled = otter_seconds * len(students) / len(otter_few)
    yield speedup(work, f"Otter, scaled from {len(otter_few)}", ours, scaled, 200)


def local(bench: Bench) -> Iterator[Row]:
    """`grade local`, beside pytest and `otter check`."""
    solution = student(0, bodies={}).script
    folder = bench.folder / "numgrade"
    assignment = numgrade.write_assignment(folder, numgrade.specification(public=CASES_EACH))
    numgrade.grade(folder, "build", assignment, "--out", folder).run()
    measures = (
        numgrade.local(folder / f"{MODULE}.zip", solution),
        pytest.local(bench.folder / "pytest", solution),
        otter.local(bench.folder / "otter", solution),
    )
    for warm_up in measures:
        warm_up()
    ours, pytest_seconds, otter_seconds = bench.medians(*measures, budget=20)
    work = f"`grade local`, {FULL_MARKS} cases"
    yield speedup(work, "pytest", ours, pytest_seconds, 1.5)
    yield speedup(work, "`otter check`", ours, otter_seconds, 15)


def _scripts(bench: Bench, library: str, sample: int, budget: float) -> Row:
    students = classroom(bench.count(CLASS_SIZE), library)
    folder, few = bench.folder / library, students[:sample]
    # The first use of matplotlib builds its font list.
    numgrade.batch(folder / "numgrade", students[:WORKERS], write_scripts).afresh()
    ours, theirs = bench.medians(
        numgrade.batch(folder / "numgrade", students, write_scripts).afresh,
        _warmed(gradescope.batch, folder / "gradescope", few),
        budget=budget,
    )
    work = f"batch, {len(students)} scripts" + (f" that import {library}" if library else "")
    peer = f"gradescope-utils, scaled from {len(few)}"
    return speedup(work, peer, ours, theirs * len(students) / len(few), 10)


def _warmed(peer: Peer, folder: Path, students: Sequence[Student]) -> Callable[[], float]:
    """An untimed run comes first, to fill the caches that any later use would find."""
    peer(folder, students[:WORKERS])
    return partial(peer, folder, students)
