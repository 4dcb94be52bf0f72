"""The page that is handed to one student."""

import base64
from functools import lru_cache

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from numgrade.images import image_type
from numgrade.judge.redact import redact
from numgrade.records.grade import Grade
from numgrade.records.result import Answer, QuestionResult, Result
from numgrade.records.submission import Student
from numgrade.records.suite import Suite
from numgrade.report.account import State, for_student
from numgrade.report.html import macros, template
from numgrade.report.marking import (
    STATUS_TITLES,
    WrittenAccount,
    adjustments,
    staff_remarks,
    written_account,
)
from numgrade.report.plot import figure, looks_right
from numgrade.report.progress import progress
from numgrade.report.wording import decimal, one_line, visible


def feedback_html(suite: Suite, grade: Grade, *, local: bool = False) -> str:
    """One self-contained page, redacted here whatever it is given.

    Pass the full suite where there is one: only it has the rubric's texts. Its hidden cases are
    never read. With `local`, the page reports a run of the public cases and not a grade.
    """
    return Feedback(suite).page(student_part(grade), local=local)


def student_part(grade: Grade) -> Grade:
    """All of a grade that its student may see."""
    return replace(
        grade,
        student=Student(grade.student.id, grade.student.name),
        result=grade.result and redact(grade.result),
        attention=(),
    )


class _Card(Struct, frozen=True):
    """One question's share of a page."""

    segment: Markup
    """Its part of the bar at the top."""
    section: Markup


class Feedback:
    """Makes many pages of one suite. Students with the same outcome share its rendering."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._questions = {question.name: question for question in suite.questions}
        self._question = lru_cache(maxsize=256)(self._question_card)
        self._written = lru_cache(maxsize=16)(_written_card)

    def page(self, grade: Grade, *, local: bool = False) -> str:
        """`grade` is a `student_part`."""
        suite, student, result = self._suite, grade.student, grade.result or Result("missing")
        staff = staff_remarks(grade)
        cards = [
            self._question(self._canonical(q), grade.scores[q.name], staff.get(q.name, ()))
            for q in result.questions
        ]
        max_score, remarks = grade.max_score, tuple(adjustments(grade))
        if local and result.status == "graded":
            run = progress(suite, result)
            max_score, remarks = run.points, (run.headline, *run.remarks, *run.warnings)
        elif result.status == "graded":
            for w in suite.written:
                image = result.answers.get(w.name, Answer()).image
                account = written_account(w, grade)
                cards.append(self._written(w.prompt, account, image, staff.get(w.name, ())))
        byline = ("Public cases" if local else student.name, student.id, result.main)
        return template("feedback.html").render(
            title=suite.title,
            byline=one_line(" · ".join(dict.fromkeys(filter(None, byline)))),
            score=decimal(grade.score or 0),
            max_score=decimal(max_score),
            problem="" if grade.status == "graded" else STATUS_TITLES[grade.status],
            reason=visible(result.reason),
            remarks=remarks,
            staff=staff.get("", ()),
            notes=[visible(str(note)) for note in result.notes],
            cards=cards,
        )

    def _canonical(self, result: QuestionResult) -> QuestionResult:
        """Right curves differ in their last digits, which should not cost a drawing each."""
        plot = self._questions[result.name].plot
        if plot and result.curve and looks_right(plot, result.curve):
            return replace(result, curve=plot.expected)
        return result

    def _question_card(self, result: QuestionResult, score: float, staff: tuple[str, ...]) -> _Card:
        question = self._questions[result.name]
        account = for_student(question, result)
        state = account.state if score == account.score else _state(score, account.points)
        picture = figure(question.plot, result.curve) if question.plot and result.curve else ""
        cards = macros("cards.html")
        return _Card(
            cards.segment(account, state, score),
            cards.question(account, state, score, staff, picture),
        )


def _written_card(
    prompt: str, account: WrittenAccount, image: bytes, staff: tuple[str, ...]
) -> _Card:
    encoded = base64.b64encode(image).decode()
    address = f"data:{image_type(image)};base64,{encoded}" if image else ""
    state, cards = _state(account.score, account.points), macros("cards.html")
    return _Card(
        cards.segment(account, state, account.score),
        cards.written(account, state, staff, prompt, address),
    )


def _state(score: float | None, points: float) -> State:
    if score is None:
        return "todo"
    return "passed" if score >= points else "partial" if score > 0 else "failed"
