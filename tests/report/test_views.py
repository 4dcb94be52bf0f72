import csv
import os
import stat
import sys
from datetime import datetime

import pytest
from msgspec.structs import replace

from numgrade.errors import InputError
from numgrade.records.grade import Mark, Policy
from numgrade.records.result import Result
from numgrade.report.class_report import ClassReport
from numgrade.report.views import feedback_path, write_views


def rows(folder):
    with (folder / "gradebook.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def identities(folder):
    """Replacing a file gives it a new inode."""
    return {path.name: path.stat().st_ino for path in (folder / "feedback").iterdir()}


def test_gradebook_has_the_fixed_columns_then_questions_and_short_numbers(course, publish):
    third = replace(course.outcome("slope"), score=0.333333)
    folder = publish({"stüdent": course.result(third), "tiny": course.result()})
    assert (folder / "gradebook.csv").read_bytes().decode().split("\n")[:2] == [
        "student,status,score,max_score,unmarked,slope,fit,why,"
        "name,submitted_at,days_late,penalty,attention",
        "stüdent,graded,3.333333,8,2,0.333333,3,,,,,0,",
    ]


@pytest.mark.parametrize("status", ["missing", "unreadable", "ambiguous", "grader-error"])
def test_only_graded_rows_carry_numbers(publish, status):
    (row,) = rows(publish({"s1": None if status == "missing" else Result(status)}))
    assert {value for column, value in row.items() if value and column != "attention"} == {
        "s1",
        status,
    }


def test_gradebook_shows_marks_and_the_late_penalty(course, store, publish):
    store.save_settings(policy=Policy(datetime(2030, 1, 1), "UTC", penalty_per_day=12.5))
    store.add_marks([Mark("s1", "rubric", "why", 1.5)])
    (row,) = rows(publish({"s1": course.result()}, submitted_at=datetime(2030, 1, 2, 5)))
    shown = [row[key] for key in ("score", "unmarked", "why", "days_late", "penalty")]
    assert shown == ["5.5", "0", "1.5", "2", "2"]


@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", "a;=1", "a\n=1", "\r=1"]
)
@pytest.mark.parametrize("delimiter", ",;")
def test_no_cell_can_act_as_a_formula(publish, text, delimiter):
    folder = publish({text: Result("unreadable", text)}, name=text)
    lines = (folder / "gradebook.csv").read_text(encoding="utf-8").splitlines()
    cells = [cell.strip() for row in csv.reader(lines, delimiter=delimiter) for cell in row]
    assert len(lines) == 2
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def test_a_question_keeps_a_name_that_a_further_column_has(course, store, publish):
    store.save_suite(
        replace(course.suite, written=(replace(course.suite.written[0], name="name"),))
    )
    store.add_marks([Mark("s1", "rubric", "name", 2)])
    (row,) = rows(publish({"s1": course.result()}, name="Student One"))
    assert (row["name"], row["name_"]) == ("2", "Student One")


@pytest.mark.parametrize("name", ["s1", "Student Ünë 王", "007", "a.b-c_d@example.org"])
def test_an_ordinary_id_is_the_name_of_its_feedback(publish, name):
    folder = publish({name: None})
    assert feedback_path(folder, name) == folder / "feedback" / f"{name}.html"
    assert feedback_path(folder, name).is_file()


def test_awkward_ids_get_files_of_their_own_on_any_disk(course, publish):
    folder = publish({"twin": None})
    names = [
        "../up",
        "..",
        "a/b",
        "a\\b",
        "a_b",
        "a:b",
        "CON",
        "nul.x",
        "",
        "a\nb",
        "a.",
        "é" * 300,
    ]
    names += ["twin", "Twin", "\u00e9", "e\u0301", feedback_path(folder, "a/b").stem]
    publish({name: Result("unreadable", f"reason {n}.") for n, name in enumerate(names)})
    for n, name in enumerate(names):
        assert f"reason {n}." in feedback_path(folder, name).read_text(encoding="utf-8")
    files = {name.lower() for name in identities(folder)}
    assert len(files) == len(identities(folder)) == len(names)
    assert not files & {"con.html", "nul.x.html", "twin.html", "a:b.html"}


def test_a_rerun_rewrites_only_feedback_that_changed_or_is_damaged(course, store, publish):
    folder = publish({name: course.result() for name in ("same", "marked", "lost", "cut")})
    before = identities(folder)
    store.add_marks([Mark("marked", "comment", text="Well argued.")])
    feedback_path(folder, "lost").rename(folder / "elsewhere")
    os.truncate(feedback_path(folder, "cut"), 500)
    write_views(store)
    after = identities(folder)
    assert [name for name in before if before[name] == after[name]] == ["same.html"]


def test_a_new_suite_rewrites_feedback(course, store, publish):
    folder = publish({"s1": None})
    store.save_suite(replace(course.suite, title="Curved lines"))
    write_views(store)
    assert "Curved lines" in feedback_path(folder, "s1").read_text(encoding="utf-8")


def test_naming_students_writes_only_their_feedback(course, store, publish):
    folder = publish({"s1": course.result(), "s2": course.result()})
    store.add_marks(Mark(name, "override", points=1, text="Regraded") for name in ("s1", "s2"))
    write_views(store, [store.student("s1")])
    changed = [p.name for p in folder.rglob("*.html") if b"Regraded" in p.read_bytes()]
    assert changed == ["s1.html"]
    assert rows(folder)[0]["score"] == "6"


def test_what_happens_in_a_hidden_case_changes_no_byte_of_feedback(course, publish):
    def page(leak):
        told = dict.fromkeys(("message", "returned", "traceback", "output"), leak)
        outcome = course.outcome("fit", ("passed", "passed", "error"), told, wrong_answer=leak)
        path = feedback_path(publish({"s1": course.result(outcome)}, flags=(leak,)), "s1")
        content = path.read_bytes()
        path.unlink()
        return content

    assert page("one thing") == page("another")


def test_a_failed_write_leaves_the_old_views_and_no_drafts(course, publish, monkeypatch):
    folder = publish({"s1": course.result()})
    before = {path: path.read_bytes() for path in (folder / "gradebook.csv", folder / "index.html")}

    def fill_the_disk(self, file):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(ClassReport, "write", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        publish({"s2": course.result()})
    assert {path: path.read_bytes() for path in before} == before
    assert not list(folder.rglob(".draft*"))


def test_a_gradebook_that_cannot_be_replaced_is_named_and_stops_nothing_else(store, publish):
    (store.folder / "gradebook.csv").mkdir()
    with pytest.raises(InputError, match=r"gradebook\.csv: .* Close it"):
        publish({"s1": None})
    assert (store.folder / "index.html").is_file()


def test_old_drafts_are_cleared_and_fresh_ones_left(store, write):
    write(store.folder, {"feedback/.draft-old": "", "feedback/.draft-new": ""})
    os.utime(store.folder / "feedback/.draft-old", (0, 0))
    write_views(store)
    assert list(identities(store.folder)) == [".draft-new"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
def test_only_its_owner_can_read_the_class_report(publish):
    assert stat.S_IMODE((publish({}) / "index.html").stat().st_mode) == 0o600
