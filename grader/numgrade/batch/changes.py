"""What a download adds to what grades.db already holds."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from numgrade.batch.jobs import Job, choice_of, stored_job
from numgrade.intake.files import file_hashes
from numgrade.records.result import Provenance, Result
from numgrade.records.submission import Download, Student
from numgrade.store.database import Store
from numgrade.version import installed

_KEPT = "This work is not in the latest download. The copy from an earlier one was kept."


def merge_students(store: Store, download: Download) -> list[Student]:
    """A download of only part of the class takes nobody's grade away."""
    merged = {student.id: student for student in download.students}
    # Work that is now another's was a group's, or lacked a name, before there was a roster.
    kept = {key for key, status in store.statuses().items() if status != "unreadable"}
    kept -= {submission.key for submission in download.submissions}
    for old in store.students():
        if old.id in merged and merged[old.id].submission:
            continue
        if old.submission in kept:
            merged[old.id] = replace(old, flags=tuple(dict.fromkeys((*old.flags, _KEPT))))
        elif store.history(old.id):
            merged.setdefault(old.id, old)
    return list(merged.values())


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
        if key in submissions:
            job: Job | None = Job(submissions[key], file_hashes(submissions[key]), choice)
        elif _stands(store.result(key), provenance):
            continue
        else:
            job = stored_job(store, key, choice)
        if job and (
            job.fingerprint(provenance) != fingerprints.get(key)
            or any(map(installed, absent.get(key, ())))
        ):
            yield job


def _stands(result: Result | None, provenance: Provenance) -> bool:
    if result is None or result.status == "grader-error":
        return False
    return result.provenance.suite == provenance.suite
