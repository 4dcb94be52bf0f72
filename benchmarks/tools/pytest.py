"""Plain pytest, run once for each student."""

import re
from collections.abc import Sequence
from pathlib import Path

from benchmarks.environments import program
from benchmarks.students import Student, write_files, write_scripts
from benchmarks.timing import Command, require, timed
from benchmarks.work import LOAD_CASES


def batch(folder: Path, students: Sequence[Student]) -> float:
    work = students[0].work
    tests = [f"from {work.module} import *", LOAD_CASES]
    tests += (f"def {n}():\n{body}" for q in work.questions for n, body in work.checks(q, "    "))
    # Without a pytest.ini, the settings of a project further up would apply.
    files = {"pytest.ini": "", "test_work.py": "\n".join(tests)}
    # Written once, so that the bytecode of the tests stays valid.
    for s in students:
        if not (folder / s.name).exists():
            work.write_cases(write_files(write_scripts(folder, [s]) / s.name, files))
    pytest = program("pytest", "pytest")
    seconds, outputs = timed(*(Command(pytest, (), folder / s.name, (0, 1)) for s in students))
    passed = [sum(map(int, re.findall(r"(\d+) passed", output))) for output in outputs]
    require("pytest", passed, [s.score for s in students])
    return seconds
