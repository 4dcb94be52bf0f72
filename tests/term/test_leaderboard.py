import json
import re

import pytest

from numgrade.errors import InputError
from numgrade.gradescope.results import results_json
from numgrade.spec.loader import load_assignment
from numgrade.store.database import open_store

SPEC = """\
title: Guessing
reference: work.py
questions:
  guess:
    points: 1
    measure: abs(value - x)
    at_most: 0.5
    leaderboard: true
    public: {small: {x: 1}}
    hidden: {medium: {x: 10}, large: {x: 30}}
"""
LINES = "e => { const r = new Range(); r.selectNodeContents(e); return r.getClientRects().length }"
FACTORS = {"first": 1.01, "twin": 1.01, "third": 1.1234567, "crasher": "None"}


@pytest.fixture(scope="module")
def folder(grade, write, tmp_path_factory):
    folder = tmp_path_factory.mktemp("leaderboard")
    write(folder / "hw", {"assignment.yaml": SPEC, "work.py": "def guess(x):\n    return x\n"})
    work = {f"{who}.py": f"def guess(x):\n    return x * {by}\n" for who, by in FACTORS.items()}
    write(folder / "class", work)
    grade("batch", "hw", "class", "--out", "out", cwd=folder)
    return folder


def name_of(out, student):
    feedback = (out / f"feedback/{student}.html").read_text()
    return re.search(r"On the leaderboard you are ([\w ]+)\.", feedback)[1]


def test_the_page_ranks_hidden_figures_under_the_names_that_feedback_gives(folder, page):
    out = folder / "out"
    page.goto((out / "leaderboard.html").as_uri())
    shown = [row.split("\t") for row in page.locator("tbody tr").all_inner_texts()]
    tied = sorted(name_of(out, student) for student in ("first", "twin"))
    assert shown == [
        ["1", tied[0], "0.2"],
        ["1", tied[1], "0.2"],
        ["3", name_of(out, "third"), "2.469"],
    ]
    page.set_viewport_size({"width": 300, "height": 700})
    assert page.get_by_text("Place").evaluate(LINES) == 1
    assert page.evaluate("document.documentElement.scrollWidth") == 300
    body = page.locator("body").inner_html()
    assert not [word for word in (*FACTORS, "medium", "large", "abs(") if word in body]


def test_names_outlast_a_regrade_and_cannot_be_worked_out_from_ids(folder, grade):
    before = name_of(folder / "out", "first")
    (folder / "hw/assignment.yaml").write_text(SPEC.replace("points: 1", "points: 2"))
    for out in ("out", "other"):
        grade("batch", "hw", "class", "--out", out, cwd=folder)
    assert name_of(folder / "out", "first") == before != name_of(folder / "other", "first")


def test_gradescope_ranks_by_the_public_cases_which_may_be_tried_at_will(folder, submit):
    with open_store(folder / "out") as store:
        suite = store.suite()
    source = "def guess(x):\n    return x * 1.25\n"
    public, full = (submit(part, source)[0] for part in (suite.public(), suite))
    entries = json.loads(results_json(suite, public, full))["leaderboard"]
    assert entries == [{"name": "guess", "value": 0.25, "order": "asc"}]
    assert "leaderboard" not in json.loads(results_json(suite))


def test_a_leaderboard_needs_a_measure(folder, write, tmp_path):
    spec = re.sub(r" +(measure|at_most): .*\n", "", SPEC)
    write(tmp_path, {"assignment.yaml": spec, "work.py": (folder / "hw/work.py").read_text()})
    with pytest.raises(InputError, match=r'yaml:6: a leaderboard needs one "measure"'):
        load_assignment(tmp_path)
