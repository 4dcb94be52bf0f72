"""Parsing in which a syntax error costs only the statement, function or method that holds it."""

import ast
import re
from itertools import takewhile

from msgspec import Struct

from numgrade.parsing.lines import Line, logical_lines, opens_block
from numgrade.parsing.magics import translate
from numgrade.records.result import Note

MAX_STATEMENT = 50_000
"""Characters. Python 3.10 crashes outright on a long enough chain such as 1+1+1+..."""
REJECTIONS = (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError)
"""How Python's parser and compiler refuse a text."""

# Blank lines are the quickest way to true line numbers, but their cost grows with the file.
_MAX_PADDING = 500
# Each quote found to be unclosed makes the text after it be scanned once more.
_MAX_UNCLOSED_QUOTES = 20
_CLAUSE = re.compile(r"(?:else|elif|except|finally)\b|[])}]")
_COMPOUND = re.compile(r"(?:async|def|class|if|for|while|try|with)\b|@")
_DEFINITION = re.compile(r"(?:async +)?(?:def|class) +(\w+)", re.IGNORECASE)
_LAMBDA = re.compile(r"(\w+) *= *lambda\b")
_RESUMES = (
    r"""(?:def \w+ ?\(|class \w+[(:]|import [\w.]+(?: as \w+)?$|from [\w.]+ import """
    r"""|\w+ = r?\"\"\")"""
)
_OTHER_PYTHON = re.compile(
    r"""(?P<old> <> |^\s*raise \w+, |^\s*exec ["\w])|^\s*(?:(?:def|class) \w+\[|type \w+ =)"""
)
"""Lines that another version accepts, where Python's own message does not say so."""
_LINE_IN_MESSAGE = re.compile(r" \(detected at line \d+\)| on line \d+")


class Loss(Struct, frozen=True):
    note: Note
    names: tuple[str, ...] = ()
    """The functions and classes that went with it; "Class.method" for a method."""


class Parsed(Struct):
    nodes: list[ast.stmt] = []
    losses: list[Loss] = []
    remarks: list[Note] = []
    """On the magics that were skipped."""


def parse(text: str, label: str) -> Parsed:
    if len(text) <= MAX_STATEMENT:
        try:
            return Parsed(ast.parse(text).body)
        except REJECTIONS:
            pass
    return _Recovery(label).run(text)


def loss(error: Exception, label: str, line: int, names: tuple[str, ...]) -> Loss:
    if isinstance(error, SyntaxError):
        cause = _LINE_IN_MESSAGE.sub("", error.msg)[:200].rstrip(".")
        line = error.lineno or line
        if found := _OTHER_PYTHON.search(error.text or ""):
            cause += " (Python 2 syntax)" if found["old"] else " (Python 3.12 syntax)"
    elif isinstance(error, RecursionError | MemoryError):
        cause = "too deeply nested"
    else:
        cause = str(error)[:200]
    lost = ", ".join(names[:5])[:200] or "This statement"
    return Loss(Note(f"{lost} was skipped because of a syntax error: {cause}", label, line), names)


def stand_in(name: str, lost: Loss) -> list[ast.stmt]:
    """A function that raises the error. As a method, it also hides any inherited one."""
    if not name.isidentifier() or name in ("None", "True", "False", "__debug__"):
        return []
    text = f"def _(*args, **kwargs): raise SyntaxError({str(lost.note)!r})"
    nodes = _parse_at(text, lost.note.line or 1)
    assert isinstance(nodes[0], ast.FunctionDef)
    nodes[0].name = name
    return nodes


def _parse_at(text: str, line: int) -> list[ast.stmt]:
    if len(text) > MAX_STATEMENT:
        raise ValueError(f"longer than the limit of {MAX_STATEMENT:,} characters")
    padding = min(line - 1, _MAX_PADDING)
    shift = line - 1 - padding
    try:
        tree = ast.parse("\n" * padding + text)
    except SyntaxError as error:
        last = line + text.rstrip().count("\n")
        error.lineno = max(line, min((error.lineno or 0) + shift, last))
        raise
    return (ast.increment_lineno(tree, shift) if shift else tree).body


