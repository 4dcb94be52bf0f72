"""Checks, ladders and bonus points, through every command that shows or adds up a score."""

import json
import shutil

import psutil
import pytest

from numgrade.engine.grader import Grader
from numgrade.gradescope.results import results_json
from numgrade.sandbox.pool import Sandbox
from numgrade.store.database import open_store

RIGHT = """
import numpy as np

def classify(X, y, X_test):
    return X_test[:, 0] > (X[y, 0].mean() + X[~y, 0].mean()) / 2

def norm(v):
    return np.sqrt(v @ v)

def unit(v):
    return v / norm(v)
"""
FILES = {
    "labels/labels.py": RIGHT,
    "labels/assignment.yaml": """
        title: Labels
        reference: labels.py
        seed: 424242
        given:
          y: np.arange(40) % 2 == 0
          X: rng.normal(size=(40, 2)) + 9 * y[:, None]
          y_test: np.arange(100) % 2 == 0
          X_test: rng.normal(size=(100, 2)) + 9 * y_test[:, None]
          v: rng.normal(size=4)
        questions:
          classify:
            points: 4
            measure: np.mean(value == y_test)
            at_least: {0.75: 0.25, 0.95: 1}
            public: {open: {}}
            hidden: {closed: {}}
            mistakes:
              - {like: "~classify(X, y, X_test)", hint: The classes are swapped.}
          unit:
            points: 2
            bonus: true
            public: {open: {}}
            hidden: {closed: {check: "np.isclose(norm(value), 1)"}}
        """,
}
FAIR = RIGHT.replace("return X_test[:, 0] >", "return (np.arange(100) >= 40) & (X_test[:, 0] >")
FAIR = FAIR.replace(") / 2\n", ") / 2)\n")
PEEK = "import sys\n" + RIGHT.replace(
    "return X_test", "return sys._getframe(1).f_globals['y_test'] # "
)
CLASS = {
    "class/right.py": RIGHT,
    "class/fair.py": FAIR.replace("v / norm(v)", "v"),
    "class/swapped.py": RIGHT.replace("] >", "] <"),
    "class/peek.py": PEEK,
}


@pytest.fixture(scope="module")
def home(write, grade, tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("thresholds"), FILES | CLASS)
    grade("batch", "labels", "class", "--out", "out", "--jobs", 1, cwd=folder)
    return folder


def test_a_lower_rung_earns_its_share_and_a_bonus_goes_over_the_maximum(home, gradebook):
    rows = gradebook(home / "out")
    scores = {name: (row["score"], row["max_score"]) for name, row in rows.items()}
    assert scores == {
        "right": ("6", "4"),
        "fair": ("1", "4"),
        "swapped": ("2", "4"),
        "peek": ("2", "4"),
    }


def test_the_student_sees_the_thresholds_and_only_the_public_figure(home):
    page = (home / "out/feedback/fair.html").read_text(encoding="utf-8")
    assert "at least 0.95 (0.75 for 25% of the marks)" in page
    assert page.count("is 0.8.") - page.count('"gist">np.mean') == 1
    assert "The classes are swapped." in (home / "out/feedback/swapped.html").read_text("utf-8")


def test_staff_keep_each_figure_and_gradescope_adds_the_bonus(home, submit):
    with open_store(home / "out") as store:
        suite = store.suite()
        results = {s.id: store.result(s.submission) for s in store.students()}
    assert [case.measured for case in results["fair"].questions[0].cases] == [0.8, 0.8]
    assert [case.measured for case in results["right"].questions[0].cases] == [1, 1]
    public = submit(suite.public(), RIGHT)[0]
    report = json.loads(results_json(suite, public, results["right"]))
    assert report["score"] == 6
    assert sum(row.get("max_score", 0) for row in report["tests"]) == 4


def test_the_student_zip_runs_the_public_measure(home, grade):
    grade("build", "labels", "--out", "dist", cwd=home)
    shutil.unpack_archive(home / "dist/labels.zip", home / "student")
    folder = home / "student/labels"
    assert "2 bonus points" in (folder / "handout.md").read_text(encoding="utf-8")
    (folder / "labels.py").write_text(FAIR, encoding="utf-8")
    run = json.loads(grade("local", "--json", cwd=folder, code=1).stdout)
    [case] = run["questions"][0]["cases"]
    assert (case["verdict"], case["measured"], run["score"]) == ("missed the target", 0.8, 1.5)
    (folder / "labels.py").write_text(RIGHT, encoding="utf-8")
    assert "the measure is 1." in grade("local", cwd=folder).stdout


@pytest.mark.parametrize("forks", [True, False])
def test_graders_in_turn_leave_one_checking_process_and_none_after(home, monkeypatch, forks):
    with open_store(home / "out") as store:
        suite = store.suite()
    monkeypatch.setenv("NUMGRADE_NO_FORK", "" if forks else "1")
    before, counts = set(psutil.Process().children(recursive=True)), []
    with Sandbox() as sandbox:
        for _ in range(2):
            assert Grader(suite, sandbox).grade_files({"labels.py": RIGHT.encode()}).score == 6
            counts.append(len(set(psutil.Process().children(recursive=True)) - before))
    assert counts[0] == counts[1]
    assert set(psutil.Process().children(recursive=True)) <= before
