"""The files that `grade batch` and `grade review` keep in step with grades.db."""

import hashlib
import os
import re
import tempfile
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from numgrade.errors import InputError
from numgrade.records.grade import COLUMNS, Grade
from numgrade.records.submission import Student
from numgrade.records.suite import Suite
from numgrade.report import filenames
from numgrade.report.class_report import ClassReport
from numgrade.report.feedback import Feedback, student_part
from numgrade.report.filenames import FEEDBACK, feedback_path
from numgrade.report.files import remove_abandoned_drafts, replacing
from numgrade.report.gradebook import Gradebook
from numgrade.report.leaderboard import Leaderboard
from numgrade.store.database import Store
from numgrade.store.grades import grades
from numgrade.templating import TEMPLATES
from numgrade.version import grader_version

__all__ = ["GRADEBOOK", "INDEX", "feedback_path", "refuse_foreign_views", "write_views"]

GRADEBOOK = "gradebook.csv"
INDEX = "index.html"
_STAMP = re.compile(rb"<!-- [0-9a-f]{32} -->\n\Z")
# How each view starts. A spreadsheet may have saved the gradebook with other separators.
_OURS = {
    GRADEBOOK: re.compile(r"\W*" + r"\W+".join(COLUMNS)),
    INDEX: re.compile(r"<!doctype html>.*<title>[^<]*: class report</title>", re.DOTALL),
}


def refuse_foreign_views(folder: Path, ours: Mapping[str, re.Pattern[str]] = _OURS) -> None:
    """Raises if writing the views would replace a file that someone else made."""
    for name, start in ours.items():
        if (path := folder / name).is_file():
            with open(path, encoding="utf-8", errors="replace") as file:
                head = file.read(4000)
            if head and not start.match(head):
                raise InputError(
                    f"{path} was not written by numgrade, which needs that name. Move or rename it."
                )


def write_views(store: Store, students: Iterable[Student] | None = None) -> None:
    """Write every view, or with `students` only their feedback. Holds one grade at a time."""
    suite, everyone = store.suite(), store.students()
    pages = _FeedbackFolder(store, suite, everyone)
    if students is not None:
        for grade in grades(store, suite, students):
            pages.write(grade)
        return

    store.complete_spare(suite)
    refuse_foreign_views(store.folder)
    with tempfile.TemporaryFile(dir=store.folder) as spool:
        report, leaderboard = ClassReport(suite, spool), Leaderboard(suite)
        # The index comes first so that a gradebook held open by Excel stops nothing else.
        with replacing(store.folder / GRADEBOOK) as sheet:
            gradebook = Gradebook(suite, sheet)
            for grade in grades(store, suite, everyone):
                gradebook.add(grade)
                leaderboard.add(grade)
                report.add(grade, pages.write(grade))
            with replacing(store.folder / INDEX) as index:
                report.write(index)
    leaderboard.write(store.folder)
    pages.remove_others()
    for folder in (store.folder, store.folder / FEEDBACK):
        remove_abandoned_drafts(folder)


class _FeedbackFolder:
    """Each page ends with a hash of what it was made from, and is left alone while that holds."""

    def __init__(self, store: Store, suite: Suite, everyone: list[Student]) -> None:
        self._folder = store.folder / FEEDBACK
        self._folder.mkdir(mode=0o700, exist_ok=True)
        self._feedback = Feedback(suite)
        self._current: set[str] = set()
        self._twins = filenames.twins(student.id for student in everyone)
        self._common = hashlib.sha256(f"{grader_version()}{store.suite_hash()}".encode())
        for template in sorted((TEMPLATES / "report").glob("*.*")):
            self._common.update(template.read_bytes())

    def write(self, grade: Grade) -> str:
        """Returns the file's name."""
        name = usual = filenames.usual_name(grade.student.id)
        if grade.student.id in self._twins:
            name = filenames.tagged_name(grade.student.id)
            if name != usual:
                (self._folder / usual).unlink(missing_ok=True)
        # Hashing the whole grade would let student code signal hidden inputs through the stamp.
        shown = student_part(grade)
        digest = self._common.copy()
        digest.update(msgspec.msgpack.encode(shown))
        stamp = f"<!-- {digest.hexdigest()[:32]} -->\n".encode()
        path = self._folder / name
        if not _ends_with(path, stamp):
            with replacing(path) as file:
                file.write(self._feedback.page(shown).encode() + stamp)
        self._current.add(_comparable(name))
        return name

    def remove_others(self) -> None:
        """Pages of students who are no longer in the class would hand out old scores."""
        for path in self._folder.glob("*.html"):
            if _comparable(path.name) not in self._current and _STAMP.search(path.read_bytes()):
                path.unlink()


def _comparable(name: str) -> str:
    """A disk may list a name in another case or Unicode form than it was given in."""
    return unicodedata.normalize("NFC", name).casefold()


def _ends_with(path: Path, stamp: bytes) -> bool:
    try:
        with open(path, "rb", buffering=0) as file:
            file.seek(-len(stamp), os.SEEK_END)
            return file.read(len(stamp)) == stamp
    except OSError:
        return False
