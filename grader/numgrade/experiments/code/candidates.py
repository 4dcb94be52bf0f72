"""The changes that a call's code allows, in the order in which to try them."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from numgrade.experiments.code.changes import (
    OF_NAMES,
    OF_TYPES,
    OF_VALUES,
    REPEATED,
    Change,
    K,
    Kind,
    Site,
)
from numgrade.experiments.code.reading import Code, Definition, Reading, Splice
from numgrade.experiments.code.rewrites import of_expression
from numgrade.experiments.code.statements import of_statement
from numgrade.wire.trials import Patch

_ORDER = {kind: number for number, kind in enumerate(Kind)}


class Edit(NamedTuple):
    """A change, and the function that it is made in."""

    definition: Definition
    change: Change

    @property
    def target(self) -> Code | tuple[int, int]:
        return self.change.replaces or self.change.node

    @property
    def splice(self) -> Splice:
        target, text = self.target, self.change.text
        if isinstance(target, tuple):
            return *target, text
        if isinstance(target, ast.expr) and not isinstance(target, ast.Slice):
            text = f"({text})"
        return *self.definition.span(target), text

    def overlaps(self, other: "Edit") -> bool:
        if self.definition.function.first != other.definition.function.first:
            return False
        ours, theirs = self.splice, other.splice
        return ours[0] < theirs[1] and theirs[0] < ours[1]


Candidate = tuple[Edit, ...]
"""One change, or the same change in several places."""


def candidates(reading: Reading, suspects: Sequence[Definition]) -> list[Candidate]:
    """Those on a line that raises come first, and among equals those in the deepest function."""
    found: list[tuple[bool, Candidate]] = []
    families: dict[tuple[Kind, str], list[tuple[bool, Edit]]] = {}
    barred = OF_VALUES if reading.raised else OF_TYPES
    if reading.raised and reading.raised.text.startswith("NameError"):
        barred = set(Kind) - OF_NAMES
    for definition in suspects:
        raising = definition.statement_at(reading.raised)
        for statement in definition.statements:
            if statement is not raising and _only_reports(statement):
                continue
            for change in _changes(Site(definition, statement)):
                if change.kind in barred:
                    continue
                entry = statement is raising, Edit(definition, change)
                if change.family:
                    families.setdefault((change.kind, change.family), []).append(entry)
                if not (change.family and change.kind in REPEATED):
                    found.append((entry[0], entry[1:]))
    for (kind, _), members in families.items():
        edits: list[Edit] = []
        for _, edit in sorted(members, key=lambda member: not member[0]):
            edits += [] if any(map(edit.overlaps, edits)) else [edit]
        if len(edits) > 1 or kind in REPEATED:
            found.append((any(raises for raises, _ in members), tuple(edits)))

    def rank(entry: tuple[bool, Candidate]) -> tuple[int, ...]:
        raises, (first, *others) = entry
        # Leaving out what raises gets past any exception, so mending it is tried first.
        cuts = raises and first.change.kind in (K.TERM, K.FACTOR, K.STATEMENT)
        return not raises, cuts, _ORDER[first.change.kind], -depth(entry[1]), len(others)

    return [candidate for _, candidate in sorted(found, key=rank)]


def depth(candidate: Candidate) -> int:
    return candidate[0].definition.function.depth


def patches(edits: Sequence[Edit], *more: Splice) -> tuple[Patch, ...]:
    """Empty if the edits do not make Python. `more` are made in the last one's function."""
    by_function: dict[tuple[str, int], tuple[Definition, list[Splice]]] = {}
    for edit in edits:
        key = edit.definition.function.source, edit.definition.function.first
        splices = by_function.setdefault(key, (edit.definition, []))[1]
        splices += (edit.splice, *(more if edit is edits[-1] else ()))
    found = [definition.patch(splices) for definition, splices in by_function.values()]
    return tuple(filter(None, found)) if all(found) else ()


def _changes(site: Site) -> Iterator[Change]:
    yield from of_statement(site)
    # These would only make a condition always true, or never.
    idle = (K.SIZE, K.VARIABLE, K.UNREAD) if isinstance(site.statement, ast.If) else ()
    for node in site.definition.parts[site.statement]:
        yield from (change for change in of_expression(site, node) if change.kind not in idle)


def _only_reports(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Constant() | ast.Call(func=ast.Name(id="print"))) | ast.Assert():
            return True
    return False
