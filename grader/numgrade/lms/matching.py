"""Finding students on a sheet: by id, and never by name."""

from collections.abc import Sequence

from msgspec import Struct

from numgrade.errors import InputError
from numgrade.lms import ids
from numgrade.lms.sheet import Person, Sheet
from numgrade.records.submission import Student

_Index = dict[str, list[Person]]


class Match(Struct, frozen=True):
    """Where one student was found on a sheet."""

    people: list[Person]
    """One person, who may be listed more than once; empty if none was found."""
    doubt: str = ""
    """Why none was chosen, when the ids lead to different people."""
    candidates: list[Person] = []


def match(students: Sequence[Student], sheet: Sheet) -> list[Match]:
    """Each student's match on the sheet, in order."""
    indexes: dict[str, _Index] = {kind: {} for kind in sheet.kinds}
    for person in sheet.people:
        for kind, value in person.ids.items():
            indexes[kind].setdefault(ids.canonical(value), []).append(person)

    wanted: dict[tuple[str, str], list[tuple[int, str]]] = {}
    for number, student in enumerate(students):
        for kind in ids.KINDS:
            if value := ids.canonical(student.lms.get(kind, "")):
                wanted.setdefault((kind, _shape(value)), []).append((number, value))

    hits: list[list[list[Person]]] = [[] for _ in students]
    for (kind, _), values in wanted.items():
        for index in _best_columns(kind, [value for _, value in values], indexes):
            for number, value in values:
                if value in index:
                    hits[number].append(index[value])
    return [_decide(student, found, sheet) for student, found in zip(students, hits, strict=True)]


def groups_of(sheet: Sheet) -> dict[str, list[Person]]:
    """The members of each group, by its squashed name."""
    groups: _Index = {}
    for person in sheet.people:
        if name := ids.squashed(person.group):
            groups.setdefault(name, []).append(person)
    return groups


def members_of(
    student: Student, hit: Match, groups: dict[str, list[Person]], sheet: Sheet
) -> list[Person]:
    """The group's members if the work bears a group's name, and otherwise nobody."""
    name = student.lms.get(ids.LABEL) or student.lms.get(ids.STEM, "")
    members = groups.get(ids.squashed(name), []) if student.submission else []
    # Canvas adds one member's id to a group's name. Moodle adds a number that may be anyone's.
    if hit.people and ids.STEM in student.lms:
        return []
    if hit.people and ids.CANVAS in student.lms and hit.people[0] not in members:
        return []
    if len(names := sorted({member.group.casefold() for member in members})) > 1:
        raise InputError(
            f'{sheet.name}: "{name}" could be any of the groups {", ".join(names)}. '
            "Give them names that differ in a letter or a digit."
        )
    return members


def label(student: Student) -> str:
    """A student as messages name them."""
    return f"{student.id} ({student.name})" if student.name else student.id


def nobody_matches(kind: str, students: Sequence[Student], sheet: Sheet) -> InputError:
    """The error for a sheet on which no student was found. `kind` is the download's."""
    shown = ", ".join(map(label, students[:3]))
    columns = ", ".join(f'"{sheet.headings[sheet.columns[k]]}"' for k in sheet.kinds)
    fix = (
        "Check that it is this course's sheet. If so, give `grade batch` a --roster that has both "
        'the ids of the work, headed "id", and one of those columns.'
    )
    if kind == "Brightspace":
        fix = (
            "Brightspace names work by an internal number that its grade sheet lacks. Copy the "
            'sheet, add a column headed "Brightspace ID" that holds those numbers, and give the '
            "copy to `grade batch` as --roster. It serves for the whole course."
        )
    elif kind == "Moodle" and ids.MOODLE not in sheet.columns:
        fix = (
            "It does not have the columns of Moodle's grading worksheet. Download that from the "
            "assignment, and leave its columns as they are."
        )
    elif kind == "Moodle":
        fix = "Use this assignment's grading worksheet: Moodle numbers each assignment afresh."
    elif students[0].id.startswith("anon_"):
        fix = "Canvas hides ids under anonymous grading. Download the work with that turned off."
    return InputError(
        f"Nobody on {sheet.name} has the id of any student, such as {shown}. "
        f"Its ids are under {columns}, and names are never matched. {fix}"
    )


def _shape(value: str) -> str:
    return "number" if value.isdigit() else "email" if "@" in value else "word"


def _best_columns(kind: str, values: list[str], indexes: dict[str, _Index]) -> list[_Index]:
    """The columns that hold most of these ids.

    The class decides, so a number that is also someone else's id in another column does no harm.
    """
    usable = [index for column, index in indexes.items() if ids.comparable(kind, column)]
    counts = [sum(value in index for value in values) for index in usable]
    return [index for index, count in zip(usable, counts, strict=True) if count == max(counts)]


def _decide(student: Student, hits: list[list[Person]], sheet: Sheet) -> Match:
    """The person on whom all of a student's ids agree."""
    if not hits:
        return Match([])
    people = [person for person in hits[0] if all(person in others for others in hits[1:])]
    if not people or any(person.ids != people[0].ids for person in people):
        candidates = [person for found in hits for person in found]
        lines = ", ".join(map(str, sorted({person.row.line for person in candidates})[:5]))
        return Match([], f"The ids fit different people: {sheet.name}, lines {lines}.", candidates)
    for kind in ids.INTERNAL:
        own, theirs = student.lms.get(kind), people[0].ids.get(kind)
        if own and theirs and ids.canonical(own) != ids.canonical(theirs):
            return Match([], f"The {kind} is {own}, but {sheet.name} has {theirs}.")
    return Match(people)
