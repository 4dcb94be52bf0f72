"""What a column of a roster or a grade sheet can hold, and the English headings that say so."""

import re

from numgrade.lms import ids

NAME, FIRST, LAST, GROUP = "name", "first name", "last name", "group"
TIME, SECTION, STUDENT = "time", "section", "student"
STATUS, DUE, GRADE, MAXIMUM, SCALE, CHANGEABLE = (
    "status",
    "due",
    "grade",
    "maximum",
    "scale",
    "changeable",
)
"""Roles that only Moodle's worksheet has."""

BLACKBOARD_GRADES = re.compile(
    r"(?P<title>.+?)\s*\[[^\]:]+: ?(?P<max>\d[\d.,]*) [^\]]*\]\s*\|\d+",
)
"""In any language. A total does not match, because it has "up to" before its maximum."""

_HEADINGS = {
    ids.CANVAS: "canvas id, canvas user id",
    ids.BRIGHTSPACE: "brightspace id, brightspace user id, d2l id",
    ids.NUMBER: "sis user id, sis id, org defined id, student id, student number, student no, "
    "id number, sid",
    ids.LOGIN: "sis login id, login id, login, username, net id",
    ids.EMAIL: "email, email address",
    ids.GITHUB: "github username, github, github login",
    ids.ANY: "id, identifier, user id, roster identifier",
    STUDENT: "student",
    NAME: "name, full name, student name",
    FIRST: "first name, given name",
    LAST: "last name, surname, family name",
    GROUP: "group, group name, group code, team",
    TIME: "submitted at, submission time, submission timestamp, last modified (submission)",
    SECTION: "section",
}
_MOODLE_HEADINGS = {
    STATUS: "status",
    DUE: "due date",
    GRADE: "grade",
    MAXIMUM: "maximum grade",
    SCALE: "scale",
    CHANGEABLE: "grade can be changed",
}


def _by_heading(headings: dict[str, str]) -> dict[str, str]:
    return {ids.squashed(h): role for role, names in headings.items() for h in names.split(",")}


_ROLES, _MOODLE_ROLES = _by_heading(_HEADINGS), _by_heading(_MOODLE_HEADINGS)


def roles_of(cells: list[str], *, moodle: bool = False) -> dict[str, int]:
    """The column of each role that a heading names. Of two with one role, the first counts."""
    known = _MOODLE_ROLES if moodle else _ROLES
    roles = [known.get(ids.squashed(cell)) for cell in cells]
    return {role: roles.index(role) for role in roles if role}
