"""Who handed in what, and what intake made of it."""

from datetime import datetime
from pathlib import Path

from msgspec import Struct

from numgrade.records.result import Answer, Note, Status
from numgrade.wire.program import Program


class Student(Struct, frozen=True, omit_defaults=True):
    id: str
    """The gradebook's `student` column. The same in every download of one assignment."""
    name: str = ""
    submission: str | None = None
    """A `Submission.key`, shared by a group; None if nothing was handed in."""
    submitted_at: datetime | None = None
    """Without a zone where the LMS gives none; the deadline's zone then applies."""
    marked_late: bool = False
    """The LMS says so, perhaps without saying by how much."""
    flags: tuple[str, ...] = ()
    """What staff should look at, as sentences."""
    lms: dict[str, str] = {}
    """Whatever export needs later, such as other ids and the download's file prefix."""
    extended_to: datetime | None = None
    """A deadline of their own that the LMS granted."""
    roster_time: datetime | None = None
    """When the roster says that they handed in, whether or not the download has their work."""
    timed_work: str = ""
    """A hash of the files that were there when `roster_time` was first given."""

    @property
    def late_without_a_time(self) -> bool:
        return self.marked_late and self.submitted_at is None


class Submission(Struct, frozen=True):
    """One whole attempt, on disk."""

    key: str
    entries: dict[str, Path]
    """Files, zips and folders, by the name the student gave them."""
    notes: tuple[Note, ...] = ()
    problem: tuple[Status, str] | None = None
    """Set when it cannot be graded as found, with the reason."""
    earlier: dict[str, dict[str, Path]] = {}
    """The entries of the attempts before this one, by when each was made, latest first."""


class Download(Struct, frozen=True):
    """A class's submissions."""

    kind: str
    """What it was recognised as: "folder", "Canvas", ..."""
    students: tuple[Student, ...]
    submissions: tuple[Submission, ...]
    notes: tuple[str, ...] = ()
    """For the TA's terminal."""


class Work(Struct, frozen=True):
    """A submission, read. No student code has run."""

    status: Status
    """Is "graded" when there is a program to grade."""
    reason: str = ""
    main: str = ""
    candidates: tuple[str, ...] = ()
    programs: dict[str, Program] = {}
    """By `Question.file`."""
    notes: tuple[Note, ...] = ()
    broken: dict[str, Note] = {}
    """Functions and classes lost to a syntax error, by name."""
    forbidden: dict[str, Note] = {}
    """By question, the first forbidden use that its code can reach."""
    answers: dict[str, Answer] = {}
    doubts: tuple[str, ...] = ()
    """Why the wrong file or place may have been graded. They matter if marks are lost."""

    @property
    def abridged(self) -> bool:
        return any(program.abridged for program in self.programs.values())
