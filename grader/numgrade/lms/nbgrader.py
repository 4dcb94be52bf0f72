"""nbgrader's tree: submitted/STUDENT/ASSIGNMENT/, with a timestamp.txt beside the work."""

from datetime import timezone
from pathlib import Path

from numgrade.errors import InputError
from numgrade.lms import ids
from numgrade.lms.attempts import Attempt
from numgrade.lms.entries import Entry, contents
from numgrade.lms.times import parse_time, unreadable_time
from numgrade.records.submission import Student

_TIMESTAMP = "timestamp.txt"
_SAMPLE = 20


def is_tree(folder: Path, entries: list[Entry], assignment: str) -> bool:
    """Whether the folder is nbgrader's. Only a few students are looked at, to keep this quick."""
    inner = [child for entry in entries[:_SAMPLE] for child in contents(entry)]
    if any(child.is_folder and (child.path / _TIMESTAMP).is_file() for child in inner):
        return True
    return (
        folder.name == "submitted"
        and all(child.is_folder for child in inner)
        and any(child.name == assignment for child in inner)
    )


def read(
    entries: list[Entry], assignment: str, zone: str
) -> tuple[list[Attempt], list[Student], str]:
    """The attempts, the students with none for this assignment, and the name that was read."""
    handed_in = {e.name: {c.name: c for c in contents(e) if c.is_folder} for e in entries}
    name = _choose({name for theirs in handed_in.values() for name in theirs}, assignment)
    attempts, absent = [], []
    for student, theirs in handed_in.items():
        if name in theirs:
            attempts.append(_attempt(student, theirs[name], zone))
        else:
            flags = () if theirs else (f"{student}/ holds no folder for any assignment.",)
            absent.append(Student(student, flags=flags, lms={ids.STEM: student}))
    return attempts, absent, name


def _choose(names: set[str], assignment: str) -> str:
    """Which of the tree's assignments to read."""
    alike = [name for name in names if ids.squashed(name) == ids.squashed(assignment)]
    for choices in (names & {assignment}, alike, names):
        if len(choices) == 1:
            return next(iter(choices))
    raise InputError(
        f'This nbgrader tree holds {", ".join(sorted(names))}, but nothing called "{assignment}". '
        "Name the assignment's folder as nbgrader names it."
    )


def _attempt(student: str, folder: Entry, zone: str) -> Attempt:
    files = {child.name: child for child in contents(folder)}
    stamp = files.pop(_TIMESTAMP, None)
    written = stamp.text() if stamp else ""
    at = parse_time(written, zone, by_machine=True)
    if at and at.tzinfo is None:
        at = at.replace(tzinfo=timezone.utc)
    flags = (unreadable_time(written),) if stamp and not at else ()
    return Attempt(
        [Student(student, flags=flags, lms={ids.STEM: student})],
        f"{student}/{folder.name}",
        {name: child.path for name, child in files.items()},
        at,
    )
