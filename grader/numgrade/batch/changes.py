"""What a download adds to what grades.db already holds."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from numgrade.batch.jobs import Job, choice_of, stored_job
from numgrade.intake.files import file_hashes
from numgrade.records.result import Provenance
from numgrade.records.submission import Download, Student
from numgrade.store.database import Store
from numgrade.version import installed

_KEPT = "This work is not in the latest download. The copy from an earlier one was kept."


def merge_students(stored: list[Student], download: Download) -> list[Student]:
    """A download of only part of the class takes nobody's grade away."""
    merged = {student.id: student for student in download.students}
    for old in stored:
        if old.submission is not None and not (old.id in merged and merged[old.id].submission):
            merged[old.id] = replace(old, flags=tuple(dict.fromkeys((*old.flags, _KEPT))))
        merged.setdefault(old.id, old)
    return list(merged.values())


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
        elif (
            (result := store.result(key))
            and result.status != "grader-error"
            and result.provenance.suite == provenance.suite
        ):
            continue
        else:
            job = stored_job(store, key, choice)
        if job and (
            job.fingerprint(provenance) != fingerprints.get(key)
            or any(map(installed, absent.get(key, ())))
        ):
            yield job
