"""Takes the parts that are marked as solutions out of code and prose."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from numgrade.errors import InputError
from numgrade.parsing.lines import Line, logical_lines

_KINDS = r"(SOLUTION|HIDDEN[ \t]+TESTS)"
_BLOCK = re.compile(rf"[ \t]*(?:#+|<!--)[ \t]*(BEGIN|END)[ \t]+{_KINDS}\b(.*)", re.IGNORECASE)
_LINE = re.compile(r"#+[ \t]*SOLUTION([ \t]+NO PROMPT)?[ \t#]*$", re.MULTILINE)
_PROMPT = re.compile(r"""[ \t]*(?:\"\"\"|''');?[ \t]*#+[ \t]*(?:BEGIN|END) PROMPT[ \t]*""")
ANY_MARKER = re.compile(
    r"(?i:(?:#|<!--)[ \t*=-]*(?:BEGIN|END)[ \t_-]*(?:SOL|HIDDEN[ \t]+TEST))"
    rf"|\S[ \t]*#+[ \t]*SOLUTION\b|{_LINE.pattern}",
    re.MULTILINE,
)
"""A marker, or what was meant to be one."""
_HEADER = re.compile(r"(if|elif|while|for .+? in)\b", re.DOTALL)
_CODE_OR_COMMENT = re.compile(r"(^(```+|~~~+).*?^\2|`[^`\n]+`)|<!--.*?(?:-->|\Z)", re.S | re.M)
HERE = "# YOUR CODE HERE"


@dataclass
class Unmarked:
    """A text without its marked parts."""

    text: str
    removed: list[str] = field(default_factory=list)


class _Marker(NamedTuple):
    begins: bool
    leaves_gap: bool
    is_own: bool = False
    """A course's own marker stays in the starter, since its prose may speak of it."""


def without_comments(markdown: str) -> str:
    """HTML comments are the instructor's notes, and a student can read a page's source."""
    return _CODE_OR_COMMENT.sub(lambda found: found[1] or "", markdown)


def unmark_prose(text: str, label: str) -> Unmarked:
    unmarked = _without_blocks(text, label, is_code=False)
    return Unmarked(without_comments(unmarked.text), unmarked.removed)


def unmark_code(text: str, label: str, own: Sequence[str] = ()) -> Unmarked:
    """`own` is the text of a course's own comments that begin and end a solution."""
    unmarked = _without_blocks(text, label, is_code=True, own=own)
    kept = "\n".join(line for line in unmarked.text.split("\n") if not _PROMPT.fullmatch(line))
    parts = []
    for line in logical_lines(kept):
        marker = _LINE.search(line.text) if line.kind != "comment" else None
        if marker is None:
            parts.append(line.indent + line.text)
            continue
        unmarked.removed.append(_LINE.sub("", line.text))
        if not marker[1]:
            ending = "\n" if line.text.endswith("\n") else ""
            parts.append(line.indent + _blank(line, label) + ending)
    return Unmarked("".join(parts), unmarked.removed)


def _without_blocks(text: str, label: str, is_code: bool, own: Sequence[str] = ()) -> Unmarked:
    lines = text.split("\n")
    unmarked, kept = Unmarked(""), []
    opened: tuple[int, _Marker] | None = None
    for index, line in enumerate(lines):
        marker = _marker(line, own)
        if marker is None:
            kept += [] if opened else [line]
        elif marker.begins == bool(opened):
            fault = "inside another marked part" if opened else "with no BEGIN before it"
            raise InputError(f"{label}, line {index + 1}: {line.strip()} stands {fault}.")
        elif opened is None:
            opened = index, marker
        else:
            start, begin = opened
            unmarked.removed.append("\n".join(lines[start + 1 : index]))
            gap = _gap(text, lines, start, index) if is_code and begin.leaves_gap else []
            kept += [lines[start], *gap[1:], line] if begin.is_own else gap
            opened = None
    if opened:
        line = f"line {opened[0] + 1}: {lines[opened[0]].strip()}"
        raise InputError(f"{label}, {line} has no END after it in the same file or cell.")
    unmarked.text = "\n".join(kept)
    return unmarked


def _marker(line: str, own: Sequence[str]) -> _Marker | None:
    if found := _BLOCK.match(line):
        side, kind, rest = (part.upper() for part in found.groups())
        return _Marker(side == "BEGIN", kind == "SOLUTION" and "NO PROMPT" not in rest)
    if line.lstrip().startswith("#") and any(words and words in line for words in own):
        return _Marker(begins=own[1] not in line, leaves_gap=True, is_own=True)
    return None


def _gap(text: str, lines: list[str], begin: int, end: int) -> list[str]:
    """What a student finds between two markers, which are on these lines."""
    code = (line for line in lines[begin + 1 : end] if line.strip()[:1] not in ("", "#"))
    first = next(code, lines[begin])
    indent = first[: len(first) - len(first.lstrip())]
    above = [line for line in logical_lines(text) if line.number <= begin + 1]
    if above[-1].kind != "comment":  # between brackets
        return [indent + HERE]
    width = len(indent.expandtabs())
    for line in reversed(above):
        if line.kind == "code" and line.width < width:
            width = line.width
            if re.match(r"(?:async +)?def ", line.text):
                return [indent + HERE, f"{indent}raise NotImplementedError"]
    return [indent + HERE, f"{indent}..."]


def _blank(line: Line, label: str) -> str:
    """A marked statement with `...` in place of its working."""
    try:
        statement = ast.parse(line.text).body[0]
    except SyntaxError:
        if header := _HEADER.match(line.text):
            return f"{header[1]} ...:"
        if line.kind == "command":
            return "..."
        raise InputError(
            f"{label}: `{line.text.strip()[:60]}` cannot be left blank by itself. "
            "Put it between # BEGIN SOLUTION and # END SOLUTION."
        ) from None
    match statement:
        case ast.Assign(targets):
            names = (ast.get_source_segment(line.text, target) for target in targets)
            return "".join(f"{name} = " for name in names) + "..."
        case ast.AnnAssign(target, annotation):
            return f"{ast.unparse(target)}: {ast.unparse(annotation)} = ..."
        case ast.Return():
            return "return ..."
    return "..."
