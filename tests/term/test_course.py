"""`grade course` over three assignments that were graded by the real command."""

import shutil
from datetime import datetime, timedelta, timezone

import pytest

from numgrade.records.grade import Mark
from numgrade.store.database import open_store
from tests.lms.samples import ASSIGNMENT, FIVE, SEVEN, TEN, TWO

# hw2 is listed first and due second. Each day late costs 1 point of 10.
COURSE = """\
title: Machine <learning>
roster: roster.csv
slip_days: 3
assignments:
  hw2: {graded: graded/hw2, weight: 1}
  hw1: {graded: graded/hw1, weight: 1}
  hw3: {graded: graded/hw3, weight: 2}
"""
DUE = {"hw1": "2025-09-14", "hw2": "2025-09-21", "hw3": "2025-09-28"}
NAMES = ("ann", "bob", "cat", "dan", "eve", "fay", "gus")
# By assignment and student: the work, and how many days late it is.
WORK = {
    "hw1": {"ann": (TEN, 0), "bob": (TEN, 2), "cat": (TWO, 0), "eve": (TEN, 3), "fay": (TEN, 0)},
    "hw2": {"ann": (FIVE, 0), "bob": (TEN, 2), "cat": (FIVE, 0), "eve": (TEN, 0), "fay": (TEN, 0)},
    "hw3": {"ann": (SEVEN, 0), "bob": (TEN, 1), "duo": (TEN, 2), "left": (TEN, 0)},
}
SHEET = """\
Student,ID,SIS Login ID,Section,hw1 (71),Second (72),hw3 (73),Quiz (74),Course (75)
    Points Possible,,,,10,10,20,5,100
""" + "".join(f"{name.title()},{n},{name},1,,,,4,\n" for n, name in enumerate(NAMES, 101))


def spec(name, extra=""):
    text = ASSIGNMENT.replace("HW 1", name).replace("2025-09-14", DUE[name])
    return text.replace("penalty_per_day: 10", "penalty_per_day: 10" + extra)


