"""The course's rules: where slip days go, what each assignment counts as, and the total."""

from datetime import datetime
from statistics import fmean

from msgspec import Struct
from msgspec.structs import replace

from numgrade.course.members import Member
from numgrade.course.sources import GradedFolder
from numgrade.course.spec import CourseSpec
from numgrade.errors import listed
from numgrade.records.grade import Grade
from numgrade.records.submission import Student
from numgrade.report.wording import counted, decimal

EXCUSED, MISSING = "excused", "missing"
TO_COME = ("not yet due", "not yet graded")
_TOO_EARLY = "They still had time when this was graded. Run `grade batch` on a new download."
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
    """One student's standing in the course."""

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
    """The assignments by deadline. One without stays after the one above it in course.yaml."""
    times, last = {}, float("-inf")
    for name, source in sources.items():
        times[name] = last = source.due.timestamp() if source.due else last
    return sorted(times, key=times.__getitem__)


def allowances(
    spec: CourseSpec, sources: dict[str, GradedFolder], members: list[Member]
) -> dict[str, dict[str, int]]:
    """By assignment and then by the id in its gradebook, the slip days that may be spent there.

    The folders keep what may be spent, and not what was, so that a later `grade batch` can apply
    it to late work that it finds.
    """
    allowed: dict[str, dict[str, int]] = {name: {} for name in sources}
    order = [name for name in in_date_order(sources) if sources[name].charges_lateness]
    for member in members:
        left = spec.slip_days
        for name in order:
            if name not in member.excused and (days := _usable(spec, name, left)):
                row = member.rows.get(name)
                allowed[name][row or member.student.id] = days
                left -= min(days, sources[name].days_charged(row))
    return allowed


def _usable(spec: CourseSpec, name: str, left: int) -> int:
    """How many of the slip days that are left may be spent on this assignment."""
    most = spec.assignments[name].max_slip_days
    return left if most is None else min(left, most)


def terms(
    spec: CourseSpec, sources: dict[str, GradedFolder], members: list[Member], now: datetime
) -> list[Term]:
    """Each member's term, from `sources` in which the slip days have been spent."""
    ordered = {name: sources[name] for name in in_date_order(sources)}
    return [_term(spec, ordered, member, now) for member in members]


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
    for name in _drop_lowest(spec, cells, weights):
        cells[name] = replace(cells[name], dropped=True)
    earned = sum(cells[name].percent * weight for name, weight in weights.items())
    total = earned / sum(weights.values()) if weights else None
    return Term(member.student, cells, total, left, _behind(spec, counting, total))


def _drop_lowest(spec: CourseSpec, cells: dict[str, Score], weights: dict[str, float]) -> list[str]:
    """Takes the lowest scores out of `weights`, and returns their names.

    Their weight goes to the other droppable ones. If it went to an exam too, losing a good
    homework could lower the total.
    """
    droppable = [name for name in weights if spec.assignments[name].droppable]
    droppable.sort(key=lambda name: (round(cells[name].percent, 9), -weights[name]))
    dropped = droppable[: min(spec.drop_lowest, len(droppable) - 1)]
    kept = droppable[len(dropped) :]
    freed, rest = sum(map(weights.pop, dropped)), sum(weights[name] for name in kept)
    weights.update({name: weights[name] * (1 + freed / rest) for name in kept})
    return dropped


def _cell(
    member: Member, name: str, source: GradedFolder, slip_days_left: int, now: datetime
) -> Score:
    row = member.rows.get(name)
    grade = None if row is None else source.grades[row]
    spent = min(source.days_charged(row), slip_days_left)
    if name in member.doubts:
        return Score("unmatched", slip_days=spent, remark=member.doubts[name])
    if grade is None or (grade.status == "missing" and grade.student.submission is None):
        return _not_handed_in(member, grade, source, slip_days_left, now)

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


def _not_handed_in(
    member: Member, grade: Grade | None, source: GradedFolder, slip_days_left: int, now: datetime
) -> Score:
    """The score for missing work: 0, but only once it could no longer come in free of penalty."""

    def in_time(time: datetime) -> bool:
        overdue = source.days_overdue(grade.student if grade else member.student, time)
        return overdue is not None and overdue <= slip_days_left

    if in_time(now):
        return Score("not yet due")
    if source.downloaded_by and in_time(source.downloaded_by):
        return Score("to download again", remark=_TOO_EARLY)
    return Score(MISSING, 0.0, remark=" ".join(grade.student.flags if grade else ()), grade=grade)


def _behind(spec: CourseSpec, cells: dict[str, Score], total: float | None) -> list[str]:
    """Signs of falling behind. `cells` are those that count, dropped ones too, in date order."""
    reasons = []
    if total is not None and round(total, 2) < spec.behind_below:
        reasons.append(f"The total is under {decimal(spec.behind_below)}%.")
    missed = [name for name, cell in cells.items() if cell.state == MISSING]
    percents = [cell.percent for cell in cells.values()]
    if len(missed) > 1 or (missed and missed[-1] == list(cells)[-1]):
        names = listed(missed) if len(missed) < 5 else counted(len(missed), "assignment")
        reasons.append(f"Did not hand in {names}.")
    elif len(percents) > 3 and (was := fmean(percents[:-2])) - max(percents[-2:]) >= _SLUMP:
        reasons.append(f"The last two average {fmean(percents[-2:]):.0f}%, down from {was:.0f}%.")
    return reasons
