import csv
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from numgrade.compiler.build import compile_suite
from numgrade.engine import experiments
from numgrade.engine.grader import Grader
from numgrade.sandbox.selftest import confined
from numgrade.spec.loader import load_assignment

# In this process, a fault in an experiment fails the test that meets it.
experiments.TOLERATED = ()


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def grade():
    """Runs the real command and checks its exit code; `code=None` accepts any."""

    def run(*arguments, cwd=None, code=0, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "numgrade", *map(str, arguments)],
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=240,
        )
        assert code in (None, done.returncode), done.stdout + done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def write():
    """Writes {relative path: text or bytes} under a folder, and returns the folder."""

    def write_files(folder, files):
        for name, content in files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = textwrap.dedent(content).lstrip("\n").encode()
            path.write_bytes(content)
        return folder

    return write_files


@pytest.fixture(scope="session")
def gradebook():
    """The rows of an output folder's gradebook, by student."""

    def read(out):
        with open(out / "gradebook.csv", encoding="utf-8", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    return read


@pytest.fixture(scope="session")
def sandbox():
    with confined([Path(__file__)]) as proven:
        yield proven


@pytest.fixture(scope="session")
def compiled(write, sandbox, tmp_path_factory):
    """The suite of an assignment given as {path: text}."""

    def compile_files(files):
        folder = write(tmp_path_factory.mktemp("course") / "homework", files)
        return compile_suite(load_assignment(folder), sandbox)

    return compile_files


@pytest.fixture(scope="session")
def submit(sandbox):
    """Grades source text in the real sandbox; returns the result and its questions by name."""

    def grade_source(suite, source, within=sandbox):
        result = Grader(suite, within).grade_files(
            {suite.filename: textwrap.dedent(source).encode()}
        )
        assert result.status == "graded", result.reason
        return result, {question.name: question for question in result.questions}

    return grade_source
