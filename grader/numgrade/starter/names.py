"""What the reference's names stand for, found by reading its source and never by running it."""

import ast
import builtins
import copy
import math
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import decode_source

import numpy as np

from numgrade.records.suite import Reference

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef


@dataclass(frozen=True)
class Found:
    node: Definition | ast.expr
    """A definition, or the expression that a name was given."""
    path: str
    """The file whose names `node` uses."""


class _Unresolved(Exception):
    """An expression needs something that the starter will not have."""


class Names:
    def __init__(self, reference: Reference) -> None:
        self._files = reference.files
        self._statements: dict[str, list[ast.stmt]] = {}

    def find(self, name: str, path: str, seen: frozenset[str] = frozenset()) -> Found | None:
        """The last binding of `name` in a file, followed through aliases and its own modules."""
        key = f"{path}:{name}"
        if key in seen:
            return None
        for statement in reversed(self._top_level(path)):
            if found := self._bound(statement, name, path, seen | {key}):
                return found
        return None

    def standalone(self, node: ast.expr, path: str) -> ast.expr | None:
        """`node` in terms of literals, builtins and `np` alone; None if it cannot be put so."""
        try:
            result: ast.expr = _Inline(self, path).visit(copy.deepcopy(node))
        except (_Unresolved, RecursionError):
            return None
        return result

    def _top_level(self, path: str) -> list[ast.stmt]:
        if path not in self._statements:
            self._statements[path] = list(_flat(ast.parse(decode_source(self._files[path])).body))
        return self._statements[path]

    def _bound(self, node: ast.stmt, name: str, path: str, seen: frozenset[str]) -> Found | None:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() if node.name == name:
                return Found(node, path)
            case (
                ast.Assign(targets=[ast.Name(id=target)], value=value)
                | ast.AnnAssign(target=ast.Name(id=target), value=ast.expr() as value)
            ) if target == name:
                aliased = isinstance(value, ast.Name) and self.find(value.id, path, seen)
                return aliased or Found(value, path)
            case ast.Import():
                for alias in node.names:
                    if (alias.asname or alias.name) == name and alias.name in ("numpy", "math"):
                        return Found(ast.Name(f"<{alias.name}>"), path)
            case ast.ImportFrom():
                for alias in node.names:
                    if alias.name == "*" and (source := self._file_of(node, path)):
                        return self.find(name, source, seen)
                    if (alias.asname or alias.name) != name:
                        continue
                    if source := self._file_of(node, path):
                        return self.find(alias.name, source, seen)
                    return Found(ast.Attribute(ast.Name(f"<{node.module}>"), alias.name), path)
        return None

    def _file_of(self, node: ast.ImportFrom, path: str) -> str | None:
        folder = posixpath.join(posixpath.dirname(path), *[".."] * max(node.level - 1, 0))
        stem = posixpath.normpath(posixpath.join(folder, *(node.module or "").split(".")))
        return next((p for p in (f"{stem}.py", f"{stem}/__init__.py") if p in self._files), None)


def _flat(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        if isinstance(statement, ast.Try):
            yield from _flat(statement.body)
        else:
            yield statement


class _Inline(ast.NodeTransformer):
    """Replaces each of the reference's constants by its value."""

    def __init__(self, names: Names, path: str) -> None:
        self._names, self._path = names, path

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in ("<numpy>", "<math>"):
            return ast.Name("np" if node.id == "<numpy>" else node.id)
        found = self._names.find(node.id, self._path)
        if found is None and hasattr(builtins, node.id):
            return node
        if found is None or not isinstance(found.node, ast.expr):
            raise _Unresolved
        value: ast.expr = _Inline(self._names, found.path).visit(copy.deepcopy(found.node))
        return value

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        owner = self.visit(node.value)
        if isinstance(owner, ast.Name) and owner.id == "<math>":
            if not (hasattr(math, node.attr) and hasattr(np, node.attr)):
                raise _Unresolved
            owner = ast.Name("np")
        return ast.Attribute(owner, node.attr)

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        # Code, not a constant: it may be part of the solution.
        raise _Unresolved
