"""The people on a roster or a grade sheet."""

import re
from pathlib import Path

from msgspec import Struct

from numgrade.errors import InputError
from numgrade.lms import ids
from numgrade.lms.table import Row, Table, read_table

NAME, FIRST, LAST, GROUP = "name", "first name", "last name", "group"
TIME, STATUS, SECTION, STUDENT = "time", "status", "section", "student"

_HEADINGS = {
    ids.CANVAS: "canvas id, canvas user id",
    ids.BRIGHTSPACE: "brightspace id, brightspace user id, d2l id",
    ids.NUMBER: "sis user id, sis id, org defined id, student id, student number, student no, "
    "id number, sid",
    ids.LOGIN: "sis login id, login id, login, username, net id",
    ids.EMAIL: "email, email address",
    ids.GITHUB: "github username, github, github login",
    ids.ANY: "id, identifier, user id, roster identifier",
    STUDENT: "student",
    NAME: "name, full name, student name",
    FIRST: "first name, given name",
    LAST: "last name, surname, family name",
    GROUP: "group, group name, team",
    TIME: "submitted at, submission time, submission timestamp, last modified (submission)",
    STATUS: "status",
    SECTION: "section",
}
_ROLES = {ids.squashed(h): role for role, names in _HEADINGS.items() for h in names.split(",")}
_PARTICIPANT = re.compile(r"participant\s*(\d+)", re.IGNORECASE)
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_NO_ID = {"", "total", "totals", "average"}

Identity = frozenset[tuple[str, str]]


class Person(Struct, frozen=True):
    row: Row
    ids: dict[str, str]
    name: str
    group: str

    @property
    def identity(self) -> Identity:
        """Equal for the rows of someone who is listed twice."""
        return frozenset(self.ids.items())


class Sheet(Struct, frozen=True):
    table: Table
    columns: dict[str, int]
    """By role: a kind of id, or one of this module's constants."""
    people: list[Person]
    others: list[Row]
    """Rows below the header that name nobody, such as Canvas's "Points Possible"."""

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def headings(self) -> list[str]:
        return [cell.strip() for cell in self.table.rows[self.table.header].cells]

    @property
    def kinds(self) -> list[str]:
        """The kinds of id that it has a column for."""
        return [kind for kind in ids.KINDS if kind in self.columns]


def read_sheet(path: Path) -> Sheet:
    table = read_table(path, lambda cells: len(_roles(cells)))
    header, *body = table.rows[table.header :]
    columns = _columns(header, body)
    sheet = Sheet(table, columns, [], [])
    if not sheet.kinds:
        raise InputError(
            f"{table.name}:{header.line}: no column holds ids; the headings are "
            f'"{", ".join(sheet.headings)[:200]}". Head the ids "id", "username" or "email", '
            "or download the sheet with the LMS set to English. Names alone are never matched."
        )
    width = len(header.cells)
    for row in body:
        if any(cell.strip() for cell in row.cells[width:]):
            raise InputError(
                f"{table.name}:{row.line}: this row has {len(row.cells)} cells under {width} "
                f'headings. Put quotes around any cell that holds "{table.separator}".'
            )
        if person := _person(sheet, row):
            sheet.people.append(person)
        elif row.cells != header.cells:
            sheet.others.append(row)
    if not sheet.people:
        raise InputError(f"{table.name} lists no students: no row below the headings has an id.")
    _refuse_shared_ids(sheet)
    return sheet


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


def _roles(cells: list[str]) -> dict[str, int]:
    """Of two columns with one role, the first counts."""
    roles = [_ROLES.get(ids.squashed(cell)) for cell in cells]
    return {role: roles.index(role) for role in roles if role}


def _columns(header: Row, body: list[Row]) -> dict[str, int]:
    """What "ID", "Identifier" and "Student" hold depends on who wrote the sheet."""
    columns = _roles(header.cells)
    if ids.ANY in columns:
        if any(_PARTICIPANT.fullmatch(row.cell(columns[ids.ANY])) for row in body):
            columns[ids.MOODLE] = columns.pop(ids.ANY)
        elif SECTION in columns and (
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
        participant = _PARTICIPANT.fullmatch(value)
        if ids.squashed(value) not in _NO_ID and value.lower() != "n/a":
            found[kind] = participant[1] if participant else value
    if not found or row.cells == sheet.table.rows[sheet.table.header].cells:
        return None
    name, first, last, group = (row.cell(sheet.columns.get(r)) for r in (NAME, FIRST, LAST, GROUP))
    return Person(row, found, " ".join((name or f"{first} {last}").split()), group)
