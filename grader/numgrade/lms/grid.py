"""A roster or a grade sheet as rows of text, whichever kind of file holds it."""

from collections.abc import Callable, Mapping

from msgspec import Struct

MAX_TITLE_ROWS = 30
Likeness = Callable[[list[str]], int]
"""Counts the cells of a row that are known headings."""


class Row(Struct, frozen=True):
    line: int
    cells: list[str]

    def cell(self, column: int | None) -> str:
        """A cell's text, trimmed. Empty if the row stops short of `column`."""
        if column is None or column >= len(self.cells):
            return ""
        return self.cells[column].strip()


def rating(row: Row, likeness: Likeness) -> tuple[int, int]:
    """How much a row looks like the headings: by its known ones, then by its filled cells."""
    return likeness(row.cells), sum(1 for cell in row.cells if cell.strip())


class Grid(Struct, frozen=True):
    """A sheet's headings and the rows below them."""

    name: str
    header: Row
    body: list[Row]
    separator: str
    """Empty for a workbook."""
    with_cells: Callable[[int, Mapping[int, str]], bytes]
    """Gives the whole file with new numbers in one column, keyed by `Row.line`."""
