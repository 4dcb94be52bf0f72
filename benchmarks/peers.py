"""The sections that put numgrade beside another tool."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.bench import Bench, Row, row
from benchmarks.students import Student, classroom, student
from benchmarks.timing import WORKERS
from benchmarks.tools import gradescope, nbgrader, numgrade, otter, pytest
from benchmarks.work import Work
from benchmarks.work.networks import NETWORKS
from benchmarks.work.regression import REGRESSION
from benchmarks.work.rentals import RENTALS

CLASS_SIZE = 500
Peer = Callable[[Path, Sequence[Student]], float]
_PEERS: dict[str, Peer] = {
    "gradescope-utils": gradescope.batch,
    "Otter": otter.batch,
    "pytest": pytest.batch,
}
# How a student imports each library, with a cheap use so that the import cannot be skipped.
_LIBRARIES = {
    "SciPy": ("import scipy.linalg", "X = scipy.linalg.block_diag(X)"),
    "pandas": ("import pandas as pd", "X = pd.DataFrame(X).to_numpy()"),
    "Matplotlib": ("import matplotlib.pyplot as plt", 'plt.close("all")'),
}


def analysis(bench: Bench) -> Iterator[Row]:
    """Data-analysis notebooks with plots, beside Otter."""
    yield _beside(bench, "Otter", RENTALS, "data-analysis notebooks with plots", 6, budget=50)


def pytorch(bench: Bench) -> Iterator[Row]:
    """PyTorch scripts, beside pytest."""
    yield _beside(bench, "pytest", NETWORKS, "PyTorch scripts", 8, budget=50)


def scripts(bench: Bench) -> Iterator[Row]:
    """Light NumPy scripts, beside gradescope-utils."""
    yield _beside(bench, "gradescope-utils", REGRESSION, "light NumPy scripts", 40, budget=24)


def imports(bench: Bench) -> Iterator[Row]:
    """The same, with submissions that import SciPy, pandas or Matplotlib."""
    first, *others = REGRESSION.questions
    for library, (statement, use) in _LIBRARIES.items():
        right = tuple(f"{use}\n{body}" for body in first.right)
        using = replace(first, right=right, wrong=f"{use}\n{first.wrong}")
        opening = f"{REGRESSION.opening}{statement}\n"
        work = replace(REGRESSION, opening=opening, questions=(using, *others))
        own = replace(bench, folder=bench.folder / library)
        yield _beside(own, "gradescope-utils", work, f"of those that import {library}", 12, 16)


def notebooks(bench: Bench) -> Iterator[Row]:
    """Light NumPy notebooks, beside nbgrader."""
    students = classroom(REGRESSION, bench.count(CLASS_SIZE))
    few, more = students[:WORKERS], students[: 10 * WORKERS]
    ours, first, longer = bench.medians(
        numgrade.batch(bench.folder / "numgrade", students, notebooks=True).afresh,
        _warmed(nbgrader.batch, bench.folder / "nbgrader", few),
        partial(nbgrader.batch, bench.folder / "nbgrader", more),
        budget=20,
    )
    # nbgrader starts once for the whole class, so its start must not be multiplied.
    scaled = first + (longer - first) / (len(more) - len(few)) * (len(students) - len(few))
    title = f"{len(students)} light NumPy notebooks"
    yield row(title, ours, f"nbgrader, scaled from {len(more)}", scaled)


def local(bench: Bench) -> Iterator[Row]:
    """`grade local`, beside pytest and `otter check`."""
    author, spec = student(REGRESSION, 0, bodies={}), numgrade.specification(REGRESSION, public=1)
    assignment = numgrade.write_assignment(bench.folder, REGRESSION, spec)
    ours = numgrade.local(bench.folder / "numgrade", assignment, author.script)
    peers: dict[str, Callable[[], float]] = {
        "pytest": partial(pytest.batch, bench.folder / "pytest", [author]),
        "`otter check`": otter.local(bench.folder / "otter", author),
    }
    for name, peer in peers.items():
        peer()
        seconds, theirs = bench.medians(ours, peer, budget=8)
        yield row(f"`grade local`, {REGRESSION.full_marks} cases", seconds, name, theirs)


def _beside(bench: Bench, peer: str, work: Work, title: str, sample: int, budget: float) -> Row:
    students = classroom(work, bench.count(CLASS_SIZE))
    few, folder = students[:sample], bench.folder / "numgrade"
    # An untimed run fills the caches that any later use would find, such as Matplotlib's fonts.
    numgrade.batch(folder, students[:1], notebooks=bool(work.data)).afresh()
    ours, theirs = bench.medians(
        numgrade.batch(folder, students, notebooks=bool(work.data)).afresh,
        _warmed(_PEERS[peer], bench.folder / peer, few),
        budget=budget,
    )
    scaled = theirs * len(students) / len(few)
    return row(f"{len(students)} {title}", ours, f"{peer}, scaled from {len(few)}", scaled)


def _warmed(peer: Peer, folder: Path, students: Sequence[Student]) -> Callable[[], float]:
    peer(folder, students[:WORKERS])
    return partial(peer, folder, students)
