"""Fills in every assignment's column of the LMS's grade sheet at once."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from numgrade.course.sources import GradedFolder
from numgrade.course.spec import CourseSpec
from numgrade.course.totals import Term
from numgrade.errors import InputError
from numgrade.lms.column import Column, find_column
from numgrade.lms.fill import Remark, fill, scale_factor
from numgrade.lms.matching import label
from numgrade.lms.sheet import Sheet, read_sheet
from numgrade.records.grade import Grade

_TOTAL = "total"


class Upload(Struct, frozen=True):
    """The filled sheet, and what there is to say about it."""

    data: bytes
    counts: dict[str, int]
    """By heading, the grades that were written."""
    held: list[Remark]
    warnings: list[Remark]


class Target(Struct, frozen=True):
    """A column to fill, and the factor that converts scores to its maximum."""

    column: Column
    factor: float


def find_targets(
    sheet: Sheet, spec: CourseSpec, sources: dict[str, GradedFolder], scale: bool | None
) -> dict[str, Target]:
    """Each assignment's column, and the total's if course.yaml names one."""
    wanted = {
        name: (spec.assignments[name].column, (*source.titles, name), source.max_score)
        for name, source in sources.items()
    }
    if spec.total_column:
        wanted[_TOTAL] = (spec.total_column, (_TOTAL, _TOTAL, _TOTAL), 100.0)
    targets: dict[str, Target] = {}
    for name, (heading, titles, most) in wanted.items():
        try:
            column = find_column(sheet, heading, titles)
        except InputError as error:
            key = '"total_column"' if name == _TOTAL else f'"column" under "{name}"'
            advice = str(error).replace("--column", f"{key} in course.yaml")
            raise InputError(f"{name}: {advice}") from None
        for other, target in targets.items():
            if target.column.index == column.index:
                raise InputError(
                    f'"{other}" and "{name}" would both go under "{column.heading}" of '
                    f"{sheet.name}. Give the whole course's grade sheet, with a column for each."
                )
        # Scaling is asked for once, and a column that states no maximum needs none.
        factor = scale_factor(sheet, column, most, scale if column.maximum else None)
        targets[name] = Target(column, factor)
    return targets


def fill_all(
    path: Path, targets: dict[str, Target], sources: dict[str, GradedFolder], terms: list[Term]
) -> Upload:
    """Fills the columns one after another, in a copy of the sheet."""
    upload = Upload(b"", {}, [], [])
    with tempfile.TemporaryDirectory(prefix="numgrade-") as scratch:
        copy = Path(scratch, path.name)
        copy.write_bytes(path.read_bytes())
        for name, target in targets.items():
            grades, reasons = [], {}
            for grade, reason in _grades(name, terms):
                grades.append(grade)
                reasons[label(grade.student)] = reason
            kind = sources[name].kind if name in sources else "folder"
            filled = fill(read_sheet(copy), target.column, grades, kind, factor=target.factor)
            copy.write_bytes(filled.data)
            upload.counts[target.column.heading] = len(filled.exported)
            upload.held.extend(
                Remark(held.who, f"{name}: {reasons.get(held.who) or held.text}")
                for held in filled.held
            )
            upload.warnings.extend(Remark(w.who, f"{name}: {w.text}") for w in filled.warnings)
        return Upload(copy.read_bytes(), upload.counts, upload.held, upload.warnings)


def _grades(name: str, terms: list[Term]) -> Iterator[tuple[Grade, str]]:
    """Each student's grade, with the reason if the course's own rules hold it back."""
    for term in terms:
        blank = Grade(term.student, "missing", None, 0.0)
        if name == _TOTAL and term.complete and term.total is not None:
            yield Grade(term.student, "graded", None, 100.0, score=term.total), ""
        elif name == _TOTAL:
            yield blank, "Not every assignment is settled."
        elif (cell := term.cells[name]).state == "unmarked":
            yield blank, "Has unmarked answers. Mark them with `grade review`."
        elif cell.grade:
            # The roster's ids are the likeliest to be on the sheet.
            lms = cell.grade.student.lms | term.student.lms
            yield replace(cell.grade, student=replace(term.student, lms=lms)), ""
        else:
            yield blank, cell.remark or f"{cell.state.capitalize()}."
