"""What a feature or a large input costs, beside the same batch without it."""

import base64
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import work
from benchmarks.bench import Bench, Row, duration
from benchmarks.environments import program
from benchmarks.students import (
    Student,
    classroom,
    code_cell,
    student,
    write_files,
    write_notebooks,
    write_scripts,
)
from benchmarks.timing import Command, require, timed
from benchmarks.tools.numgrade import batch, specification

COLUMNS = ("Batch", "Time", "Baseline", "Ratio")
CLASS_SIZE = 100
_ADD_BIAS, _LEAST_SQUARES, _, _NEIGHBOURS = work.QUESTIONS
_ARRAY_SHAPE = (1_250_000, 5)
_OUTPUT_BYTES = 10_000_000
_PLAIN_CHECK = f"""
import numpy as np
from {work.MODULE} import add_bias
X, expected = np.load("../../X.npy"), np.load("../../expected.npy")
print(np.allclose(add_bias(X), expected, rtol={work.RTOL}, atol={work.ATOL}))
"""


def tests(bench: Bench) -> Iterator[Row]:
    """The cases written as pytest tests."""
    students, spec = classroom(bench.count(CLASS_SIZE)), specification(public=0)
    values = batch(bench.folder / "values", students, write_scripts, spec)
    spec["private"] = [work.CASES_FILE]
    files = {}
    for question in work.QUESTIONS:
        name, file = question.name, f"test_{question.name}.py"
        spec["questions"][name] = {"points": work.CASES_EACH, "hidden": {"all": {"test": file}}}
        files[file] = work.LOAD_CASES + "".join(
            f"\ndef {test}(student):\n    {name} = student.{name}\n{body}"
            for test, body in work.checks(question, "    ")
        )
    tested = batch(bench.folder / "tests", students, write_scripts, spec)
    work.write_cases(write_files(tested.assignment, files))
    title = f"{len(students)} scripts, {work.FULL_MARKS} pytest-style tests"
    yield _compare(bench, title, tested.afresh, "as cases with values", values.afresh)


def helpers(bench: Bench) -> Iterator[Row]:
    """Follow-through credit, for a class in which everyone needs it."""
    bodies = {
        _ADD_BIAS.name: _ADD_BIAS.wrong,
        _LEAST_SQUARES.name: "result = np.linalg.lstsq(add_bias(X), y, rcond=None)[0]",
    }
    students = [student(number, bodies=bodies) for number in range(bench.count(CLASS_SIZE))]
    credited = [replace(s, score=s.score + work.CASES_EACH) for s in students]
    spec = specification()
    spec["questions"][_LEAST_SQUARES.name]["builds_on"] = [_ADD_BIAS.name]
    yield _compare(
        bench,
        f"{len(students)} scripts that all need follow-through",
        batch(bench.folder / "with", credited, write_scripts, spec).afresh,
        "without `builds_on`",
        batch(bench.folder / "without", students, write_scripts).afresh,
    )


def plots(bench: Bench) -> Iterator[Row]:
    """A plot in every student's feedback."""
    bodies = {_NEIGHBOURS.name: _NEIGHBOURS.wrong}
    students = [student(number, bodies=bodies) for number in range(bench.count(CLASS_SIZE))]
    spec = specification()
    question = spec["questions"][_NEIGHBOURS.name]
    case = next(iter(question["public"]))
    question["plot"] = {"case": case, "x": "X_new[:, 0]", "data": ["X[:, 0]", "y"]}
    yield _compare(
        bench,
        f"{len(students)} scripts, each with a wrong curve to plot",
        batch(bench.folder / "with", students, write_scripts, spec).afresh,
        "without `plot`",
        batch(bench.folder / "without", students, write_scripts).afresh,
    )


def arrays(bench: Bench) -> Iterator[Row]:
    """A case whose input is a 50 MB array."""
    right = [number % 4 != 0 for number in range(bench.count(8))]
    students = [
        replace(student(n, bodies={} if ok else {_ADD_BIAS.name: _ADD_BIAS.wrong}), score=int(ok))
        for n, ok in enumerate(right)
    ]
    question = {"points": 1, "hidden": {"large": {"X": "np.load('inputs/large.npy')"}}}
    spec = specification() | {"questions": {_ADD_BIAS.name: question}}
    ours = batch(bench.folder, students, write_scripts, spec)
    X = np.random.default_rng(0).normal(size=_ARRAY_SHAPE)
    np.save(ours.assignment / "inputs" / "large.npy", X)
    np.save(bench.folder / "X.npy", X)
    np.save(bench.folder / "expected.npy", np.insert(X, 0, 1, axis=1))
    copies = write_scripts(bench.folder / "plain", students)

    def plain() -> float:
        python, arguments = program("numgrade"), ("-c", _PLAIN_CHECK)
        seconds, outputs = timed(*(Command(python, arguments, copies / s.name) for s in students))
        require("np.allclose", [output.strip() == "True" for output in outputs], right)
        return seconds

    title = f"{len(students)} scripts, one input of {X.nbytes / 1e6:.0f} MB"
    yield _compare(bench, title, ours.afresh, "with `np.allclose` in a process each", plain)


def outputs(bench: Bench) -> Iterator[Row]:
    """Notebooks that hold 10 MB of pictures and printed text."""
    students = classroom(bench.count(40))
    # Random bytes compress no better than a real picture does.
    picture = base64.b64encode(random.Random(0).randbytes(_OUTPUT_BYTES // 2 * 3 // 4)).decode()
    log = [f"epoch {n:8}: loss {1 / (n + 1):.12f}\n" for n in range(_OUTPUT_BYTES // 2 // 40)]
    cell = code_cell("pass")
    cell["outputs"] = [
        {"output_type": "display_data", "metadata": {}, "data": {"image/png": picture}},
        {"output_type": "stream", "name": "stdout", "text": log},
    ]

    def write_large(folder: Path, authors: Sequence[Student]) -> Path:
        return write_notebooks(folder, authors, cell)

    yield _compare(
        bench,
        f"{len(students)} notebooks, {_OUTPUT_BYTES / 1e6:.0f} MB of outputs in each",
        batch(bench.folder / "with", students, write_large).afresh,
        "with the outputs cleared",
        batch(bench.folder / "without", students, write_notebooks).afresh,
    )


def _compare(
    bench: Bench, title: str, measure: Callable[[], float], how: str, baseline: Callable[[], float]
) -> Row:
    seconds, base = bench.medians(measure, baseline, budget=6)
    return title, duration(seconds), f"{duration(base)} {how}", f"{seconds / base:.2f}x"
