"""The class in brief: who needs attention, and which answers still wait for a mark."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from numgrade.records.grade import Grade
from numgrade.records.suite import Suite, Written
from numgrade.review.marks import basis_of, find_mark, rubric_points

State = Literal["unmarked", "blank", "changed", "marked"]
"""A blank answer is unmarked too. "changed" means the work or the rubric, since it was marked."""


class Row(Struct, frozen=True):
    grade: Grade
    """Without its result, which is too big to keep for a whole class."""
    states: dict[str, State]
    """By written question; empty if there is no graded work."""

    @property
    def id(self) -> str:
        return self.grade.student.id

    @property
    def waiting(self) -> list[str]:
        return [name for name, state in self.states.items() if state != "marked"]


class Queue(Struct, frozen=True):
    """One written question across the class, in a fixed order. A group appears once."""

    written: Written
    students: list[str]
    states: list[State]
    places: dict[str, int]
    """Every student's index into the lists; a group's members share one."""

    @property
    def done(self) -> int:
        return self.states.count("marked")

    def next_waiting(self, after: str | None = None) -> str | None:
        """Goes round the end, so that answers that were skipped come up again."""
        start = self.places.get(after or "", -1) + 1
        order = (*range(start, len(self.states)), *range(start))
        return next((self.students[n] for n in order if self.states[n] != "marked"), None)


class ClassList:
    def __init__(self, suite: Suite, grades: Iterable[Grade]) -> None:
        self._suite = suite
        self.rows: dict[str, Row] = {}
        self.update(grades)
        self._groups: dict[str, list[str]] = {}
        for row in self.rows.values():
            if (key := row.grade.student.submission) is not None:
                self._groups.setdefault(key, []).append(row.id)

    def update(self, grades: Iterable[Grade]) -> None:
        for grade in grades:
            states = {w.name: _state(grade, w) for w in self._suite.written if grade.scores}
            self.rows[grade.student.id] = Row(replace(grade, result=None), states)

    def group(self, student_id: str) -> list[Row]:
        """All who handed in this student's submission, the student included."""
        key = self.rows[student_id].grade.student.submission
        return [self.rows[i] for i in ([student_id] if key is None else self._groups[key])]

    def find(self, search: str = "", show: str = "") -> list[Row]:
        """Those who need attention come first. `show` is "attention", "unmarked" or a status."""
        words = search.casefold().split()
        rows = [row for row in self.rows.values() if _is_shown(row, show) and _matches(row, words)]
        return sorted(rows, key=lambda row: not row.grade.attention)

    def next_for_attention(self, after: str) -> str | None:
        needing = [row.id for row in self.find(show="attention") if row.id != after]
        return min(needing, key=lambda student: (student < after, student), default=None)

    def queue(self, written: Written) -> Queue:
        queue = Queue(written, [], [], {})
        for members in self._groups.values():
            for member in members:
                state = self.rows[member].states.get(written.name)
                if state is None:
                    break
                if member == members[0]:
                    queue.students.append(member)
                    queue.states.append(state)
                elif queue.states[-1] == "marked" != state:
                    queue.students[-1], queue.states[-1] = member, state
                queue.places[member] = len(queue.students) - 1
        return queue


def _state(grade: Grade, written: Written) -> State:
    if find_mark(grade, "override", written.name) or find_mark(grade, "override"):
        return "marked"
    mark = find_mark(grade, "rubric", written.name)
    if mark is None:
        return "unmarked" if grade.result and written.name in grade.result.answers else "blank"
    other_work = mark.basis and mark.basis != basis_of(grade)
    other_rubric = (
        mark.points != rubric_points(written, mark.items)
        if written.rubric
        else (mark.points or 0) > written.points
    )
    return "changed" if other_work or other_rubric else "marked"


def _is_shown(row: Row, show: str) -> bool:
    if show == "attention":
        return bool(row.grade.attention)
    if show == "unmarked":
        return bool(row.waiting)
    return show in ("", row.grade.status)


def _matches(row: Row, words: list[str]) -> bool:
    if not words:
        return True
    text = " ".join((row.id, row.grade.student.name, *row.grade.attention)).casefold()
    return all(word in text for word in words)
