"""The submissions to compare: this term's, earlier terms' and the reference."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from msgspec import Struct

from numgrade.errors import InputError
from numgrade.intake.files import read_files
from numgrade.records.result import Result
from numgrade.records.submission import Student, Submission
from numgrade.records.suite import Suite
from numgrade.similar.code import Listing, read_code
from numgrade.store.database import DATABASE, Store, open_store

REFERENCE = "(reference)"
LARGEST_TEAM = 6
"""A roster's larger groups are taken for tutorial groups, whose members work alone."""
_SHORTEST_WRONG = 12


class Entry(Struct, frozen=True):
    """One submission, and where to read its files from."""

    name: str
    """Its first author's id, with the folder if that is an earlier term's."""
    files: tuple[Path, str] | Submission | dict[str, bytes]
    """A graded folder and a submission's key, a submission on disk, or the files themselves."""
    main: str = ""
    authors: tuple[Student, ...] = ()
    team: str = ""
    """The roster's group."""
    wrong: dict[str, str] = {}
    """By question, the fingerprint of wrong values that no listed mistake explains."""


def graded(store: Store, scratch: Path, suffix: str = "") -> list[Entry]:
    """The submissions in a graded folder. An earlier term's have a `suffix` after each id."""
    students = store.students()
    teams = {} if suffix else _teams(store, students, scratch)
    entries = []
    for key, authors in _by_submission(students).items():
        result = store.result(key, outdated_too=True) or Result("missing")
        name, team = authors[0].id + suffix, teams.get(authors[0].id, "")
        place = (store.folder, key)
        entries.append(Entry(name, place, result.main, tuple(authors), team, _wrong(result)))
    return entries


def earlier(path: Path, suite: Suite, scratch: Path) -> list[Entry]:
    """An earlier term's submissions, from a graded folder or a download."""
    suffix = f" ({path.as_posix()})"
    if (path / DATABASE).is_file():
        with open_store(path) as store:
            return graded(store, scratch, suffix)
    from numgrade.lms.download import read_download

    download = read_download(path, scratch, assignment=suite.name)
    authors = _by_submission(download.students)
    return [
        Entry(authors[found.key][0].id + suffix, found, authors=tuple(authors[found.key]))
        for found in download.submissions
        if found.key in authors
    ]


def reference(suite: Suite) -> list[Entry]:
    model = suite.reference
    return [Entry(REFERENCE, model.files, model.main)] if model else []


def read(entries: Iterable[Entry], suite: Suite) -> Iterator[Listing]:
    """Each entry's code, in order."""
    with ExitStack() as stack:
        stores: dict[Path, Store] = {}
        for entry in entries:
            files: dict[str, bytes] = {}
            if isinstance(entry.files, dict):
                files = entry.files
            elif isinstance(entry.files, Submission):
                with suppress(InputError):  # it is then listed as holding no code
                    files = read_files(entry.files)[0]
            else:
                folder, key = entry.files
                if folder not in stores:
                    stores[folder] = stack.enter_context(open_store(folder))
                files = stores[folder].files(key)
            yield read_code(files, suite, entry.main)


def _by_submission(students: Iterable[Student]) -> dict[str, list[Student]]:
    authors = defaultdict(list)
    for student in students:
        if student.submission is not None:
            authors[student.submission].append(student)
    return authors


def _wrong(result: Result) -> dict[str, str]:
    """The fingerprints of wrong values. Short ones such as `None` say nothing, and are left out."""
    return {
        question.name: question.wrong_answer
        for question in result.questions
        if question.wrong_answer
        and len("".join({case.returned for case in question.cases})) >= _SHORTEST_WRONG
    }


def _teams(store: Store, students: list[Student], scratch: Path) -> dict[str, str]:
    """Each student's group on the roster, since its members may each hand in a copy."""
    if store.setting("roster", tuple[str, bytes]) is None:
        return {}
    from numgrade.batch.changes import roster_for
    from numgrade.lms.ids import squashed
    from numgrade.lms.matching import groups_of, match
    from numgrade.lms.sheet import read_sheet

    roster = roster_for(store, None, scratch)
    assert roster is not None
    sheet = read_sheet(roster)
    small = {name for name, members in groups_of(sheet).items() if len(members) <= LARGEST_TEAM}
    return {
        student.id: name
        for student, hit in zip(students, match(students, sheet), strict=True)
        if hit.people and (name := squashed(hit.people[0].group)) in small
    }
