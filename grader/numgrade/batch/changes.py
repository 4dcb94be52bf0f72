"""What a download adds to what grades.db already holds."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from numgrade.batch.jobs import Job, choice_of, stored_job
from numgrade.intake.files import file_hashes
from numgrade.records.result import Provenance, Result
from numgrade.records.submission import Download, Student
from numgrade.store.database import Store
from numgrade.version import installed

_KEPT = "This work is not in the latest download. The copy from an earlier one was kept."
_EARLIER = "This attempt is earlier than the one it replaces. Is this an old download?"


def merge_students(store: Store, download: Download) -> list[Student]:
    """A download of only part of the class takes nobody's grade away."""
    merged = {student.id: student for student in download.students}
    # Work that is now another's was a group's, or lacked a name, before there was a roster.
    gone = store.statuses().keys() - {submission.key for submission in download.submissions}
    for old in store.students():
        new = merged.get(old.id)
        if new and new.submission:
            if _is_earlier(new.submitted_at, old.submitted_at):
                merged[old.id] = replace(new, flags=(*new.flags, _EARLIER))
        elif old.submission in gone:
            merged[old.id] = replace(old, flags=tuple(dict.fromkeys((*old.flags, _KEPT))))
        elif store.history(old.id):
            merged.setdefault(old.id, old)
    return list(merged.values())


def _is_earlier(new: datetime | None, old: datetime | None) -> bool:
    return bool(new and old and (new.tzinfo is None) == (old.tzinfo is None) and new < old)


def roster_for(store: Store, given: Path | None, scratch: Path) -> Path | None:
    """The roster gives ids and times, so leaving it off a later run must not lose them."""
    if given is not None:
        return given
    stored: tuple[str, bytes] | None = store.setting("roster", tuple[str, bytes])
    if stored is None:
        return None
    copy = scratch / Path(stored[0]).name
    copy.write_bytes(stored[1])
    return copy


def jobs_to_do(
    store: Store, students: list[Student], download: Download, provenance: Provenance
) -> Iterator[Job]:
    members = defaultdict(list)
    for student in students:
        if student.submission is not None:
            members[student.submission].append(student.id)
    submissions = {submission.key: submission for submission in download.submissions}
    fingerprints, absent = store.fingerprints(), store.absent_modules()
    for key, ids in members.items():
        choice = choice_of(store, ids)
        now_installed = any(map(installed, absent.get(key, ())))
        if key in submissions:
            job = Job(submissions[key], file_hashes(submissions[key]), choice)
            if now_installed or job.fingerprint(provenance) != fingerprints.get(key):
                yield job
        elif now_installed or not _stands(store.result(key), provenance):
            yield stored_job(store, key, choice)


def _stands(result: Result | None, provenance: Provenance) -> bool:
    if result is None or result.status == "grader-error":
        return False
    return (result.provenance.suite, result.provenance.grader) == (
        provenance.suite,
        provenance.grader,
    )
