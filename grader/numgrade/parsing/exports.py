"""Notebooks saved as scripts: puts back the magics that Colab, jupytext and nbconvert disguise."""

import ast
import re

from numgrade.parsing.lines import Line, logical_lines, opens_block
from numgrade.parsing.magics import COMMAND, WRAPPED, effect, holds_python, without_foreign_body

CELL_MARKER = re.compile(r"^[ \t]*# ?(?:%%+(?:[ \t].*)?|In\[[\d ]*\]:?|<codecell>)$", re.MULTILINE)
_COLAB_MARKER = "# Commented out IPython magic"
_DRIVE_LINK = re.compile(r"https://colab\.research\.google\.com/drive/[\w-]+")
_COMMENTED_COMMAND = re.compile(
    r"^[ \t]*# [ \t]*(?:\w[\w., ]{0,80}= ?)?[%!]%?[A-Za-z]", re.MULTILINE
)
_COMMENTED_OPERATOR = re.compile(r"^# ([ \t]+%[ (])", re.MULTILINE)
_STRING = r"""(u?'(?:[^'\\\n]|\\.)*'|u?"(?:[^"\\\n]|\\.)*")"""
_IPYTHON_CALL = re.compile(
    rf"([\w., ]+= )?get_ipython\(\)\.(\w+)\({_STRING}(?:, ?{_STRING})?(?:, ?{_STRING})?\)\s*\Z"
)
_PREFIXES = {"run_line_magic": "%", "magic": "%", "system": "!", "getoutput": "!"}


def without_drive_link(text: str) -> str:
    """The text without any link to a notebook on Drive.

    Colab's header links to the student's own notebook, which no report should pass on.
    """
    return _DRIVE_LINK.sub("(link removed)", text) if "colab.research" in text else text


def with_live_calls(text: str) -> str:
    """Turns nbconvert's calls back into magics, and empties cells in other languages."""
    if "%%" in text and CELL_MARKER.search(text):
        starts = [0, *(marker.start() for marker in CELL_MARKER.finditer(text))]
        cells = (text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True))
        text = "".join(map(without_foreign_body, cells))
    if "get_ipython()" not in text:
        return text
    return "".join(line.indent + _as_magic(line.text) for line in logical_lines(text))


def _as_magic(line: str) -> str:
    call = _IPYTHON_CALL.match(line)
    if call is None:
        return line
    try:
        words = [ast.literal_eval(word) for word in call.groups()[2:] if word]
    except (SyntaxError, ValueError):
        return line
    if call[2] in _PREFIXES:
        magic = (call[1] or "") + _PREFIXES[call[2]] + " ".join(words)
    elif call[2] == "run_cell_magic":
        magic = "%%" + " ".join(words[:2])
        if holds_python(magic):
            return line
    else:
        return line
    magic = magic.replace("\n", " ").replace("\r", " ").rstrip("\\")
    return magic + "\n" * line.count("\n") if COMMAND.match(magic) else line


def wrapped_cell(node: ast.stmt) -> str | None:
    """The code in nbconvert's `get_ipython().run_cell_magic("time", "", CODE)`."""
    match node:
        case ast.Expr(
            ast.Call(
                ast.Attribute(ast.Call(ast.Name("get_ipython")), "run_cell_magic"),
                [ast.Constant(str(name)), ast.Constant(str(options)), ast.Constant(str(code))],
            )
        ) if holds_python(f"%%{name} {options}"):
            return code
    return None


def with_live_comments(text: str) -> str:
    """Uncomments the magics whose loss would cost code. Other scripts' comments are left alone."""
    colab = _COLAB_MARKER in text
    if not colab and not (
        "%%" in text and CELL_MARKER.search(text) and _COMMENTED_COMMAND.search(text)
    ):
        return text
    lines = list(logical_lines(text))
    restored = [line.indent + line.text for line in lines]
    previous = None
    for index, line in enumerate(lines):
        if line.kind != "comment":
            previous = line
            if colab and not any(quotes in line.text for quotes in ('"""', "'''")):
                # Colab takes a continuation line that starts with the % operator for a magic.
                restored[index] = _COMMENTED_OPERATOR.sub(r"\1", restored[index])
        elif _COMMENTED_COMMAND.match(line.text):
            bare = _uncommented(line).lstrip()
            if bare.startswith("%%"):
                for inside in _commented_cell(lines, index) if holds_python(bare) else ():
                    restored[inside] = _uncommented(lines[inside])
            elif _is_missed(bare, previous, lines, index):
                restored[index] = _uncommented(line)
            previous = None
    return "".join(restored)


def _uncommented(line: Line) -> str:
    return line.indent + line.text.removeprefix("#").removeprefix(" ")


def _commented_cell(lines: list[Line], first: int) -> range:
    """The lines of the cell that starts with the magic at `first`, if they are all comments."""
    above = lines[first - 1].text if first else ""
    in_colab = above.startswith(_COLAB_MARKER)
    if not (in_colab or CELL_MARKER.match(above)):
        return range(0)
    for index in range(first, len(lines)):
        text = lines[index].text
        if CELL_MARKER.match(text) or text.startswith(_COLAB_MARKER):
            return range(first, index)
        if in_colab and not text.startswith("#"):
            return range(first, index)
        if lines[index].kind != "comment":
            return range(0)
    return range(first, len(lines))


def _is_missed(magic: str, previous: Line | None, lines: list[Line], index: int) -> bool:
    """Whether a commented-out magic is needed: it does something, or is all that a block holds."""
    nearby = lines[index + 1 : index + 50]
    next_width = next((line.width for line in nearby if line.kind != "comment"), 0)
    if WRAPPED.match(magic) or effect(magic):
        return next_width <= next(logical_lines(_uncommented(lines[index]))).width
    return previous is not None and next_width <= previous.width and opens_block(previous)
