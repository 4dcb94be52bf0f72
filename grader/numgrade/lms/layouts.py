"""Recognises which system laid a folder out, and reads it with that system's module.

Each module's `claim` picks the entries that are named in its way, and its `read` makes attempts.
"""

from collections.abc import Callable, Collection
from pathlib import Path

from msgspec import Struct

from numgrade.lms import blackboard, brightspace, canvas, gradescope, moodle, nbgrader, plain
from numgrade.lms.attempts import Attempt
from numgrade.lms.entries import Entry, list_folder
from numgrade.records.submission import Student

_MAX_WRAPPERS = 3


class Layout(Struct, frozen=True):
    kind: str
    attempts: list[Attempt]
    absent: list[Student] = []
    """Students whom the download names without any work."""
    notes: list[str] = []


class Known(Struct, frozen=True):
    """What is known of the course, to settle names and times that can be read in two ways."""

    assignment: str
    zone: str
    """The deadline's; empty if there is none."""
    roster: set[str]
    """Its ids, canonical, and the names of its groups, squashed."""


def read_layout(folder: Path, course: Known, ignore: Collection[Path] = ()) -> Layout:
    entries = top = list_folder(folder, ignore)
    for _ in range(_MAX_WRAPPERS + 1):
        if layout := _recognise(folder, entries, course):
            return layout
        if not (wrapper := _wrapper(entries)):
            break
        folder, entries = wrapper.path, list_folder(wrapper.path, ignore)
    return _with_others(Layout("folder", []), top)


def _wrapper(entries: list[Entry]) -> Entry | None:
    """The one folder that holds all the work, if there is one."""
    work = [entry for entry in entries if not entry.is_paperwork]
    if any(entry.name == "nbgrader_config.py" for entry in work):
        work = [entry for entry in work if entry.name == "submitted"]
    return work[0] if len(work) == 1 and work[0].is_folder else None


def _recognise(folder: Path, entries: list[Entry], course: Known) -> Layout | None:
    real = [entry for entry in entries if not entry.is_link]
    links = [entry for entry in entries if entry.is_link]
    if export := gradescope.read(real):
        attempts, others = export
        return _with_others(Layout("Gradescope", attempts), others + links)

    readers: dict[str, tuple[Callable[..., list[Entry]], Callable[..., list[Attempt]]]] = {
        "Moodle": (moodle.claim, moodle.read),
        "Blackboard": (blackboard.claim, blackboard.read),
        "Brightspace": (brightspace.claim, brightspace.read),
        "Canvas": (canvas.claim, lambda claimed: canvas.read(claimed, course.roster)),
    }
    for kind, (claim, read) in readers.items():
        if claimed := claim(real):
            names = {entry.name for entry in claimed}
            others = [entry for entry in entries if entry.name not in names]
            if len(claimed) >= sum(not entry.is_paperwork for entry in others):
                return _with_others(Layout(kind, read(claimed)), others)

    folders = [entry for entry in entries if entry.is_folder]
    assignment = course.assignment
    if nbgrader.is_tree(folder, folders, assignment):
        attempts, absent, name = nbgrader.read(folders, assignment, course.zone)
        notes = [] if name == assignment else [f'Read nbgrader\'s assignment "{name}".']
        others = [entry for entry in entries if not entry.is_folder]
        return _with_others(Layout("nbgrader", attempts, absent, notes), others)
    return None


def _with_others(layout: Layout, others: list[Entry]) -> Layout:
    """Adds the entries that no LMS named, such as work that came by email, as a plain folder's."""
    work = [entry for entry in others if not entry.is_paperwork]
    flag = f"This is not named as {layout.kind} names work, so its file name is its id."
    layout.attempts.extend(plain.read(work, () if layout.kind == "folder" else (flag,)))
    own_index = "index.html" if layout.kind == "Brightspace" else ""
    if skipped := [e.name for e in others if e.is_paperwork and e.name != own_index]:
        layout.notes.append(f"Not read as anyone's work: {', '.join(skipped)}.")
    return layout
