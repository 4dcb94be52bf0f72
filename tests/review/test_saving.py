import sqlite3
from contextlib import closing

import pytest

from numgrade.records.grade import Mark
from numgrade.records.result import Answer
from numgrade.records.submission import Student
from numgrade.store.database import open_store


def test_a_rubric_mark_is_stored_with_its_basis_and_reaches_the_feedback_at_once(marker, course):
    marker.post("/mark", "s1", item=["2", "0"], comment=" Well put.\r\nVery. ")
    mark, comment = course.history("s1")
    assert (mark.points, mark.items, mark.basis.rubric) == (
        2.5,
        (0, 2),
        course.suite.written[0].rubric,
    )
    assert comment.text == "Well put.\nVery."
    assert "Names the cause" in course.feedback("s1")
    assert "Well put." in course.feedback("s1")


@pytest.mark.parametrize("items", [[], ["3"], ["-1"], ["0", "0"], ["0", "none"], ["x"]])
def test_a_mark_needs_real_rubric_items_or_an_explicit_none(marker, course, items):
    marker.post("/mark", "s1", code=400, item=items, comment="Lost too")
    assert course.history("s1") == []


def test_points_must_be_a_plain_number_within_the_maximum(marker):
    for typed in ("", "nan", "inf", "-1", "2.01", "1e0", "1_0", "1,000", "one", "9" * 400):
        assert "from 0 to 2" in marker.post("/mark", "s1", 400, question="sketch", points=typed)
    for typed, points in {"0": 0, " 2 ": 2, "1,5": 1.5, ".25": 0.25}.items():
        marker.post("/mark", "s1", question="sketch", points=typed)
        assert marker.grade("s1").scores["sketch"] == points


def test_marking_visits_a_group_once_and_comes_round_to_those_skipped(marker):
    visited, student = [], "s2"
    while student:
        visited.append(student)
        marker.post("/mark", student, item="none")
        student = marker.handed(after=student)
    assert visited == ["s2", "s3", "s5", "s6", "s1"]
    assert "Nothing is left to mark" in marker.get("/question", question="why").text


def test_a_group_shares_marks_and_comments_but_not_overrides(marker):
    marker.post("/mark", "s4", item="0")
    marker.post("/comment", "s4", question="", comment="To both")
    marker.post("/override", "s4", question="slope", points="0", reason="Took no part")
    assert (marker.grade("s3").score, marker.grade("s4").score) == (3, 1)
    assert "To both" in marker.course.feedback("s3")
    marker.settle("withdraw", "s3", "rubric")
    assert marker.grade("s4").scores["why"] is None


def test_a_group_comes_up_again_when_it_gains_a_member(marker, course):
    marker.post("/mark", "s3", item="0")
    course.enrol(Student("s9", submission="s3"))
    assert marker.handed(after="s2") == "s9"


def test_a_comment_left_as_it_was_adds_nothing_to_the_history(marker, course):
    for comment in ("", "Good", "Good", ""):
        marker.post("/comment", "s1", comment=comment)
    assert [mark.text for mark in course.history("s1")] == ["Good", ""]


def test_zeroing_blanks_touches_only_unmarked_blank_answers(marker, course):
    marker.post("/mark", "s5", item="0")
    assert "apply to 1 student" in marker.send("/zero-blanks", 409, question="why", count="2")
    assert "1 blank answer " in marker.send("/zero-blanks", question="why", count="1")["message"]
    scores = {s: marker.grade(s).scores.get("why") for s in ("s1", "s5", "s6", "s7", "s8")}
    assert scores == {"s1": None, "s5": 1, "s6": 0, "s7": None, "s8": None}
    assert course.history("s7") == course.history("s8") == []


def test_an_override_needs_a_reason_and_can_be_withdrawn(marker):
    assert "reason" in marker.post("/override", "s1", 400, question="slope", points="4", reason=" ")
    marker.post("/override", "s1", 400, question="slope", points="5", reason="Too many")
    marker.post("/override", "s1", 400, question="slop", points="1", reason="No such question")
    marker.post("/override", "s1", question="slope", points="4", reason="Flawed case")
    assert marker.grade("s1").score == 4
    marker.settle("withdraw", "s1", "override", "slope")
    assert marker.grade("s1").score == 2
    marker.settle("withdraw", "s1", "override", "slope", 409)
    page = marker.get("/student", student="s1").text
    assert page.index("Withdrew the override of slope") < page.index("Set slope to 4: Flawed case")


def test_a_student_without_graded_work_takes_only_a_whole_grade(marker):
    marker.post("/mark", "s8", 400, item="0")
    marker.post("/override", "s7", 400, question="slope", points="4", reason="On paper")
    marker.post("/override", "s7", question="", points="9", reason="On paper")
    assert marker.grade("s7").score == 9
    assert "On paper" in marker.get("/student", student="s7").text


def test_an_overridden_answer_no_longer_waits(marker):
    marker.post("/override", "s1", question="why", points="3", reason="Oral")
    marker.post("/override", "s2", question="", points="3", reason="Oral")
    assert marker.get("/question", question="why").location.endswith("student=s3")


def test_a_mark_for_work_that_has_since_been_replaced_is_refused(marker, course):
    shown = marker.token("s1")
    course.hand_in("s1", files={"lines.py": b"new = 1\n"})
    assert "has changed" in marker.post("/mark", "s1", 409, item="0", basis=shown)
    assert course.history("s1") == []


def test_a_resubmission_comes_up_for_marking_again(marker, course):
    marker.post("/mark", "s1", item="0", comment="Thin")
    course.hand_in("s1", files={"lines.py": b"new = 1\n"}, answers={"why": Answer("Better")})
    assert marker.get("/question", question="why").location.endswith("student=s1")
    assert marker.grade("s1").attention
    marker.post("/mark", "s1", item="0", comment="Thin")
    assert not marker.grade("s1").attention


def test_a_mark_for_a_question_that_is_gone_can_be_withdrawn(marker, course):
    with open_store(course.folder) as store:
        store.add_marks([Mark("s1", "rubric", "gone", 1)])
    assert "Withdraw the mark for gone" in marker.get("/student", student="s1").text
    marker.settle("withdraw", "s1", "rubric", "gone")
    assert not marker.grade("s1").attention


def test_only_a_candidate_can_be_chosen(marker, course):
    marker.post("/choose", "s8", 400, file="../other.py")
    marker.post("/choose", "s1", 400, file="lines.py")
    assert course.history("s8") == course.history("s1") == []


def test_a_database_that_refuses_a_save_says_so_and_the_page_carries_on(marker, course):
    with closing(sqlite3.connect(course.folder / "grades.db")) as other:
        other.execute(
            "CREATE TRIGGER t BEFORE INSERT ON marks BEGIN SELECT RAISE(ABORT,'full'); END"
        )
        assert "grades.db: full" in marker.post("/mark", "s1", 503, item="0")
        other.execute("DROP TRIGGER t")
    marker.post("/mark", "s1", item="0")
    assert len(course.history("s1")) == 1
