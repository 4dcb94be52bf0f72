"""Results, marks and the late policy, combined into grades."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from numgrade.records.grade import Grade, Mark, Policy
from numgrade.records.result import Result
from numgrade.records.submission import Student
from numgrade.records.suite import Suite
from numgrade.store import lateness
from numgrade.store.database import Store
from numgrade.store.pseudonyms import pseudonym
from numgrade.store.standing import basis_of, is_set_aside, maximums, standing, why_stale, work_hash

UNTIMED = "The LMS marks this late but gives no time, so no penalty was applied."
_PENDING = Result("grader-error", "Grading did not finish. Run the same `grade batch` again.")
_NOUNS = {
    "rubric": "mark",
    "override": "override",
    "comment": "comment",
    "choice": "choice of file",
}


def grades(
    store: Store,
    suite: Suite,
    students: Iterable[Student] | None = None,
    *,
    regrading: bool = False,
) -> Iterator[Grade]:
    """The grades of `students`, or of the whole class, one at a time.

    Work that waits to be graded has no score, unless the caller knows that a batch is
    `regrading`: then its last result is shown until the new one is in.
    """
    policy, suite_hash = store.policy(), store.suite_hash()
    ranked = any(question.leaderboard for question in suite.questions)
    secret = store.setting("secret", bytes) if ranked else None
    for student in store.students() if students is None else students:
        result, pending = None, False
        if student.submission is not None:
            result = store.result(student.submission)
            if pending := result is None or result.provenance.suite != suite_hash:
                last = store.result(student.submission, outdated_too=True) if regrading else None
                result = _trimmed(last, suite) if last else _PENDING
        grade = combine(suite, student, result, store.history(student.id), policy)
        if secret and student.submission is not None:
            grade = replace(grade, pseudonym=pseudonym(secret, student.submission))
        if pending:
            grade = replace(grade, pending=True)
        if regrading and result is _PENDING:
            grade = replace(grade, attention=student.flags)
        yield grade


def _trimmed(result: Result, suite: Suite) -> Result:
    names = {question.name for question in suite.questions}
    return replace(result, questions=tuple(q for q in result.questions if q.name in names))


def combine(
    suite: Suite,
    student: Student,
    result: Result | None,
    history: Iterable[Mark],
    policy: Policy | None,
) -> Grade:
    """An override of the whole grade is final: it applies to any status and takes no penalty.

    A stale mark counts, up to what its question is now worth, and makes the grade provisional.
    """
    marks = standing(history)
    points = _points(suite, result, marks) if marks else {}
    scores: dict[str, float | None] = {}
    if result is not None and result.status == "graded":
        scores = {question.name: question.score for question in result.questions}
        scores |= {written.name: points.get(("rubric", written.name)) for written in suite.written}
        scores = {name: points.get(("override", name), score) for name, score in scores.items()}

    final = points.get(("override", ""))
    stale = {} if result is _PENDING else _stale(suite, result, marks, points)
    concerns = [*student.flags, *_unused(suite, marks, scores)]
    if final is None:
        concerns += _about_result(result)
        if scores and student.late_without_a_time:
            concerns.append(UNTIMED)
    cleared = _cleared(result, marks)
    grade = Grade(
        student,
        result.status if result else "missing",
        result,
        suite.max_score,
        marks=marks,
        stale=stale,
        attention=(
            *dict.fromkeys(stale.values()),
            *(concern for concern in concerns if concern not in cleared),
        ),
    )
    if final is None and not scores:
        return grade

    days = lateness.days_late(student, policy) if policy else None
    unmarked = penalty = full_penalty = 0.0
    slip_days = 0
    if final is None:
        earned = sum(score or 0.0 for score in scores.values())
        unmarked = sum(w.points for w in suite.written if scores[w.name] is None)
        if policy and days:
            slip_days = min(days, policy.slip_days.get(student.id, 0))
            full_penalty = lateness.penalty(days - slip_days, policy, suite.max_score)
            penalty = min(max(earned, 0.0), full_penalty)
        final = round(earned - penalty, 6)
    return replace(
        grade,
        status="graded",
        score=final,
        unmarked=round(unmarked, 6),
        scores=scores,
        days_late=days,
        slip_days=slip_days,
        penalty=round(penalty, 6),
        full_penalty=full_penalty,
    )


def _points(
    suite: Suite, result: Result | None, marks: tuple[Mark, ...]
) -> dict[tuple[str, str], float]:
    """By kind and question."""
    most = maximums(suite)
    return {
        (mark.kind, mark.question): min(mark.points, most[mark.question])
        for mark in marks
        if mark.points is not None and mark.question in most and not is_set_aside(mark, result)
    }


def _stale(
    suite: Suite,
    result: Result | None,
    marks: tuple[Mark, ...],
    points: dict[tuple[str, str], float],
) -> dict[Mark, str]:
    """A mark that has no effect on the grade is not worth another look."""
    graded = result is not None and result.status == "graded"
    final = ("override", "") in points

    def matters(mark: Mark) -> bool:
        if mark.kind == "choice":
            return result is not None and result.main == mark.text and not final
        if mark.kind == "comment" or not mark.question:
            return mark.kind != "cleared"
        replaced = mark.kind == "rubric" and ("override", mark.question) in points
        return graded and (mark.kind, mark.question) in points and not (final or replaced)

    return {
        mark: f"The {_name(mark)} needs another look: {why}."
        for mark in filter(matters, marks)
        if (why := why_stale(mark, basis_of(suite, result, mark.question)))
    }


def _name(mark: Mark) -> str:
    if mark.line:
        return f"comment on {mark.line}"
    if mark.kind == "override" and not mark.question:
        return "override of the whole grade"
    return _NOUNS[mark.kind] + (f' for "{mark.question}"' if mark.question else "")


def _about_result(result: Result | None) -> Iterator[str]:
    if result is None:
        yield "Nothing was handed in."
        return
    if result.status != "graded":
        yield result.reason
    elif result.absent and not (result.passed or result.doubts):  # stored by version 0.1
        yield f"Lost marks and imports {', '.join(result.absent)}, which this machine lacks."
    yield from result.doubts


def _unused(
    suite: Suite, marks: tuple[Mark, ...], scores: dict[str, float | None]
) -> Iterator[str]:
    if not scores and any(mark.kind == "override" and mark.question for mark in marks):
        yield "Overrides of single questions do not count until the work is graded."
    if marks:
        for name in sorted({mark.question for mark in marks} - maximums(suite).keys()):
            yield f'A mark for "{name}" does not count: the assignment no longer has that question.'


def _cleared(result: Result | None, marks: tuple[Mark, ...]) -> set[str]:
    """A concern that a person has cleared comes back with new work."""
    cleared = [mark for mark in marks if mark.kind == "cleared"]
    work = work_hash(result.provenance.files) if result and cleared else ""
    return {mark.concern for mark in cleared if mark.basis is None or mark.basis.work == work}
