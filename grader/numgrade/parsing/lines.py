"""Logical lines of Python that may be invalid. `tokenize` gives up at the first error."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from numgrade.parsing.magics import COMMAND, WRAPPED

_INDENT = re.compile(r"[^\S\n]*")
_TOKEN = re.compile(
    r"""
      \#[^\n]*
    | \"\"\"[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*(?:\"\"\")?
    | '''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*(?:''')?
    | "[^"\\\n]*(?:\\.[^"\\\n]*)*"?
    | '[^'\\\n]*(?:\\.[^'\\\n]*)*'?
    | \\\n
    | [][(){}\n]
    """,
    re.VERBOSE | re.DOTALL,
)
_REST_OF_COMMAND = re.compile(r"(?:[^\n]*\\\n)*[^\n]*\n?")
_NEVER_IN_BRACKETS = re.compile(r"(?:async def|def|class|import|return|while|with|try)\b")
_MAY_START_STATEMENT = re.compile(r"[\w@!]|%\w")
# Each bracket left open makes the text after it be scanned once more.
_MAX_OPEN = 16


class Line(NamedTuple):
    kind: Literal["code", "command", "comment"]
    """A blank line counts as a comment."""
    number: int
    start: int
    indent: str
    text: str
    """From after the indent to the end, with its final line break."""

    @property
    def end(self) -> int:
        return self.start + len(self.indent) + len(self.text)

    @property
    def width(self) -> int:
        return _width(self.indent)


def logical_lines(text: str, start: int = 0, number: int = 1) -> Iterator[Line]:
    while start < len(text):
        head = _end_of(_INDENT, text, start)
        kind: Literal["code", "command", "comment"]
        if text[head : head + 1] in "#\n":
            kind, end = "comment", text.find("\n", head) + 1 or len(text)
        elif not COMMAND.match(text, head):
            kind, end = "code", _end_of_code(text, head, _width(text[start:head]))
        elif WRAPPED.match(text, head):
            kind, end = "command", _end_of_code(text, head, _width(text[start:head]))
        else:
            kind, end = "command", _end_of(_REST_OF_COMMAND, text, head)
        yield Line(kind, number, start, text[start:head], text[head:end])
        number += text.count("\n", start, end)
        start = end


def opens_block(line: Line) -> bool:
    bare = _TOKEN.sub(lambda token: "" if token[0][0] == "#" else token[0][0], line.text)
    return line.kind == "code" and bare.rstrip().endswith(":")


def _end_of_code(text: str, start: int, width: int) -> int:
    """Where the logical line that begins at `start` ends.

    If a bracket is never closed, the line ends before the next that is indented no more.
    """
    depth = 0
    unclosed_end = 0
    for token in _TOKEN.finditer(text, start):
        mark = token[0]
        if mark in "([{":
            depth += 1
            if unclosed_end and depth > _MAX_OPEN:
                break
        elif mark in ")]}":
            depth = max(depth - 1, 0)
        elif mark == "\n":
            if not depth:
                return token.end()
            head = _end_of(_INDENT, text, token.end())
            if _NEVER_IN_BRACKETS.match(text, head):
                return unclosed_end or token.end()
            if (
                not unclosed_end
                and _width(text[token.end() : head]) <= width
                and _MAY_START_STATEMENT.match(text, head)
            ):
                unclosed_end = token.end()
    return unclosed_end if depth and unclosed_end else len(text)


def _width(indent: str) -> int:
    return len(indent.rpartition("\f")[2].expandtabs())


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start
