"""One student's grade as HTML. The feedback page, the class report and `grade review` share it."""

import base64
from functools import lru_cache

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from numgrade.images import image_type
from numgrade.records.grade import Grade
from numgrade.records.result import Answer, QuestionResult
from numgrade.records.suite import Suite
from numgrade.report.account import State, for_staff, for_student
from numgrade.report.html import macros
from numgrade.report.marking import (
    WrittenAccount,
    adjustments,
    line_comments,
    staff_comments,
    written_account,
)
from numgrade.report.plot import drawing, looks_right


class Card(Struct, frozen=True):
    """One question's share of a page."""

    name: str
    state: State
    segment: Markup
    """Its part of the bar at the top of the feedback."""
    section: Markup


class Cards:
    """Draws many students of one suite. Those with the same outcome share its drawing."""

    def __init__(self, suite: Suite, *, staff: bool, pictures: bool = True) -> None:
        """With `staff`, hidden cases are shown in full."""
        self._suite, self._staff, self._pictures = suite, staff, pictures
        self._questions = {question.name: question for question in suite.questions}
        self._question = lru_cache(maxsize=256)(self._question_card)
        self._written = lru_cache(maxsize=16)(self._written_card)

    def overview(self, grade: Grade, remarks: tuple[str, ...] | None = None) -> Markup:
        """What is about no one question. `remarks` take the place of the grade's `adjustments`."""
        parts = (
            tuple(adjustments(grade)) if remarks is None else remarks,
            staff_comments(grade).get("", ()),
            line_comments(grade),
            grade.result.notes if grade.result else (),
        )
        return Markup(macros("cards.html").overview(*parts, self._staff) if any(parts) else "")

    def questions(self, grade: Grade) -> list[Card]:
        comments = staff_comments(grade)
        return [
            self._question(self._canonical(q), grade.scores[q.name], comments.get(q.name, ()))
            for q in (grade.result.questions if grade.result else ())
        ]

    def written(self, grade: Grade) -> list[Card]:
        if grade.result is None or grade.result.status != "graded":
            return []
        comments, answers = staff_comments(grade), grade.result.answers
        return [
            self._written(
                "" if self._staff else written.prompt,
                written_account(written, grade),
                answers.get(written.name, Answer()).image if self._pictures else b"",
                comments.get(written.name, ()),
            )
            for written in self._suite.written
        ]

    def _canonical(self, result: QuestionResult) -> QuestionResult:
        """Right curves differ in their last digits, which should not cost a drawing each."""
        plot = self._questions[result.name].plot
        if result.curve and not (plot and self._pictures):
            return replace(result, curve=None)
        if plot and result.curve and looks_right(plot, result.curve):
            return replace(result, curve=plot.expected)
        return result

    def _question_card(
        self, result: QuestionResult, score: float, comments: tuple[str, ...]
    ) -> Card:
        question = self._questions[result.name]
        account = (for_staff if self._staff else for_student)(question, result)
        state = account.state if score == account.score else state_of(score, account.points)
        state = "todo" if account.form_only and state == "passed" else state
        plot = drawing(question.plot, result.curve) if question.plot and result.curve else ""
        draw = macros("cards.html")
        segment = "" if self._staff else draw.segment(account, state, score)
        section = draw.question(account, state, score, comments, plot)
        return Card(account.name, state, Markup(segment), section)

    def _written_card(
        self, prompt: str, account: WrittenAccount, image: bytes, comments: tuple[str, ...]
    ) -> Card:
        encoded = base64.b64encode(image).decode()
        address = f"data:{image_type(image)};base64,{encoded}" if image_type(image) else ""
        state, draw = state_of(account.score, account.points), macros("cards.html")
        segment = "" if self._staff else draw.segment(account, state, account.score)
        section = draw.written(account, state, comments, prompt, address)
        return Card(account.name, state, Markup(segment), section)


def state_of(score: float | None, points: float) -> State:
    if score is None:
        return "todo"
    return "passed" if score >= points else "partial" if score > 0 else "failed"
