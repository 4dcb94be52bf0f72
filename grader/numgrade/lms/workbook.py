"""An Excel workbook (.xlsx). Importing this module loads openpyxl."""

import io
import re
import warnings
from collections.abc import Mapping
from contextlib import closing
from datetime import datetime
from functools import partial
from typing import Any

import openpyxl

from numgrade.errors import InputError
from numgrade.intake.archive import ArchiveLimits, open_archive
from numgrade.intake.disk import MEGABYTE
from numgrade.lms.grid import MAX_TITLE_ROWS, Grid, Likeness, Row, rating

_LIMITS = ArchiveLimits(files=2_000, size=250 * MEGABYTE)
_MAX_CELLS = 5_000_000


def read_workbook(data: bytes, name: str, likeness: Likeness) -> Grid:
    """The tab that lists people. Of several, it is the one that was open when it was saved."""
    with open_archive(data, name) as archive:
        archive.within(_LIMITS)
    try:
        with warnings.catch_warnings(), closing(_load(data, values_only=True)) as book:
            warnings.simplefilter("ignore")  # of styles and extensions that openpyxl lacks
            tab = _choose(book, name, likeness)
            rows = _rows(tab, name)
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a bad file
        raise InputError(
            f"{name} is not an Excel workbook that can be read ({error}). "
            "Save it as .xlsx or as CSV UTF-8."
        ) from None
    if not rows:
        raise InputError(f"{name} is empty. Download it again.")
    header = max(rows[:MAX_TITLE_ROWS], key=lambda row: rating(row, likeness))
    body = rows[rows.index(header) + 1 :]
    return Grid(name, header, body, "", partial(_write, data, tab.title))


def _load(data: bytes, *, values_only: bool) -> Any:
    return openpyxl.load_workbook(io.BytesIO(data), read_only=values_only, data_only=values_only)


def _choose(book: Any, name: str, likeness: Likeness) -> Any:
    starts = [(tab, _rows(tab, name, MAX_TITLE_ROWS)) for tab in book.worksheets]
    tabs = [tab for tab, rows in starts if any(likeness(row.cells) for row in rows)]
    if book.active in tabs or not tabs:
        return book.active
    if len(tabs) > 1:
        raise InputError(
            f"{name} lists people on several tabs: {', '.join(tab.title for tab in tabs)}. "
            "Save it with the right one open."
        )
    return tabs[0]


def _rows(tab: Any, name: str, last: int | None = None) -> list[Row]:
    """A tab's rows that hold anything."""
    tab.reset_dimensions()  # many programs state them wrongly
    rows, count = [], 0
    for line, cells in enumerate(tab.iter_rows(max_row=last), 1):
        if (count := count + len(cells) + 1) > _MAX_CELLS:
            raise InputError(f"{name} has more than {_MAX_CELLS:,} cells. Keep only the class.")
        texts = [_text(cell) for cell in cells]
        while texts and not texts[-1]:
            texts.pop()
        if texts:
            rows.append(Row(line, texts))
    return rows


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime):
        # A day without a time of day must not pass for midnight.
        shows_time = "h" in cell.number_format.lower() or value.hour or value.minute
        return value.isoformat(" ") if shows_time else value.date().isoformat()
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, int) and re.fullmatch("0+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return str(value)


def _write(data: bytes, title: str, column: int, values: Mapping[int, str]) -> bytes:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        book = _load(data, values_only=False)
    for line, value in values.items():
        try:
            book[title].cell(line, column + 1).value = float(value.replace(",", "."))
        except AttributeError:
            raise InputError(f"The grade cell in row {line} is merged. Unmerge it.") from None
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
