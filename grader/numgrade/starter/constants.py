"""Defaults and annotations of the reference, put in terms that a bare starter has too."""

import ast
import builtins
import copy
import math

import numpy as np

from numgrade.analysis.scopes import Modules, Scope


class _Unresolved(Exception):
    """An expression needs something that the starter will not have."""


def standalone(node: ast.expr, modules: Modules, scope: Scope) -> ast.expr | None:
    """`node` in terms of literals, builtins and `np` alone; None if it cannot be put so."""
    try:
        result: ast.expr = _Inline(modules, scope).visit(copy.deepcopy(node))
    except (_Unresolved, RecursionError):
        return None
    return result


class _Inline(ast.NodeTransformer):
    """Replaces each of the reference's constants by its value."""

    def __init__(self, modules: Modules, scope: Scope) -> None:
        self._modules, self._scope = modules, scope

    def visit_Name(self, node: ast.Name | ast.Attribute) -> ast.expr:
        name, dot, rest = ast.unparse(node).partition(".")
        found = self._modules.definition(name, self._scope) if name.isidentifier() else None
        if found is None and hasattr(builtins, name):
            return node
        match found.value if found else None:
            case str(imported):
                package, dot, member = (imported + dot + rest).partition(".")
                both = hasattr(math, member) and hasattr(np, member)
                if (package == "numpy" and not member.startswith("typing")) or (
                    package == "math" and both
                ):
                    return ast.Name(f"np{dot}{member}")
            case ast.expr() as value if found and not rest:
                inlined: ast.expr = _Inline(self._modules, found.site.scope).visit(
                    copy.deepcopy(value)
                )
                return inlined
        raise _Unresolved

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        if isinstance(node.value, ast.Name):
            return self.visit_Name(node)
        return ast.Attribute(self.visit(node.value), node.attr)

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        # Code, not a constant: it may be part of the solution.
        raise _Unresolved
