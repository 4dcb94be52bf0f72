"""Finds the text of a written answer: in Markdown cells, in an exported script or in a string."""

import ast
import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from numgrade.analysis.given import bare_code
from numgrade.parsing.exports import CELL_MARKER
from numgrade.parsing.notebook import Cell
from numgrade.parsing.source import Source
from numgrade.parsing.syntax import assigned_names

_HEADING = r'''^(?:"""|[ #>]*)\*{{0,2}}Answer ?\({name}\)[:*]{{0,3}}'''
_CODE_HEADING = re.compile(r"(?m)^# Answer \(.*\):\n?")
_COMMENTS = re.compile(r".*(?:\n#.*)*")
_ONLY_STRING = re.compile(r"""(?:print\()?[rf]?(\"\"\"|'''|["'])((?:(?!\1).)*)\1\)?""", re.DOTALL)
_MARKDOWN_MARKER = re.compile(r"\n+# ?%% \[(?:markdown|md)\].*")


class Passage(NamedTuple):
    text: str
    label: str
    pasted: tuple[str, ...] = ()
    """Pictures that are attached to its cells, in base64."""


class Finder:
    def __init__(self, names: list[str], given: Container[str]) -> None:
        self._given = given
        titles = "|".join([*map(_spelt, names), "Hand in"])
        # Another answer, or a heading that the starter puts above a question or the last cell.
        self._end = re.compile(
            rf"(?m)^[ \t#>]*\*{{0,2}}Answer ?\([\w\\]+\)|^#+ `?(?:{titles})`?[ \t]*$"
        )

    def passages(self, name: str, source: Source) -> Iterator[Passage]:
        """Each place where the answer may be, the last first, as it would replace the others."""
        heading = re.compile(_HEADING.format(name=_spelt(name)), re.IGNORECASE | re.MULTILINE)
        for index, cell in reversed(list(enumerate(source.cells))):
            if (
                cell.kind != "code"
                and "nswer" in cell.text
                and (found := heading.search(cell.text))
            ):
                yield self._in_cells(cell, found.end(), source.cells[index + 1 :])
        yield self._in_code_cells(heading, source)
        yield _in_code(name, source)
        for label, text in () if source.cells else source.texts.items():
            if "nswer" in text and (found := heading.search(text)):
                yield Passage(self._exported(text, found), label)

    def _in_code_cells(self, heading: re.Pattern[str], source: Source) -> Passage:
        """The code of the cells that hold `# Answer (NAME):`, with the last picture they drew."""
        cells = [c for c in source.cells if c.kind == "code" and "# Answer (" in c.text]
        cells = [cell for cell in cells if heading.search(cell.text)]
        if all(bare_code(cell.text) in self._given for cell in cells):
            return Passage("", "")
        code = "\n\n".join(_CODE_HEADING.sub("", cell.text).strip() for cell in cells)
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        images = [image for cell in cells for image in cell.images]
        return Passage(f"{fence}python\n{code}\n{fence}", cells[0].label, tuple(images[-1:]))

    def _in_cells(self, first: Cell, start: int, below: list[Cell]) -> Passage:
        """The answer that starts in the Markdown cell `first`.

        Up to the starter's next cell. If none follows, up to the next code cell.
        """
        text, *ended = self._end.split(first.text[start:], maxsplit=1)
        parts = [(text, first)]
        before_code = None
        for cell in () if ended else below:
            if cell.kind == "code":
                before_code = before_code or len(parts)
            elif cell.text.strip() in self._given or self._end.search(cell.text):
                break
            else:
                parts.append((cell.text, cell))
        else:
            parts = parts[:before_code]
        if below and not ended and not any(text.strip() or cell.images for text, cell in parts):
            return Passage(_prose_in(below[0]), first.label)
        return Passage(
            "\n\n".join(text for text, _ in parts),
            first.label,
            tuple(image for _, cell in parts for image in cell.images),
        )

    def _exported(self, text: str, heading: re.Match[str]) -> str:
        """The answer below a heading in a script that was exported from a notebook.

        Colab exports neighbouring Markdown cells as one string; other tools, as comments.
        """
        rest = text[heading.end() :]
        if heading[0].startswith("#"):
            joined = _MARKDOWN_MARKER.sub("\n#", rest).replace("\n\n#", "\n#\n#")
            comments = _COMMENTS.match(CELL_MARKER.split(joined, maxsplit=1)[0])
            rest = re.sub(r"\n# ?", "\n", comments[0] if comments else "")
        else:
            rest = rest.partition('"""')[0]
        return self._end.split(rest, maxsplit=1)[0]


def _prose_in(cell: Cell) -> str:
    """What a code cell says, if it holds nothing but comments or one string."""
    if cell.kind == "code" and (found := _ONLY_STRING.fullmatch(cell.text.strip())):
        return found[2]
    lines = cell.text.strip().split("\n")
    only_comments = cell.kind == "code" and all(line[:1] in ("#", "") for line in lines)
    return "\n".join(line.lstrip("# ") for line in lines) if only_comments else ""


def _spelt(name: str) -> str:
    """A pattern for a name, with or without the backslash that some editors put before `_`."""
    return re.escape(name).replace("_", r"\\?_")


def _in_code(name: str, source: Source) -> Passage:
    """The last text, other than a blank one, that the variable `name` is set to or built up to."""
    # Long strings are taken as typed: Python would make a tab of the \t in \theta, or reject \xi.
    typed = rf"""^{name}(?: ?: ?str)? *(\+=|= *{name} *\+|=) *[rRuUfF]?(\"\"\"|''')(.*?)(?:\2|\Z)"""
    whole, last = "", Passage("", "")
    for label, code in source.texts.items():
        if name not in code:
            continue
        by_line = {
            statement.node.lineno: _strings(statement.node, name)
            for statement in source.statements
            if statement.label == label and _sets(statement.node, name)
        }
        line, position = 1, 0
        for found in re.finditer(typed, code, re.MULTILINE | re.DOTALL):
            line, position = line + code.count("\n", position, found.start()), found.start()
            if not code.startswith((" +", "+"), found.end()) or line not in by_line:
                by_line[line] = ("+" in found[1], found[3])
        for _, (adds, text) in sorted(by_line.items()):
            whole = whole + text if adds else text
            last = Passage(whole, label) if text.strip() else last
    return last


def _sets(node: ast.stmt, name: str) -> bool:
    if isinstance(node, ast.AugAssign):
        return isinstance(node.target, ast.Name) and node.target.id == name
    return name in assigned_names(node)


def _strings(node: ast.stmt, name: str) -> tuple[bool, str]:
    """Whether an assignment adds to what `name` held, and the strings in it."""
    nodes = list(ast.walk(node))
    reads = any(
        isinstance(n, ast.Name) and n.id == name and isinstance(n.ctx, ast.Load) for n in nodes
    )
    parts = sorted(
        (n.lineno, n.col_offset, n.value)
        for n in nodes
        if isinstance(n, ast.Constant) and isinstance(n.value, str)
    )
    return reads or isinstance(node, ast.AugAssign), "".join(text for _, _, text in parts)
