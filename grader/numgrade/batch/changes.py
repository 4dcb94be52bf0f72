"""What a download adds to what grades.db already holds."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from numgrade.batch.jobs import Job, choice_of, stored_job
from numgrade.batch.moves import marks_to_copy, members, moved_work
from numgrade.errors import listed
from numgrade.libraries import installed
from numgrade.lms.ids import squashed
from numgrade.records.grade import Mark
from numgrade.records.result import Provenance, Result
from numgrade.records.submission import Download, Student
from numgrade.store.database import Store
from numgrade.store.standing import standing, work_hash

_KEPT = "This work is not in the latest download. The copy from an earlier one was kept."
_EARLIER = "This attempt is earlier than the one it replaces. Is this an old download?"
_UNLISTED = "Is in neither the download nor the roster, and was kept for the sake of their marks."

Hashes = dict[str, dict[str, str]]
"""By submission, the SHA-256 of each of its files."""


class Merged(Struct, frozen=True):
    students: list[Student]
    """The whole class."""
    marks: list[Mark]
    """Those that follow work to other students, and are yet to be stored."""
    notes: list[str]


def merge(store: Store, download: Download, hashes: Hashes) -> Merged:
    """A download of only part of the class takes nobody's grade away."""
    earlier = store.students()
    holders = members(earlier)
    before = {key: work for key, work in store.work_hashes().items() if key in holders}
    moved = moved_work(before, {key: work_hash(files) for key, files in hashes.items()})
    gone = before.keys() - hashes.keys()
    renamed = {}
    if _is_whole(store, earlier, gone, moved):
        renamed = {
            k: moved[k] for k in gone & moved.keys() if _is_slip(k, moved[k], earlier, download)
        }
    gone -= renamed.keys()

    merged = {student.id: student for student in download.students}
    for old in earlier:
        new = merged.get(old.id)
        if new and new.submission:
            if _is_earlier(new.submitted_at, old.submitted_at):
                merged[old.id] = _flagged(new, _EARLIER)
        elif old.submission in gone:
            merged[old.id] = _flagged(old, _KEPT)
        elif not (new or old.submission) and _has_marks(store, old):
            merged[old.id] = _flagged(old, _UNLISTED)
    students = list(merged.values())
    marks = list(marks_to_copy(store, earlier, students, moved))
    heirs: dict[str, dict[str, None]] = defaultdict(dict)
    for mark in marks:
        heirs[mark.origin][mark.student] = None
    notes = [
        f"The work of {old} is now under the id {new}." for old, new in sorted(renamed.items())
    ]
    notes += (f"The marks of {s} followed the work to {listed([*heirs[s]])}." for s in heirs)
    return Merged(students, marks, notes)


def _is_slip(old: str, new: str, earlier: list[Student], download: Download) -> bool:
    """Whether files that left the key `old` for `new` were merely under the wrong id.

    Two people who hand in the untouched starter have the same files too, but not the same name.
    """
    enrolled = {student.id for student in download.students}
    then = {squashed(s.name) for s in earlier if s.submission == old and s.id not in enrolled}
    now = {squashed(s.name) for s in download.students if s.submission == new}
    return not (any(then) and any(now)) or bool(then & now)


def _is_whole(store: Store, earlier: list[Student], gone: set[str], moved: dict[str, str]) -> bool:
    """Whether the download has all the work of the last one, so that moved work was renamed.

    In a part of the class, the same files under another id may be a copy or an untouched starter.
    """
    latest = [student for student in earlier if student.submission and _KEPT not in student.flags]
    if any(s.submission in gone and s.submission not in moved for s in latest):
        return False
    return len(latest) > 1 or any(_has_marks(store, student) for student in latest)


def _has_marks(store: Store, student: Student) -> bool:
    return any(mark.kind != "cleared" for mark in standing(store.history(student.id)))


def _flagged(student: Student, flag: str) -> Student:
    return replace(student, flags=tuple(dict.fromkeys((*student.flags, flag))))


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
    store: Store,
    students: list[Student],
    download: Download,
    hashes: Hashes,
    provenance: Provenance,
) -> Iterator[Job]:
    submissions = {submission.key: submission for submission in download.submissions}
    fingerprints, absent = store.fingerprints(), store.absent_modules()
    for key, ids in members(students).items():
        choice = choice_of(store, ids)
        now_installed = any(map(installed, absent.get(key, ())))
        if key in submissions:
            job = Job(submissions[key], hashes[key], choice)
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
