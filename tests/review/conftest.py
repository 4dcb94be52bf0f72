"""A small class stored by hand, so that the page is tested apart from the engine."""

import csv
import hashlib
import io
import json
import shutil
from contextlib import closing

import pytest
from matplotlib.image import imsave
from msgspec.structs import replace

from numgrade.records.result import Answer, CaseResult, Provenance, QuestionResult, Result
from numgrade.records.submission import Student
from numgrade.records.suite import Case, Question, RubricItem, Suite, Written
from numgrade.review.app import create_app
from numgrade.review.desk import Desk
from numgrade.review.refresher import Refresher
from numgrade.store.database import open_store, pack_files
from numgrade.store.grades import basis

MARKUP = "</textarea></pre><img src=x onerror=alert(1)><script>alert(1)</script>"
CODE = b"\n\ndef slope(x):\n    return 2 * x\n"
CASES = (Case("small", False, call="slope(x)"), Case("huge", True, shown_inputs={"x": "1e99"}))
RUBRIC = (RubricItem(1, "Names the cause"), RubricItem(0.5, "Gives $x^2$"), RubricItem(1.5, "Sums"))
SUITE = Suite(
    "lines",
    "Straight lines",
    "lines.py",
    (Question("slope", 4, CASES),),
    (Written("why", 3, "Why?", rubric=RUBRIC), Written("sketch", 2, "Draw it.", figure=True)),
)


class Course:
    """Student 1 and 2 answered, 3 and 4 are a group, 5 and 6 left blanks, 7 is missing, and the
    work of 8 is ambiguous. Each graded one has 2 of the 4 points for code."""

    suite, markup = SUITE, MARKUP

    def __init__(self, folder):
        self.folder = folder
        with open_store(folder, create=True) as store:
            store.save_suite(SUITE)
        imsave(png := io.BytesIO(), [[0]], format="png")
        self.pixel = png.getvalue()
        figure = Answer(image=self.pixel)
        self.hand_in("s1", answers={"why": Answer("First answer"), "sketch": figure})
        self.hand_in("s2", answers={"why": Answer("Second answer")})
        self.hand_in("s3", "s4", answers={"why": Answer("Group answer")})
        self.hand_in("s5")
        self.hand_in("s6")
        self.enrol(Student("s7", "Student 7"))
        two = {"a.py": CODE, "b.py": CODE}
        unsettled = Result("ambiguous", "Two files may be the work.", candidates=tuple(two))
        self.hand_in("s8", files=two, result=unsettled)

    def enrol(self, *students):
        with open_store(self.folder) as store:
            store.save_students({s.id: s for s in (*store.students(), *students)}.values())

    def hand_in(self, *ids, files=None, result=None, answers=None, said="Off by one."):
        files = files or {"lines.py": CODE}
        wrong = CaseResult("huge", True, "wrong answer", message=said, output=said)
        outcome = QuestionResult("slope", 2, (CaseResult("small", False, "passed"), wrong))
        main = next(iter(files))
        result = result or Result("graded", main=main, questions=(outcome,), answers=answers or {})
        hashes = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
        result = replace(result, provenance=Provenance(SUITE.digest(), files=hashes))
        self.enrol(*(Student(i, f"Student {i[1:]}", ids[0]) for i in ids))
        with open_store(self.folder) as store:
            store.save_result(ids[0], "", result, pack_files(files))

    def basis(self, student):
        with open_store(self.folder) as store:
            key = store.student(student).submission
            return basis(store.result(key)) if key else ""

    def history(self, student):
        with open_store(self.folder) as store:
            return store.history(student)

    def feedback(self, student):
        return (self.folder / "feedback" / f"{student}.html").read_text(encoding="utf-8")

    @staticmethod
    def notebook(*cells):
        return json.dumps({"cells": cells}).encode()


class Marker:
    """Someone who has opened the printed address, without a browser."""

    origin = "http://127.0.0.1:8123"

    def __init__(self, course, desk):
        self.course, self.desk = course, desk
        self.app = create_app(desk, "the-token", 8123)
        self.client = self.app.test_client()
        self.get("/", token="the-token")

    def get(self, path, **query):
        return self.client.get(path, base_url=self.origin, query_string=query or None)

    def post(self, path, student, code=200, origin=origin, **form):
        shown = {"student": student, "basis": self.course.basis(student)}
        form = {"question": "why", "comment": "", **shown, **form}
        headers = {"Accept": "text/plain"} | ({"Origin": origin} if origin else {})
        response = self.client.post(path, base_url=self.origin, data=form, headers=headers)
        assert response.status_code == code, response.text
        return response.json or response.text

    def grade(self, student):
        return self.desk.grade(student)


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path / "out")


@pytest.fixture
def marker(course):
    with open_store(course.folder) as store, closing(Refresher(course.folder)) as refresher:
        yield Marker(course, Desk(store, refresher))


@pytest.fixture(scope="session")
def gradebook():
    def read(folder):
        with open(folder / "gradebook.csv", encoding="utf-8-sig", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    return read


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or pytest.skip("needs chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """Fails the test on a script error, or on anything that the page's policy had to block."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
    yield page
    page.close()
    assert not faults
