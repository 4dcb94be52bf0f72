"""gradebook.csv."""

import codecs
import csv
import re
from collections.abc import Callable, Iterable
from typing import BinaryIO

from numgrade.records.grade import COLUMNS, Grade
from numgrade.records.suite import Suite
from numgrade.report.wording import decimal, one_line

_FURTHER = ("name", "submitted_at", "days_late", "penalty", "attention")
# Where the decimal mark is a comma, a spreadsheet starts a new cell at each semicolon.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+\-@＝＋－＠])')


class Gradebook:
    def __init__(self, suite: Suite, file: BinaryIO) -> None:
        self._questions = [q.name for q in suite.questions] + [w.name for w in suite.written]
        self._write = row_writer(file)
        header = [*COLUMNS, *self._questions]
        for column in _FURTHER:
            while column in header:  # a question keeps its name, even "penalty"
                column += "_"
            header.append(column)
        self._write(map(as_text, header))

    def add(self, grade: Grade) -> None:
        student = grade.student
        totals = (grade.score, grade.max_score, grade.unmarked)
        scores = map(grade.scores.get, self._questions)
        numbers = [
            "" if number is None or grade.status != "graded" else decimal(number, 6)
            for number in (*totals, *scores, grade.days_late, grade.penalty)
        ]
        self._write(
            [
                as_text(student.id),
                grade.status,
                *numbers[:-2],
                as_text(student.name),
                student.submitted_at.isoformat() if student.submitted_at else "",
                *numbers[-2:],
                as_text(" ".join(grade.attention)),
            ]
        )


def row_writer(file: BinaryIO) -> Callable[[Iterable[object]], object]:
    """A function that writes one row of CSV in UTF-8."""
    return csv.writer(codecs.getwriter("utf-8")(file), lineterminator="\n").writerow


def as_text(cell: str) -> str:
    """An apostrophe makes a spreadsheet take what follows as text."""
    return _FORMULA.sub(r"\1'", one_line(cell)) if cell else ""
