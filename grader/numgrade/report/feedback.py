"""The page that is handed to one student."""

from msgspec.structs import replace

from numgrade.judge.redact import redact
from numgrade.records.grade import Grade, Mark
from numgrade.records.result import Result, Status
from numgrade.records.submission import Student
from numgrade.records.suite import Suite
from numgrade.report.cards import Cards
from numgrade.report.html import template
from numgrade.report.marking import STATUS_TITLES
from numgrade.report.progress import progress
from numgrade.report.wording import decimal, one_line, visible

# After hand-in, the reasons for these statuses are instructions to the staff.
_REASONS: dict[Status, str] = {
    "ambiguous": "More than one file or attempt could be your answer. This is not a zero: the "
    "course staff will choose. Tell them which one you meant.",
    "missing": "If you did hand in work, tell the course staff.",
}


def feedback_html(suite: Suite, grade: Grade, *, local: bool = False) -> str:
    """One self-contained page, redacted here whatever it is given.

    Pass the full suite where there is one. Its hidden cases are never read. With `local`, the page
    reports a run of the public cases and not a grade.
    """
    return Feedback(suite).page(student_part(grade), local=local)


def student_part(grade: Grade) -> Grade:
    """All of a grade that its student may see."""

    def unsigned(mark: Mark) -> Mark:
        return replace(mark, marker="", origin="", at=None)

    return replace(
        grade,
        student=Student(grade.student.id, grade.student.name),
        result=grade.result and redact(grade.result),
        marks=tuple(unsigned(mark) for mark in grade.marks if mark.kind != "cleared"),
        stale={unsigned(mark): "" for mark in grade.stale},
        attention=(),
    )


class Feedback:
    """Makes many pages of one suite."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._cards = Cards(suite, staff=False)

    def page(self, grade: Grade, *, local: bool = False) -> str:
        """`grade` is a `student_part`."""
        suite, student, result = self._suite, grade.student, grade.result or Result("missing")
        cards, max_score, remarks = self._cards.questions(grade), grade.max_score, None
        if not local:
            cards += self._cards.written(grade)
        elif result.status == "graded":
            run = progress(suite, result)
            max_score, remarks = run.points, (run.headline, *run.remarks, *run.warnings)
        main = "" if suite.interface.files else result.main
        byline = ("Public cases" if local else student.name, student.id, main)
        return template("feedback.html").render(
            title=suite.title,
            byline=one_line(" · ".join(dict.fromkeys(filter(None, byline)))),
            score=decimal(grade.score or 0),
            max_score=decimal(max_score),
            problem="" if grade.status == "graded" else STATUS_TITLES[grade.status],
            reason=visible(result.reason if local else _REASONS.get(result.status, result.reason)),
            overview=self._cards.overview(grade, remarks),
            cards=cards,
        )
