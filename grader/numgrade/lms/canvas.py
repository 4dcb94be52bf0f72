"""Canvas's flat zip: NAME[_LATE]_USER_ATTACHMENT_FILE."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container
from pathlib import PurePath

from msgspec import Struct

from numgrade.filenames import archive_ending, may_hold_work
from numgrade.lms import ids
from numgrade.lms.attempts import Attempt
from numgrade.lms.entries import Entry
from numgrade.records.result import Note
from numgrade.records.submission import Student

_FILE = r"(?:(?P<attachment>\d+)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<user>anon_[A-Za-z0-9]+)_{_FILE}")
_AFTER_LABEL = re.compile(rf"_(?P<late>LATE_|late_)?(?P<user>\d+)_{_FILE}")
_DATE = re.compile(r"_20\d\d_[01]?\d_")
_SUFFIX = re.compile(r"-(?:\d\d?|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")


class _Name(Struct, frozen=True):
    """One way to read a file's name."""

    label: str
    user: str
    late: bool
    file: str
    attachment: str
    prefix: str
    """All that comes before the student's file name; empty for a typed answer."""


def claim(entries: list[Entry]) -> list[Entry]:
    names = _parse([entry for entry in entries if not entry.is_folder], ())
    owners = {(name.user, name.label) for _, name in names}
    # Canvas never gives one id to several people. A course number in everyone's file name does.
    if 2 * len({user for user, _ in owners}) <= len(owners):
        return []
    return [entry for entry, _ in names]


def read(entries: list[Entry], known: Container[str]) -> list[Attempt]:
    """One attempt for each user. `known` holds the roster's ids and groups."""
    by_user: dict[str, list[tuple[Entry, _Name]]] = {}
    for entry, name in _parse(entries, known):
        by_user.setdefault(name.user, []).append((entry, name))
    return [_attempt(files) for files in by_user.values()]


def _attempt(files: list[tuple[Entry, _Name]]) -> Attempt:
    entry, first = min(files, key=lambda pair: not pair[1].file.endswith((".py", ".ipynb")))
    lms = {ids.CANVAS: first.user, ids.LABEL: first.label}
    if first.prefix:
        ending = archive_ending(first.file) or PurePath(first.file).suffix
        lms[ids.FEEDBACK] = f"{first.prefix}feedback{ending}"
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


def _parse(entries: list[Entry], known: Container[str]) -> list[tuple[Entry, _Name]]:
    """Each entry with the likeliest reading of its name.

    A group called "team_101" or a file called "1_hw.py" puts a third number beside the ids. The
    roster says which is the user's or, failing that, the rest of the class does.
    """
    found = [(entry, names) for entry in entries if (names := _readings(entry.name))]
    plain = [names[0] for _, names in found if len(names) == 1 and names[0].attachment]
    widths = {len(name.attachment) for name in plain}
    owners = {(name.label, name.user) for _, names in found for name in names}
    sharing = Counter(label for label, _ in owners)

    def likelihood(name: _Name) -> tuple[int, ...]:
        return (
            (ids.canonical(name.user) in known) + (ids.squashed(name.label) in known),
            # Ids of attachments rise with time, so one assignment's are about equally long.
            not name.attachment or len(name.attachment) in widths,
            not name.attachment or len(name.attachment) >= len(name.user),
            sharing[name.label] < 3,  # two students may share a name, but "team" is no name
            min(len(name.user), 4),
        )

    return [(entry, max(names, key=likelihood)) for entry, names in found]


def _readings(text: str) -> list[_Name]:
    if anonymous := _ANONYMOUS.fullmatch(text):
        return [_name(anonymous)]
    date = _DATE.search(text)
    return [
        _name(match)
        for cut in re.finditer("_", text[: date.start()] if date else text)
        if (match := _AFTER_LABEL.fullmatch(text, cut.start()))
        and all(map(_is_kept, text[: cut.start()]))
        and not text.endswith("_LATE", 0, cut.start())
    ]


def _is_kept(character: str) -> bool:
    """Whether Canvas keeps it in a name. Unlike Python's, Ruby's word characters include marks."""
    category = unicodedata.category(character)
    return category[0] in "LMN" or category == "Pc" or character in "-\u200c\u200d"


def _name(match: re.Match[str]) -> _Name:
    text = match.string
    prefix = text[: match.start("file")] if match["file"] else ""
    file, attachment = match["file"] or match["typed"], match["attachment"] or ""
    label = text[: match.start()]
    return _Name(label, match["user"], bool(match["late"]), file, attachment, prefix)
