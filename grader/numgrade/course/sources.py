"""What each assignment's graded folder holds, and spending slip days there."""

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
    max_score: float
    kind: str
    """What its download was recognised as."""
    policy: Policy | None
    grades: dict[str, Grade]
    """By the id in its gradebook."""

    @property
    def due(self) -> datetime | None:
        return self.policy.due.replace(tzinfo=ZoneInfo(self.policy.zone)) if self.policy else None

    def days_charged(self, grade: Grade) -> int:
        """The late days that cost marks, or will once the work is graded."""
        final = grade.status == "graded" and grade.mark("override") is not None
        if final or not (self.policy and self.policy.penalty_per_day and self.policy.max_penalty):
            return 0
        handed_in = grade.student.submission is not None
        return (lateness.days_late(grade.student, self.policy) or 0) if handed_in else 0

    def days_overdue(self, student: Student, now: datetime) -> int | None:
        """How late work handed in now would be; None if there is no deadline."""
        return (
            lateness.days_late(replace(student, submitted_at=now), self.policy)
            if self.policy
            else None
        )


def read_source(folder: Path) -> GradedFolder:
    with exclusive(folder), open_store(folder) as store:
        return _source(store)


def spend(spending: tuple[Path, dict[str, int]]) -> GradedFolder:
    """Records slip days in a folder, and brings its gradebook, feedback and report into line."""
    folder, slip_days = spending
    with exclusive(folder), open_store(folder) as store:
        # If a view cannot be written the days are not kept, so the next run tries again.
        with store.transaction():
            store.save_settings(slip_days=slip_days)
            write_views(store)
        return _source(store)


def _source(store: Store) -> GradedFolder:
    suite = store.suite()
    kind = store.setting("download_kind", str) or "folder"
    found = {grade.student.id: grade for grade in _slim_grades(store, suite)}
    titles = (suite.title, suite.name)
    return GradedFolder(store.folder, titles, suite.max_score, kind, store.policy(), found)


def _slim_grades(store: Store, suite: Suite) -> Iterator[Grade]:
    """Without the cases and pictures, of which a term has too many to hold."""
    for grade in grades(store, suite):
        result = grade.result and Result(grade.result.status, grade.result.reason)
        yield replace(grade, result=result)
