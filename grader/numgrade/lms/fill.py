"""Deciding what goes into each row of a grade sheet."""

import re
from collections.abc import Sequence

from msgspec import Struct

from numgrade.errors import InputError
from numgrade.lms import headings, ids
from numgrade.lms.column import Column, parse_number
from numgrade.lms.matching import groups_of, label, match, members_of, nobody_matches
from numgrade.lms.sheet import Identity, Person, Sheet
from numgrade.lms.worksheet import is_locked
from numgrade.records.grade import Grade
from numgrade.records.submission import Student

# What the systems show in a cell that waits for a grade.
_WAITING = ("", "needsgrading", "needsmarking", "inprogress")
# Blackboard's "Needs Grading(8.00)", in any language: a new attempt, and an earlier one's grade.
_EARLIER_GRADE = re.compile(r"[^\d()]+\((?P<grade>\d[\d.,]*)\)")
_GROUP = "Is a group. Its members get the grade when `grade batch` has --roster."
_STATUSES = {
    "missing": "Handed nothing in.",
    "unreadable": "The work is unreadable.",
    "ambiguous": "The work is ambiguous.",
    "grader-error": "The grader failed.",
}


class Remark(Struct, frozen=True):
    who: str
    text: str


class Filled(Struct, frozen=True):
    data: bytes
    """The whole sheet."""
    exported: list[Grade]
    held: list[Remark]
    """Those whose cell was left as it was, and why."""
    warnings: list[Remark]
    """About grades that were exported."""


def scale_factor(sheet: Sheet, column: Column, max_score: float, scale: bool | None) -> float:
    """What to multiply scores by. `scale` is None unless the user gave --scale or --no-scale."""
    if scale and not (column.maximum and max_score):
        raise InputError(f'Cannot scale: {sheet.name} gives no maximum for "{column.heading}".')
    if column.maximum is None or scale is False or abs(column.maximum - max_score) < 0.005:
        return 1.0
    if scale is None:
        raise InputError(
            f'{sheet.name}: "{column.heading}" is out of {column.maximum:g}, but the assignment '
            f"is out of {max_score:g}. Mend the maximum in the LMS and download the sheet again, "
            "or pass --scale to convert the scores or --no-scale to write them as they are."
        )
    return column.maximum / max_score


def fill(
    sheet: Sheet,
    column: Column,
    grades: Sequence[Grade],
    kind: str,
    *,
    factor: float = 1.0,
    include_unmarked: bool = False,
) -> Filled:
    """The sheet with the grades in one column. `kind` is what the download was recognised as."""
    claims, held = _claims(sheet, grades, kind)
    locks = sheet.columns.get(headings.CHANGEABLE)
    values: dict[int, str] = {}
    exported: dict[str, Grade] = {}
    warnings: list[Remark] = []
    for person in sheet.people:
        theirs = claims.get(person.identity, [])
        who = label(theirs[0].student) if theirs else _label_of(person)
        cell = person.row.cell(column.index)
        earlier = _EARLIER_GRADE.fullmatch(cell)
        old = earlier["grade"] if earlier and _is_waiting(cell, column) else cell
        locked = is_locked(person.row.cell(locks))
        if reason := _reason(theirs, old, locked, include_unmarked):
            held.append(Remark(who, reason))
            continue
        (grade,) = theirs
        new = column.spell((grade.score or 0.0) * factor)
        if parse_number(new) != parse_number(cell):
            values[person.row.line] = new
        exported[grade.student.id] = grade
        warnings += (Remark(who, text) for text in _warnings(grade, old, new, column))
    data = sheet.grid.with_cells(column.index, values)
    return Filled(data, list(exported.values()), held, warnings)


def _is_waiting(cell: str, column: Column) -> bool:
    words = ids.squashed(cell.partition("(")[0])
    return words in _WAITING or bool(headings.BLACKBOARD_GRADES.fullmatch(column.heading))


def _label_of(person: Person) -> str:
    return label(Student(next(iter(person.ids.values())), person.name))


def _claims(
    sheet: Sheet, grades: Sequence[Grade], kind: str
) -> tuple[dict[Identity, list[Grade]], list[Remark]]:
    """The grades that belong in each person's row, and the students who have no row."""
    students = [grade.student for grade in grades]
    groups = groups_of(sheet)
    claims: dict[Identity, list[Grade]] = {}
    lost = []
    for grade, hit in zip(grades, match(students, sheet), strict=True):
        if members_of(grade.student, hit, groups, sheet):
            reason = _GROUP
        elif hit.people:
            claims.setdefault(hit.people[0].identity, []).append(grade)
            continue
        elif grade.status == "missing":
            continue
        else:
            reason = hit.doubt or f"Is not on {sheet.name}."
        lost.append(Remark(label(grade.student), reason))
    if not claims and any(remark.text == _GROUP for remark in lost):
        raise InputError(
            f"The work is by groups. Run `grade batch` again with --roster {sheet.name}, which "
            "says who is in each."
        )
    if not claims:
        raise nobody_matches(kind, students, sheet)
    # Someone listed as missing under one id may have handed in later under another.
    present = {who: [g for g in theirs if g.status != "missing"] for who, theirs in claims.items()}
    return {who: present[who] or theirs[:1] for who, theirs in claims.items()}, lost


def _reason(grades: list[Grade], old: str, locked: bool, include_unmarked: bool) -> str:
    """Why a row stays as it is; empty if it can be filled."""
    if parse_number(old) is None and ids.squashed(old) not in _WAITING:
        return f'The sheet has "{old[:40]}".'
    if not grades:
        return "No work was found under any of their ids."
    if len(grades) > 1:
        names = " and ".join(grade.student.id for grade in grades)
        return f"The work of both {names} belongs in this row. Enter the right grade by hand."
    (grade,) = grades
    if grade.pending:
        return "Is not graded yet. Let `grade batch` finish, or run it again."
    if grade.provisional:
        reasons = " ".join(why for mark, why in grade.stale.items() if mark.kind != "comment")
        return f"{reasons} Settle that in `grade review`."
    if grade.status != "graded":
        return f"{_STATUSES[grade.status]} {grade.result.reason if grade.result else ''}".strip()
    if locked:
        return "The grade is locked in Moodle."
    if grade.unmarked and not include_unmarked:
        return "Has unmarked answers. Mark them with `grade review`, or pass --include-unmarked."
    return ""


def _warnings(grade: Grade, old: str, new: str, column: Column) -> list[str]:
    warnings = list(grade.attention)
    if parse_number(old) not in (None, parse_number(new)):
        warnings.append(f"The sheet had {old}, which is now {new}.")
    if grade.unmarked:
        warnings.append("Unmarked answers count as 0.")
    if column.maximum is not None and (parse_number(new) or 0.0) > column.maximum:
        warnings.append("The grade is above the column's maximum, so the LMS may cap or skip it.")
    return warnings
