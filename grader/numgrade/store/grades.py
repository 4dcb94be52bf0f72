"""Results, marks and the late policy, combined into grades."""

import hashlib
import math
from collections.abc import Iterable, Iterator

from numgrade.records.grade import Grade, Mark, Policy
from numgrade.records.result import Result
from numgrade.records.submission import Student
from numgrade.records.suite import Suite
from numgrade.store import lateness
from numgrade.store.database import Store

_PENDING = Result("grader-error", "Grading did not finish. Run the same `grade batch` again.")


def grades(
    store: Store, suite: Suite, students: Iterable[Student] | None = None
) -> Iterator[Grade]:
    """The grades of `students`, or of the whole class, one at a time."""
    policy, suite_hash = store.policy(), store.suite_hash()
    for student in store.students() if students is None else students:
        result = None
        if student.submission is not None:
            result = store.result(student.submission)
            if result is None or result.provenance.suite != suite_hash:
                result = _PENDING
        yield combine(suite, student, result, store.history(student.id), policy)


def basis(result: Result) -> str:
    """What `Mark.basis` holds."""
    return hashlib.sha256("".join(sorted(result.provenance.files.values())).encode()).hexdigest()


def standing(history: Iterable[Mark]) -> tuple[Mark, ...]:
    latest = {(mark.kind, mark.question): mark for mark in history}
    return tuple(
        mark
        for mark in latest.values()
        if (mark.points is not None if mark.kind in ("rubric", "override") else mark.text)
    )


def combine(
    suite: Suite,
    student: Student,
    result: Result | None,
    history: Iterable[Mark],
    policy: Policy | None,
) -> Grade:
    """An override of the whole grade is final: it applies to any status and takes no penalty."""
    marks = standing(history)
    points = {(mark.kind, mark.question): mark.points for mark in marks}
    attention = (*student.flags, *_concerns(suite, result, marks))
    scores: dict[str, float | None] = {}
    if result is not None and result.status == "graded":
        scores = {question.name: question.score for question in result.questions}
        scores |= {written.name: points.get(("rubric", written.name)) for written in suite.written}
        scores = {name: points.get(("override", name), score) for name, score in scores.items()}

    final = points.get(("override", ""))
    if final is None and not scores:
        status = result.status if result else "missing"
        return Grade(student, status, result, suite.max_score, marks=marks, attention=attention)

    days = lateness.days_late(student, policy) if policy else None
    unmarked = penalty = 0.0
    if final is None:
        earned = sum(score or 0.0 for score in scores.values())
        unmarked = sum(w.points for w in suite.written if scores[w.name] is None)
        if policy and days:
            penalty = min(max(earned, 0.0), lateness.penalty(days, policy, suite.max_score))
        if student.late_without_a_time:
            attention += ("The LMS marks this late but gives no time, so no penalty was applied.",)
        final = round(earned - penalty, 6)
    return Grade(
        student,
        "graded",
        result,
        suite.max_score,
        score=final,
        unmarked=round(unmarked, 6),
        scores=scores,
        days_late=days,
        penalty=round(penalty, 6),
        marks=marks,
        attention=attention,
    )


def _concerns(suite: Suite, result: Result | None, marks: tuple[Mark, ...]) -> Iterator[str]:
    if result is None:
        return
    if result.status != "graded":
        yield result.reason
        if any(mark.kind == "override" and mark.question for mark in marks):
            yield "Overrides of single questions do not count until the work is graded."
    elif result.absent and not result.passed:
        yield f"Lost marks and imports {', '.join(result.absent)}, which this machine lacks."
    yield from result.doubts
    if result is not _PENDING and any(m.basis and m.basis != basis(result) for m in marks):
        yield "The work has changed since it was marked."
    names = {"", *(q.name for q in suite.questions), *(w.name for w in suite.written)}
    for name in sorted({mark.question for mark in marks} - names):
        yield f'A mark for "{name}" does not count: the assignment no longer has that question.'
    worth = {written.name: written.points for written in suite.written}
    for mark in marks:
        if mark.kind == "rubric" and (mark.points or 0) > worth.get(mark.question, math.inf) + 1e-9:
            yield f'The mark for "{mark.question}" is more than that question is now worth.'
