"""Otter without containers, which would only add to its time."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks import work
from benchmarks.bench import emptied
from benchmarks.environments import program
from benchmarks.students import Student, scores, write_files, write_notebooks
from benchmarks.timing import Command, require, timed


def batch(folder: Path, students: Sequence[Student]) -> float:
    autograder = folder / "autograder.zip"
    if not autograder.exists():
        _write_tests(folder)
        _otter(folder, "generate", "--output-path", autograder, work.CASES_FILE).run()
    submissions = write_notebooks(emptied(folder / "class"), students)
    arguments = ("run", "--autograder", autograder, f"{work.MODULE}.ipynb")
    seconds, _ = timed(*(_otter(submissions / s.name, *arguments) for s in students))
    found = {
        path.parent.name: sum(t.get("score", 0) for t in json.loads(path.read_bytes())["tests"])
        for path in submissions.glob("*/results.json")
    }
    require("otter run", found, scores(students))
    return seconds


def local(folder: Path, solution: str) -> Callable[[], float]:
    _write_tests(write_files(folder, {f"{work.MODULE}.py": solution}))

    def measure() -> float:
        seconds, (output,) = timed(_otter(folder, "check", f"{work.MODULE}.py"))
        require("otter check", output.strip().splitlines()[-1:], ["All tests passed!"])
        return seconds

    return measure


def _otter(folder: Path, *arguments: object) -> Command:
    return Command(program("otter-grader", "otter"), arguments, folder)


def _write_tests(folder: Path) -> None:
    for question in work.QUESTIONS:
        parts = [
            f"from otter.test_files import test_case\n{work.LOAD_CASES}",
            f"OK_FORMAT = False\nname = {question.name!r}\n",
            *(
                f"@test_case(points=1)\ndef {name}({question.name}):\n{body}"
                for name, body in work.checks(question, "    ")
            ),
        ]
        write_files(folder, {f"tests/{question.name}.py": "\n".join(parts)})
    work.write_cases(folder)
