"""How late a submission is, and what that costs."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from numgrade.errors import did_you_mean
from numgrade.records.grade import Policy
from numgrade.records.submission import Student


def days_late(student: Student, policy: Policy) -> int | None:
    """Days begun since the student's deadline; None if the submission time is unknown.

    Days are counted on the course's wall clock, so a clock change never adds one. Grace is
    real time, so a clock change never shortens it.
    """
    if student.submitted_at is None:
        return None
    zone = ZoneInfo(policy.zone)
    submitted = _in_zone(student.submitted_at, zone)
    # An extension still only extends once the whole class's deadline has moved past it.
    extension = policy.extensions.get(student.id, policy.due)
    deadlines = (policy.due, extension, student.extended_to or policy.due)
    due = max(_in_zone(deadline, zone) for deadline in deadlines)
    if (due.minute, due.second) == (59, 0):  # an LMS shows 23:59:30 as 23:59, and on time
        due = due.replace(second=59, microsecond=999_999)
    if submitted.timestamp() - due.timestamp() <= policy.grace_minutes * 60:
        return 0
    # Subtracting two times of one zone compares their wall clocks.
    return max(1, math.ceil((submitted - due) / timedelta(days=1)))


def penalty(days: int, policy: Policy, max_score: float) -> float:
    return round(max_score * min(days * policy.penalty_per_day, policy.max_penalty) / 100, 2)


def caveats(students: Sequence[Student], policy: Policy | None) -> list[str]:
    """What the policy cannot do for this class, as sentences for staff."""
    if policy is None:
        return []
    known = [student.id for student in students]
    found = [
        f'The extension for "{name}" is for nobody in the gradebook{did_you_mean(name, known)}.'
        for name in sorted(policy.extensions.keys() - set(known))
    ]
    if untimed := sum(1 for s in students if s.submission and s.submitted_at is None):
        found.append(
            f"There is no submission time for {untimed:,} of the students, so they have no late "
            'penalty. A --roster with a "submitted at" column, or Moodle\'s worksheet, gives times.'
        )
    return found


def _in_zone(time: datetime, zone: ZoneInfo) -> datetime:
    return time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)
