"""What people add to results, and the grade that comes of both."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from numgrade.records.result import Result, Status
from numgrade.records.submission import Student

COLUMNS = ("student", "status", "score", "max_score", "unmarked")
"""The gradebook's first columns, which no question may be named after."""


class Policy(Struct, frozen=True):
    """The late policy. Times are wall-clock times in `zone`."""

    due: datetime
    zone: str
    grace_minutes: float = 0.0
    penalty_per_day: float = 0.0
    """Percent of the maximum score, for each day begun."""
    max_penalty: float = 100.0
    extensions: dict[str, datetime] = {}


class Mark(Struct, frozen=True, omit_defaults=True):
    """One decision by a person. The latest for a student, kind and question stands."""

    student: str
    kind: Literal["rubric", "override", "comment", "choice"]
    question: str = ""
    """Empty for a choice, and for a comment on or an override of the whole grade."""
    points: float | None = None
    """None withdraws a rubric mark or an override."""
    items: tuple[int, ...] = ()
    """The rubric items that were met."""
    text: str = ""
    """The comment, the reason for an override, or the file chosen."""
    basis: str = ""
    """A hash of the files that were marked, which shows when the work has changed since."""
    at: datetime | None = None


class Grade(Struct, frozen=True):
    """Never stored: worked out afresh whenever a view is written."""

    student: Student
    status: Status
    result: Result | None
    max_score: float
    score: float | None = None
    """After marks, overrides and penalty. None unless graded."""
    unmarked: float | None = None
    scores: dict[str, float | None] = {}
    """By question, written ones too; None while unmarked. Empty unless graded."""
    days_late: int | None = None
    """None if there is no deadline or no submission time."""
    penalty: float = 0.0
    marks: tuple[Mark, ...] = ()
    """Those that stand."""
    attention: tuple[str, ...] = ()
    """Why staff should look at this student. Staff only."""
