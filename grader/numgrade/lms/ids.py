"""The kinds of id that a student can have. They are keys of `Student.lms`."""

import re
import unicodedata

CANVAS = "Canvas id"
MOODLE = "Moodle participant number"
BRIGHTSPACE = "Brightspace id"
NUMBER = "student number"
LOGIN = "username"
EMAIL = "email"
GITHUB = "GitHub username"
ANY = "id"
"""A roster's column that does not say what it holds."""
STEM = "file name"

INTERNAL = (CANVAS, MOODLE, BRIGHTSPACE)
"""Numbers that mean nothing outside one system, and can equal someone else's student number."""
KINDS = (*INTERNAL, ANY, NUMBER, LOGIN, EMAIL, GITHUB, STEM)

# Keys of `Student.lms` that are not ids.
LABEL = "label"
"""The name on the work, which may be a group's."""
FEEDBACK = "feedback"
"""The name under which the LMS takes feedback back."""

_WHOLE_NUMBER = re.compile(r"0*(\d+?)(?:[.,]0+)?")


def comparable(own: str, column: str) -> bool:
    """Whether an id of kind `own` may be looked for in a column of kind `column`."""
    if own == column or {own, column} == {EMAIL, LOGIN}:
        return True
    return own in (ANY, STEM) or (column == ANY and own != BRIGHTSPACE)


def canonical(value: str) -> str:
    """An id without case or leading zeros, which spreadsheets drop."""
    number = _WHOLE_NUMBER.fullmatch(value)
    return number[1] if number else unicodedata.normalize("NFC", value).casefold()


def squashed(name: str) -> str:
    """A name's letters and digits in lower case, as file names and headings may have it."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))
