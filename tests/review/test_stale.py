"""What becomes of a mark when the work or the assignment changes."""

import csv

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from numgrade.cli.export import export
from numgrade.records.result import Answer
from numgrade.records.submission import Student
from numgrade.records.suite import RubricItem
from numgrade.review.forms import digest
from numgrade.store.database import open_store
from numgrade.store.lock import exclusive
from numgrade.store.standing import ticks

NEW = {"lines.py": b"new = 1\n"}


@pytest.fixture
def exported(course, tmp_path):
    """One student's cell after `grade export`, and what the command said."""

    def run(student):
        sheet, out = tmp_path / "sheet.csv", tmp_path / "upload.csv"
        sheet.write_text("id,Straight lines\n" + "".join(f"s{n},\n" for n in range(1, 9)))
        with open_store(course.folder) as store:
            store.save_students(replace(s, lms={"id": s.id}) for s in store.students())
        options = ["--sheet", str(sheet), "--out", str(out), "--include-unmarked"]
        done = CliRunner().invoke(export, [str(course.folder), *options], catch_exceptions=False)
        assert not out.stat().st_mode & 0o077
        return dict(csv.reader(out.read_text().splitlines()))[student], done.output

    return run


def met(marker, student):
    written = marker.course.suite.written[0]
    mark = marker.grade(student).mark("rubric", "why")
    return {written.rubric[number].text for number in ticks(mark, written)}


def test_reordering_the_rubric_disturbs_nothing(marker, course, exported):
    marker.post("/mark", "s1", item="0")
    course.revise(rubric=course.suite.written[0].rubric[::-1])
    assert met(marker, "s1") == {"Names the cause"}
    assert (exported("s1")[0], marker.handed()) == ("3", "s2")


def test_ticks_stay_with_their_items_and_can_be_carried_over_to_new_points(
    marker, course, exported
):
    marker.post("/mark", "s1", item=["0", "2"])
    marker.post("/mark", "s2", item="1")
    rubric = (RubricItem(1, "Proves it"), RubricItem(2, "Sums"), RubricItem(1, "Names the causes"))
    course.revise(points=4, rubric=rubric)
    assert met(marker, "s1") == {"Names the causes", "Sums"}
    cell, said = exported("s1")
    assert cell == "" and "it was given out of 3, and is now out of 4" in said

    marker.send("/carry-over", question="why", count="1", rubric=digest(marker.desk.written("why")))
    assert exported("s1")[0] == "5"
    assert (exported("s2")[0], marker.handed()) == ("", "s2")  # its item is gone


def test_a_number_is_scaled_to_a_new_maximum_only_when_asked(marker, course):
    course.revise(rubric=())
    marker.post("/mark", "s1", points="1.5")
    course.revise(rubric=(), points=6)
    assert (marker.grade("s1").scores["why"], marker.grade("s1").provisional) == (1.5, True)
    marker.send("/carry-over", question="why", count="1", rubric=digest(marker.desk.written("why")))
    assert (marker.grade("s1").scores["why"], marker.grade("s1").provisional) == (3, False)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"files": NEW}, "the work has changed"),
        ({"answers": {"why": Answer("Found by a regrade")}}, "the answer has changed"),
    ],
)
def test_a_mark_for_other_work_is_held_back_until_it_is_given_again(
    marker, course, exported, change, cause
):
    marker.post("/mark", "s5", item="none")
    course.hand_in("s5", **change)
    cell, said = exported("s5")
    assert cell == "" and cause in said
    marker.post("/comment", "s5", question="", comment="Rewrites the page")
    assert "This score may change" in course.feedback("s5")
    marker.post("/mark", "s5", item="0")
    assert exported("s5")[0] == "3"


def test_a_zero_for_handing_nothing_in_is_set_aside_when_work_arrives(marker, course, exported):
    marker.post("/override", "s7", question="", points="0", reason="No work")
    assert (exported("s7")[0], marker.grade("s7").attention) == ("0", ())
    course.hand_in("s7")
    cell, said = exported("s7")
    assert (cell, marker.grade("s7").score) == ("", 2) and "work has now arrived" in said
    assert marker.handed(after="s6") == "s7"
    marker.settle("keep", "s7", "override", "")
    assert exported("s7")[0] == "0"


def test_an_override_never_exceeds_a_lowered_maximum(marker, course, exported):
    marker.post("/override", "s1", points="3", reason="Oral")
    course.revise(points=1, rubric=())
    assert (marker.grade("s1").scores["why"], exported("s1")[0]) == (1, "")
    assert "more than that question is now worth" in marker.grade("s1").attention[0]
    assert "worth 1 at most" in marker.settle("keep", "s1", "override", code=400)
    marker.settle("withdraw", "s1", "override")
    assert exported("s1")[0] == "2"


def test_an_override_that_a_regrade_has_overtaken_is_questioned(marker, course):
    marker.post("/override", "s1", question="slope", points="3", reason="A flawed case")
    result = marker.grade("s1").result
    course.hand_in("s1", result=replace(result, questions=(replace(result.questions[0], score=4),)))
    assert "the cases earn more than that, 4" in marker.grade("s1").attention[0]


def test_a_stale_comment_is_flagged_but_holds_no_grade_back(marker, course, exported):
    marker.post("/comment", "s1", question="slope", comment="Off by one")
    course.hand_in("s1", files=NEW)
    cell, said = exported("s1")
    assert cell == "2" and 'The comment for "slope" needs another look' in said


def test_attention_is_cleared_for_one_or_for_all_and_returns_with_new_work(marker, course):
    flag = "Is not on the roster."
    course.enrol(Student("s1", submission="s1", flags=(flag,)), Student("s9"))
    marker.post("/clear", "s1", question="", concern=digest(flag), count="1")
    assert "Clear for all 2" in marker.get("/", show="attention").text
    marker.send("/clear", concern=digest("Nothing was handed in."), count="2")
    assert [row.id for row in marker.desk.classlist.find(show="attention")] == ["s8"]
    assert flag not in course.feedback("s1")
    course.hand_in("s1", files=NEW)
    course.enrol(Student("s1", submission="s1", flags=(flag,)))
    assert marker.grade("s1").attention == (flag,)


def test_an_override_is_not_exported_while_its_work_waits_to_be_graded(marker, course, exported):
    marker.post("/override", "s8", question="", points="0", reason="Nothing usable")
    with open_store(course.folder) as store:
        store.outdate(["s8"])
    cell, said = exported("s8")
    assert cell == "" and "Is not graded yet" in said


def test_during_a_regrade_the_last_results_are_shown_and_marking_goes_on(course, sit_down):
    marker = sit_down(course.folder, course)
    marker.post("/mark", "s1", item="0")
    feedback = course.feedback("s1")
    with exclusive(course.folder), open_store(course.folder) as store:
        store.outdate(["s1", "s2"])
        course.enrol(Student("s9", submission="s9"))
        pages = [marker.get("/student", student=student).text for student in ("s1", "s9")]
        for page in (*pages, marker.get("/").text):
            assert "being regraded" in page
            assert "grader-error" not in page and "changed" not in page
        assert marker.grade("s1").score == 3
        marker.post("/mark", marker.handed(), item="0")
        assert course.feedback("s1") == feedback
    # The batch is gone and never finished, and that is no longer hidden.
    assert marker.grade("s1").status == "grader-error"
    assert course.history("s2")[0].points == 1
