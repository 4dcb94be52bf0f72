"""A class's submissions, from a folder or from an LMS's download."""

from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from numgrade.errors import InputError
from numgrade.filenames import may_hold_work
from numgrade.lms import ids
from numgrade.lms.attempts import Attempt, latest_attempts
from numgrade.lms.entries import contents, list_folder
from numgrade.lms.layouts import Known, Layout, read_layout
from numgrade.lms.roster import enrol
from numgrade.lms.sheet import read_sheet
from numgrade.records.grade import Policy
from numgrade.records.result import Note
from numgrade.records.submission import Download


def read_download(
    path: Path,
    scratch: Path,
    roster: Path | None = None,
    *,
    assignment: str,
    ignore: Collection[Path] = (),
    policy: Policy | None = None,
) -> Download:
    """The students and their submissions. An archive is unpacked under `scratch`.

    `assignment` picks the folder in nbgrader's tree. `ignore` holds resolved paths that are
    nobody's work.
    """
    sheet = read_sheet(roster) if roster else None
    people = sheet.people if sheet else []
    known = {ids.canonical(value) for person in people for value in person.ids.values()}
    known |= {ids.squashed(person.group) for person in people if person.group}
    course = Known(assignment, policy.zone if policy else "", known)
    if path.is_dir():
        ignored = [*ignore, roster.resolve()] if roster else ignore
        layout = read_layout(path.resolve(), course, ignored)
    elif path.exists():
        layout = _read_archive(path, scratch, course)
    else:
        raise InputError(f"{path} does not exist. Give the folder or zip of submissions.")
    if not layout.attempts:
        raise InputError(
            f"{path} holds no submissions. Give the LMS's download, or a folder with one "
            "subfolder, zip, .py or .ipynb for each student."
        )

    students, submissions = latest_attempts(layout.attempts)
    seen = {student.id for student in students}
    students += [student for student in layout.absent if student.id not in seen]
    download = Download(layout.kind, tuple(students), tuple(submissions), tuple(layout.notes))
    if sheet:
        download = enrol(download, sheet, policy)
    return replace(download, students=tuple(sorted(download.students, key=lambda s: s.id)))


def _read_archive(path: Path, scratch: Path, course: Known) -> Layout:
    # Only an archive pays for importing zipfile.
    from numgrade.lms.unpack import unpack

    folder = scratch / "download"
    damage = unpack(path, folder)
    layout = read_layout(folder, course)
    if layout.kind == "folder" and len(top := list_folder(folder)) == 1:
        # Zipping a folder of submissions puts that folder inside the zip.
        (wrapper,) = top
        if len(contents(wrapper)) > 1 or (
            wrapper.is_folder and path.name.startswith(f"{wrapper.name}.")
        ):
            layout = read_layout(wrapper.path, course)
            layout.notes.append(f"Read each entry of {wrapper.name}/ as one student.")
    _blame(layout.attempts, damage)
    return layout


def _blame(attempts: list[Attempt], damage: dict[Path, str]) -> None:
    """Tells each attempt of its files that could not be unpacked.

    Lost code makes it unreadable, since grading what is left would give an unearned mark.
    """
    owners = {path: attempt for attempt in attempts for path in attempt.entries.values()}
    for path, message in damage.items():
        attempt = next((owners[place] for place in (path, *path.parents) if place in owners), None)
        if attempt and may_hold_work(path.name):
            attempt.problem = "unreadable", message
        elif attempt:
            attempt.notes.append(Note(f"Left out: {message}"))
