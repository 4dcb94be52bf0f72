"""A quick look at words alone, which spares most code the search for forbidden uses."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from numgrade.analysis.library import Unit
from numgrade.parsing.syntax import DEFINITIONS, statements
from numgrade.records.suite import Suite

WORD = re.compile(r"\w+")
_Span = tuple[str, int, int | None]


def mentioned(units: list[Unit], suite: Suite) -> set[str]:
    """The forbidden names whose last word is somewhere in the code."""
    texts = [text for unit in units for text in unit.source.texts.values()]
    return {
        name
        for name in {*suite.forbid, *(name for q in suite.questions for name in q.forbid)}
        if any(_last_word(name) in text for text in texts)
    }


def harmless(units: list[Unit], forbidden: set[str]) -> set[ast.AST]:
    """The top-level statements from which no chain of shared words leads to a forbidden one."""
    # Statements that share their lines are grouped, so that a long line is read only once.
    clear: dict[_Span, list[ast.stmt]] = defaultdict(list)
    lines: dict[str, list[str]] = {}
    for unit in units:
        lines.update((label, text.split("\n")) for label, text in unit.source.texts.items())
        for node, label in unit.source.statements:
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            clear[label, first, node.end_lineno].append(node)
    users: dict[str, list[_Span]] = defaultdict(list)
    for label, first, last in clear:
        for word in set(WORD.findall("\n".join(lines[label][first - 1 : last]))):
            users[word].append((label, first, last))

    # A function that rebinds a global can make an alias without naming anything forbidden.
    words = ["global", *map(_last_word, forbidden)]
    while words:
        word = words.pop()
        if word == "*":
            return set()
        for span in users.pop(word, ()):
            words += (name for node in clear.pop(span, ()) for name in _binds(node))
    return {node for nodes in clear.values() for node in nodes}


def _last_word(dotted: str) -> str:
    return dotted.rpartition(".")[2]


def _binds(node: ast.stmt) -> Iterator[str]:
    """The names through which other statements can get at what this one holds."""
    is_definition = isinstance(node, DEFINITIONS)
    for part in statements([node], into_definitions=True) if is_definition else ast.walk(node):
        match part:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield name
            case ast.Global(names):
                yield from names
            case ast.alias(name, alias):
                yield alias or name.partition(".")[0]
            case (
                ast.Name(name, ast.Store())
                | ast.Attribute(ast.Name(name), _, ast.Store())
                | ast.Subscript(ast.Name(name), _, ast.Store())
            ):
                yield name
