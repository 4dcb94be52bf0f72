"""A small class stored by hand, so that the page is tested apart from the engine."""

import csv
import hashlib
import io
import json
import re
import shutil
from contextlib import ExitStack, closing

import pytest
from matplotlib.image import imsave
from msgspec.structs import replace

from numgrade.records.grade import Mark
from numgrade.records.result import Answer, CaseResult, Provenance, QuestionResult, Result
from numgrade.records.submission import Student
from numgrade.records.suite import Case, Question, RubricItem, Suite, Written
from numgrade.review.app import create_app
from numgrade.review.desk import Desk
from numgrade.review.forms import digest, handle
from numgrade.review.refresher import Refresher
from numgrade.review.server import serving
from numgrade.store.database import open_store, pack_files
from numgrade.store.standing import basis_of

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
        result = replace(result, provenance=Provenance(self.suite.digest(), files=hashes))
        self.enrol(*(Student(i, f"Student {i[1:]}", ids[0]) for i in ids))
        with open_store(self.folder) as store:
            store.save_result(ids[0], "", result, pack_files(files))

    def revise(self, **fields):
        """Changes the question "why", as a regrade would."""
        self.suite = replace(SUITE, written=(replace(SUITE.written[0], **fields), SUITE.written[1]))
        with open_store(self.folder) as store, store.transaction():
            store.save_suite(self.suite)
            for key in store.fingerprints():
                old = store.result(key)
                provenance = replace(old.provenance, suite=self.suite.digest())
                store.save_result(key, "", replace(old, provenance=provenance), None)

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

    def __init__(self, desk, course=None, app=None):
        self.course, self.desk = course, desk
        self.app = app or create_app(desk, "the-token", 8123)
        self.client = self.app.test_client()
        self.get("/", token="the-token")

    def colleague(self, name):
        """Another browser on the same server."""
        other = Marker(self.desk, self.course, self.app)
        other.send("/name", name=name)
        return other

    def get(self, path, **query):
        return self.client.get(path, base_url=self.origin, query_string=query or None)

    def handed(self, question="why", **query):
        """The student whose answer is handed out, if any is."""
        location = self.get("/question", question=question, **query).location
        return location and location.partition("student=")[2]

    def token(self, student, question="why"):
        """What a form on the student's page would carry, if it were opened now."""
        response = self.get("/student", student=student)
        assert response.status_code in (200, 403)
        page = response.text
        found = re.findall(r'name="basis" value="(.*)">\s*.*name="question" value="(.*)"', page)
        return next((token for token, about in found if about == question), None) or self._bare(
            student, question
        )

    def _bare(self, student, question):
        """For a form that the page does not offer."""
        basis = basis_of(self.desk.suite, self.grade(student).result, question)
        return f"{digest(basis)}:{self.desk.latest_mark}"

    def send(self, path, code=200, origin=origin, **form):
        headers = {"Accept": "text/plain"} | ({"Origin": origin} if origin else {})
        response = self.client.post(path, base_url=self.origin, data=form, headers=headers)
        assert response.status_code == code, response.text
        return response.json or response.text

    def post(self, path, student, code=200, origin=origin, question="why", basis=None, **form):
        shown = {"student": student, "basis": basis or self.token(student, question)}
        return self.send(path, code, origin, **{"comment": "", **form}, **shown, question=question)

    def settle(self, verb, student, kind, question="why", code=200):
        mark = Mark(student, kind, question)
        return self.post(f"/{verb}/{handle(mark)}", student, code, question=question)

    def grade(self, student):
        with self.desk.lock:
            self.desk.catch_up()
            return self.desk.grade(student)


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path / "out")


@pytest.fixture
def sit_down():
    """A marker at a folder, with a `grade review` of their own."""
    with ExitStack() as stack:

        def at(folder, course=None):
            store = stack.enter_context(open_store(folder))
            return Marker(Desk(store, stack.enter_context(closing(Refresher(folder)))), course)

        yield at


@pytest.fixture
def marker(course, sit_down):
    return sit_down(course.folder, course)


@pytest.fixture
def opened(page, course):
    with serving(course.folder) as address:
        page.goto(address)
        page.address = address
        yield page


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
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking"]
        )


@pytest.fixture
def page(browser):
    """Fails the test on a script error, or on anything that the page's policy had to block."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
    yield page
    page.close()
    assert not faults
