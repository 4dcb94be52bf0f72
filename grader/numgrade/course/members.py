"""Who is in the course, and which row of each gradebook is theirs."""

from collections import Counter
from difflib import get_close_matches

from msgspec import Struct
from msgspec.structs import replace

from numgrade.course.sources import GradedFolder
from numgrade.course.spec import Course
from numgrade.errors import InputError, did_you_mean, first_few
from numgrade.lms import ids
from numgrade.lms.matching import groups_of, label, match, members_of, nobody_matches
from numgrade.lms.sheet import Identity, Sheet, read_sheet
from numgrade.records.submission import Student

_PREFERRED = (ids.ANY, ids.LOGIN, ids.EMAIL, ids.NUMBER)


class Member(Struct):
    """One student of the course."""

    student: Student
    rows: dict[str, str] = {}
    """By assignment, their id in its gradebook."""
    doubts: dict[str, str] = {}
    """By assignment, why it is not known which work is theirs."""
    excused: set[str] = set()


def enrol(course: Course, sources: dict[str, GradedFolder]) -> tuple[list[Member], list[str]]:
    """The class in order of id, and notes on the work that is nobody's."""
    if course.roster:
        members, notes = _from_roster(read_sheet(course.roster), sources)
    else:
        members, notes = _from_gradebooks(sources), []
    _excuse(course, members)
    return sorted(members, key=lambda member: member.student.id), notes


def _lasting(student: Student) -> Student:
    """The student without Moodle's participant number, which holds for one assignment only."""
    others = {kind: value for kind, value in student.lms.items() if kind != ids.MOODLE}
    return student if others.keys().isdisjoint(ids.KINDS) else replace(student, lms=others)


def _from_gradebooks(sources: dict[str, GradedFolder]) -> list[Member]:
    """The class where there is no roster: everyone who is in any gradebook."""
    members: dict[str, Member] = {}
    for name, source in sources.items():
        if source.kind == "Moodle":
            raise InputError(
                f'Moodle numbers the students of "{name}" afresh for each assignment. '
                'Give course.yaml a "roster" with their email addresses.'
            )
        for row, grade in source.grades.items():
            own = {kind: value for kind, value in grade.student.lms.items() if kind in ids.KINDS}
            new = Member(Student(row, grade.student.name, lms=own))
            member = members.setdefault(ids.canonical(row), new)
            if name in member.rows:  # two ids that differ only in case or in leading zeros
                member = members.setdefault(f" {row}", new)
            member.rows[name] = row
    return list(members.values())


def _from_roster(sheet: Sheet, sources: dict[str, GradedFolder]) -> tuple[list[Member], list[str]]:
    members = {
        person.identity: Member(_lasting(Student("", person.name, lms=person.ids)))
        for person in sheet.people
        if not person.is_test_student
    }
    strays = {name: _place(name, source, sheet, members) for name, source in sources.items()}
    _give_ids(list(members.values()))
    seen = Counter(stray.id for found in strays.values() for stray in found)
    notes = []
    for name, found in strays.items():
        # An id that recurs is more likely someone who has left than a slip of the hand.
        _suspect(name, [s for s in found if seen[s.id] == 1], sources[name], [*members.values()])
        if found:
            listed = first_few([label(stray) for stray in found])
            notes.append(f"{name}: not on {sheet.name}, so left out: {listed}.")
    return list(members.values()), notes


def _give_ids(members: list[Member]) -> None:
    """Names each member by the roster's column in which most of the gradebooks' ids are found."""
    uses = Counter(
        kind
        for member in members
        for kind, value in member.student.lms.items()
        if ids.canonical(value) in map(ids.canonical, member.rows.values())
    )
    kinds = sorted(dict.fromkeys((*_PREFERRED, *ids.KINDS)), key=lambda kind: -uses[kind])
    for member in members:
        own = member.student.lms
        value = next(own[kind] for kind in kinds if kind in own)
        spelt = (row for row in member.rows.values() if ids.canonical(row) == ids.canonical(value))
        member.student = Student(next(spelt, value), member.student.name, lms=own)


def _place(
    name: str, source: GradedFolder, sheet: Sheet, members: dict[Identity, Member]
) -> list[Student]:
    """Gives each member their row of one gradebook. Returns those whose work has no owner."""
    grades, groups = list(source.grades.values()), groups_of(sheet)
    students = [_lasting(grade.student) for grade in grades]
    strays, placed = [], False
    # Someone listed as missing under one id may have handed in under another.
    hits = zip(grades, match(students, sheet), strict=True)
    for grade, hit in sorted(hits, key=lambda pair: pair[0].status == "missing"):
        student, doubt, doubted = grade.student, hit.doubt, hit.candidates
        if team := members_of(student, hit, groups, sheet):
            doubt = f"The work is {student.id}'s. Run `grade batch` with --roster {sheet.name}."
            doubted, placed = team, True
        elif hit.people and (member := members.get(hit.people[0].identity)):
            placed = True
            if (first := member.rows.setdefault(name, student.id)) != student.id:
                doubt, doubted = f"The work of both {first} and {student.id} is theirs.", hit.people
        elif grade.status != "missing" and not hit.people:
            strays.append(student)
        for person in doubted if grade.status != "missing" else ():
            if member := members.get(person.identity):
                member.doubts[name] = doubt
    if students and not placed:
        raise InputError(f"{name}: {nobody_matches(source.kind, students, sheet)}")
    return strays


def _suspect(name: str, strays: list[Student], source: GradedFolder, members: list[Member]) -> None:
    """Notes a doubt for each member without work whose id or name is close to a stray's."""
    if not strays:
        return
    for member in members:
        row = member.rows.get(name)
        if row is not None and source.grades[row].status != "missing":
            continue
        own = {ids.squashed(text) for text in (member.student.name, *member.student.lms.values())}
        for stray in strays:
            theirs = {ids.squashed(stray.id), ids.squashed(stray.name)} - {""}
            within = any(len(mine) > 2 and mine in text for mine in own for text in theirs)
            if within or any(get_close_matches(text, own, cutoff=0.8) for text in theirs):
                advice = "Correct its id, or add that student to the roster."
                member.doubts[name] = f"The work of {label(stray)} may be theirs. {advice}"


def _excuse(course: Course, members: list[Member]) -> None:
    """Applies the `excused` lists of course.yaml, and refuses an id that is nobody's."""
    known = {
        ids.canonical(value): member for member in members for value in member.student.lms.values()
    }
    known |= {ids.canonical(member.student.id): member for member in members}
    for name, item in course.spec.assignments.items():
        for index, who in enumerate(item.excused):
            if member := known.get(ids.canonical(who)):
                member.excused.add(name)
            else:
                fault = f'nobody in the course has the id "{who}"{did_you_mean(who, known)}'
                course.problems.add(("assignments", name, "excused", index), fault)
    course.problems.raise_any()
