"""Submission times and extensions from a roster, and what to do when they conflict."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from numgrade.errors import InputError
from numgrade.intake.files import file_hashes
from numgrade.lms import headings, ids
from numgrade.lms.sheet import Person, Sheet
from numgrade.lms.times import parse_time
from numgrade.lms.worksheet import read_status
from numgrade.records.grade import Policy
from numgrade.records.submission import Download, Student

_DRAFT = "Moodle lists this work as a draft that was never submitted."
_STALE = "The work has changed, but its time on the roster has not. Give a new --roster."


class Timing:
    """What one roster says about when people handed in, and when they had to."""

    def __init__(self, sheet: Sheet, policy: Policy | None) -> None:
        self._sheet, self._policy = sheet, policy
        self._zone = policy.zone if policy else ""

    def apply(
        self, student: Student, rows: Sequence[Person], team: Sequence[Person] = ()
    ) -> Student:
        """The student with the roster's time and extension, and flags where they conflict.

        `rows` are the student's own. A time from `team` serves if those give none.
        """
        statuses = [read_status(self._cell(row, headings.STATUS)) for row in rows]
        deadlines = [
            *(self._read(s.extension, row) for s, row in zip(statuses, rows, strict=True)),
            *(self._read(self._cell(row, headings.DUE), row) for row in rows),
        ]
        own = self._times(rows)
        student = replace(
            student,
            roster_time=next(iter(own or self._times(team)), None),
            extended_to=max(filter(None, deadlines), key=self._instant, default=None),
        )
        if student.submission is None:
            return student
        flags = [_DRAFT] if any(status.draft for status in statuses) else []
        if len(own) > 1:
            lines = ", ".join(str(row.row.line) for row in rows)
            flags.append(
                f"Lines {lines} of {self._sheet.name} give different times. The earliest was used."
            )
        student = self._settled(replace(student, flags=(*student.flags, *flags)))
        return replace(student, marked_late=student.marked_late or any(s.late for s in statuses))

    def _settled(self, student: Student) -> Student:
        """The student with the roster's time, unless the download shows that it is old."""
        listed, downloaded = student.roster_time, student.submitted_at
        if listed is None:
            return student
        if student.marked_late and self._policy and not self._after(listed, self._policy.due):
            flag = (
                f"The download marks this work late, but the roster has {listed:%Y-%m-%d %H:%M}, "
                "which is on time. If it was handed in again, give a --roster with the new time."
            )
            return replace(student, roster_time=None, flags=(*student.flags, flag))
        if downloaded is None:
            return replace(student, submitted_at=listed)
        if abs(self._instant(listed) - self._instant(downloaded)) < timedelta(minutes=1):
            return replace(student, roster_time=None)
        flag = (
            f"The roster's time, {listed:%Y-%m-%d %H:%M}, was used in place of the download's, "
            f"{downloaded:%Y-%m-%d %H:%M}."
        )
        return replace(student, submitted_at=listed, flags=(*student.flags, flag))

    def _after(self, time: datetime, other: datetime) -> bool:
        # A roster often drops the seconds, so the deadline's own minute may be late.
        return self._instant(time) >= self._instant(other).replace(second=0, microsecond=0)

    def _instant(self, time: datetime) -> datetime:
        return time if time.tzinfo else time.replace(tzinfo=ZoneInfo(self._zone or "UTC"))

    def _times(self, rows: Sequence[Person]) -> list[datetime]:
        """The times in these rows, earliest first and without repeats."""
        times = (self._read(self._cell(row, headings.TIME), row) for row in rows)
        return sorted(set(filter(None, times)), key=self._instant)

    def _cell(self, person: Person, role: str) -> str:
        return person.row.cell(self._sheet.columns.get(role))

    def _read(self, text: str, person: Person) -> datetime | None:
        if text in ("", "-"):
            return None
        if time := parse_time(text, self._zone):
            return time
        sheet = self._sheet
        fix = "Set your Moodle language to English and download the worksheet again."
        if ids.MOODLE not in sheet.columns:
            heading = sheet.headings[sheet.columns[headings.TIME]]
            fix = f'Write it as 2025-09-14 21:03, or remove the column "{heading}".'
        raise InputError(
            f'{sheet.name}:{person.row.line}: "{text}" is not a date and time that can be read in '
            f"only one way. {fix}"
        )


def across_runs(
    students: Iterable[Student], download: Download, before: Iterable[Student]
) -> list[Student]:
    """The class with its times brought up to date. `before` is the class as the last run left it.

    Work kept from an earlier download takes a new roster's time. Work that has changed under an
    unchanged time is flagged, because that time was another attempt's.
    """
    listed = {student.id: student for student in download.students}
    earlier = {student.id: student for student in before}
    submissions = {submission.key: submission for submission in download.submissions}
    revised = []
    for student in students:
        row, old = listed.get(student.id), earlier.get(student.id)
        if student.submission in submissions and student.roster_time:
            hashes = sorted(file_hashes(submissions[student.submission]).values())
            now = hashlib.sha256("".join(hashes).encode()).hexdigest()
            first = old.timed_work if old and old.roster_time == student.roster_time else ""
            flags = (_STALE,) if first not in ("", now) else ()
            student = replace(student, timed_work=first or now, flags=(*student.flags, *flags))
        elif student.submission and row and not row.submission:
            student = replace(student, extended_to=row.extended_to)
            if time := row.roster_time:
                student = replace(student, submitted_at=time, roster_time=time)
        revised.append(student)
    return revised
