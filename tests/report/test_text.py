import pytest
from msgspec.structs import replace

from numgrade.records.result import Note
from numgrade.report.text import notes_text, question_text

WRONG = ("wrong answer", "passed", "wrong answer")


@pytest.fixture
def slope(course):
    return course.suite.questions[0]


def test_a_failing_public_case_is_given_in_full_and_a_hidden_one_by_kind(course, slope):
    case = {
        "diagnosis": "The sign is flipped.",
        "message": "Element 1 is -4, expected 4.",
        "returned": "[-2,\n -4]",
        "output": "debugging\n",
    }
    outcome = course.outcome("slope", WRONG, case, hint="Divide by the run.")
    assert question_text(slope, outcome).splitlines() == [
        "slope: 1 of 3 cases passed",
        "Hint: Divide by the run.",
        "small: wrong answer. The sign is flipped.",
        "  Element 1 is -4, expected 4.",
        "  Call      slope(x)",
        "    x =     [1, 2]",
        "  Expected  twice [1, 2]",
        "  Returned  [-2,",
        "             -4]",
        "  Printed   debugging",
        "large: passed",
        "hidden case 1: wrong answer. The sign is flipped.",
    ]


def test_a_part_of_the_cases_is_shown_with_the_right_inputs(course, slope):
    outcome = course.outcome("slope", ("passed", "error"))
    assert "[7, 9]" in question_text(slope, replace(outcome, cases=outcome.cases[1:]))


def test_a_hidden_case_named_like_its_public_label_stays_hidden(course, slope):
    question = replace(slope, cases=(replace(slope.cases[2], name="hidden case 1"),))
    outcome = course.outcome("slope", WRONG)
    assert "SECRET" not in question_text(question, replace(outcome, cases=outcome.cases[2:]))


def test_hidden_cases_that_end_alike_share_a_line(course, slope):
    outcome = course.outcome("slope", WRONG)
    wrong = outcome.cases[2]
    cases = (wrong, replace(wrong, diagnosis="It is transposed."), wrong)
    assert question_text(slope, replace(outcome, cases=cases)).splitlines()[1:] == [
        "hidden cases 1 and 3: wrong answer.",
        "hidden case 2: wrong answer. It is transposed.",
    ]


def test_a_cause_that_stops_every_case_is_told_once(course, slope):
    outcome = course.outcome("slope", ("not defined",) * 3, {"message": "Is slop meant?"})
    assert question_text(slope, outcome) == "slope: not defined\nIs slop meant?"


def test_follow_through_is_told_only_where_it_happened(course, slope):
    outcome = course.outcome("slope", WRONG, failed_helpers=("rise",))
    retried = replace(
        outcome, cases=tuple(replace(c, followed_through=True) for c in outcome.cases)
    )
    assert "tried again with a correct rise" in question_text(slope, retried)
    assert "rise, which also failed" in question_text(slope, outcome)


@pytest.mark.parametrize(
    ("keep", "cost"), [(False, "only what it returns is graded"), (True, "forbids")]
)
def test_a_changed_input_is_reported_once_with_its_cost(course, slope, keep, cost):
    outcome = course.outcome("slope", WRONG, {"changed": ("x",), "returned": "None"})
    text = question_text(replace(slope, keep_inputs=keep), outcome)
    assert text.count("changed x in place") == 1
    assert cost in text


def test_a_changed_input_is_not_reported_beside_a_wrong_value(course, slope):
    outcome = course.outcome("slope", WRONG, {"changed": ("x",), "returned": "[3, 4]"})
    assert "in place" not in question_text(slope, outcome)


def test_all_or_nothing_explains_why_passed_cases_earned_nothing(course, slope):
    text = question_text(replace(slope, all_or_nothing=True), course.outcome("slope", WRONG))
    assert "only when every case passes" in text


def test_notes_give_file_and_line_and_stay_on_one_line_each():
    notes = [Note("Skipped\na magic.", "a.ipynb, cell 2", 3), Note("Guessed.", "\x1b[2Jb.py")]
    assert notes_text(notes).splitlines() == [
        "- a.ipynb, cell 2, line 3: Skipped a magic.",
        r"- \x1b[2Jb.py: Guessed.",
    ]
