"""What a person typed, checked and turned into marks."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from numgrade.errors import InputError
from numgrade.filenames import is_code
from numgrade.records.grade import Grade, Mark
from numgrade.records.suite import Suite, Written
from numgrade.store.grades import basis

# Three digits after a comma could as well be thousands, so only a point may have them.
_NUMBER = re.compile(r"[0-9]+\.?|[0-9]*(\.[0-9]+|,[0-9]{1,2})")


def basis_of(grade: Grade) -> str:
    return basis(grade.result) if grade.result else ""


def find_mark(grade: Grade, kind: str, question: str = "") -> Mark | None:
    return next((m for m in grade.marks if (m.kind, m.question) == (kind, question)), None)


def maximums(suite: Suite) -> dict[str, float]:
    """The points of each question by name, and of the whole grade under ""."""
    return (
        {"": suite.max_score + suite.bonus_points}
        | {question.name: question.points for question in suite.questions}
        | {written.name: written.points for written in suite.written}
    )


def rubric_points(written: Written, items: Iterable[int]) -> float:
    met = set(items)
    return round(sum(item.points for n, item in enumerate(written.rubric) if n in met), 6)


def zero(grade: Grade, question: str) -> Mark:
    return Mark(grade.student.id, "rubric", question, 0.0, basis=basis_of(grade))


def by_rubric(grade: Grade, written: Written, ticked: Sequence[str], typed: str) -> Mark:
    """`ticked` holds item numbers, or "none". A question without a rubric takes `typed`."""
    _require_graded(grade)
    mark = zero(grade, written.name)
    if not written.rubric:
        return replace(mark, points=_points(typed, written.points))
    if list(ticked) == ["none"]:
        return mark
    # A zero has to be asked for, or one Enter too many would hand it to the next student.
    if not ticked:
        raise InputError("Tick the items that the answer meets, or press 0 if it meets none.")
    items = tuple(n for n in range(len(written.rubric)) if str(n) in ticked)
    if len(items) != len(ticked):
        raise InputError("The rubric has no such item. Reload the page.")
    return replace(mark, points=rubric_points(written, items), items=items)


def comment(suite: Suite, grade: Grade, question: str, text: str) -> list[Mark]:
    """No mark if the same comment stands already. Empty text withdraws the comment."""
    _maximum(suite, question)
    text = text.replace("\r\n", "\n").strip()
    mark = Mark(grade.student.id, "comment", question, text=text, basis=basis_of(grade))
    before = find_mark(grade, "comment", question)
    unchanged = replace(before, at=None) == mark if before else not text
    return [] if unchanged else [mark]


def override(suite: Suite, grade: Grade, question: str, typed: str, reason: str) -> Mark:
    points = _points(typed, _maximum(suite, question))
    if question:
        _require_graded(grade)
    if not reason.strip():
        raise InputError("Give a reason for the override.")
    return Mark(
        grade.student.id, "override", question, points, text=reason.strip(), basis=basis_of(grade)
    )


def withdrawal(grade: Grade, kind: str, question: str) -> Mark:
    """The question may be one that the assignment no longer has."""
    before = find_mark(grade, kind, question)
    if before is None:
        raise InputError("There is no such mark to withdraw. Reload the page.")
    return Mark(before.student, before.kind, question, basis=basis_of(grade))


def choice(grade: Grade, files: Iterable[str], file: str) -> Mark:
    if file not in choices(grade, files):
        raise InputError("Choose one of the files listed.")
    return Mark(grade.student.id, "choice", text=file, basis=basis_of(grade))


def choices(grade: Grade, files: Iterable[str]) -> tuple[str, ...]:
    """A settled submission has no candidates left, but the choice can still be changed."""
    if grade.result and grade.result.candidates:
        return grade.result.candidates
    return tuple(filter(is_code, files)) if find_mark(grade, "choice") else ()


def _require_graded(grade: Grade) -> None:
    if not grade.scores:
        raise InputError(
            "This student has no graded work, so a mark for one question would not count. "
            "Override the whole grade instead."
        )


def _maximum(suite: Suite, question: str) -> float:
    maximum = maximums(suite).get(question)
    if maximum is None:
        raise InputError(f'The assignment has no question "{question}". Reload the page.')
    return maximum


def _points(typed: str, maximum: float) -> float:
    if _NUMBER.fullmatch(typed.strip()):
        points = round(float(typed.replace(",", ".")), 6)
        if points <= maximum:
            return points
    raise InputError(f"Points must be a number from 0 to {maximum:g}.")
