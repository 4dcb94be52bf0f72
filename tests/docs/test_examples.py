"""The manual's examples, run as they are printed. The tutorial's are in tests/release."""

import shutil
import subprocess
import sys

import pytest
import yaml

from tests.docs.pages import ROOT, blocks, commands

FORMAT = "docs/assignment-format.md"
RIGHT = """
    import numpy as np
    def fit_ridge(X, y, lam):
        slopes = np.sqrt(lam) * np.eye(X.shape[1] + 1)[1:]
        rows = np.r_[np.c_[np.ones(len(X)), X], slopes]
        return np.linalg.lstsq(rows, np.r_[y, np.zeros(len(slopes))], rcond=None)[0]
    why_free_intercept = "It only sets the level."
"""


@pytest.fixture
def follow(grade, tmp_path):
    """Runs a page's commands in turn, but for the server, which would not return."""

    def run(page, cwd=tmp_path):
        lines = [line for line in commands(page, "grade") if not line.startswith("grade review")]
        assert lines
        return "".join(grade(*line.split()[1:], cwd=cwd).stdout for line in lines)

    return run


@pytest.fixture
def course(tmp_path, write):
    """`assignments/ridge` is put together from every YAML and test example outside the tutorial."""
    spec = yaml.safe_load("".join(blocks(FORMAT, "yaml") + blocks("docs/tas.md", "yaml")))
    spec["questions"]["fit_ridge"]["hidden"]["shrinks"] = {"test": "checks.py"}
    files = {
        "assignment.yaml": yaml.safe_dump(spec, sort_keys=False),
        "checks.py": "import numpy as np\n" + "".join(blocks(FORMAT, "python")),
    }
    write(tmp_path / "assignments" / "ridge", files)
    shutil.copytree(ROOT / "reference", tmp_path / "reference")
    return tmp_path


def test_the_readmes_first_assignment_is_built_and_tried(follow, tmp_path):
    follow("README.md")
    assert (tmp_path / "release" / "homework.zip").is_file()
    assert (tmp_path / "trial" / "index.html").is_file()


def test_the_formats_examples_pass_the_instructors_check(course, follow):
    assert "ridge is verified: 4 cases" in follow("docs/instructors.md")


def test_the_zips_are_built_and_a_student_hands_in(course, follow, write):
    follow("docs/gradescope.md")
    assert (course / "dist" / "ridge-gradescope.zip").is_file()
    shutil.unpack_archive(course / "dist" / "ridge.zip", course)
    follow("docs/students.md", write(course / "ridge", {"ridge.py": RIGHT}))
    assert (course / "ridge" / "ridge-submission.zip").is_file()


def test_the_tas_commands_grade_the_rosters_group(course, follow, write, gradebook):
    [roster] = blocks("docs/tas.md", "csv")
    sheet = roster.replace("\n", ",\n").replace(",\n", ",grade\n", 1)
    write(course, {"sheet.csv": sheet, "work/Team A/ridge.py": RIGHT})
    shutil.make_archive(course / "submissions", "zip", course / "work")
    assert "unmarked" in follow("docs/tas.md")
    assert [row["score"] for row in gradebook(course / "graded").values()] == ["8", "8"]
    assert (course / "upload.csv").read_text(encoding="utf-8") == sheet


def test_the_example_of_the_methods_prints_what_its_comment_says():
    [example] = blocks("docs/methods.md", "python")
    printed = subprocess.check_output([sys.executable, "-c", example], cwd=ROOT, text=True)
    assert example.endswith(f"# {printed}")