@pytest.fixture(scope="module")
def graded(grade, write, tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    for name, handed_in in WORK.items():
        write(folder / name, {"assignment.yaml": spec(name), "hw1.py": TEN})
        write(folder / f"in/{name}", {f"{who}.py": code for who, (code, _) in handed_in.items()})
        roster = "id,group,submitted at\n"
        for who in NAMES:
            team = "duo" * (name == "hw3" and who in ("eve", "fay"))
            days = handed_in.get(team or who, (None, 0))[1]
            time = datetime.fromisoformat(f"{DUE[name]} 12:00") + timedelta(days)
            roster += f"{who},{team},{time:%Y-%m-%d %H:%M}\n"
        write(folder, {f"{name}.csv": roster})
        if name == "hw2":
            write(folder / "in/hw2/gus", {"one.py": TEN, "two.py": FIVE})
        arguments = (name, f"in/{name}", "--out", f"graded/{name}", "--roster", f"{name}.csv")
        grade("batch", *arguments, cwd=folder)
    roster = "id,name\n" + "".join(f"{who},{who.title()} <i>\n" for who in NAMES)
    return write(folder, {"course.yaml": COURSE, "roster.csv": roster, "canvas.csv": SHEET})


@pytest.fixture
def folder(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "term")


@pytest.fixture
def course(folder, grade, rows):
    def run(*options, text=COURSE, code=0):
        (folder / "course.yaml").write_text(text)
        done = grade("course", "course.yaml", "--out", "out", *options, cwd=folder, code=code)
        run.said = done.stdout + done.stderr
        if not code:
            return {row["student"]: [*row.values()][1:] for row in rows(folder / "out/course.csv")}
        return run.said

    return run


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_totals_weights_and_slip_days_in_date_order(course, folder, gradebook):
    assert course() == {
        "ann": ["72.5", "3", "5", "10", "7"],
        "bob": ["92.5", "0", "9", "10", "9"],
        "cat": ["17.5", "3", "5", "2", "0"],
        "dan": ["0", "3", "0", "0", "0"],
        "eve": ["90", "0", "10", "10", "8"],  # she and fay hand in together, two days late
        "fay": ["100", "1", "10", "10", "10"],
        "gus": ["0", "3", "ambiguous", "0", "0"],
    }
    header = (folder / "out/course.csv").read_text().splitlines()[0]
    assert header == "student,total,slip_days_left,hw2,hw1,hw3"
    assert "hw3: not on roster.csv, so left out: left." in course.said
    assert gradebook(folder / "graded/hw2")["bob"]["score"] == "9"
    feedback = (folder / "graded/hw2/feedback/bob.html").read_text()
    assert "2 days late, with 1 slip day spent: 1 point taken off" in feedback

    before = contents(folder)
    course()
    assert contents(folder) == before
    assert "Slip days changed" not in course.said


def test_a_regrade_keeps_slip_days_and_an_extension_returns_them(course, folder, grade, gradebook):
    course()
    extension = ", extensions: {bob: 2025-09-16 23:59}"
    (folder / "hw1/assignment.yaml").write_text(spec("hw1", extension))
    grade("batch", "hw1", "in/hw1", "--out", "graded/hw1", cwd=folder)
    assert gradebook(folder / "graded/hw1")["eve"]["score"] == "10"
    assert course()["bob"] == ["100", "0", "10", "10", "10"]
    assert gradebook(folder / "graded/hw3")["bob"]["penalty"] == "0"


def test_slip_days_hold_through_marks_late_work_and_export(
    course, folder, grade, gradebook, rows, sit_down
):
    out = folder / "graded/hw1"
    marker = sit_down(out)
    course()
    marker.post("/override", "bob", question="negate", points="4", reason="Style")
    marker.post("/override", "cat", question="negate", points="4", reason="Style")
    assert marker.grade("bob").score == 9  # two days late, and both are slip days

    (folder / "in/hw1/dan.py").write_text(TEN)
    (folder / "in/hw1/cat.py").write_text(FIVE)
    times = (folder / "hw1.csv").read_text()
    (folder / "hw1.csv").write_text(times.replace("dan,,2025-09-14", "dan,,2025-09-18"))
    grade("batch", "hw1", "in/hw1", "--out", out, "--roster", "hw1.csv", cwd=folder)
    assert [gradebook(out)[who]["score"] for who in ("bob", "dan")] == ["9", "9"]
    assert "4 days late, with 3 slip days spent" in (out / "feedback/dan.html").read_text()
    grade("export", out, "--sheet", "canvas.csv", "--out", "one.csv", cwd=folder)
    assert [row["hw1 (71)"] for row in rows(folder / "one.csv")][2:5] == ["9", "", "9"]

    found = course()
    assert found["bob"] == ["90", "0", "9", "9", "9"]
    assert found["cat"] == ["16.67", "3", "5", "to mark again", "0"]
    assert found["dan"] == ["22.5", "0", "0", "9", "0"]


def test_work_that_had_time_left_when_it_was_graded_is_not_missing(course, folder):
    with open_store(folder / "graded/hw3") as store:
        assert datetime.now(timezone.utc) - store.setting("downloaded_by", datetime) < timedelta(1)
        store.save_settings(downloaded_by=datetime(2025, 9, 30, tzinfo=timezone.utc))
    assert course()["cat"] == ["35", "3", "5", "2", "to download again"]


def test_excused_work_takes_no_weight_no_slip_days_and_no_drop(course):
    text = COURSE.replace("hw1, weight: 1", "hw1, excused: [Bob, cat]") + "drop_lowest: 1\n"
    found = course(text=text)
    assert found["bob"] == ["100", "0", "10", "excused", "10"]
    assert found["cat"][0] == "50"
    assert found["ann"][0] == "80"
    kept = course(text=text.replace("weight: 2", "droppable: false, max_slip_days: 1"))
    assert kept["fay"][1:] == ["2", "10", "10", "9"]
    # The weight of ann's 5 goes to her 10, and cat's only droppable score stays.
    assert (kept["ann"][0], kept["cat"][0]) == ("90", "25")


def test_what_is_unresolved_is_never_a_zero(course, folder, grade, write):
    written = "written: {why: {points: 10, prompt: Why}}\n"
    soon = f"{datetime.now(timezone.utc) - timedelta(days=1.5):%Y-%m-%d %H:%M}"
    later = spec("hw1").replace("2025-09-14 23:59:00", soon).replace("America/New_York", "UTC")
    write(folder / "hw4", {"assignment.yaml": later + written, "hw1.py": TEN})
    write(folder / "in/hw4", {"ann.py": TEN, "fay.py": TEN, "cat_final.py": TEN})
    grade("batch", "hw4", "in/hw4", "--out", "graded/hw4", cwd=folder)
    with open_store(folder / "graded/hw4") as store:
        store.add_marks([Mark("fay", "override", "why", 0)])
    found = course(text=COURSE + "  hw4: {graded: graded/hw4}\n  exam: {weight: 5}\n")
    assert {who: (row[0], row[-2]) for who, row in found.items()} == {
        "ann": ("72.5", "unmarked"),
        "bob": ("74", "0"),  # with no slip days left, it is overdue
        "cat": ("17.5", "unmatched"),
        "dan": ("0", "not yet due"),
        "eve": ("72", "0"),
        "fay": ("90", "10"),
        "gus": ("0", "not yet due"),
    }
    assert found["ann"][-1] == "not yet graded"


def test_every_column_of_the_sheet_is_filled_at_once(course, folder, grade, rows):
    before = contents(folder / "graded")
    assert '"column" under "hw2"' in course("--sheet", "canvas.csv", code=2)
    assert contents(folder / "graded") == before

    text = COURSE.replace("hw2, weight: 1", "hw2, column: Second, excused: [ann]")
    course("--sheet", "canvas.csv", "--scale", text=text + "total_column: Course\n")
    filled = {row["Student"]: [*row.values()][4:] for row in rows(folder / "out/upload.csv")}
    assert filled["Ann"] == ["10", "", "14", "4", "80"]
    assert filled["Bob"] == ["10", "9", "18", "4", "92.5"]
    assert filled["Gus"] == ["", "", "", "4", ""]
    assert "hw2: Excused." in course.said and "hw2: The work is ambiguous" in course.said

    grade("export", "graded/hw1", "--sheet", "canvas.csv", "--out", "one.csv", cwd=folder)
    assert [row["hw1 (71)"] for row in rows(folder / "one.csv")] == [r[0] for r in filled.values()]


def test_without_a_roster_the_class_is_everyone_in_a_gradebook(course):
    found = course(text=COURSE.replace("roster: roster.csv\n", ""))
    assert list(found) == [*NAMES, "left"]
    assert found["left"] == ["50", "3", "0", "0", "10"]


def test_faults_are_named_with_their_lines_and_nothing_is_replaced(course, folder):
    text = COURSE.replace("slip_days: 3", "slip_day: 3").replace("graded/hw1", "graded/hw2")
    assert course(text=text.replace("graded/hw3", "hw3"), code=2).splitlines() == [
        'course.yaml:3: unknown key "slip_day" (did you mean "slip_days"?)',
        'course.yaml:6: graded/hw2 is also the folder of "hw2"',
        "course.yaml:7: hw3 holds no grades.db. Give the --out folder of `grade batch`, or leave "
        '"graded" out until then.',
    ]
    said = course(text=COURSE.replace("weight: 2", "excused: anne"), code=2)
    assert 'course.yaml:7: nobody in the course has the id "anne" (did you mean "ann"?)' in said
    assert "handed out" in course("--out", "graded/hw1/feedback", code=2)
    (folder / "out").mkdir()
    (folder / "out/index.html").write_text("My own page")
    assert "was not written by" in course(code=2)
    assert (folder / "out/index.html").read_text() == "My own page"


def test_the_page_shows_who_is_behind_and_leads_to_their_feedback(course, folder, page):
    with (folder / "roster.csv").open("a", encoding="utf-8") as roster:
        roster.write(f"x1,محمد عبد الله\nx2,{'Long' * 60}\n")
    course(text=COURSE + "drop_lowest: 1\n")
    page.goto((folder / "out/index.html").as_uri())
    assert page.locator("h1").inner_text() == "Machine <learning>"
    assert page.locator("#behind a").all_inner_texts() == ["dan", "gus", "x1", "x2", "cat"]
    name, total = page.locator("#behind li").nth(2).locator("> bdi, b").all()
    assert name.bounding_box()["x"] + name.bounding_box()["width"] < total.bounding_box()["x"]
    assert "Gus <i> hw2: ambiguous" in page.locator("#unresolved").inner_text()
    page.locator("#behind").get_by_role("link", name="cat").click()
    row = page.locator("tr:target")
    assert row.locator("s").all_inner_texts() == ["missing"]
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    row.get_by_role("link", name="50").click()
    page.wait_for_url("**/graded/hw2/feedback/cat.html")
    assert "cat" in page.locator("body").inner_text()
