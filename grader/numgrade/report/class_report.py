"""index.html: the class at a glance, and each student in full. Staff only.

The students travel as one JSON array, the pool, in which an entry refers to earlier ones by
position. What many students share is thus stored once, and the page builds only what is opened.
"""

from functools import lru_cache
from itertools import count
from typing import BinaryIO

import msgspec
from msgspec.structs import asdict, replace

from numgrade.records.grade import Grade
from numgrade.records.result import QuestionResult, Result
from numgrade.records.suite import Suite
from numgrade.report.account import CaseAccount, for_staff
from numgrade.report.filenames import FEEDBACK
from numgrade.report.html import template
from numgrade.report.marking import STATUS_TITLES, adjustments, staff_remarks, written_account
from numgrade.report.tally import Tally, score_bin
from numgrade.report.wording import one_line, visible

_REMEMBERED = 1024  # per kind of entry; one that is forgotten is merely stored again
_POOL = "<!-- pool -->"


class ClassReport:
    """`spool` is an empty file that holds the pool until the totals are known."""

    def __init__(self, suite: Suite, spool: BinaryIO) -> None:
        self._suite = suite
        self._spool = spool
        self._tally = Tally(suite)
        self._positions = count()
        self._students: list[int] = []
        self._shared = lru_cache(_REMEMBERED)(self._store)
        self._case = lru_cache(_REMEMBERED)(self._store_case)
        self._outcome = lru_cache(_REMEMBERED)(self._store_outcome)

    def add(self, grade: Grade, feedback_name: str) -> None:
        self._tally.add(grade)
        student, result = grade.student, grade.result or Result("missing")
        provenance = result.provenance
        written = self._suite.written if result.status == "graded" else ()
        software = (
            ("Grader", provenance.grader),
            ("Suite", provenance.suite),
            ("Sandbox", provenance.sandbox),
            ("Libraries", ", ".join(map(" ".join, provenance.libraries.items()))),
        )
        entry = {
            "id": one_line(student.id),
            "name": one_line(student.name),
            "status": grade.status,
            "score": grade.score,
            "bin": None if grade.score is None else score_bin(grade.score, grade.max_score),
            "unmarked": grade.unmarked,
            "late": grade.days_late,
            "submitted": student.submitted_at,
            "scores": list(grade.scores.values()),
            "attention": list(map(visible, grade.attention)),
            "remarks": self._shared(tuple(adjustments(grade))),
            "staff": staff_remarks(grade),
            "notes": [self._shared(visible(str(note))) for note in result.notes],
            "questions": [self._outcome(replace(q, curve=None)) for q in result.questions],
            "written": [self._shared(written_account(w, grade)) for w in written],
            "main": one_line(result.main),
            "files": [(one_line(name), digest) for name, digest in provenance.files.items()],
            "software": self._shared(software),
            "feedback": feedback_name,
        }
        self._students.append(self._store(entry))

    def write(self, file: BinaryIO) -> None:
        suite = self._suite
        # The page finds everything else from this last entry.
        contents = {
            "students": self._students,
            "columns": [(q.name, q.points) for q in suite.questions]
            + [(w.name, w.points) for w in suite.written],
            "maxScore": suite.max_score,
            "titles": STATUS_TITLES,
            "folder": FEEDBACK,
        }
        hints = [hint for counts in self._tally.questions.values() for hint in counts.hints]
        items = [item.text for written in suite.written for item in written.rubric]
        authored = dict.fromkeys(hints + items)
        page = template("index.html").render(suite=suite, tally=self._tally, authored=authored)
        before, after = page.split(_POOL)
        file.write(before.encode())
        self._spool.seek(0)
        while chunk := self._spool.read(1 << 16):
            file.write(chunk)
        file.write(_json(contents) + after.encode())

    def _store(self, entry: object) -> int:
        self._spool.write(_json(entry) + b",\n")
        return next(self._positions)

    def _store_case(self, case: CaseAccount) -> int:
        return self._store(asdict(case) | {"details": list(map(self._shared, case.details))})

    def _store_outcome(self, result: QuestionResult) -> int:
        account = for_staff(self._tally.questions[result.name].question, result)
        extra = {
            "cases": list(map(self._case, account.cases)),
            "failed": [n for n, case in enumerate(result.cases) if case.verdict != "passed"],
            "group": "" if result.hint else result.wrong_answer,
        }
        return self._store(asdict(account) | extra)


def _json(value: object) -> bytes:
    """With no "<" in it, nothing can end the script element that holds it."""
    return msgspec.json.encode(value).replace(b"<", rb"\u003c")
