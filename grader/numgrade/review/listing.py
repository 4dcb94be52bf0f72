"""A student's file, made safe and pleasant to read."""

import base64
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal

from markupsafe import Markup
from msgspec import Struct
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from numgrade.errors import InputError
from numgrade.filenames import is_code
from numgrade.images import image_type
from numgrade.intake.files import EARLIER
from numgrade.parsing.characters import plain
from numgrade.parsing.notebook import Cell
from numgrade.parsing.source import read_source
from numgrade.records.grade import CodeLine
from numgrade.records.result import Result
from numgrade.records.suite import Suite
from numgrade.report.wording import visible
from numgrade.text import decode

_MOST_CHARACTERS = 200_000
_MOST_LINES = 5_000
_MOST_CELLS = 1_000
_MOST_QUOTED = 200
_MOST_FILES_AT_ONCE = 12
# A longer line is pasted data, which is slow to highlight and no clearer for it.
_LONGEST_HIGHLIGHTED_LINE = 1_000
_TOO_LONG = "The rest is too long to show. Download the file to read it."


class Block(Struct, frozen=True):
    """A piece of a file as the page shows it."""

    kind: Literal["code", "prose", "image", "remark"]
    text: str = ""
    """For an image, its data: address."""
    lines: tuple[str, ...] = ()
    """Of code, highlighted."""
    label: str = ""

    def code_lines(self, file: str) -> list[CodeLine]:
        """Where a comment on each of `lines` would stand."""
        texts = self.text.split("\n")[: len(self.lines)]
        return [
            CodeLine(file, self.label, number, text[:_MOST_QUOTED])
            for number, text in enumerate(texts, 1)
        ]


def is_graded(name: str, result: Result, suite: Suite) -> bool:
    """Whether this is the main file or, in work of several files, one that questions ask for."""
    asked = _is_among(name, suite.interface.files) and not name.startswith(EARLIER)
    return asked or name == result.main


def reading_order(files: Iterable[str], result: Result, suite: Suite) -> list[str]:
    """The files that were or could be graded, the student's other code, and then the rest."""

    def place(name: str) -> tuple[object, ...]:
        first = is_graded(name, result, suite) or name in result.candidates
        return name != result.main, not first, _is_among(name, suite.files), not is_code(name), name

    return sorted(files, key=place)


def _is_among(name: str, paths: Iterable[str]) -> bool:
    """Whether a file is one of `paths`, allowing for more or fewer folders around it."""
    return any(f"/{name}".endswith(f"/{path}") or path.endswith(f"/{name}") for path in paths)


def shown_together(names: list[str], files: dict[str, bytes], suite: Suite) -> list[str]:
    """The student's own code, which may be a package, as far as one page has room for it."""
    shown, room = names[:1], _MOST_CHARACTERS
    for name in names[1:]:
        own = is_code(name) and not _is_among(name, suite.files) and not name.startswith(EARLIER)
        if own and 0 < len(files[name]) <= room:
            shown.append(name)
            room -= len(files[name])
    return shown[:_MOST_FILES_AT_ONCE]


def blocks(name: str, data: bytes) -> list[Block]:
    """A file as code, prose and pictures, cut short if it is very long."""
    if not data.strip():
        return [Block("remark", "This file is empty, or could not be read.")]
    if image_type(data):
        return list(_image(data))
    if not is_code(name):
        return list(_as_text(name, data))
    try:
        source = read_source(name, data)
    except InputError as error:
        return [Block("remark", visible(str(error))), *_as_text(name, data)]
    cells = source.cells or [Cell("", "code", text, ()) for text in source.texts.values()]
    return list(_cells(cells, python=True))


def _as_text(name: str, data: bytes) -> Iterator[Block]:
    head = data if len(data) <= _MOST_CHARACTERS else data[:_MOST_CHARACTERS].rpartition(b"\n")[0]
    text = None
    with suppress(InputError):
        text = plain(decode(head, name)[0])
    if text is None or "\0" in text or data.startswith(b"%PDF-"):
        yield Block("remark", "This is not text. Download the file to open it.")
        return
    shown = list(_cells([Cell("", "code", text, ())], python=False))
    yield from shown
    if len(head) < len(data) and shown[-1].kind != "remark":
        yield Block("remark", _TOO_LONG)


def _cells(cells: list[Cell], *, python: bool) -> Iterator[Block]:
    characters, lines = _MOST_CHARACTERS, _MOST_LINES
    for number, cell in enumerate(cells, 1):
        text = "\n".join(cell.text[:characters].split("\n")[:lines])
        characters, lines = characters - len(text), lines - text.count("\n")
        label = cell.label.rpartition(", ")[2]
        if cell.kind == "code":
            yield Block("code", visible(text), _lines(visible(text), python), label)
        else:
            yield Block("prose", visible(text), label=label)
        for encoded in cell.images:
            with suppress(ValueError):
                yield from _image(base64.b64decode(encoded))
        if text != cell.text or _MOST_CELLS == number < len(cells):
            yield Block("remark", _TOO_LONG)
            return


def _lines(text: str, python: bool) -> tuple[str, ...]:
    """The text's lines, highlighted if it is Python. Leading blank ones stay, as in tracebacks."""
    lines = text.removesuffix("\n").split("\n")
    if not python:
        return tuple(lines)
    # The ends of a long line are kept, so that a string which it opens or closes still does.
    half = _LONGEST_HIGHLIGHTED_LINE // 2
    short = [line if len(line) <= 2 * half else line[:half] + line[-half:] for line in lines]
    html = highlight(
        "\n".join(short) + "\n", PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)
    )
    coloured = html.removesuffix("\n").split("\n")
    return tuple(
        Markup(c) if s == line else line for line, s, c in zip(lines, short, coloured, strict=False)
    )


def _image(data: bytes) -> Iterator[Block]:
    if kind := image_type(data):
        yield Block("image", f"data:{kind};base64,{base64.b64encode(data).decode()}")
