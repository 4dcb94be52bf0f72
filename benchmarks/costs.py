"""What a feature, a large input or a large class costs, beside the same work without it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from benchmarks.bench import Bench, Row, emptied, row
from benchmarks.environments import program
from benchmarks.memory import timed_with_peak
from benchmarks.students import classroom, scores, student, write_files, write_scripts
from benchmarks.timing import Command, require, timed
from benchmarks.tools.numgrade import batch, specification
from benchmarks.work import CASES_FILE, LOAD_CASES
from benchmarks.work.regression import REGRESSION as WORK

_ADD_BIAS = WORK.questions[0]
_PLAIN_CHECK = f"""
import numpy as np
from {WORK.module} import add_bias
X, expected = np.load("../../X.npy"), np.load("../../expected.npy")
print(np.allclose(add_bias(X), expected, rtol={WORK.rtol}, atol={WORK.atol}))
"""
_ENDLESS = "while True:\n    result = 0"


def tests(bench: Bench) -> Iterator[Row]:
    """The cases written as pytest tests."""
    students, spec = classroom(WORK, bench.count(100)), specification(WORK, public=0)
    values = batch(bench.folder / "values", students, spec)
    spec["private"] = [CASES_FILE]
    files = {}
    for question in WORK.questions:
        name, file = question.name, f"test_{question.name}.py"
        spec["questions"][name] = {"points": len(WORK.inputs), "hidden": {"all": {"test": file}}}
        files[file] = LOAD_CASES + "".join(
            f"\ndef {test}(student):\n    {name} = student.{name}\n{body}"
            for test, body in WORK.checks(question, "    ")
        )
    tested = batch(bench.folder / "tests", students, spec)
    WORK.write_cases(write_files(tested.assignment, files))
    ours, base = bench.medians(tested.afresh, values.afresh, budget=10)
    title = f"{len(students)} scripts, {WORK.full_marks} pytest-style tests"
    yield row(title, ours, "as cases with values", base)


def arrays(bench: Bench) -> Iterator[Row]:
    """A case whose input is a 50 MB array."""
    X = np.random.default_rng(0).normal(size=(1_250_000, 5))
    work = replace(WORK, questions=(replace(_ADD_BIAS, mistake=""),), inputs=({"X": X},))
    students = [
        student(work, number, {} if number % 4 else {_ADD_BIAS.name: _ADD_BIAS.wrong})
        for number in range(bench.count(8))
    ]
    graded = batch(bench.folder, students)
    np.save(bench.folder / "X.npy", X)
    np.save(bench.folder / "expected.npy", np.insert(X, 0, 1, axis=1))
    copies = write_scripts(bench.folder / "plain", students)

    def plain() -> float:
        python, arguments = program("numgrade"), ("-c", _PLAIN_CHECK)
        seconds, outputs = timed(*(Command(python, arguments, copies / s.name) for s in students))
        require("np.allclose", [o.strip() == "True" for o in outputs], [s.score for s in students])
        return seconds

    ours, base = bench.medians(graded.afresh, plain, budget=12)
    title = f"{len(students)} scripts, one input of {X.nbytes / 1e6:.0f} MB"
    yield row(title, ours, "`np.allclose` in a process each", base)


def hanging(bench: Bench) -> Iterator[Row]:
    """A class in which a few loop for ever in one question."""
    students = classroom(WORK, bench.count(200))
    stuck = [student(WORK, n, {q.name: _ENDLESS}) for n, q in enumerate(WORK.questions)]
    spec = specification(WORK) | {"limits": {"time": 2}}
    slow, plain = bench.medians(
        batch(bench.folder / "hanging", stuck + students[len(stuck) :], spec).afresh,
        batch(bench.folder / "plain", students, spec).afresh,
        budget=0,
    )
    title = f"{len(students)} scripts, {len(stuck)} with an endless loop, at a limit of 2 s"
    yield row(title, slow, "if none has", plain)


def rerun(bench: Bench) -> Iterator[Row]:
    """A second run after one of 1,000 submissions has changed."""
    students = classroom(WORK, bench.count(1000))
    graded, numbers = batch(bench.folder, students), count(len(students))

    def after_a_change() -> float:
        # The score always moves, so a run that overlooked the change would be caught.
        name = students[0].name
        wrong = {} if graded.expected[name] == 0 else {q.name: q.wrong for q in WORK.questions}
        changed = [replace(student(WORK, next(numbers), wrong), name=name)]
        write_scripts(graded.submissions, changed)
        graded.expected.update(scores(changed))
        return graded.again()

    first, second = bench.medians(graded.afresh, after_a_change, budget=0)
    yield row(f"Again, with 1 of {len(students):,} scripts changed", second, "the first run", first)


def scale(bench: Bench) -> Iterator[Row]:
    """5,000 submissions beside 500, with their peak memory."""
    few, measured = bench.count(500), []
    for size in (10 * few, few):
        graded = batch(bench.folder / str(size), classroom(WORK, size))
        emptied(graded.out)
        seconds, peak = timed_with_peak(graded.command)
        graded.check()
        measured.append((f"{size:,} scripts, in {peak / 1e6:.0f} MB at most", seconds / size))
    (title, each), (other, base) = measured
    yield row(f"Each of {title}", each, f"each of {other}", base)
