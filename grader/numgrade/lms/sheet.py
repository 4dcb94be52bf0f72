"""The people on a roster or a grade sheet."""

import re
from pathlib import Path

from msgspec import Struct

from numgrade.errors import InputError
from numgrade.lms import ids
from numgrade.lms.delimited import read_delimited
from numgrade.lms.grid import Grid, Row
from numgrade.lms.headings import (
    BLACKBOARD_GRADES,
    FIRST,
    GROUP,
    LAST,
    NAME,
    SECTION,
    STUDENT,
    roles_of,
)
from numgrade.lms.worksheet import PARTICIPANT, worksheet_columns

_XLSX, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_BLACKBOARD_START = (LAST, FIRST, ids.LOGIN)
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_NO_ID = {"", "total", "totals", "average"}

Identity = frozenset[tuple[str, str]]


class Person(Struct, frozen=True):
    """A row that has an id."""

    row: Row
    ids: dict[str, str]
    name: str
    group: str

    @property
    def identity(self) -> Identity:
        """Their ids as one key, which the rows of someone who is listed twice share."""
        return frozenset(self.ids.items())

    @property
    def is_test_student(self) -> bool:
        """Whether this is the account that Canvas adds for its student view."""
        return ids.CANVAS in self.ids and self.name in ("Student, Test", "Test Student")


class Sheet(Struct, frozen=True):
    """A roster or grade sheet, with the role of each column."""

    grid: Grid
    columns: dict[str, int]
    """By role: a kind of id, or one of the constants in `headings`."""
    people: list[Person]
    others: list[Row]
    """Rows below the header that name nobody, such as Canvas's "Points Possible"."""

    @property
    def name(self) -> str:
        return self.grid.name

    @property
    def headings(self) -> list[str]:
        return [cell.strip() for cell in self.grid.header.cells]

    @property
    def kinds(self) -> list[str]:
        """The kinds of id that it has a column for."""
        return [kind for kind in ids.KINDS if kind in self.columns]


def read_sheet(path: Path) -> Sheet:
    grid = _read_grid(path)
    sheet = Sheet(grid, _columns(grid), [], [])
    if not sheet.kinds:
        raise InputError(
            f"{grid.name}:{grid.header.line}: no column holds ids; the headings are "
            f'"{", ".join(sheet.headings)[:200]}". Head the ids "id", "username" or "email", '
            "or use the LMS's sheet with its columns unchanged. Names alone are never matched."
        )
    width = len(grid.header.cells)
    for row in grid.body:
        if grid.separator and any(cell.strip() for cell in row.cells[width:]):
            raise InputError(
                f"{grid.name}:{row.line}: this row has {len(row.cells)} cells under {width} "
                f'headings. Put quotes around any cell that holds "{grid.separator}".'
            )
        if row.cells == grid.header.cells:
            continue
        if person := _person(sheet, row):
            sheet.people.append(person)
        else:
            sheet.others.append(row)
    if not sheet.people:
        raise InputError(f"{grid.name} lists no students: no row below the headings has an id.")
    _refuse_shared_ids(sheet)
    return sheet


def _read_grid(path: Path) -> Grid:
    data = path.read_bytes()
    if data.startswith(_XLS):
        raise InputError(
            f"{path.name} is an old Excel file or has a password. Save it as .xlsx or CSV UTF-8."
        )
    if not data.startswith(_XLSX):
        return read_delimited(data, path.name, _likeness)
    from numgrade.lms.workbook import read_workbook

    return read_workbook(data, path.name, _likeness)


def _likeness(cells: list[str]) -> int:
    return len(roles_of(cells))


def is_points_possible(row: Row) -> bool:
    """Whether this is the row in which Canvas gives each column's maximum."""
    return any(ids.squashed(cell) == "pointspossible" for cell in row.cells)


def _refuse_shared_ids(sheet: Sheet) -> None:
    first: dict[Identity, Person] = {}
    for person in sheet.people:
        other = first.setdefault(person.identity, person)
        if ids.squashed(other.name) != ids.squashed(person.name):
            raise InputError(
                f"{sheet.name}:{person.row.line}: {person.name} has the same id as {other.name} "
                f"on line {other.row.line}. Give each their own."
            )


def _columns(grid: Grid) -> dict[str, int]:
    """The column of each role. What "ID" and "Student" hold depends on who wrote the sheet."""
    header, body = grid.header, grid.body
    columns = roles_of(header.cells)
    if moodle := worksheet_columns(grid, columns):
        return moodle
    graded = [i for i, cell in enumerate(header.cells) if BLACKBOARD_GRADES.fullmatch(cell.strip())]
    if graded and graded[0] >= len(_BLACKBOARD_START) and columns.keys().isdisjoint(ids.KINDS):
        # Blackboard translates its headings, but starts every sheet with the same columns.
        columns |= {role: index for index, role in enumerate(_BLACKBOARD_START)}
    if (ids.ANY in columns and SECTION in columns) and (
        any(cell.strip().lower().startswith("sis ") for cell in header.cells)
        or any(map(is_points_possible, body))
    ):
        columns[ids.CANVAS] = columns.pop(ids.ANY)
    if STUDENT in columns:
        column = columns.pop(STUDENT)
        has_id = not columns.keys().isdisjoint((ids.ANY, *ids.INTERNAL))
        holds_names = has_id or any(" " in row.cell(column) for row in body)
        columns.setdefault(NAME if holds_names else ids.ANY, column)
    return columns


def _person(sheet: Sheet, row: Row) -> Person | None:
    found = {}
    for kind in sheet.kinds:
        # Brightspace starts ids with "#", and spreadsheet users with "'", to keep leading zeros.
        value = row.cell(sheet.columns[kind]).lstrip("#'")
        if _ROUNDED.fullmatch(value):
            raise InputError(
                f'{sheet.name}:{row.line}: a spreadsheet has rounded the id "{value}". '
                "Download the sheet again, and use it without saving it from a spreadsheet."
            )
        participant = PARTICIPANT.fullmatch(value) if kind == ids.MOODLE else None
        if ids.squashed(value) not in _NO_ID and value.lower() != "n/a":
            found[kind] = participant["number"] if participant else value
    if not found:
        return None
    name, first, last, group = (row.cell(sheet.columns.get(r)) for r in (NAME, FIRST, LAST, GROUP))
    group = group.replace("_gc_", " ")  # how Blackboard's group codes spell a space
    return Person(row, found, " ".join((name or f"{first} {last}").split()), group)
