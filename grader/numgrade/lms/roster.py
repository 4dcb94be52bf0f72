"""A download joined with the class list: who is missing, who is unknown, who works together."""

from collections import Counter

from msgspec.structs import replace

from numgrade.errors import first_few
from numgrade.lms import ids
from numgrade.lms.matching import groups_of, match, members_of, nobody_matches
from numgrade.lms.sheet import Identity, Person, Sheet
from numgrade.lms.timing import Timing
from numgrade.records.grade import Policy
from numgrade.records.submission import Download, Student

_OWN_ID = {
    "Canvas": ids.CANVAS,
    "Moodle": ids.MOODLE,
    "Brightspace": ids.BRIGHTSPACE,
    "Blackboard": ids.LOGIN,
    "Gradescope": ids.EMAIL,
}


def enrol(download: Download, sheet: Sheet, policy: Policy | None) -> Download:
    """The download with the roster's names, ids, times and groups, and its missing students.

    Students keep the ids that the download gave them, so a roster can be added at any time.
    """
    groups, timing = groups_of(sheet), Timing(sheet, policy)
    rows: dict[Identity, list[Person]] = {}
    for person in sheet.people:
        rows.setdefault(person.identity, []).append(person)
    prefix = _repository_prefix(download.students, sheet, groups)
    found = [_without_prefix(student, prefix) for student in download.students]

    # First each piece of work finds its owner, its group's members, or nobody.
    alone: list[tuple[Student, list[Person]]] = []
    shared: dict[Identity, list[tuple[Student, list[Person]]]] = {}
    students: list[Student] = []
    doubted: set[int] = set()
    for student, hit in zip(found, match(found, sheet), strict=True):
        if members := members_of(student, hit, groups, sheet):
            for identity in {member.identity for member in members}:
                shared.setdefault(identity, []).append((student, members))
        elif hit.people:
            alone.append((student, hit.people))
        else:
            doubted.update(p.row.line for p in hit.candidates if student.id in p.ids.values())
            flag = hit.doubt or f"Is not on the roster, {sheet.name}."
            students.append(replace(student, flags=(*student.flags, flag)))
    if not (alone or shared):
        raise nobody_matches(download.kind, found, sheet)
    unknown = [student.id for student in students]

    # Those who are in the download under an id of their own keep it.
    work = Counter(people[0].identity for student, people in alone if student.submission)
    for student, (person, *_) in alone:
        if student.submission or person.identity not in shared:
            count = work[person.identity] + len(shared.get(person.identity, ()))
            joined = _joined(student, person, sheet, count)
            students.append(timing.apply(joined, rows[person.identity]))

    # The rest of the roster has only a group's work, or none.
    placed = {people[0].identity for _, people in alone} - (shared.keys() - work.keys())
    naming = _Naming(download.kind, alone, prefix, {student.id for student in students})
    for person in sheet.people:
        identity = person.identity
        if identity in placed:
            continue
        placed.add(identity)
        if identity in shared:
            group, members = shared[identity][0]
            student = _member(naming.id_of(person), group, rows[identity], sheet)
            joined = _joined(student, person, sheet, len(shared[identity]))
            students.append(timing.apply(joined, rows[identity], members))
        elif person.row.line not in doubted and not person.is_test_student:
            absent = Student(naming.id_of(person), person.name, lms=person.ids)
            students.append(timing.apply(absent, rows[identity]))
    notes = (*download.notes, *_notes(unknown, sheet))
    return replace(download, students=tuple(students), notes=notes)


class _Naming:
    """Gives people without work of their own the id that their work would have carried."""

    def __init__(
        self, kind: str, alone: list[tuple[Student, list[Person]]], prefix: str, taken: set[str]
    ) -> None:
        uses = Counter(
            column
            for student, (person, *_) in alone
            for column, value in person.ids.items()
            if ids.canonical(value) == ids.canonical(student.id.removeprefix(prefix))
        )
        own = _OWN_ID.get(kind, ids.GITHUB if prefix else "")
        self._columns = sorted(ids.KINDS, key=lambda column: (-uses[column], column != own))
        self._prefix, self._taken = prefix, taken

    def id_of(self, person: Person) -> str:
        column = next(column for column in self._columns if column in person.ids)
        value = person.ids[column].lower() if column == ids.EMAIL else person.ids[column]
        value = self._prefix + value if column == ids.GITHUB else value
        if value in self._taken:
            value = "-".join((ids.squashed(column), *person.ids.values()))
        self._taken.add(value)
        return value


def _repository_prefix(
    students: tuple[Student, ...], sheet: Sheet, groups: dict[str, list[Person]]
) -> str:
    """The `ASSIGNMENT-` that GitHub Classroom puts before each login or team; else nothing.

    Both halves of such a name can hold hyphens, so the class decides where to cut.
    """
    logins = {ids.canonical(p.ids[ids.GITHUB]) for p in sheet.people if ids.GITHUB in p.ids}
    if not logins:
        return ""
    prefixes = Counter(
        stem[:cut]
        for stem in (student.lms.get(ids.STEM, "") for student in students)
        for cut in range(len(stem))
        if cut == 0 or stem[cut - 1] == "-"
        if ids.canonical(stem[cut:]) in logins or ids.squashed(stem[cut:]) in groups
    )
    return max(prefixes, key=prefixes.__getitem__, default="")


def _without_prefix(student: Student, prefix: str) -> Student:
    if not (prefix and ids.STEM in student.lms):
        return student
    return replace(student, lms={ids.STEM: student.lms[ids.STEM].removeprefix(prefix)})


def _member(student_id: str, group: Student, rows: list[Person], sheet: Sheet) -> Student:
    """One member of a group, with the group's work."""
    # The group's ids are not the member's, and neither is the flag about its lack of one.
    lms = {key: value for key, value in group.lms.items() if key == ids.FEEDBACK}
    flags = () if group.id == group.lms.get(ids.LABEL) else group.flags
    if len({ids.squashed(row.group) for row in rows} - {""}) > 1:
        lines = ", ".join(str(row.row.line) for row in rows)
        flags += (f"Lines {lines} of {sheet.name} give different groups.",)
    return replace(group, id=student_id, name="", flags=flags, lms=lms)


def _joined(student: Student, person: Person, sheet: Sheet, submissions: int) -> Student:
    """The student with the roster's name and ids. `submissions` counts those that are theirs."""
    flags = student.flags
    if student.submission and submissions > 1:
        flags += (f"Is in more than one submission, as line {person.row.line} of {sheet.name}.",)
    name = person.name or student.name
    return replace(student, name=name, flags=flags, lms=student.lms | person.ids)


def _notes(unknown: list[str], sheet: Sheet) -> list[str]:
    notes = []
    if unknown:
        notes.append(f"Not found on {sheet.name}: {first_few(unknown)}.")
    if lines := [str(row.line) for row in sheet.others if _names_someone(row.cells, sheet)]:
        notes.append(f"{sheet.name}: skipped line {first_few(lines)}, where there is no id.")
    return notes


def _names_someone(cells: list[str], sheet: Sheet) -> bool:
    return ids.CANVAS not in sheet.columns and any(cell.strip() for cell in cells)
