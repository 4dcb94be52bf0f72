"""A CSV file as cells that remember their spelling, so that one can change and no other byte."""

import csv
import io
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path

from msgspec import Struct

from numgrade.errors import InputError
from numgrade.text import decode

_SEPARATORS = ",;\t|"
_MAX_TITLE_ROWS = 30
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MAX_BOM = 4
_BYTE_ORDERS = {
    "utf-8-sig": ("utf-8",),
    "utf-16": ("utf-16-le", "utf-16-be"),
    "utf-32": ("utf-32-le", "utf-32-be"),
}


class Row(Struct, frozen=True):
    line: int
    cells: list[str]
    text: str
    """As in the file, with its line end."""

    def cell(self, column: int | None) -> str:
        """Trimmed; empty if the row stops short of `column`."""
        if column is None or column >= len(self.cells):
            return ""
        return self.cells[column].strip()


class Table(Struct, frozen=True):
    name: str
    rows: list[Row]
    header: int
    """The index in `rows` of the headings. Titles may come before it."""
    separator: str
    encoding: str
    data: bytes

    def with_cells(self, column: int, values: Mapping[int, str]) -> bytes:
        """The file with new values in one column; `values` is keyed by `Row.line`."""
        old = "".join(row.text for row in self.rows)
        new = "".join(
            self._respelt(row, column, values[row.line]) if row.line in values else row.text
            for row in self.rows
        )
        # The encoding's name leaves open the byte order, and whether a mark comes first.
        for encoding in _BYTE_ORDERS.get(self.encoding, (self.encoding,)):
            body = old.encode(encoding, "replace")
            if self.data.endswith(body) and len(self.data) - len(body) <= _MAX_BOM:
                return self.data.removesuffix(body) + new.encode(encoding)
        raise InputError(
            f"{self.name} cannot be written back in its encoding, {self.encoding}. "
            "Save it as CSV UTF-8."
        )

    def _respelt(self, row: Row, column: int, value: str) -> str:
        body = row.text.rstrip("\r\n")
        pieces = iter(body.split(self.separator))
        # A quoted cell spans one more piece for each separator that it holds.
        spelt = [
            self.separator.join(islice(pieces, cell.count(self.separator) + 1))
            for cell in row.cells
        ]
        spelt += [""] * (column + 1 - len(spelt))
        quoted = spelt[column].lstrip().startswith('"') or self.separator in value
        spelt[column] = f'"{value}"' if quoted else value
        return self.separator.join(spelt) + row.text[len(body) :]


def read_table(path: Path, likeness: Callable[[list[str]], int]) -> Table:
    """The header is the early row that `likeness` rates highest, under any separator."""
    data = path.read_bytes()
    if data.startswith(_WORKBOOKS):
        raise InputError(f"{path.name} is a workbook or a zip, not CSV. Save it as CSV UTF-8.")
    text, encoding = decode(data, path.name)
    if "\0" in text:
        raise InputError(f"{path.name} is not a text file. Save it as CSV UTF-8.")
    if not text.strip():
        raise InputError(f"{path.name} is empty. Download it again.")
    lines = io.StringIO(text, newline="").readlines()
    # Moodle's worksheet can hold a whole essay in one cell.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))

    ratings = [
        ((likeness(row.cells), len(row.cells) > 1), separator, index)
        for separator in _SEPARATORS
        for index, row in enumerate(_rows(lines[:_MAX_TITLE_ROWS], separator))
    ]
    _, separator, header = max(ratings, key=lambda rating: rating[0])
    rows = _rows(lines, separator)
    for row in rows:
        if row.text.count('"') % 2 and any("\n" in cell or "\r" in cell for cell in row.cells):
            raise InputError(f"{path.name}:{row.line}: a quotation mark is never closed. Mend it.")
    return Table(path.name, rows, header, separator, encoding, data)


def _rows(lines: list[str], separator: str) -> list[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, start = [], 0
    for cells in reader:
        rows.append(Row(start + 1, cells, "".join(lines[start : reader.line_num])))
        start = reader.line_num
    return rows
