"""Moodle's grading worksheet, in any language.

Moodle translates every heading and word, but the order of the columns is fixed:

    identifier [name, other ids] status [opens, due, closes] [group] [marker]
    grade  maximum-or-scale [workflow]  can-be-changed  time-submitted ...
"""

import re
import unicodedata
from collections import Counter

from msgspec import Struct

from numgrade.errors import InputError
from numgrade.lms import headings, ids
from numgrade.lms.grid import Grid

PARTICIPANT = re.compile(r"(?P<word>\D+?)\s*(?P<number>\d+)")
_NUMBER = re.compile(r"\d+(?:[.,٫]\d+)?")
_DATED = re.compile(r"(?<!\d)\d{4}(?!\d).*\d[:.]\d\d")
_OVERRIDE_DATES = 3
_STATUSES = 4
"""No submission, draft, submitted and reopened."""
_NO = re.compile(
    "no|nein|non|nee|nej|nei|não|nu|ne|nie|nem|ei|ez|hayır|tidak|"
    "όχι|нет|ні|не|否|いいえ|아니오|لا|نہیں|לא"
)


class Status(Struct, frozen=True):
    """What a cell of the status column says."""

    draft: bool
    late: bool
    extension: str
    """The part that holds the new deadline; empty if there is none."""


def read_status(text: str) -> Status:
    """Reads a status by its form, since its words may be in any language.

    The form is "STATE - [3 days late] - [Graded] - [Extension granted until: DATE]".
    """
    state, *parts = re.split(r" [-–—] ", unicodedata.normalize("NFKC", text))
    extension = next(filter(_DATED.search, parts), "")
    return Status(
        # Every language adds "(not submitted)" to a draft, and brackets to no other state.
        draft="(" in state or state.lower().startswith("draft"),
        late=any(re.search(r"\d", part) for part in parts if part != extension),
        extension=re.sub(r"^\D*:\s*", "", extension).strip(" -"),
    )


def is_locked(changeable: str) -> bool:
    """Whether the cell under "Grade can be changed" says no."""
    return bool(_NO.fullmatch(changeable.lower()))


def worksheet_columns(grid: Grid, named: dict[str, int]) -> dict[str, int]:
    """The columns by role; empty if this is no worksheet. `named` are those of known heading."""
    if ids.ANY in named and any(
        re.fullmatch(r"participant\s*\d+", row.cell(named[ids.ANY]), re.I) for row in grid.body
    ):
        english = named | headings.roles_of(grid.header.cells, moodle=True)
        english[ids.MOODLE] = english.pop(ids.ANY)
        # Other languages say "Participant" too, and one calls its first column "ID".
        if headings.GRADE in english:
            return english
    else:
        english = {}
    return _by_position(grid, named) or english


def _by_position(grid: Grid, named: dict[str, int]) -> dict[str, int]:
    """The columns by role, going by the form of their cells and not by their headings."""
    words = [(row, PARTICIPANT.fullmatch(row.cell(0))) for row in grid.body]
    usual = Counter(match["word"] for _, match in words if match).most_common(1)
    rows = [row for row, match in words if match and match["word"] == usual[0][0]]
    if not rows:
        return {}
    columns = [[row.cell(index) for row in rows] for index in range(len(grid.header.cells))]
    found = [(g, time) for g in range(2, len(columns)) if (time := _time_after(columns, g))]
    if not found:
        return {}
    if len(found) > 1:
        names = " or ".join(f'"{grid.header.cell(grade)}"' for grade, _ in found)
        raise InputError(
            f"{grid.name} is Moodle's worksheet, but its grades could be under {names}. "
            "Download it again, and leave its columns as they are."
        )
    ((grade, time),) = found
    has_points = _NUMBER.fullmatch(columns[grade + 1][0])
    roles = {
        ids.MOODLE: 0,
        headings.GRADE: grade,
        headings.MAXIMUM if has_points else headings.SCALE: grade + 1,
        headings.CHANGEABLE: time - 1,
        headings.TIME: time,
    }
    workflow = columns[grade + 2] if time == grade + 4 else None
    roles |= _around_status(columns[:grade], columns[time], workflow)
    identity = range(1, roles[headings.STATUS])
    if identity:
        roles[headings.NAME] = 1
    for index in reversed(identity):
        if any(columns[index]) and all("@" in cell for cell in columns[index] if cell):
            roles[ids.EMAIL] = index
    return {
        role: i for role, i in named.items() if i in identity and i not in roles.values()
    } | roles


def _time_after(columns: list[list[str]], grade: int) -> int | None:
    """Where the submission time is, if the columns from `grade` on have Moodle's form."""
    if len(columns) < grade + 4 or len(set(columns[grade + 1])) > 1:
        return None
    limit = columns[grade + 1][0]
    points = _NUMBER.fullmatch(limit) and all(map(_NUMBER.fullmatch, filter(None, columns[grade])))
    scale = len(limit.split("\n")) > 1 or "    " in limit
    if points or scale:
        for time in range(grade + 3, min(grade + 5, len(columns))):
            yes_or_no = all(re.fullmatch(r"[^\d-]+", cell) for cell in columns[time - 1])
            if yes_or_no and all(columns[time]) and _are_dates(columns[time]):
                return time
    return None


def _are_dates(cells: list[str]) -> bool:
    return all(cell in ("", "-") or (_DATED.search(cell) and " - " not in cell) for cell in cells)


def _around_status(
    columns: list[list[str]], times: list[str], workflow: list[str] | None
) -> dict[str, int]:
    """The status, and the due date and the group if they follow it. `columns` end at the grade."""
    filled = [i for i in range(1, len(columns)) if not _are_dates(columns[i])] or [1]
    status = filled[-1]
    if workflow:  # the status then repeats the workflow's state
        repeats = (i for i in filled if all(map(str.__contains__, columns[i], workflow)))
        status = next(repeats, status)
    elif (
        len(filled) > 1 and _are_teams(columns[status], times) and _are_states(columns[filled[-2]])
    ):
        status = filled[-2]

    roles, after = {headings.STATUS: status}, status + 1
    dates = columns[after : after + _OVERRIDE_DATES]
    if len(dates) == _OVERRIDE_DATES and all(map(_are_dates, dates)):
        roles[headings.DUE], after = after + 1, after + _OVERRIDE_DATES
    if after < len(columns) and _are_teams(columns[after], times):
        roles[headings.GROUP] = after
    return roles


def _are_teams(cells: list[str], times: list[str]) -> bool:
    """Whether a column could name groups, whose members share one submission time."""
    timed = {(cell, time) for cell, time in zip(cells, times, strict=True) if time != "-"}
    return all(cells) and len(timed) == len(dict(timed)) and not any(map(_DATED.search, cells))


def _are_states(cells: list[str]) -> bool:
    """Whether a column could hold statuses: a few plain phrases."""
    states = {cell.split(" - ")[0] for cell in cells}
    plain = all(state and not re.search(r"[\d@]", state) for state in states)
    return plain and len(states) <= min(_STATUSES, len(cells) - 1)
