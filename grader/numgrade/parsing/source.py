"""One script or notebook, parsed."""

import ast
import re
from itertools import pairwise
from types import CodeType
from typing import NamedTuple

from msgspec import Struct

from numgrade.errors import InputError
from numgrade.filenames import is_notebook
from numgrade.parsing import exports
from numgrade.parsing.cells import keep_timed_names_local, pass_on_result
from numgrade.parsing.characters import plain
from numgrade.parsing.magics import tidy_cell
from numgrade.parsing.notebook import Cell, read_cells
from numgrade.parsing.recovery import Loss, Parsed, parse
from numgrade.parsing.syntax import DEFINITIONS, is_main_guard, statements
from numgrade.records.result import Note
from numgrade.text import python_text

MAX_CODE = 500_000
"""The size of a script, or of a notebook's code cells."""
MAX_LINES = 20_000

_OTHER_FORMATS = {
    "a web page": re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|head|meta|!--)", re.I),
    "a PDF": re.compile(rb"%PDF-"),
    "rich text": re.compile(rb"\{\\rtf"),
    "a zip or a Word document": re.compile(rb"PK\x03\x04"),
    "a Git LFS pointer": re.compile(rb"version https://git-lfs"),
}
_NOTEBOOK_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells|metadata|nbformat)"')
_PYTHON_LINE = re.compile(rb"^(?:def|class|import) \w", re.MULTILINE)


class Statement(NamedTuple):
    node: ast.stmt
    label: str
    guarded: bool = False
    """Whether it stands under `if __name__ == "__main__":`."""


class Source(Struct):
    path: str
    texts: dict[str, str] = {}
    """By label: the script, or each code cell."""
    statements: list[Statement] = []
    losses: list[Loss] = []
    notes: list[Note] = []
    cells: list[Cell] = []
    included: set[str] = set()
    """The files whose statements a `%run` has put among its own."""
    apart: set[str] = set()
    """Those of them that have globals of their own: scripts that are run without `-i`."""
    code: list[CodeType] = []
    """For each statement, once they have been compiled."""


def read_source(path: str, data: bytes) -> Source:
    """The text, not yet parsed. The content decides whether it is a notebook, not the name."""
    for kind, start in _OTHER_FORMATS.items():
        if start.match(data):
            raise InputError(f"{path} is {kind}, not Python. Hand in the .py or .ipynb itself.")
    named_notebook = is_notebook(path)
    if _NOTEBOOK_START.match(data) or (
        named_notebook and data.strip() and not _PYTHON_LINE.search(data, 0, MAX_CODE)
    ):
        cells = read_cells(data, path)
        texts = {cell.label: cell.text for cell in cells if cell.kind == "code" and cell.text}
        source = Source(path, texts, cells=cells)
        _check_size(path, sum(map(len, texts.values())))
    else:
        _check_size(path, len(data))
        source = Source(path, {path: exports.without_drive_link(plain(python_text(data, path)))})
    if source.texts and named_notebook != bool(source.cells):
        kind = "notebook" if source.cells else "script"
        source.notes.append(Note(f"This file holds a {kind}, and was read as one.", path))
    return source


def _check_size(path: str, size: int) -> None:
    if size > MAX_CODE:
        raise InputError(
            f"{path} holds more code than the limit of {MAX_CODE // 1000} kB. "
            "Move pasted data to a file of its own."
        )


def parse_source(source: Source) -> None:
    """Fills in the statements and what was lost."""
    check_length(source, sum(text.count("\n") or 1 for text in source.texts.values()))
    parsed = {
        label: _cell(text, label) if source.cells else _script(text, label)
        for label, text in source.texts.items()
    }
    for above, label in pairwise(parsed):
        pass_on_result(parsed[above].nodes, parsed[label].nodes, source.texts[label])
    for label, one in parsed.items():
        _add(source, label, one)


def _cell(text: str, label: str) -> Parsed:
    parsed = parse(tidy_cell(text), label)
    keep_timed_names_local(parsed.nodes, text, is_cell=True)
    return parsed


def _script(text: str, label: str) -> Parsed:
    text = exports.with_live_calls(text)
    parsed = parse(text, label)
    if (restored := exports.with_live_comments(text)) != text:
        # What looks like a magic may be an ordinary comment, which must break nothing.
        other = parse(restored, label)
        if _definitions(other) >= _definitions(parsed):
            text, parsed = restored, other
    keep_timed_names_local(parsed.nodes, text, is_cell=False)
    return parsed


def _definitions(parsed: Parsed) -> set[str]:
    """The functions that parsed, and the classes that lost no method."""
    damaged = {name.partition(".")[0] for lost in parsed.losses for name in lost.names}
    names = {node.name for node in parsed.nodes if isinstance(node, DEFINITIONS)}
    return names - damaged


def _add(source: Source, label: str, parsed: Parsed) -> None:
    source.losses += parsed.losses
    source.notes += parsed.remarks
    for node in parsed.nodes:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            continue
        if (cell := exports.wrapped_cell(node)) is not None:
            inner = f"{label}, cell at line {node.lineno}"
            source.texts[inner] = plain(cell)
            _add(source, inner, _cell(source.texts[inner], inner))
        elif isinstance(node, ast.If) and is_main_guard(node):
            source.statements += (Statement(inner, label) for inner in node.orelse)
            source.statements += (Statement(inner, label, True) for inner in _own_part(node.body))
        elif not isinstance(node, ast.Pass):
            source.statements.append(Statement(node, label))
    check_length(source, len(source.statements))


def _own_part(block: list[ast.stmt]) -> list[ast.stmt]:
    """A main block's statements. Of the one that installs the checker, only the plain imports."""
    nested = statements(block, into_definitions=False)
    if any(isinstance(n, ast.ImportFrom) and str(n.module).startswith("numgrade.") for n in nested):
        return [node for node in block if isinstance(node, ast.Import)]
    return block


def check_length(source: Source, count: int) -> None:
    if count > MAX_LINES:
        raise InputError(
            f"{source.path} is longer than the limit of {MAX_LINES:,} lines or statements."
        )
