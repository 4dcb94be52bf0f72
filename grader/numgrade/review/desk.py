"""What the pages read from and save to."""

import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from numgrade.errors import InputError
from numgrade.records.grade import Grade, Mark
from numgrade.records.suite import Written
from numgrade.report.views import write_views
from numgrade.review.classlist import ClassList
from numgrade.review.refresher import VIEW_FAILURES, Refresher
from numgrade.store.database import Store
from numgrade.store.grades import grades

_MOST_FEEDBACK_AT_ONCE = 50


class Desk:
    """Hold `lock` while using it."""

    def __init__(self, store: Store, refresher: Refresher) -> None:
        self.store = store
        self.refresher = refresher
        self.lock = threading.Lock()
        self._version: int | None = None
        self.catch_up()

    def catch_up(self) -> None:
        """Reads the class again if another process, such as a regrade, has written since."""
        version = self.store.version()
        if version != self._version:
            self.suite = self.store.suite()
            self.classlist = ClassList(self.suite, grades(self.store, self.suite))
            self._version = version

    def close(self) -> None:
        """Waits for a save in progress. A later request then fails, rather than miss the views."""
        with self.lock:
            self.store.close()

    def grade(self, student_id: str) -> Grade:
        row = self.classlist.rows.get(student_id)
        if row is None:
            raise InputError(f'The class has no student "{student_id}".')
        return next(grades(self.store, self.suite, [row.grade.student]))

    def files(self, grade: Grade) -> dict[str, bytes]:
        key = grade.student.submission
        return {} if key is None else self.store.files(key)

    def written(self, name: str) -> Written:
        written = next((w for w in self.suite.written if w.name == name), None)
        if written is None:
            raise InputError(f'The assignment has no written question "{name}".')
        return written

    def save(self, marks: Sequence[Mark]) -> None:
        self.store.add_marks(marks)
        self.follow({mark.student for mark in marks})

    def save_for_group(self, marks: Iterable[Mark]) -> None:
        """For marks on the work itself. An override is about one person, and is not shared."""
        group = self.classlist.group
        self.save([replace(m, student=row.id) for m in marks for row in group(m.student)])

    def follow(self, student_ids: Iterable[str]) -> None:
        """Brings the class list and the views into step with these students' grades."""
        students = [self.classlist.rows[i].grade.student for i in student_ids]
        self.classlist.update(grades(self.store, self.suite, students))
        self.refresher.request()
        if len(students) <= _MOST_FEEDBACK_AT_ONCE:
            # The mark is saved whatever happens here. The refresher tries again, and reports.
            with suppress(*VIEW_FAILURES):
                write_views(self.store, students)
