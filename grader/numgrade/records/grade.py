"""What people add to results, and the grade that comes of both."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from numgrade.records.result import Result, Status
from numgrade.records.submission import Student
from numgrade.records.suite import RubricItem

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
    slip_days: dict[str, int] = {}
    """By student, the slip days that `grade course` found they had left for this assignment."""


class Basis(Struct, frozen=True, omit_defaults=True):
    """What a marker was looking at. A mark is stale once this is no longer what is there."""

    work: str = ""
    """A hash of the files; empty if nothing was handed in."""
    main: str = ""
    """The file that was graded."""
    answer: str = ""
    """A hash of the written answer."""
    earned: float = 0.0
    """What the cases gave."""
    out_of: float = 0.0
    rubric: tuple[RubricItem, ...] = ()


class CodeLine(Struct, frozen=True, omit_defaults=True):
    """A line of a student's file."""

    file: str
    cell: str
    """Such as "cell 3"; empty in a script."""
    number: int
    text: str

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.file, self.cell, f"line {self.number}")))


MarkKind = Literal["rubric", "override", "comment", "choice", "cleared"]


class Mark(Struct, frozen=True, omit_defaults=True):
    """One decision by a person. A student's latest on each `subject` stands."""

    student: str
    kind: MarkKind
    question: str = ""
    """Empty unless the mark is about one question."""
    points: float | None = None
    """None withdraws a rubric mark or an override."""
    items: tuple[int, ...] = ()
    """The items that were met, as positions in `basis.rubric`."""
    text: str = ""
    """The comment, the reason or the file chosen. Empty text withdraws a mark without points."""
    basis: Basis | None = None
    at: datetime | None = None
    marker: str = ""
    line: CodeLine | None = None
    """Where a comment on the code stands."""
    concern: str = ""
    """The sentence of `Grade.attention` that was cleared."""
    origin: str = ""
    """The id under which the mark was given, if it has followed the work to another."""
    unconfirmed: bool = False
    """It followed the work from someone who may be another person."""

    @property
    def subject(self) -> tuple[MarkKind, str, CodeLine | None, str]:
        return self.kind, self.question, self.line, self.concern

    @property
    def withdrawn(self) -> bool:
        return self.points is None if self.kind in ("rubric", "override") else not self.text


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
    full_penalty: float = 0.0
    """What lateness costs once enough has been earned: a score never falls below 0."""
    marks: tuple[Mark, ...] = ()
    """Those that stand."""
    stale: dict[Mark, str] = {}
    """The marks that a person must look at again, each with the reason. Staff only."""
    attention: tuple[str, ...] = ()
    """Why staff should look at this student. Staff only."""
    pending: bool = False
    """Whether `grade batch` has yet to finish with this work."""
    slip_days: int = 0
    """How many of `days_late` cost nothing."""
    pseudonym: str = ""
    """The submission's name on the leaderboard, if the assignment has one."""

    @property
    def provisional(self) -> bool:
        """Whether the score rests on a stale mark, so that it must not be passed on yet."""
        return any(mark.kind != "comment" for mark in self.stale)

    def mark(self, kind: MarkKind, question: str = "") -> Mark | None:
        return next((m for m in self.marks if m.subject == (kind, question, None, "")), None)
