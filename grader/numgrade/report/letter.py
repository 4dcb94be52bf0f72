"""A student's whole feedback as plain text, for an LMS that cannot show the page."""

from collections.abc import Iterator

from numgrade.records.grade import Grade
from numgrade.records.suite import Suite
from numgrade.report.marking import adjustments, staff_remarks, written_account
from numgrade.report.text import notes_text, question_text
from numgrade.report.wording import decimal


def feedback_lines(suite: Suite, grade: Grade) -> Iterator[str]:
    staff = staff_remarks(grade)
    yield f"Feedback on {suite.title}: {decimal(grade.score or 0)} of {decimal(grade.max_score)}"
    yield from (*adjustments(grade), *staff.get("", ()))
    if grade.result is None or grade.result.status != "graded":
        return
    if grade.result.notes:
        yield notes_text(grade.result.notes)
    for question, result in zip(suite.questions, grade.result.questions, strict=True):
        yield f"\n{question_text(question, result)}"
        yield f"Score: {decimal(grade.scores[question.name] or 0)} of {decimal(question.points)}"
        yield from staff.get(question.name, ())
    for written in suite.written:
        account = written_account(written, grade)
        yield f"\n{written.name}: {account.headline}"
        yield f"Score: {decimal(account.score or 0)} of {decimal(written.points)}"
        yield from (*account.met, *staff.get(written.name, ()))
