"""A plain folder: each subfolder, zip, script or notebook is one student, named by its stem."""

from numgrade.filenames import archive_ending, code_name, is_code, may_hold_work
from numgrade.lms import ids
from numgrade.lms.attempts import Attempt, Problem
from numgrade.lms.entries import Entry
from numgrade.records.submission import Student


def read(entries: list[Entry], flags: tuple[str, ...] = ()) -> list[Attempt]:
    by_stem: dict[str, list[Entry]] = {}
    for entry in entries:
        by_stem.setdefault(_stem(entry), []).append(entry)
    return [_attempt(stem, theirs, flags) for stem, theirs in by_stem.items()]


def _attempt(stem: str, entries: list[Entry], flags: tuple[str, ...]) -> Attempt:
    source = ", ".join(entry.name for entry in entries)
    if len(entries) > 1:
        flags += (f"Several entries have this name and were read as one submission: {source}.",)
    student = Student(stem, flags=flags, lms={ids.STEM: stem})
    files = {entry.name: entry.path for entry in entries if not entry.is_link}
    return Attempt([student], source, files, problem=_problem(entries, source))


def _stem(entry: Entry) -> str:
    if entry.is_folder:
        return entry.name
    name = code_name(entry.name) if is_code(entry.name) else entry.name
    if ending := archive_ending(name):
        return name[: -len(ending)]
    return name.rpartition(".")[0] or name


def _problem(entries: list[Entry], source: str) -> Problem | None:
    for entry in entries:
        if entry.is_link:
            return "unreadable", f"{entry.name} is a link. Put the work itself in its place."
    if any(e.is_folder or may_hold_work(e.name) for e in entries):
        return None
    return "unreadable", f"{source} is not a folder, a zip, a Python file or a notebook."
