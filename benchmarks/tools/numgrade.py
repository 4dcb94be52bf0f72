"""numgrade, through the `grade` command alone."""

import csv
import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from benchmarks import work
from benchmarks.bench import emptied
from benchmarks.environments import program
from benchmarks.students import Student, scores, write_files
from benchmarks.timing import WORKERS, Command, require, timed

PUBLIC_EACH = 2
Spec = dict[str, Any]


def grade(folder: Path, *arguments: object) -> Command:
    return Command(program("numgrade", "grade"), arguments, folder)


def specification(public: int = PUBLIC_EACH) -> Spec:
    """The shared work as assignment.yaml states it, with `public` public cases a question."""
    questions = {}
    for question in work.QUESTIONS:
        cases = [(f"case {n}", _given(question, n)) for n in range(work.CASES_EACH)]
        questions[question.name] = {
            "points": work.CASES_EACH,
            "public": dict(cases[:public]),
            "hidden": dict(cases[public:]),
            "mistakes": [{"like": question.mistake, "hint": "Compare it with the formula."}],
        }
    return {
        "title": "Regression",
        "reference": f"{work.MODULE}.py",
        "rtol": work.RTOL,
        "atol": work.ATOL,
        "private": ["inputs"],
        "questions": questions,
    }


def _given(question: work.Question, number: int) -> dict[str, object]:
    values = work.inputs(number)
    return {
        name: f"np.load('inputs/{name}{number}.npy')" if np.ndim(values[name]) else values[name]
        for name in question.parameters
    }


def write_assignment(folder: Path, spec: Spec) -> Path:
    folder = emptied(folder / work.MODULE)
    text = yaml.safe_dump(spec, sort_keys=False)
    write_files(folder, {"assignment.yaml": text, spec["reference"]: work.REFERENCE})
    arrays = emptied(folder / "inputs")
    for number in range(work.CASES_EACH):
        for name, value in work.inputs(number).items():
            if np.ndim(value):
                np.save(arrays / f"{name}{number}.npy", value)
    return folder


def gradebook(out: Path) -> dict[str, float | None]:
    with (out / "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        return {
            r["student"]: float(r["score"]) if r["score"] else None for r in csv.DictReader(file)
        }


@dataclass(frozen=True)
class Batch:
    assignment: Path
    submissions: Path
    expected: dict[str, float]

    @property
    def out(self) -> Path:
        return self.submissions.with_name(f"{self.submissions.name}-grades")

    @property
    def command(self) -> Command:
        options = ("--out", self.out, "--jobs", WORKERS)
        return grade(self.out.parent, "batch", self.assignment, self.submissions, *options)

    def check(self) -> None:
        found = gradebook(self.out)
        require("grade batch", {s: found.get(s) for s in self.expected}, self.expected)
        pages = {page.stem for page in self.out.glob("feedback/*.html")}
        require("grade batch", f"{len(pages)} feedback pages", f"{len(found)} feedback pages")

    def again(self) -> float:
        seconds, _ = timed(self.command)
        self.check()
        return seconds

    def afresh(self) -> float:
        emptied(self.out)
        return self.again()


def batch(
    folder: Path,
    students: Sequence[Student],
    write: Callable[[Path, Sequence[Student]], Path],
    spec: Spec | None = None,
) -> Batch:
    assignment = write_assignment(folder, spec or specification())
    return Batch(assignment, write(emptied(folder / "class"), students), scores(students))


def local(release: Path, solution: str) -> Callable[[], float]:
    """Unpacks the zip that `grade build` wrote, and puts a right solution in the starter."""
    shutil.unpack_archive(release, emptied(release.parent / "unpacked"))
    folder = release.parent / "unpacked" / release.stem
    # The starter fails, and the report names its file.
    starter = Command(program("numgrade", "grade"), ("local", "--json"), folder, exit_codes=(1,))
    write_files(folder, {json.loads(starter.run())["file"]: solution})
    # The exit code is 0 only if every case passed.
    return lambda: timed(grade(folder, "local"))[0]
