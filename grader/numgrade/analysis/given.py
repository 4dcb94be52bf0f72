"""The code that the starter gave a student, which is not their work."""

import ast
import re
from functools import cached_property, lru_cache

from numgrade.analysis.flow import bound
from numgrade.analysis.library import Library
from numgrade.parsing.source import Source
from numgrade.parsing.syntax import DEFINITIONS, is_placeholder, is_stub, statements
from numgrade.records.suite import Suite

_FILLER = re.compile(r"(?m)^[ \t]*#.*|\.\.\.|raise NotImplementedError(?:\(\))?|\s")


class GivenCode:
    def __init__(self, starter: dict[str, bytes]) -> None:
        self._library = Library(starter)

    def holds(self, node: ast.AST) -> bool:
        """Whether a statement is blank, or as the starter has it."""
        if is_stub(node) or is_placeholder(node):
            return True
        return bool(self._statements) and _dumped(node) in self._statements

    def holds_line(self, line: str, owner: str | None = None) -> bool:
        """Whether the starter has this line.

        `owner` is the function or class that the line lies in, and is empty at top level.
        """
        owners = self._owners.get(line.strip(), ())
        return bool(owners) if owner is None else owner in owners

    @cached_property
    def names(self) -> set[str]:
        """Those that its top-level statements bind."""
        return {n for source in self._sources for s in source.statements for n in bound(s.node)}

    @cached_property
    def remarks(self) -> set[str]:
        """The notes on the starter's own notebook commands, which students need not be shown."""
        return {note.text for source in self._sources for note in source.notes}

    @cached_property
    def prose(self) -> set[str]:
        """The text of each Markdown cell."""
        return {c.text for source in self._sources for c in source.cells if c.kind != "code"}

    @cached_property
    def cells(self) -> set[str]:
        """`prose`, and the `bare_code` of each code cell."""
        code = (c.text for source in self._sources for c in source.cells if c.kind == "code")
        return {bare_code(""), *self.prose, *map(bare_code, code)}

    @cached_property
    def _sources(self) -> list[Source]:
        return list(filter(None, map(self._library.parsed, self._library.files)))

    @cached_property
    def _statements(self) -> set[str]:
        top = (statement.node for source in self._sources for statement in source.statements)
        return set(map(_dumped, statements(top, into_definitions=False)))

    @cached_property
    def _owners(self) -> dict[str, set[str]]:
        owners: dict[str, set[str]] = {}
        for source in self._sources:
            lines = {label: text.split("\n") for label, text in source.texts.items()}
            for top, label, _ in source.statements:
                nested = statements([top], into_definitions=True)
                for node in (top, *(inner for inner in nested if isinstance(inner, DEFINITIONS))):
                    for line in lines[label][node.lineno - 1 : node.end_lineno]:
                        owners.setdefault(line.strip(), set()).add(getattr(node, "name", ""))
        return owners


def bare_code(cell: str) -> str:
    """A code cell without comments, spacing and blanks to fill in. No prose is equal to it."""
    return "\0" + _FILLER.sub("", cell)


def given_in(suite: Suite) -> GivenCode:
    """The code that a suite's starter gives. A starter of signatures alone gives none."""
    interface = suite.interface
    return _given(tuple(interface.starter.items()) if interface.marked else ())


@lru_cache(maxsize=4)
def _given(starter: tuple[tuple[str, bytes], ...]) -> GivenCode:
    return GivenCode(dict(starter))


def _dumped(node: ast.AST) -> str:
    try:
        return ast.dump(node)
    except (RecursionError, ValueError):  # too deep, or a huge integer
        return ""