class _Recovery:
    def __init__(self, label: str) -> None:
        self._label = label
        self._parsed = Parsed()
        self._remarks: dict[int, Note] = {}
        self._quotes_left = _MAX_UNCLOSED_QUOTES

    def run(self, text: str) -> Parsed:
        self._parsed.nodes = self._block(text, 0, 1, "", owner="")
        self._parsed.remarks = list(self._remarks.values())
        return self._parsed

    def _block(self, text: str, start: int, number: int, indent: str, owner: str) -> list[ast.stmt]:
        """The statements from `start` on: a module's, or those of the class named `owner`."""
        nodes: list[ast.stmt] = []
        while lines := _statement(text, start, number):
            try:
                nodes += self._parse(lines, indent)
            except REJECTIONS:
                lines = self._extent(lines, indent)
                nodes += self._salvage(text, lines, indent, owner)
            start, number = lines[-1].end, lines[-1].number + lines[-1].text.count("\n")
        return nodes

    def _parse(self, lines: list[Line], indent: str) -> list[ast.stmt]:
        code = "".join(map(self._python, lines))
        first = lines[0].number
        if not indent:
            return _parse_at(code, first)
        if lines[0].indent != indent:
            raise IndentationError("the indentation differs from that of the lines above")
        holder = _parse_at(f"class _:\n{code}", first - 1)[0]
        assert isinstance(holder, ast.ClassDef)
        return holder.body

    def _python(self, line: Line) -> str:
        if line.kind != "command":
            return line.indent + line.text
        code, remark = translate(line.text)
        if remark:
            self._remarks[line.number] = Note(remark, self._label, line.number)
        return line.indent + code

    def _extent(self, lines: list[Line], indent: str) -> list[Line]:
        """The part of a statement that failed which really belongs to it."""
        head = lines[0]
        compound = bool(_COMPOUND.match(head.text)) or opens_block(head)
        closed = head.text.rstrip().endswith((f'\n{head.indent}"""', f"\n{head.indent}'''"))
        if self._quotes_left and (compound or not closed):
            margin = indent[:80]
            resumes = re.compile(rf"(?m)^(?:{margin}@.*\n){{0,5}}{margin}{_RESUMES}")
            for index, line in enumerate(lines):
                # A definition inside a logical line is there because a quote was left open.
                if "\n" in line.text[:-1] and (found := resumes.search(line.text, 1)):
                    self._quotes_left -= 1
                    return [*lines[:index], line._replace(text=line.text[: found.start()])]
        if compound:
            return lines
        return [head]

    def _salvage(self, text: str, lines: list[Line], indent: str, owner: str) -> list[ast.stmt]:
        try:
            return self._parse(lines, indent)
        except REJECTIONS as error:
            if not owner and (rescued := self._class(text, lines)):
                return rescued
            names = _defined(lines)
            shown = tuple(f"{owner}.{name}" for name in names) if owner else names
            lost = loss(error, self._label, lines[0].number, shown)
        self._parsed.losses.append(lost)
        return stand_in(names[0], lost) if owner and names else []

    def _class(self, text: str, lines: list[Line]) -> list[ast.stmt]:
        """A class with those of its members that parse; nothing if it is no class."""
        header = list(takewhile(lambda line: line.kind == "comment" or not line.indent, lines))
        if len(header) == len(lines):
            return []
        body = lines[len(header)]
        try:
            nodes = self._parse([*header, body._replace(kind="code", text="pass")], "")
        except REJECTIONS:
            return []
        if len(nodes) != 1 or not isinstance(node := nodes[0], ast.ClassDef):
            return []
        members = text[body.start : lines[-1].end]
        node.body = self._block(members, 0, body.number, body.indent, node.name) or node.body
        return nodes


def _statement(text: str, start: int, number: int) -> list[Line]:
    """The next statement's lines, with its decorators, its blocks and their other clauses."""
    lines: list[Line] = []
    previous = None
    body_width = 0
    for line in logical_lines(text, start, number):
        if line.kind != "comment":
            if previous and _starts_another(line, lines[0], previous, body_width):
                break
            if lines and not body_width and line.width > lines[0].width:
                body_width = line.width
            previous = line
        if previous:
            lines.append(line)
    return lines


def _starts_another(line: Line, head: Line, previous: Line, body_width: int) -> bool:
    if line.width > head.width:
        # A definition with a stray indent must not take the one above it down too.
        return line.width < body_width and bool(_DEFINITION.match(line.text))
    if previous.text.startswith("@") and previous.width == head.width:
        return False
    return not (_CLAUSE.match(line.text) and _COMPOUND.match(head.text))


def _defined(lines: list[Line]) -> tuple[str, ...]:
    """The outermost functions and classes that these lines would have defined."""
    found = [
        (line.width, match[1])
        for line in lines
        if (match := _DEFINITION.match(line.text) or _LAMBDA.match(line.text))
    ]
    return tuple(name for width, name in found if width <= found[0][0])
