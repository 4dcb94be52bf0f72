"""Canvas's flat zip: NAME[_LATE]_USER_ATTACHMENT_FILE."""

import re
from collections import Counter
from collections.abc import Container
from pathlib import PurePath

from msgspec import Struct

from numgrade.filenames import may_hold_work
from numgrade.lms import ids
from numgrade.lms.attempts import Attempt
from numgrade.lms.entries import Entry
from numgrade.records.result import Note
from numgrade.records.submission import Student

_FILE = r"(?:\d+_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<user>anon_[A-Za-z0-9]+)_{_FILE}")
_AFTER_LABEL = re.compile(rf"_(?P<late>LATE_|late_)?(?P<user>\d+)_{_FILE}")
_LABEL = re.compile(r"[\w-]*")
_DATE = re.compile(r"_20\d\d_[01]?\d_")
_SUFFIX = re.compile(r"-(?:\d\d?|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")


class _Name(Struct, frozen=True):
    label: str
    user: str
    late: bool
    file: str
    prefix: str
    """All that comes before the student's file name; empty for a typed answer."""


def claim(entries: list[Entry]) -> list[Entry]:
    names = [(entry, _parse(entry.name, ())) for entry in entries if not entry.is_folder]
    owners = {(name.user, name.label) for _, name in names if name}
    # Canvas never gives one id to several people. A course number in everyone's file name does.
    if 2 * len({user for user, _ in owners}) <= len(owners):
        return []
    return [entry for entry, name in names if name]


def read(entries: list[Entry], known: Container[str]) -> list[Attempt]:
    """`known` holds the roster's ids, which settle a name that can be read in two ways."""
    by_user: dict[str, list[tuple[Entry, _Name]]] = {}
    for entry in entries:
        if name := _parse(entry.name, known):
            by_user.setdefault(name.user, []).append((entry, name))
    return [_attempt(files) for files in by_user.values()]


def _attempt(files: list[tuple[Entry, _Name]]) -> Attempt:
    entry, first = min(files, key=lambda pair: not pair[1].file.endswith((".py", ".ipynb")))
    lms = {ids.CANVAS: first.user, ids.LABEL: first.label}
    if first.prefix:
        lms[ids.FEEDBACK] = f"{first.prefix}feedback{PurePath(first.file).suffix}"
    late = any(name.late for _, name in files)
    attempt = Attempt([Student(first.user, first.label, marked_late=late, lms=lms)], entry.name)

    # Canvas turns a resubmitted helpers.py into helpers-1.py, which nothing could import.
    originals = Counter(_SUFFIX.sub("", name.file) for _, name in files)
    for entry, name in files:
        original = _SUFFIX.sub("", name.file)
        if original == name.file or originals[original] > 1:
            attempt.add(name.file, entry.path)
        else:
            attempt.add(original, entry.path)
            if not may_hold_work(original):  # code may well open fold-1.csv by that name
                attempt.add(name.file, entry.path)
            cause = "Canvas adds a number to a repeated file name"
            attempt.notes.append(Note(f"Read {name.file} as {original}: {cause}."))
    return attempt


def _parse(text: str, known: Container[str]) -> _Name | None:
    """A group called "Team_1" or a file called "1_hw.py" puts more numbers beside the two ids."""
    if anonymous := _ANONYMOUS.fullmatch(text):
        return _name(anonymous)
    date = _DATE.search(text)
    readings = [
        match
        for cut in re.finditer("_", text[: date.start()] if date else text)
        if (match := _AFTER_LABEL.fullmatch(text, cut.start()))
        and _LABEL.fullmatch(text, 0, cut.start())
    ]
    if not readings:
        return None
    return _name(max(readings, key=lambda m: (m["user"] in known, min(len(m["user"]), 3))))


def _name(match: re.Match[str]) -> _Name:
    text = match.string
    prefix = text[: match.start("file")] if match["file"] else ""
    file = match["file"] or match["typed"]
    return _Name(text[: match.start()], match["user"], bool(match["late"]), file, prefix)
