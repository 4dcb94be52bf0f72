"""A student's whole feedback as plain text, for an LMS that cannot show the page."""

from collections.abc import Iterator

from numgrade.records.grade import Grade
from numgrade.records.suite import Suite
from numgrade.report.marking import adjustments, line_comments, staff_comments, written_account
from numgrade.report.text import notes_text, question_text
from numgrade.report.wording import counted, decimal, one_line, visible


def feedback_lines(suite: Suite, grade: Grade) -> Iterator[str]:
    staff = staff_comments(grade)
    yield f"Feedback on {suite.title}: {decimal(grade.score or 0)} of {decimal(grade.max_score)}"
    yield from (*adjustments(grade), *staff.get("", ()))
    for line, mark in line_comments(grade):
        yield f"\n{one_line(str(line))}: {one_line(line.text).strip()}\n{visible(mark.text)}"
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
        for item, met in account.rubric:
            yield f"{'Met' if met else 'Missed'}: {item.text} ({counted(item.points, 'point')})"
        yield from staff.get(written.name, ())
