"""The zip of feedback files that an LMS takes back."""

import io
import json
import zipfile
from collections.abc import Callable, Iterable
from pathlib import PurePath

from msgspec import Struct

from numgrade.errors import InputError
from numgrade.lms import ids, moodle
from numgrade.lms.fill import Remark
from numgrade.lms.matching import label
from numgrade.records.grade import Grade

_TAKE_FEEDBACK = ("Canvas", "Moodle", "Brightspace")


class Views(Struct, frozen=True):
    """One student's feedback, safe to hand to them."""

    html: Callable[[Grade], str]
    text: Callable[[Grade], str]


def feedback_zip(kind: str, grades: Iterable[Grade], views: Views) -> tuple[bytes, list[Remark]]:
    """The zip, and who is not in it. `kind` is what the download was recognised as."""
    if kind not in _TAKE_FEEDBACK:
        raise InputError(
            f"Only {', '.join(_TAKE_FEEDBACK)} take feedback back as a zip, and this work was read "
            f"as: {kind}. Leave out --feedback, and hand out the pages in the feedback folder."
        )
    readers: dict[str, list[Grade]] = {}
    for grade in grades:
        student = grade.student
        name = moodle.feedback_name(student) if kind == "Moodle" else student.lms.get(ids.FEEDBACK)
        readers.setdefault(name or "", []).append(grade)

    left_out: list[Remark] = []
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, theirs in readers.items():
            if reason := _obstacle(name, theirs, kind):
                left_out += (Remark(label(grade.student), reason) for grade in theirs)
            else:
                archive.writestr(name, _content(name, theirs[0], views))
    return buffer.getvalue(), left_out


def _obstacle(name: str, grades: list[Grade], kind: str) -> str:
    if not name:
        return f"{kind} has no uploaded file to attach feedback to."
    personal = {
        (grade.score, grade.penalty, *((m.kind, m.question, m.points, m.text) for m in grade.marks))
        for grade in grades
    }
    if len(personal) > 1:
        return f"{kind} shows one file to the whole group, whose marks or comments differ."
    return ""


def _content(name: str, grade: Grade, views: Views) -> str | bytes:
    """Canvas shows a returned file under the upload's name, so it must open as that type."""
    suffix = PurePath(name).suffix.lower()
    if suffix == ".html":
        return views.html(grade)
    if suffix == ".zip":
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr("feedback.html", views.html(grade))
        return buffer.getvalue()
    text = views.text(grade)
    if suffix == ".ipynb":
        cell = {"cell_type": "raw", "metadata": {}, "source": text}
        return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    return "".join(f"# {line}".rstrip() + "\n" for line in text.splitlines())
