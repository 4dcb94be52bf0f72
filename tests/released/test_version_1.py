"""What version 1 of each format stored still opens, reviews, exports and regrades.

The files in `1/` were written by commit 907eb63 and must never be made again:

- `assignments.tar.xz`: `signals`, the example of `grade new`, and the course without its handouts
- `student.zip`: `grade build signals --notebook`, without the checker's wheel
- `graded.zip`: a class, its roster, and the `grades.db` that `grade batch` and `grade review` left
- `gradebook.csv`: what that release made of it
"""

import csv
import json
import re
import shutil
import subprocess
import sys
import tarfile
import urllib.parse
import urllib.request
from html import unescape
from pathlib import Path

import pytest

from numgrade.spec.loader import load_assignment

FROZEN = Path(__file__).parent / "1"
SHEET = "Student,ID,SIS User ID,SIS Login ID,Section,Signals (7001)\n    Points Possible,,,,,18\n"


@pytest.fixture(scope="module")
def assignments(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(FROZEN / "assignments.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def home(tmp_path):
    shutil.unpack_archive(FROZEN / "graded.zip", tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def released(gradebook):
    return gradebook(FROZEN)


def as_released(rows, released):
    """Later releases may add columns, and may word `attention` differently."""
    assert rows.keys() == released.keys()
    for student, row in released.items():
        kept = {column: rows[student][column] for column in row}
        assert kept | {"attention": ""} == row | {"attention": ""}


def test_every_assignment_loads(assignments):
    specs = sorted(assignments.rglob("assignment.yaml"))
    assert len([load_assignment(spec) for spec in specs]) == 9


def test_the_example_of_grade_new_verifies(assignments, grade):
    assert "is verified" in grade("verify", assignments / "scaffold").stdout


def test_the_record_is_reviewed_and_takes_a_new_mark(home, gradebook, released):
    command = [sys.executable, "-m", "numgrade", "review", str(home / "graded")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            address = server.stdout.readline().split()[-1]
            origin = address.partition("/?")[0]
            browser = urllib.request.build_opener(
                urllib.request.HTTPCookieProcessor(), urllib.request.ProxyHandler({})
            )
            browser.open(address).close()
            pages = {}
            for student in released:
                with browser.open(f"{origin}/student?student={student}") as response:
                    pages[student] = unescape(response.read().decode())
            basis = re.search(r'name="basis" value="([^"]*)"', pages["09"])[1]
            form = {"student": "09", "basis": basis, "question": "", "comment": "Seen again."}
            body = urllib.parse.urlencode(form).encode()
            browser.open(
                urllib.request.Request(f"{origin}/comment", body, {"Origin": origin})
            ).close()
        finally:
            server.terminate()
    assert "Clear and short." in pages["01"] and "It folds." in pages["01"]
    assert "The exponent is" in pages["03"]
    assert "A slip of one constant." in pages["04"]
    assert "Entered by mistake." in pages["05"]
    assert "Handed in on paper." in pages["06"]
    assert "Seen again." in (home / "graded/feedback/09.html").read_text(encoding="utf-8")
    as_released(gradebook(home / "graded"), released)


def test_the_record_is_exported(home, grade):
    rows = "".join(f'"Sample, {n}",10{n},0{n},s{n},A,\n' for n in range(1, 10))
    (home / "sheet.csv").write_text(SHEET + rows, encoding="utf-8")
    grade(*"export graded --sheet sheet.csv --out up.csv --include-unmarked".split(), cwd=home)  # noqa: SIM905
    with open(home / "up.csv", encoding="utf-8", newline="") as file:
        scores = [row[-1] for row in csv.reader(file)][2:]
    assert scores == ["18", "14", "14", "11.4", "16", "11", "16", "", "16"]


def test_a_regrade_keeps_the_roster_marks_choices_and_penalties(
    home, assignments, grade, gradebook, released
):
    changed = shutil.copytree(assignments / "signals", home / "signals")
    with open(changed / "signals.py", "a", encoding="utf-8") as reference:
        reference.write("# Any change to the reference regrades everyone.\n")
    done = grade("batch", "signals", "class", "--out", "graded", "--jobs", 1, cwd=home)
    assert "Submissions graded: 7" in done.stdout
    as_released(gradebook(home / "graded"), released)


def test_the_student_zip_checks_and_packs_work(assignments, grade, tmp_path):
    shutil.unpack_archive(FROZEN / "student.zip", tmp_path)
    folder = tmp_path / "signals"
    right = (assignments / "signals/signals.py").read_text(encoding="utf-8")

    wrong = right.replace("-2j", "2j").replace("table.level > table", "table.level < table")
    (folder / "signals.py").write_text(wrong, encoding="utf-8")
    result = json.loads(grade("local", "signals.py", "--json", cwd=folder, code=1).stdout)
    questions = {question["name"]: question for question in result["questions"]}
    assert [name for name, q in questions.items() if not q["score"]] == ["dft", "busiest"]
    assert "The exponent is" in questions["dft"]["hint"]

    # The rows of a frame, renumbered, and positions in another order are still right.
    other = right.replace("mean()], {", "mean()].reset_index(drop=True), {")
    other = other.replace("if v > 0]", "if v > 0][::-1]")
    (folder / "signals.py").write_text(other, encoding="utf-8")
    assert "8 of 8 public cases passed" in grade("pack", "signals.py", cwd=folder).stdout
    assert (folder / "signals-submission.zip").is_file()
