"""Reads each assignment's graded folder, and records slip days there."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from numgrade.records.grade import Grade, Policy
from numgrade.records.result import Result
from numgrade.records.submission import Student
from numgrade.records.suite import Suite
from numgrade.report.views import write_views
from numgrade.store import lateness
from numgrade.store.database import Store, open_store
from numgrade.store.grades import grades
from numgrade.store.lock import exclusive


class GradedFolder(Struct, frozen=True):
    """One graded assignment."""

    folder: Path
    titles: tuple[str, str]
    """Its title and its name, either of which may head its column on the LMS's sheet."""
    max_score: float
    kind: str
    """What its download was recognised as."""
    downloaded_by: datetime | None
    """When `grade batch` last ran. Work handed in since then is not here."""
    policy: Policy | None
    grades: dict[str, Grade]
    """By the id in its gradebook."""

    @property
    def due(self) -> datetime | None:
        return self.policy.due.replace(tzinfo=ZoneInfo(self.policy.zone)) if self.policy else None

    @property
    def charges_lateness(self) -> bool:
        return bool(self.policy and self.policy.penalty_per_day and self.policy.max_penalty)

    def days_charged(self, row: str | None) -> int:
        """The late days that cost marks, or will once the work is graded."""
        if row is None or not (self.policy and self.charges_lateness):
            return 0
        grade = self.grades[row]
        final = grade.status == "graded" and grade.mark("override") is not None
        if final or grade.student.submission is None:
            return 0
        return lateness.days_late(grade.student, self.policy) or 0

    def spent(self, allowed: dict[str, int]) -> dict[str, int]:
        """How many of the `allowed` slip days each row uses."""
        return {row: min(self.days_charged(row), allowed.get(row, 0)) for row in self.grades}

    def days_overdue(self, student: Student, now: datetime) -> int | None:
        """How late work handed in now would be; None if there is no deadline."""
        if self.policy is None:
            return None
        return lateness.days_late(replace(student, submitted_at=now), self.policy)


def read_folder(folder: Path) -> GradedFolder:
    with exclusive(folder), open_store(folder) as store:
        return _read(store)


def allow_slip_days(change: tuple[Path, dict[str, int]]) -> GradedFolder:
    """Records the days in a folder, and brings its gradebook, feedback and report into line."""
    folder, allowed = change
    with exclusive(folder), open_store(folder) as store:
        # If a view cannot be written the days are not kept, so the next run tries again.
        with store.transaction():
            store.save_settings(slip_days=allowed)
            write_views(store)
        return _read(store)


def _read(store: Store) -> GradedFolder:
    suite = store.suite()
    return GradedFolder(
        store.folder,
        (suite.title, suite.name),
        suite.max_score,
        store.setting("download_kind", str) or "folder",
        store.setting("downloaded_by", datetime),
        store.policy(),
        {grade.student.id: grade for grade in _slim_grades(store, suite)},
    )


def _slim_grades(store: Store, suite: Suite) -> Iterator[Grade]:
    """The grades without their cases and pictures, which would fill the memory in a long term."""
    for grade in grades(store, suite):
        result = grade.result and Result(grade.result.status, grade.result.reason)
        yield replace(grade, result=result)
