"""numgrade, through the `grade` command alone."""

import csv
import json
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from benchmarks.bench import emptied
from benchmarks.environments import program
from benchmarks.students import (
    Student,
    notebook,
    scores,
    student,
    write_files,
    write_notebooks,
    write_scripts,
)
from benchmarks.timing import WORKERS, Command, require, timed
from benchmarks.work import Question, Work

Spec = dict[str, Any]
_CHECK_CELL = 'grade_check("{}")'


def grade(folder: Path, *arguments: object, tool: str = "numgrade") -> Command:
    return Command(program(tool, "grade"), arguments, folder)


def specification(work: Work, public: float = 0.4) -> Spec:
    """The work as assignment.yaml states it, with that share of each question's cases public."""
    questions, split = {}, int(public * len(work.inputs))
    for question in work.questions:
        cases = [(f"case {n}", _given(question, n, given)) for n, given in enumerate(work.inputs)]
        hint = {"like": question.mistake, "hint": "Compare it with the formula."}
        questions[question.name] = {
            "points": len(cases),
            "public": dict(cases[:split]),
            "hidden": dict(cases[split:]),
            "mistakes": [hint] if question.mistake else [],
        }
    return {
        "title": work.module,
        "reference": work.module + (".ipynb" if work.data else ".py"),
        "rtol": work.rtol,
        "atol": work.atol,
        "provided": list(work.data),
        "private": ["inputs"],
        "questions": questions,
    }


def _given(question: Question, number: int, inputs: Mapping[str, Any]) -> dict[str, object]:
    def stated(name: str) -> object:
        loaded = f"np.load('inputs/{name}{number}.npy')"
        if hasattr(inputs[name], "detach"):
            return f"torch.tensor({loaded})"
        return loaded if np.ndim(inputs[name]) else inputs[name]

    return {name: stated(name) for name in question.parameters}


def write_assignment(folder: Path, work: Work, spec: Spec) -> Path:
    folder, reference = emptied(folder / work.module), work.reference
    if spec["reference"].endswith(".ipynb"):
        marked = "# BEGIN SOLUTION\n{}# END SOLUTION"
        answers = tuple(marked.format(q.source(q.right[0])) for q in work.questions)
        reference = notebook(replace(student(work, 0), answers=answers).cells())
    files = {"assignment.yaml": yaml.safe_dump(spec, sort_keys=False), spec["reference"]: reference}
    write_files(folder, files | {name: make() for name, make in work.data.items()})
    arrays = emptied(folder / "inputs")
    for number, inputs in enumerate(work.inputs):
        for name, value in inputs.items():
            if np.ndim(value):
                np.save(arrays / f"{name}{number}.npy", value)
    return folder


@dataclass(frozen=True)
class Batch:
    assignment: Path
    submissions: Path
    expected: dict[str, float]
    tool: str = "numgrade"

    @property
    def out(self) -> Path:
        return self.submissions.with_name(f"{self.submissions.name}-{self.tool}")

    @property
    def command(self) -> Command:
        arguments = ("batch", self.assignment, self.submissions, "--out", self.out)
        return grade(self.out.parent, *arguments, "--jobs", WORKERS, tool=self.tool)

    def gradebook(self) -> dict[str, float]:
        """A student without a score gets NaN, which equals nothing."""
        with (self.out / "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["student"]: float(row["score"] or "nan") for row in csv.DictReader(file)}

    def check(self) -> None:
        found = self.gradebook()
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
    folder: Path, students: Sequence[Student], spec: Spec | None = None, notebooks: bool = False
) -> Batch:
    work, submissions = students[0].work, emptied(folder / "class")
    if notebooks:
        write_notebooks(submissions, students, _CHECK_CELL if work.data else "")
    else:
        write_scripts(submissions, students)
    assignment = write_assignment(folder, work, spec or specification(work))
    return Batch(assignment, submissions, scores(students))


def local(
    folder: Path, assignment: Path, solution: str, tool: str = "numgrade"
) -> Callable[[], float]:
    """Builds and unpacks the student zip, and puts a right solution in place of the starter."""
    grade(emptied(folder), "build", assignment, "--out", folder, tool=tool).run()
    shutil.unpack_archive(folder / f"{assignment.name}.zip", folder / "unpacked")
    check = grade(folder / "unpacked" / assignment.name, "local", tool=tool)
    # The starter fails, and the report names its file.
    report = replace(check, arguments=("local", "--json"), exit_codes=(1,)).run()
    write_files(check.folder, {json.loads(report)["file"]: solution})
    # The exit code is 0 only if every case passed.
    return lambda: timed(check)[0]
