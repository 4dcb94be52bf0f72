"""The state that all the pages share: the class as grades.db has it, and who is marking what."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from numgrade.errors import InputError
from numgrade.records.grade import Grade, Mark
from numgrade.records.submission import Student
from numgrade.records.suite import Written
from numgrade.report.cards import Cards
from numgrade.report.views import write_views
from numgrade.review.classlist import ClassList
from numgrade.review.forms import StalePage
from numgrade.review.history import describe
from numgrade.review.refresher import VIEW_FAILURES, Refresher
from numgrade.review.seats import Seat
from numgrade.store.database import Store
from numgrade.store.grades import grades
from numgrade.store.lock import batch_is_running

_MOST_FEEDBACK_AT_ONCE = 50
_CLAIM_SECONDS = 15 * 60


class Desk:
    """The class and its marks, for every request. Hold `lock` while using it.

    Other processes may write to the store at any time, so each request calls `catch_up` first.
    """

    def __init__(self, store: Store, refresher: Refresher) -> None:
        self.store = store
        self.refresher = refresher
        self.lock = threading.Lock()
        self.regrading = False
        """Whether a `grade batch` is at work in the folder."""
        self.latest_mark = 0
        """The number of the last mark that the class list has taken in."""
        self._revision: int | None = None
        self._suite_hash = ""
        self._seats: set[str] = set()
        self.catch_up()

    def catch_up(self) -> None:
        """Reads again whatever has been written since, here or by another process."""
        regrading = batch_is_running(self.store.folder)
        revision, latest_mark = self.store.version()
        if (revision, regrading) != (self._revision, self.regrading):
            if (suite_hash := self.store.suite_hash()) != self._suite_hash:
                self.suite, self._suite_hash = self.store.suite(), suite_hash
                self.cards = Cards(self.suite, staff=True)
            self.regrading = regrading
            self.classlist = ClassList(self.suite, self._grades(None), regrading)
        elif latest_mark != self.latest_mark:
            marked = {mark.student for mark in self.store.marks(after=self.latest_mark)}
            self.classlist.update(self._grades(self._students(marked)))
        self._revision, self.latest_mark = revision, latest_mark

    def close(self) -> None:
        """Closes the store once any save in progress is done. Later requests then fail."""
        with self.lock:
            with suppress(sqlite3.Error):  # they lapse by themselves
                self.store.release(self._seats)
            self.store.close()

    def grade(self, student_id: str) -> Grade:
        if student_id not in self.classlist.rows:
            raise InputError(f'The class has no student "{student_id}".')
        return next(self._grades(self._students([student_id])))

    def files(self, grade: Grade) -> dict[str, bytes]:
        key = grade.student.submission
        return {} if key is None else self.store.files(key)

    def written(self, name: str) -> Written:
        written = next((w for w in self.suite.written if w.name == name), None)
        if written is None:
            raise InputError(f'The assignment has no written question "{name}".')
        return written

    def hand_out(self, written: Written, seat: Seat, after: str | None = None) -> str | None:
        """Gives `seat` the next answer that waits and is open at no other. Returns its student."""
        with self.store.transaction():
            self.catch_up()
            taken = self.store.claims(written.name, but=seat.id)
            waiting = self.classlist.queue(written).waiting(after)
            student = next((s for s in waiting if self._submission(s) not in taken), None)
            if student is not None:
                self.take_up(written, seat, student)
        return student

    def take_up(self, written: Written, seat: Seat, student_id: str) -> str:
        """Keeps an answer from being handed to others. If another has it, returns their name."""
        key = self._submission(student_id)
        with self.store.transaction():
            if other := self.store.claims(written.name, but=seat.id).get(key):
                return other
            self.store.claim(written.name, seat.id, key, seat.marker, _CLAIM_SECONDS)
        self._seats.add(seat.id)
        return ""

    def save(self, marks: Iterable[Mark], seat: Seat, seen: int) -> None:
        """Signs and stores `marks`, unless one would replace a mark later than number `seen`.

        A mark on the work goes to all who handed it in. An override is about one person.
        """
        signed = [
            replace(mark, student=student, marker=mark.marker or seat.marker)
            for mark in marks
            for student in self._recipients(mark)
        ]
        subjects = {(mark.student, mark.subject) for mark in signed}
        with self.store.transaction():
            later = [m for m in self.store.marks(seen) if (m.student, m.subject) in subjects]
            if later:
                told = dict.fromkeys(f"{m.marker or 'Someone'}: {describe(m)}" for m in later)
                lines = ("Another save came first, after this page was opened.", *list(told)[-3:])
                raise StalePage("\n".join(lines))
            self.store.add_marks(signed)
        self.follow([mark.student for mark in signed])

    def follow(self, student_ids: Sequence[str]) -> None:
        """Brings the class list and the views into step with these students' grades."""
        self.catch_up()
        self.refresher.request()
        students = self._students(set(student_ids))
        if len(students) <= _MOST_FEEDBACK_AT_ONCE and not self.regrading:
            # The mark is saved whatever happens here. The refresher tries again, and reports.
            with suppress(*VIEW_FAILURES):
                write_views(self.store, students)

    def _recipients(self, mark: Mark) -> list[str]:
        """The students whom a mark is for."""
        if mark.kind == "override":
            return [mark.student]
        return [row.id for row in self.classlist.group(mark.student)]

    def _submission(self, student_id: str) -> str:
        return self.classlist.rows[student_id].grade.student.submission or ""

    def _students(self, ids: Iterable[str]) -> list[Student]:
        rows = self.classlist.rows
        return [rows[student].grade.student for student in ids if student in rows]

    def _grades(self, students: list[Student] | None) -> Iterator[Grade]:
        return grades(self.store, self.suite, students, regrading=self.regrading)
