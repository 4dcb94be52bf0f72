"""A CSV file, read so that one cell can change and no other byte."""

import csv
import io
from collections.abc import Mapping
from itertools import islice

from msgspec import Struct

from numgrade.errors import InputError
from numgrade.lms.grid import MAX_TITLE_ROWS, Grid, Likeness, Row, rating
from numgrade.text import decode

_SEPARATORS = ",;\t|"
_MAX_BOM = 4
_BYTE_ORDERS = {
    "utf-8-sig": ("utf-8",),
    "utf-16": ("utf-16-le", "utf-16-be"),
    "utf-32": ("utf-32-le", "utf-32-be"),
}


def read_delimited(data: bytes, name: str, likeness: Likeness) -> Grid:
    if not data.strip():
        raise InputError(f"{name} is empty. Download it again.")
    text, encoding = decode(data, name)
    if "\0" in text or not text.strip():
        raise InputError(f"{name} is not a text file. Save it as CSV UTF-8.")
    lines = io.StringIO(text, newline="").readlines()
    # Moodle's worksheet can hold a whole essay in one cell.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))

    ratings = [
        (rating(row, likeness), separator, index)
        for separator in _SEPARATORS
        for index, (row, _) in enumerate(_rows(lines[:MAX_TITLE_ROWS], separator))
    ]
    _, separator, header = max(ratings, key=lambda rated: rated[0])
    spelt = _rows(lines, separator)
    for row, written in spelt:
        if written.count('"') % 2 and any("\n" in cell or "\r" in cell for cell in row.cells):
            raise InputError(f"{name}:{row.line}: a quotation mark is never closed. Mend it.")
    head, *body = (row for row, _ in spelt[header:])
    return Grid(name, head, body, separator, _File(name, data, encoding, separator, spelt).write)


def _rows(lines: list[str], separator: str) -> list[tuple[Row, str]]:
    """Each row, and its text as in the file."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, start = [], 0
    for cells in reader:
        rows.append((Row(start + 1, cells), "".join(lines[start : reader.line_num])))
        start = reader.line_num
    return rows


class _File(Struct, frozen=True):
    """A CSV file's rows as they were spelt, for writing it back."""

    name: str
    data: bytes
    encoding: str
    separator: str
    rows: list[tuple[Row, str]]

    def write(self, column: int, values: Mapping[int, str]) -> bytes:
        old = "".join(text for _, text in self.rows)
        new = "".join(
            self._respelt(row, text, column, values[row.line]) if row.line in values else text
            for row, text in self.rows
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

    def _respelt(self, row: Row, text: str, column: int, value: str) -> str:
        """A row's text with a new value in one cell."""
        body = text.rstrip("\r\n")
        pieces = iter(body.split(self.separator))
        # A quoted cell spans one more piece for each separator that it holds.
        spelt = [
            self.separator.join(islice(pieces, cell.count(self.separator) + 1))
            for cell in row.cells
        ]
        spelt += [""] * (column + 1 - len(spelt))
        quoted = spelt[column].lstrip().startswith('"') or self.separator in value
        spelt[column] = f'"{value}"' if quoted else value
        return self.separator.join(spelt) + text[len(body) :]
