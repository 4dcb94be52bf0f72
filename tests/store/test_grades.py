from datetime import datetime

import pytest
from msgspec.structs import replace

from numgrade.records.grade import Basis, Mark, Policy
from numgrade.records.result import CaseResult, Provenance, QuestionResult, Result
from numgrade.records.submission import Student
from numgrade.records.suite import Question, Suite, Written
from numgrade.store.database import open_store
from numgrade.store.grades import combine, grades
from numgrade.store.lateness import caveats, days_late
from numgrade.store.standing import basis_of

SUITE = Suite("hw1", "HW 1", "hw1.py", (Question("fit", 8),), (Written("why", 2, "Why?"),))
RESULT = Result(
    "graded",
    questions=(QuestionResult("fit", 6, (CaseResult("typical", False, "wrong answer"),)),),
    provenance=Provenance(SUITE.digest(), files={"hw1.py": "abc"}),
)
POLICY = Policy(datetime(2025, 11, 1, 20), "America/New_York", 15, 10, 30)


def student(time=None, name="a", **fields):
    return Student(
        name, submission="s", submitted_at=time and datetime.fromisoformat(time), **fields
    )


def mark(kind, question, points=None, **fields):
    return Mark("a", kind, question, points, **fields)


def grade_of(*marks, who=None, result=RESULT, policy=POLICY):
    return combine(SUITE, who or student(), result, marks, policy)


@pytest.mark.parametrize(
    ("time", "days"),
    [
        ("2025-10-01 12:00:00", 0),
        ("2025-11-01 20:15:00", 0),
        ("2025-11-01 20:15:01", 1),
        ("2025-11-02 00:10:00+00:00", 0),
        ("2025-11-02 19:30:00-05:00", 1),
        ("2025-11-02 20:00:00", 1),
        ("2025-11-02 20:00:01", 2),
        (None, None),
    ],
)
def test_days_are_counted_on_the_courses_clock(time, days):
    assert days_late(student(time), POLICY) == days


def test_a_clock_change_does_not_shorten_the_grace():
    policy = replace(POLICY, due=datetime(2025, 3, 9, 1, 55))
    assert days_late(student("2025-03-09 03:05:00-04:00"), policy) == 0


def test_an_extension_is_for_one_member_of_a_group():
    policy = replace(POLICY, extensions={"a": datetime(2025, 11, 3, 20)})
    assert [days_late(student("2025-11-03 12:00", name), policy) for name in "ab"] == [0, 2]


def test_an_extension_never_brings_the_deadline_forward():
    policy = replace(POLICY, extensions={"a": datetime(2025, 10, 20)})
    assert days_late(student("2025-11-01 12:00"), policy) == 0


def test_staff_are_told_of_extensions_for_nobody_and_of_missing_times():
    policy = replace(POLICY, extensions={"usr1": POLICY.due, "user1": POLICY.due})
    stray, untimed = caveats([student(name="user1"), Student("absent")], policy)
    assert '"usr1" is for nobody in the gradebook (did you mean "user1"?)' in stray
    assert "no submission time for 1 of" in untimed


@pytest.mark.parametrize(("day", "score"), [("02", 5), ("03", 4), ("20", 3)])
def test_the_penalty_is_a_share_of_the_maximum_up_to_the_cap(day, score):
    assert grade_of(who=student(f"2025-11-{day} 12:00")).score == score


def test_a_penalty_never_makes_a_score_negative():
    grade = grade_of(mark("override", "fit", 1), who=student("2025-11-20 12:00"))
    assert (grade.score, grade.penalty) == (0, 1)


def test_late_without_a_time_costs_nothing_and_is_flagged():
    grade = grade_of(who=student(marked_late=True))
    assert grade.score == 6
    assert "gives no time" in grade.attention[0]
    assert not grade_of(who=student("2025-11-20 12:00", marked_late=True), policy=None).attention


def test_a_written_answer_waits_until_it_is_marked_even_with_zero():
    assert (grade_of().score, grade_of().unmarked) == (6, 2)
    assert grade_of(mark("rubric", "why", 0)).unmarked == 0


def test_the_latest_mark_stands_and_can_be_withdrawn():
    marks = [mark("rubric", "why", 1), mark("rubric", "why", 2), mark("override", "fit", 0)]
    assert grade_of(*marks).scores == {"fit": 0, "why": 2}
    assert grade_of(*marks, mark("override", "fit")).scores == {"fit": 6, "why": 2}


@pytest.mark.parametrize("status", ["missing", "unreadable", "ambiguous", "grader-error"])
def test_only_graded_work_has_a_number(status):
    result = None if status == "missing" else Result(status, "Why not.")
    grade = grade_of(mark("rubric", "why", 2), result=result)
    assert (grade.status, grade.score, grade.unmarked, grade.scores) == (status, None, None, {})


@pytest.mark.parametrize("result", [None, RESULT])
def test_an_override_of_the_whole_grade_is_final(result):
    grade = grade_of(mark("override", "", 7), who=student("2025-11-20 12:00"), result=result)
    assert (grade.status, grade.score, grade.unmarked, grade.penalty) == ("graded", 7, 0, 0)


@pytest.mark.parametrize(
    ("stale", "concern"),
    [
        (mark("rubric", "why", 1, basis=Basis("other files")), "changed since it was marked"),
        (mark("rubric", "gone", 1), "no longer has that question"),
        (mark("rubric", "why", 3), "more than that question is now worth"),
    ],
)
def test_a_mark_that_no_longer_fits_is_flagged(stale, concern):
    assert concern in grade_of(stale).attention[0]


def test_a_missing_package_is_flagged_when_marks_were_lost():
    assert "imports torch" in grade_of(result=replace(RESULT, absent=("torch",))).attention[0]


@pytest.fixture
def store(tmp_path):
    with open_store(tmp_path, create=True) as store:
        store.save_suite(SUITE)
        store.save_settings(policy=POLICY)
        store.save_students([student("2025-11-02 12:00")])
        store.save_result("s", "", RESULT, None)
        store.add_marks([mark("rubric", "why", 2, basis=basis_of(SUITE, RESULT, "why"))])
        yield store


def test_a_new_deadline_keeps_no_old_penalty_and_erases_no_mark(store):
    assert next(grades(store, SUITE)).score == 7
    store.save_settings(policy=replace(POLICY, due=datetime(2025, 11, 3)))
    grade = next(grades(store, SUITE))
    assert (grade.score, grade.attention) == (8, ())


def test_a_result_of_an_earlier_suite_does_not_count(store):
    changed = replace(SUITE, title="HW 1, mended")
    store.save_suite(changed)
    grade = next(grades(store, changed))
    assert (grade.status, grade.score) == ("grader-error", None)
    assert grade.attention == ("Grading did not finish. Run the same `grade batch` again.",)
