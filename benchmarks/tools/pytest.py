"""Plain pytest, as a student would run it."""

import re
from collections.abc import Callable
from pathlib import Path

from benchmarks import work
from benchmarks.environments import program
from benchmarks.students import write_files
from benchmarks.timing import Command, require, timed


def local(folder: Path, solution: str) -> Callable[[], float]:
    tests = [f"from {work.MODULE} import *", work.LOAD_CASES]
    tests += (f"def {n}():\n{body}" for q in work.QUESTIONS for n, body in work.checks(q, "    "))
    # Without a pytest.ini, the settings of a project further up would apply.
    files = {"pytest.ini": "", "test_public.py": "\n".join(tests), f"{work.MODULE}.py": solution}
    work.write_cases(write_files(folder, files))

    def measure() -> float:
        seconds, (output,) = timed(Command(program("pytest", "pytest"), (), folder))
        require("pytest", re.findall(r"(\d+) passed", output), [str(work.FULL_MARKS)])
        return seconds

    return measure
