"""The course's rules: where slip days go, what each assignment counts as, and the total."""

from datetime import datetime
from statistics import fmean

from msgspec import Struct
from msgspec.structs import replace

from numgrade.course.members import Member
from numgrade.course.sources import GradedFolder
from numgrade.course.spec import CourseSpec
from numgrade.records.grade import Grade
from numgrade.records.submission import Student
from numgrade.report.wording import counted, decimal, listed

EXCUSED, MISSING = "excused", "missing"
TO_COME = ("not yet due", "not yet graded")
_SLUMP = 25
"""Percentage points by which the last two scores may fall below the earlier ones unremarked."""


class Score(Struct, frozen=True):
    """One student's standing in one assignment."""

    state: str = ""
    """Empty for an ordinary score."""
    points: float | None = None
    """None unless it counts."""
    percent: float = 0.0
    slip_days: int = 0
    dropped: bool = False
    remark: str = ""
    grade: Grade | None = None

    @property
    def unresolved(self) -> bool:
        """Whether staff have something to settle before it can count."""
        return self.points is None and self.state not in (EXCUSED, *TO_COME)


class Term(Struct, frozen=True):
    student: Student
    cells: dict[str, Score]
    total: float | None
    """A percentage, of the assignments that count so far."""
    slip_days_left: int
    behind: list[str]
    """Why they seem to be falling behind."""

    @property
    def complete(self) -> bool:
        return all(c.points is not None or c.state == EXCUSED for c in self.cells.values())


def in_date_order(sources: dict[str, GradedFolder]) -> list[str]:
    """Those without a deadline follow the one that they follow in course.yaml."""
    times, last = {}, float("-inf")
    for name, source in sources.items():
        times[name] = last = source.due.timestamp() if source.due else last
    return sorted(times, key=times.__getitem__)


def slip_days(
    spec: CourseSpec, sources: dict[str, GradedFolder], members: list[Member]
) -> dict[str, dict[str, int]]:
    """By assignment and then by the id in its gradebook, the days to spend."""
    spent: dict[str, dict[str, int]] = {name: {} for name in sources}
    order = in_date_order(sources)
    for member in members:
        left = spec.slip_days
        for name in order:
            if (row := member.rows.get(name)) is None or name in member.excused:
                continue
            late = sources[name].days_charged(sources[name].grades[row])
            if days := min(late, _usable(spec, name, left)):
                spent[name][row] = days
                left -= days
    return spent


def _usable(spec: CourseSpec, name: str, left: int) -> int:
    most = spec.assignments[name].max_slip_days
    return left if most is None else min(left, most)


def terms(
    spec: CourseSpec, sources: dict[str, GradedFolder], members: list[Member], now: datetime
) -> list[Term]:
    """`sources` are read after the slip days have been spent."""
    order = in_date_order(sources)
    return [_term(spec, {name: sources[name] for name in order}, m, now) for m in members]


def _term(
    spec: CourseSpec, sources: dict[str, GradedFolder], member: Member, now: datetime
) -> Term:
    cells = {
        name: Score(EXCUSED if name in member.excused else "not yet graded")
        for name in spec.assignments
    }
    left = spec.slip_days
    for name, source in sources.items():
        if name not in member.excused:
            cells[name] = _cell(member, name, source, _usable(spec, name, left), now)
            left -= cells[name].slip_days

    weights = {
        name: spec.assignments[name].weight
        for name in sources
        if cells[name].points is not None and spec.assignments[name].weight
    }
    counting = {name: cells[name] for name in weights}
    droppable = [name for name in weights if spec.assignments[name].droppable]
    droppable.sort(key=lambda name: (round(cells[name].percent, 9), -weights[name]))
    for name in droppable[: min(spec.drop_lowest, len(weights) - 1)]:
        cells[name] = replace(cells[name], dropped=True)
        del weights[name]
    earned = sum(cells[name].percent * weight for name, weight in weights.items())
    total = earned / sum(weights.values()) if weights else None
    return Term(member.student, cells, total, left, _behind(spec, counting, total))


def _cell(
    member: Member, name: str, source: GradedFolder, slip_days_left: int, now: datetime
) -> Score:
    row = member.rows.get(name)
    grade = None if row is None else source.grades[row]
    spent = source.policy.slip_days.get(row or "", 0) if source.policy else 0
    if name in member.doubts:
        return Score("unmatched", slip_days=spent, remark=member.doubts[name])
    if grade is None or (grade.status == "missing" and grade.student.submission is None):
        overdue = source.days_overdue(grade.student if grade else member.student, now)
        # Work that slip days could still cover is not missing yet.
        if overdue is not None and overdue <= slip_days_left:
            return Score("not yet due")
        return Score(
            MISSING, 0.0, remark=" ".join(grade.student.flags if grade else ()), grade=grade
        )

    cell = Score(slip_days=spent, remark=" ".join(grade.attention), grade=grade)
    if grade.status != "graded":
        # Work that was handed in and has since been lost is not the student's to answer for.
        return replace(cell, state="unreadable" if grade.status == "missing" else grade.status)
    if grade.provisional:
        return replace(cell, state="to mark again")
    if grade.unmarked:
        return replace(cell, state="unmarked")
    points = grade.score or 0.0
    return replace(cell, points=points, percent=100 * points / (source.max_score or 1))


def _behind(spec: CourseSpec, cells: dict[str, Score], total: float | None) -> list[str]:
    """`cells` are those that count, dropped ones too, in date order."""
    reasons = []
    if total is not None and round(total, 2) < spec.behind_below:
        reasons.append(f"The total is under {decimal(spec.behind_below)}%.")
    missed = [name for name, cell in cells.items() if cell.state == MISSING]
    percents = [cell.percent for cell in cells.values()]
    if len(missed) > 1 or missed[-1:] == list(cells)[-1:] != []:
        names = listed(missed) if len(missed) < 5 else counted(len(missed), "assignment")
        reasons.append(f"Did not hand in {names}.")
    elif len(percents) > 3 and (was := fmean(percents[:-2])) - max(percents[-2:]) >= _SLUMP:
        reasons.append(f"The last two average {fmean(percents[-2:]):.0f}%, down from {was:.0f}%.")
    return reasons
