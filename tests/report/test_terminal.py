from importlib import metadata

import click
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from numgrade.records.result import Answer, Note, Provenance, Result
from numgrade.report.terminal import print_result


@pytest.fixture
def printed(course):
    def run(result, color=False, **suite_fields):
        suite = replace(course.suite.public(), **suite_fields)
        command = click.command()(lambda: print_result(suite, result))
        return CliRunner().invoke(command, color=color, catch_exceptions=False).output

    return run


def test_a_clean_run_says_what_is_still_to_come(course, printed):
    assert printed(course.result(cases=2)).splitlines() == [
        "Straight lines (lines.py)",
        "",
        "PASS  slope     2 / 2     2 of 2 cases passed",
        "PASS  fit       2 / 2     2 of 2 cases passed",
        "",
        "4 of 4 public cases passed: 4 of 4 points.",
        "2 hidden cases, worth 2 more points, will be run after you hand in.",
        "Written answers still blank: why.",
    ]


def test_an_answered_written_question_is_not_called_blank(course, printed):
    assert "blank" not in printed(course.result(cases=2, answers={"why": Answer("Because.")}))


def test_only_the_first_failing_case_is_shown_in_full(course, printed):
    outcome = course.outcome("slope", ("error", "error"), {"message": "ValueError: no"})
    text = printed(course.result(outcome, cases=2))
    assert "[1, 2]" in text
    assert "[7, 9]" not in text
    assert "large: error. ValueError: no\n" in text


def test_a_long_message_is_cut_to_fit_its_line(course, printed):
    outcome = course.outcome("slope", ("error", "error"), {"message": "x" * 500})
    assert f"large: error. {'x' * 100}...\n" in printed(course.result(outcome, cases=2))


def test_a_narrow_terminal_gets_whole_numbers_under_their_label(course, capsys, monkeypatch):
    numbers = ["-0.1234567,"] * 12
    case = {key: " ".join([key, *numbers]) for key in ("message", "diagnosis", "returned")}
    outcome = course.outcome("slope", ("wrong answer", "passed"), case, hint="Think again. " * 9)
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    print_result(course.suite.public(), course.result(outcome, cases=2))
    body = [line for line in click.unstyle(capsys.readouterr().out).splitlines() if line[:1] == " "]
    assert max(map(len, body)) <= 60
    assert " ".join(body).split().count(numbers[0]) == 36
    assert body[-1].startswith(" " * 18 + numbers[0])


def test_a_question_not_begun_takes_one_line(course, printed):
    outcome = course.outcome("slope", ("not implemented",) * 2, {"message": "Write it."})
    lines = printed(course.result(outcome, cases=2)).splitlines()
    assert [line[:4] for line in lines[2:4]] == ["TODO", "PASS"]


def test_the_helper_is_named_as_the_one_to_fix_first(course, printed):
    slope = course.outcome("slope", ("error",) * 2)
    fit = course.outcome("fit", ("error",) * 2, failed_helpers=("slope",))
    assert "Fix slope first: fit builds on it." in printed(course.result(slope, fit))


def test_totals_count_only_the_questions_that_were_run(course, printed):
    result = course.result(cases=2)
    text = printed(replace(result, questions=result.questions[1:]))
    assert "2 of 2 points.\n1 hidden case, worth 1 more point," in text
    assert "slope" not in text


def test_control_characters_in_student_text_are_shown_and_not_obeyed(course, printed):
    nasty = "\x1b[2J\x9b1m\r\x08\u202e[bold]"
    case = dict.fromkeys(("message", "returned", "traceback", "output"), nasty)
    result = course.result(course.outcome("fit", ("error",) * 2, case), notes=(Note(nasty, nasty),))
    text = printed(replace(result, main=nasty), color=True)
    assert "\x1b[31m" in text
    assert click.unstyle(text).count(r"\x1b[2J\x9b1m\r\x08\u202e[bold]") == 8
    assert click.unstyle(text).replace("\n", "").isprintable()


@pytest.mark.parametrize(("version", "warned"), [("1.26.4", True), ("2.3.0", False)])
def test_only_another_major_version_is_warned_of(course, printed, version, warned):
    result = course.result(cases=2, provenance=Provenance(libraries={"numpy": version}))
    assert (f"You have NumPy {version}" in printed(result, versions={"numpy": "2.1.0"})) == warned


def test_the_installed_version_counts_where_the_result_records_none(course, printed):
    text = printed(course.result(cases=2), versions={"scipy": "99.0"})
    assert f"You have SciPy {metadata.version('scipy')}, but" in text


def test_unreadable_work_gets_its_reason_and_no_score(printed):
    text = printed(Result("unreadable", "lines.ipynb is empty."))
    assert "lines.ipynb is empty." in text
    assert "points" not in text
