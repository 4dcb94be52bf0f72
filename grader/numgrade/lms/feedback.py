"""The zip of feedback files that an LMS takes back."""

import io
import json
import tarfile
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import Literal

from msgspec import Struct

from numgrade.errors import InputError
from numgrade.lms import ids, moodle
from numgrade.lms.fill import Remark
from numgrade.lms.matching import label
from numgrade.records.grade import Grade
from numgrade.records.submission import Student
from numgrade.zips import zipped

_TAKE_FEEDBACK = ("Canvas", "Moodle", "Brightspace")
_TAR_MODES: dict[str, Literal["w", "w:gz", "w:bz2", "w:xz"]] = {
    ".tar": "w",
    ".tgz": "w:gz",
    ".gz": "w:gz",
    ".bz2": "w:bz2",
    ".xz": "w:xz",
}


class Views(Struct, frozen=True):
    """One student's feedback, safe to hand to them."""

    html: Callable[[Grade], str]
    text: Callable[[Grade], str]


def feedback_zip(
    kind: str, grades: Sequence[Grade], views: Views, everyone: Sequence[Grade] = ()
) -> tuple[bytes, list[Remark]]:
    """The zip for `grades`, and who is not in it. `kind` is what the download was recognised as.

    `everyone` includes those who are held back, whom a group's file would reach too.
    """
    if kind not in _TAKE_FEEDBACK:
        raise InputError(
            f"Only {', '.join(_TAKE_FEEDBACK)} take feedback back as a zip, and this work was read "
            f"as: {kind}. Leave out --feedback, and hand out the pages in the feedback folder."
        )
    by_groups = any(moodle.is_group_member(grade.student) for grade in (*grades, *everyone))

    def name_of(student: Student) -> str:
        if kind == "Moodle":
            return moodle.feedback_name(student, by_groups=by_groups)
        return student.lms.get(ids.FEEDBACK, "")

    readers: dict[str, list[Grade]] = {}
    for grade in grades:
        readers.setdefault(name_of(grade.student), []).append(grade)
    exported = {grade.student.id for grade in grades}
    held = {name_of(grade.student) for grade in everyone if grade.student.id not in exported}

    left_out: list[Remark] = []
    files = {}
    for name, theirs in readers.items():
        if reason := _obstacle(name, theirs, kind, name in held):
            left_out += (Remark(label(grade.student), reason) for grade in theirs)
        else:
            files[name] = _content(name, theirs[0], views)
    return zipped(files), left_out


def _obstacle(name: str, grades: list[Grade], kind: str, held: bool) -> str:
    """Why these students, who would share the file `name`, cannot be given it; else nothing."""
    if not name:
        return f"{kind} has no upload of theirs that feedback can be matched to."
    if held:
        return f"{kind} shows one file to the whole group, and a member's grade is held back."
    personal = {
        (
            g.score,
            g.penalty,
            frozenset((m.subject, m.points, m.text) for m in g.marks if not m.concern),
        )
        for g in grades
    }
    if len(personal) > 1:
        return f"{kind} shows one file to the whole group, whose marks or comments differ."
    return ""


def _content(name: str, grade: Grade, views: Views) -> bytes:
    """The feedback as the kind of file that `name` is.

    Canvas shows a returned file under the upload's name, so it must open as that type.
    """
    suffix = PurePath(name).suffix.lower()
    if suffix == ".html":
        return views.html(grade).encode()
    if suffix == ".zip":
        return zipped({"feedback.html": views.html(grade).encode()})
    if suffix in _TAR_MODES:
        buffer, page = io.BytesIO(), views.html(grade).encode()
        header = tarfile.TarInfo("feedback.html")
        header.size = len(page)
        with tarfile.open(fileobj=buffer, mode=_TAR_MODES[suffix]) as tar:
            tar.addfile(header, io.BytesIO(page))
        return buffer.getvalue()
    text = views.text(grade)
    if suffix == ".ipynb":
        cell = {"cell_type": "raw", "metadata": {}, "source": text}
        notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        return json.dumps(notebook).encode()
    return "".join(f"# {line}".rstrip() + "\n" for line in text.splitlines()).encode()
