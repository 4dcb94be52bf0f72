"""Gradescope's export: a folder for each submission, and a YAML file that says whose it is."""

import base64
import re
from typing import Any

from numgrade.errors import InputError
from numgrade.lms import ids
from numgrade.lms.attempts import Attempt
from numgrade.lms.entries import Entry
from numgrade.lms.times import parse_time, unreadable_time
from numgrade.records.submission import Student
from numgrade.text import decode

_METADATA = "submission_metadata.yml"


def read(entries: list[Entry]) -> tuple[list[Attempt], list[Entry]] | None:
    """The attempts and the entries that the metadata does not name; None for another layout."""
    by_name = {entry.name: entry for entry in entries}
    if _METADATA not in by_name:
        return None
    attempts = []
    for source, record in _load(by_name.pop(_METADATA)).items():
        written = str(record.get(":created_at", ""))
        at = parse_time(written)
        flags = () if at else (unreadable_time(written),)
        submitters = record.get(":submitters") or []
        students = [s for fields in submitters if (s := _student(fields, flags))]
        if not students:
            continue
        attempt = Attempt(students, source, at=at)
        if entry := by_name.pop(source, None):
            attempt.add_contents(entry)
        else:
            attempt.problem = "unreadable", f"The export has no files for {source}."
        attempts.append(attempt)
    return attempts, list(by_name.values())


def _student(fields: object, flags: tuple[str, ...]) -> Student | None:
    """A submitter. The email is their id, since a student number is optional."""
    if not isinstance(fields, dict):
        return None
    name, email, number = (_text(fields.get(key)) for key in (":name", ":email", ":sid"))
    lms = {kind: value for kind, value in ((ids.EMAIL, email), (ids.NUMBER, number)) if value}
    return Student(email.lower() or number, name, flags=flags, lms=lms) if lms else None


def _text(value: object) -> str:
    return value.strip() if isinstance(value, str) and value not in ("~", "null") else ""


def _load(entry: Entry) -> dict[str, dict[str, Any]]:
    import yaml

    # A base loader leaves every value as text, so 00000010 is not taken for an octal number.
    class Loader(getattr(yaml, "CBaseLoader", yaml.BaseLoader)):  # type: ignore[misc]
        pass

    Loader.add_constructor(
        "!binary", lambda _, node: decode(base64.b64decode(node.value), _METADATA)[0]
    )
    text, _ = decode(entry.path.read_bytes(), _METADATA)
    # Exports can end a document between two entries without starting the next.
    text = re.sub(r"(?<=[\r\n])\.\.\.(?![^\r\n])", "", text)
    try:
        records = {
            source: record
            for document in yaml.load_all(text, Loader)
            if isinstance(document, dict)
            for source, record in document.items()
            if isinstance(record, dict)
        }
    except (yaml.YAMLError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{_METADATA} is damaged ({cause}). Export it again.") from None
    if not records:
        raise InputError(f"{_METADATA} lists no submissions. Export it again.")
    return records
