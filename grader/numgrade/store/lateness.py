"""How late a submission is, and what that costs."""

import math
from datetime import timedelta
from zoneinfo import ZoneInfo

from numgrade.records.grade import Policy
from numgrade.records.submission import Student


def days_late(student: Student, policy: Policy) -> int | None:
    """Days begun since the student's deadline; None if the submission time is unknown.

    Days are counted on the course's wall clock, so a clock change never adds one.
    """
    if student.submitted_at is None:
        return None
    submitted = student.submitted_at
    if submitted.tzinfo is not None:
        submitted = submitted.astimezone(ZoneInfo(policy.zone)).replace(tzinfo=None)
    late = submitted - policy.extensions.get(student.id, policy.due)
    if late <= timedelta(minutes=policy.grace_minutes):
        return 0
    return math.ceil(late / timedelta(days=1))


def penalty(days: int, policy: Policy, max_score: float) -> float:
    return round(max_score * min(days * policy.penalty_per_day, policy.max_penalty) / 100, 2)
