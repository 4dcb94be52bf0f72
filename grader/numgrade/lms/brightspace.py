"""Brightspace's zip: USER-ASSIGNMENT - NAME - TIME, as a folder or before a file's name.

Some sites leave out the space after the name.
"""

import re

from numgrade.lms import ids
from numgrade.lms.attempts import Attempt
from numgrade.lms.entries import Entry
from numgrade.lms.times import parse_time, unreadable_time
from numgrade.records.submission import Student

_NAME = re.compile(
    r"(?P<prefix>(?P<user>\d+)-\d+ - (?P<who>.+?) ?- "
    r"(?P<time>(?:(?!- ).)*?(?<!\d)20\d\d(?!\d)(?:(?!- ).)*?(?:\d{3,4}|\d ?h ?\d\d)"
    r"(?:\s?[AaPp]\.?\s?[Mm]\.?)?))"
    r"(?: ?- (?P<file>.+))?"
)


def claim(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if _NAME.fullmatch(entry.name)]


def read(entries: list[Entry]) -> list[Attempt]:
    attempts: dict[str, Attempt] = {}
    for entry in entries:
        if not (match := _NAME.fullmatch(entry.name)):
            continue
        attempt = attempts.setdefault(match["prefix"], _attempt(match))
        attempt.add_contents(entry, match["file"])
    return list(attempts.values())


def _attempt(match: re.Match[str]) -> Attempt:
    lms = {ids.BRIGHTSPACE: match["user"], ids.FEEDBACK: f"{match['prefix']} - feedback.html"}
    words = []
    for field in match["who"].split(" - "):
        # Some sites add the student number as a field of its own.
        if re.fullmatch(r"[A-Za-z]{0,3}\d{5,}", field):
            lms[ids.NUMBER] = field
        else:
            words.append(field)
    name = lms[ids.LABEL] = " - ".join(words)
    at = parse_time(match["time"])
    flags = () if at else (unreadable_time(match["time"]),)
    return Attempt([Student(match["user"], name, flags=flags, lms=lms)], match["prefix"], at=at)
