"""Otter without containers, which would only add to its time."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks.bench import emptied
from benchmarks.environments import program
from benchmarks.students import Student, scores, write_files, write_notebooks
from benchmarks.timing import Command, require, timed
from benchmarks.work import CASES_FILE, LOAD_CASES, Work


def batch(folder: Path, students: Sequence[Student]) -> float:
    work, autograder = students[0].work, folder / "autograder.zip"
    if not autograder.exists():
        _write_tests(folder, work)
        _otter(folder, "generate", "--output-path", autograder, CASES_FILE, *work.data).run()
    submissions = write_notebooks(emptied(folder / "class"), students)
    arguments = ("run", "--autograder", autograder, f"{work.module}.ipynb")
    seconds, _ = timed(*(_otter(submissions / s.name, *arguments) for s in students))
    found = {
        path.parent.name: sum(t.get("score", 0) for t in json.loads(path.read_bytes())["tests"])
        for path in submissions.glob("*/results.json")
    }
    require("otter run", found, scores(students))
    return seconds


def local(folder: Path, author: Student) -> Callable[[], float]:
    file = f"{author.work.module}.py"
    _write_tests(write_files(folder, {file: author.script}), author.work)

    def measure() -> float:
        seconds, (output,) = timed(_otter(folder, "check", file))
        require("otter check", output.strip().splitlines()[-1:], ["All tests passed!"])
        return seconds

    return measure


def _otter(folder: Path, *arguments: object) -> Command:
    return Command(program("otter-grader", "otter"), arguments, folder)


def _write_tests(folder: Path, work: Work) -> None:
    for question in work.questions:
        parts = [
            f"from otter.test_files import test_case\n{LOAD_CASES}",
            f"OK_FORMAT = False\nname = {question.name!r}\n",
            *(
                f"@test_case(points=1)\ndef {name}({question.name}):\n{body}"
                for name, body in work.checks(question, "    ")
            ),
        ]
        write_files(folder, {f"tests/{question.name}.py": "\n".join(parts)})
    work.write_cases(folder)
