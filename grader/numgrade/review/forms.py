"""What a person typed, checked and turned into marks."""

import hashlib
import re
from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import replace

from numgrade.errors import InputError
from numgrade.filenames import is_code
from numgrade.records.grade import CodeLine, Grade, Mark, MarkKind
from numgrade.records.suite import Suite, Written
from numgrade.store.standing import basis_of, maximums, other_work, rubric_points, ticks

# Three digits after a comma could as well be thousands, so only a point may have them.
_NUMBER = re.compile(r"[0-9]+\.?|[0-9]*(\.[0-9]+|,[0-9]{1,2})")


class StalePage(InputError):
    """A form was filled in for something that has changed since."""


def blank_mark(suite: Suite, grade: Grade, kind: MarkKind, question: str = "") -> Mark:
    """A mark that says nothing yet, based on what is there now."""
    return Mark(grade.student.id, kind, question, basis=basis_of(suite, grade.result, question))


def zero(suite: Suite, grade: Grade, question: str) -> Mark:
    return replace(blank_mark(suite, grade, "rubric", question), points=0.0)


def by_rubric(
    suite: Suite, grade: Grade, written: Written, ticked: Sequence[str], typed: str
) -> Mark:
    """A mark for a written answer. `ticked` holds item numbers, or "none".

    A question without a rubric gets the points that were `typed`.
    """
    _require_graded(grade)
    mark = zero(suite, grade, written.name)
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
    return replace(mark, points=rubric_points(written.rubric, items), items=items)


def carried_over(suite: Suite, grade: Grade, written: Written) -> Mark | None:
    """A stale mark at today's points, if only they or the rubric changed and no tick is lost."""
    mark, fresh = grade.mark("rubric", written.name), zero(suite, grade, written.name)
    if not (mark and mark.basis and fresh.basis) or other_work(mark, fresh.basis):
        return None
    items = ticks(mark, written)
    if not written.rubric and mark.basis.out_of:
        points = round((mark.points or 0) * written.points / mark.basis.out_of, 2)
    elif mark.basis.rubric and len(items) == len(mark.items):
        points = rubric_points(written.rubric, items)
    else:
        return None
    return replace(fresh, points=min(points, written.points), items=items, marker=mark.marker)


def comment(
    suite: Suite, grade: Grade, question: str, text: str, line: CodeLine | None = None
) -> list[Mark]:
    """The mark for a comment, or none if it stands already. Empty text withdraws it."""
    _maximum(suite, question)
    text = text.replace("\r\n", "\n").strip()
    mark = replace(blank_mark(suite, grade, "comment", question), text=text, line=line)
    before = next((other for other in grade.marks if other.subject == mark.subject), None)
    unchanged = before.text == text and before not in grade.stale if before else not text
    return [] if unchanged else [mark]


def override(suite: Suite, grade: Grade, question: str, typed: str, reason: str) -> Mark:
    points = _points(typed, _maximum(suite, question))
    if question:
        _require_graded(grade)
    if not reason.strip():
        raise InputError("Give a reason for the override.")
    mark = blank_mark(suite, grade, "override", question)
    return replace(mark, points=points, text=reason.strip())


def clearing(suite: Suite, grade: Grade, concern: str) -> Mark:
    return replace(blank_mark(suite, grade, "cleared"), concern=concern, text="Looked at.")


def handle(mark: Mark) -> str:
    """The short name by which a form refers to a standing mark."""
    return digest(mark.subject)


def digest(value: object) -> str:
    """A short name for a value. The value itself might not come back from a form unchanged."""
    return hashlib.sha256(msgspec.msgpack.encode(value)).hexdigest()[:16]


def named_mark(grade: Grade, name: str) -> Mark:
    mark = next((mark for mark in grade.marks if handle(mark) == name), None)
    if mark is None:
        raise StalePage("That has been withdrawn since this page was opened.")
    return mark


def withdrawal(suite: Suite, grade: Grade, mark: Mark) -> Mark:
    """A mark that withdraws `mark`, even if the assignment no longer has its question."""
    blank = blank_mark(suite, grade, mark.kind, mark.question)
    return replace(blank, line=mark.line, concern=mark.concern)


def confirmation(suite: Suite, grade: Grade, mark: Mark) -> Mark:
    """A stale mark, given again for what is there now."""
    if mark.kind == "rubric":
        raise InputError("Mark the answer again instead.")
    if (mark.points or 0) > (maximum := _maximum(suite, mark.question)):
        raise InputError(f"That is now worth {maximum:g} at most. Give a new override instead.")
    return replace(withdrawal(suite, grade, mark), points=mark.points, text=mark.text)


def choice(suite: Suite, grade: Grade, files: Iterable[str], file: str) -> Mark:
    if file not in choices(grade, files):
        raise InputError("Choose one of the files listed.")
    return replace(blank_mark(suite, grade, "choice"), text=file)


def choices(grade: Grade, files: Iterable[str]) -> tuple[str, ...]:
    """The files that a marker may choose to have graded, also to change an earlier choice."""
    if grade.result and grade.result.candidates:
        return grade.result.candidates
    return tuple(filter(is_code, files)) if grade.mark("choice") else ()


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
