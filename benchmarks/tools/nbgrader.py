"""nbgrader. It has no parallel mode, so each worker gets a copy of the course."""

import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks.bench import emptied
from benchmarks.environments import program
from benchmarks.students import Student, code_cell, notebook, scores, student, write_files
from benchmarks.timing import WORKERS, Command, require, timed
from benchmarks.work import LOAD_CASES
from benchmarks.work.regression import REGRESSION as WORK

_NOTEBOOK = f"{WORK.module}/{WORK.module}.ipynb"
# `nbgrader export` would take seconds to say the same.
_SCORES = """
    SELECT assignment.student_id, SUM(grade.auto_score) FROM grade
    JOIN submitted_notebook AS notebook ON notebook.id = grade.notebook_id
    JOIN submitted_assignment AS assignment ON assignment.id = notebook.assignment_id
    GROUP BY assignment.student_id
"""


def batch(folder: Path, students: Sequence[Student]) -> float:
    original = folder / "course"
    if not original.exists():
        write_files(original, {f"source/{_NOTEBOOK}": _notebook(student(WORK, 0, bodies={}))})
        WORK.write_cases(original / "source" / WORK.module)
        _nbgrader(original, "generate_assignment").run()
    copies = emptied(folder / "workers")
    courses = [shutil.copytree(original, copies / str(worker)) for worker in range(WORKERS)]
    for number, s in enumerate(students):
        write_files(courses[number % WORKERS], {f"submitted/{s.name}/{_NOTEBOOK}": _notebook(s)})
    seconds, _ = timed(*(_nbgrader(course, "autograde") for course in courses))
    found: dict[str, float] = {}
    for course in courses:
        with closing(sqlite3.connect(course / "gradebook.db")) as database:
            found.update(database.execute(_SCORES))
    require("nbgrader", found, scores(students))
    return seconds


def _nbgrader(course: Path, action: str) -> Command:
    return Command(program("nbgrader", "nbgrader"), (action, WORK.module), course)


def _notebook(author: Student) -> str:
    sources = enumerate([WORK.opening, *author.answers])
    answers = (_cell(f"answer{n}", code, solution=True) for n, code in sources)
    tests = (
        _cell(name, body, grade=True, points=1)
        for question in WORK.questions
        for name, body in WORK.checks(question)
    )
    return notebook([*answers, _cell("cases", LOAD_CASES), *tests])


def _cell(name: str, source: str, solution: bool = False, **more: object) -> dict[str, Any]:
    role = {"grade": False, "solution": solution, "locked": not solution, "task": False}
    return code_cell(source, nbgrader={"schema_version": 3, "grade_id": name, **role, **more})
