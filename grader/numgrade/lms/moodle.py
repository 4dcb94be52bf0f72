"""Moodle's zip: NAME_PARTICIPANT_assignsubmission_PLUGIN, as a folder or before a file's name."""

import re

from numgrade.lms import ids
from numgrade.lms.attempts import Attempt
from numgrade.lms.entries import Entry
from numgrade.records.submission import Student

_NAME = re.compile(
    r"(?P<label>.*?)(?:_(?P<number>\d+))?_assignsubmission_[a-z0-9]+(?P<tail>_(?P<file>.+)?)?"
)


def claim(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if _NAME.fullmatch(entry.name)]


def read(entries: list[Entry]) -> list[Attempt]:
    attempts: dict[tuple[str, str], Attempt] = {}
    for entry in entries:
        if not (match := _NAME.fullmatch(entry.name)):
            continue
        label, number = match["label"], match["number"]
        attempt = attempts.setdefault((label, number), Attempt([_student(match)], entry.name))
        if match["file"]:
            attempt.add(match["file"], entry.path)
        else:
            attempt.add_contents(entry)
    return list(attempts.values())


def feedback_name(student: Student, *, by_groups: bool) -> str:
    """The name under which Moodle takes a student's feedback, or nothing if it has no place for it.

    If the class works `by_groups`, Moodle reads the number in the name as a group's.
    """
    if by_groups:
        number = student.submission if is_group_member(student) else ""
        name = "Group"
    else:
        number = student.lms.get(ids.MOODLE)
        name = re.sub(r"[\W_]+", " ", student.name).strip() or "Participant"
    ending = student.lms.get(ids.FEEDBACK, "/feedback.html")
    return f"{name}_{number}_assignsubmission_file{ending}" if number and number.isdigit() else ""


def is_group_member(student: Student) -> bool:
    """Whether their work came from a group's folder, whose name a member does not inherit."""
    return ids.FEEDBACK in student.lms and ids.LABEL not in student.lms


def _student(match: re.Match[str]) -> Student:
    label, number = match["label"], match["number"]
    # A site takes back the form that it gave: flat, or a folder with or without the underscore.
    separator = "_" if match["file"] else f"{match['tail'] or ''}/"
    lms = {ids.LABEL: label, ids.FEEDBACK: f"{separator}feedback.html"}
    if number:
        return Student(number, label, lms={**lms, ids.MOODLE: number})
    flag = "Moodle gives no id for this work. Give the grading worksheet as --roster."
    return Student(label or match.string, label, flags=(flag,), lms=lms)
