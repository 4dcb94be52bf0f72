"""Finding each student's latest attempt, and those before it."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from numgrade.lms.entries import Entry, contents
from numgrade.records.result import Note, Status
from numgrade.records.submission import Student, Submission

Problem = tuple[Status, str]
_MAX_EARLIER = 5


class Attempt(Struct):
    """What was handed in at one time. Readers fill it in as they meet its files."""

    students: list[Student]
    source: str
    """What the download calls it, for messages."""
    entries: dict[str, Path] = {}
    at: datetime | None = None
    notes: list[Note] = []
    problem: Problem | None = None
    earlier: dict[str, dict[str, Path]] = {}

    @property
    def key(self) -> str:
        """The submission's key: its authors' ids, which stay the same when they hand in again."""
        return "+".join(sorted(student.id for student in self.students))

    def add(self, name: str, path: Path) -> None:
        """Adds a file. A second of the same name goes into a folder, so that neither is lost."""
        while name in self.entries:
            name = f"again/{name}"
        self.entries[name] = path

    def add_contents(self, entry: Entry, name: str | None = None) -> None:
        """Adds what a folder holds, or else the entry itself, under `name` if there is one."""
        if children := contents(entry):
            for child in children:
                self.add(child.name, child.path)
        else:
            self.add(name or entry.name, entry.path)


def latest_attempts(attempts: Iterable[Attempt]) -> tuple[list[Student], list[Submission]]:
    """Each student with their latest attempt, and those attempts."""
    by_student: dict[str, list[tuple[Student, Attempt]]] = {}
    for attempt in attempts:
        for student in attempt.students:
            by_student.setdefault(student.id, []).append((student, attempt))

    students, submissions = [], {}
    for _, theirs in sorted(by_student.items()):
        student, attempt = theirs[0] if len(theirs) == 1 else _latest(theirs)
        key = attempt.key
        students.append(replace(student, submission=key, submitted_at=attempt.at))
        submissions[key] = Submission(
            key, attempt.entries, tuple(attempt.notes), attempt.problem, attempt.earlier
        )
    return students, list(submissions.values())


def _latest(theirs: list[tuple[Student, Attempt]]) -> tuple[Student, Attempt]:
    """The latest of one student's attempts, with the earlier ones attached."""
    times = [attempt.at for _, attempt in theirs if attempt.at]
    sources = ", ".join(attempt.source for _, attempt in theirs)
    if len(times) < len(theirs) or len({time.tzinfo is None for time in times}) > 1:
        reason = (
            f"There are {len(theirs)} attempts and no times to tell which is the latest: "
            f"{sources}. Remove all but one from the download."
        )
        student = theirs[0][0]
        return student, Attempt([student], sources, problem=("ambiguous", reason))

    last = max(times)
    student, attempt = theirs[times.index(last)]
    if len({other.key for _, other in theirs}) > 1:
        flag = f"Is in more than one submission: {sources}. The latest was graded."
        return replace(student, flags=(*student.flags, flag)), attempt
    note = Note(f"This is the latest of {len(theirs)} attempts, from {last:%Y-%m-%d %H:%M}.")
    before = sorted(zip(times, theirs, strict=True), key=lambda pair: pair[0], reverse=True)[1:]
    with_files = [(f"{at:%Y-%m-%d %H:%M:%S}", a.entries) for at, (_, a) in before if a.entries]
    earlier = dict(with_files[:_MAX_EARLIER])
    # An attempt with only a comment need not hide the one that has the work.
    problem = None if earlier and not attempt.entries else attempt.problem
    return student, replace(attempt, notes=[*attempt.notes, note], problem=problem, earlier=earlier)
