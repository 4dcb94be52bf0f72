"""gradescope-utils: unittest, in one new process for each submission."""

import json
from collections.abc import Sequence
from pathlib import Path

from benchmarks.bench import emptied
from benchmarks.environments import program
from benchmarks.students import Student, scores, write_files, write_scripts
from benchmarks.timing import Command, require, timed
from benchmarks.work import LOAD_CASES

_RUN_TESTS = """import sys
import unittest
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

sys.path.insert(0, sys.argv[1])
suite = unittest.defaultTestLoader.loadTestsFromName("tests")
with open(f"{sys.argv[1]}/results.json", "w") as results:
    JSONTestRunner(stream=results).run(suite)
"""


def batch(folder: Path, students: Sequence[Student]) -> float:
    work = students[0].work
    tests = [
        "import unittest\nfrom gradescope_utils.autograder_utils.decorators import weight",
        f"from {work.module} import *\n{LOAD_CASES}\nclass Tests(unittest.TestCase):",
        *(
            f"    @weight(1)\n    def {name}(self):\n{body}"
            for question in work.questions
            for name, body in work.checks(question, " " * 8)
        ),
    ]
    # Written once, so that the bytecode of the tests stays valid.
    if not folder.exists():
        write_files(folder, {"run_tests.py": _RUN_TESTS, "tests.py": "\n".join(tests)})
        work.write_cases(folder)
    submissions = write_scripts(emptied(folder / "class"), students)
    python = program("gradescope-utils")
    seconds, _ = timed(
        *(Command(python, ("run_tests.py", submissions / s.name), folder) for s in students)
    )
    found = {
        path.parent.name: json.loads(path.read_bytes())["score"]
        for path in submissions.glob("*/results.json")
    }
    require("gradescope-utils", found, scores(students))
    return seconds
