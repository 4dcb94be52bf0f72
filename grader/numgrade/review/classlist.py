"""The class in brief: who needs attention, and which answers still wait for a mark."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from numgrade.records.grade import Grade
from numgrade.records.suite import Suite, Written
from numgrade.report.search import haystack, simplified
from numgrade.review.forms import carried_over
from numgrade.store.standing import is_set_aside

Stage = Literal["unmarked", "blank", "stale", "repriced", "marked"]
"""Where one answer stands. A "repriced" mark is stale, but its ticks could be kept as they are."""

_MOST_EARLIER_COMMENTS = 50


class Row(Struct, frozen=True):
    """One student in the class list."""

    grade: Grade
    """Without its result, which is too big to keep for a whole class."""
    status: str
    """The grade's, or "being regraded"."""
    stages: dict[str, Stage]
    """By written question; empty if there is no graded work."""

    @property
    def id(self) -> str:
        return self.grade.student.id

    @property
    def waiting(self) -> list[str]:
        return [name for name, stage in self.stages.items() if stage != "marked"]

    @property
    def concerns(self) -> list[str]:
        """The part of the attention that can simply be cleared. Stale marks must be settled."""
        return [text for text in self.grade.attention if text not in self.grade.stale.values()]


class Queue(Struct, frozen=True):
    """One written question across the class, in a fixed order. A group appears once."""

    written: Written
    students: list[str]
    stages: list[Stage]
    places: dict[str, int]
    """Every student's index into the lists; a group's members share one."""
    given: dict[str, list[float]]
    """By marker, the points of their marks that stand."""

    @property
    def done(self) -> int:
        return self.stages.count("marked")

    def at(self, stage: Stage) -> list[str]:
        return [s for s, its in zip(self.students, self.stages, strict=True) if its == stage]

    def waiting(self, after: str | None = None) -> list[str]:
        """The students whose answers are not marked, from `after` on and round to the start."""
        start = self.places.get(after or "", -1) + 1
        order = (*range(start, len(self.stages)), *range(start))
        return [self.students[n] for n in order if self.stages[n] != "marked"]


class ClassList:
    """A row for each student, and the views of those rows that the pages need."""

    def __init__(self, suite: Suite, grades: Iterable[Grade], regrading: bool = False) -> None:
        self._suite, self._regrading = suite, regrading
        self.rows: dict[str, Row] = {}
        self.update(grades)
        self._groups: dict[str, list[str]] = {}
        for row in self.rows.values():
            if (key := row.grade.student.submission) is not None:
                self._groups.setdefault(key, []).append(row.id)

    def update(self, grades: Iterable[Grade]) -> None:
        for grade in grades:
            stages = {w.name: self._stage(grade, w) for w in self._suite.written if grade.scores}
            status = "being regraded" if grade.pending and self._regrading else grade.status
            self.rows[grade.student.id] = Row(replace(grade, result=None), status, stages)

    def group(self, student_id: str) -> list[Row]:
        """All who handed in this student's submission, the student included."""
        key = self.rows[student_id].grade.student.submission
        return [self.rows[i] for i in ([student_id] if key is None else self._groups[key])]

    def find(self, search: str = "", show: str = "") -> list[Row]:
        """The rows that match, those under attention first.

        `show` is "attention", "unmarked" or a status.
        """
        rows = [row for row in self.rows.values() if _is_shown(row, show)]
        if words := simplified(search).split():
            rows = [row for row in rows if all(map(haystack(row.grade).__contains__, words))]
        return sorted(rows, key=lambda row: (not row.grade.attention, row.status == "missing"))

    def next_for_attention(self, after: str) -> str | None:
        needing = [row.id for row in self.find(show="attention") if row.id != after]
        return min(needing, key=lambda student: (student < after, student), default=None)

    def shared_concerns(self) -> list[tuple[str, int]]:
        """The concerns that several students have, each with how many, the commonest first."""
        counts = Counter(concern for row in self.rows.values() for concern in row.concerns)
        return [(concern, count) for concern, count in counts.most_common() if count > 1]

    def earlier_comments(self) -> dict[str | None, list[str]]:
        """The comments given so far, most used first: by question, and under None for code."""
        counts: dict[str | None, Counter[str]] = defaultdict(Counter)
        for members in self._groups.values():
            for mark in self.rows[members[0]].grade.marks:
                if mark.kind == "comment":
                    lines = filter(str.strip, mark.text.split("\n"))
                    counts[None if mark.line else mark.question].update(lines)
        return {
            subject: [text for text, _ in texts.most_common(_MOST_EARLIER_COMMENTS)]
            for subject, texts in counts.items()
        }

    def queue(self, written: Written) -> Queue:
        queue = Queue(written, [], [], {}, {})
        for members in self._groups.values():
            rows = [self.rows[member] for member in members]
            if written.name not in rows[0].stages:
                continue
            row = min(rows, key=lambda row: row.stages[written.name] == "marked")
            queue.places.update(dict.fromkeys(members, len(queue.students)))
            queue.students.append(row.id)
            queue.stages.append(row.stages[written.name])
            if queue.stages[-1] == "marked" and (mark := row.grade.mark("rubric", written.name)):
                queue.given.setdefault(mark.marker, []).append(mark.points or 0)
        return queue

    def _stage(self, grade: Grade, written: Written) -> Stage:
        overrides = filter(None, (grade.mark("override", written.name), grade.mark("override")))
        if any(not is_set_aside(override, grade.result) for override in overrides):
            return "marked"
        mark = grade.mark("rubric", written.name)
        if mark is None:
            return "unmarked" if grade.result and written.name in grade.result.answers else "blank"
        if mark not in grade.stale:
            return "marked"
        return "repriced" if carried_over(self._suite, grade, written) else "stale"


def _is_shown(row: Row, show: str) -> bool:
    if show == "attention":
        return bool(row.grade.attention)
    if show == "unmarked":
        return bool(row.waiting)
    return show in ("", row.status)
