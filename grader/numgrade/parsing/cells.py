"""The names that IPython treats differently from Python: `_`, and those that `%timeit` assigns."""

import ast
import re

from numgrade.parsing.syntax import statements

_TIMED = re.compile(r"[ \t]*(%%?)timeit\b")
_LAST_RESULT = re.compile(r"(?<![\w.])_(?![\w(])")


def keep_timed_names_local(nodes: list[ast.stmt], text: str, is_cell: bool) -> None:
    """Renames the variables that `%timeit` code assigns, since IPython runs it in a function."""
    lines = enumerate(text.split("\n") if "%timeit" in text else (), 1)
    timed = {number: found[1] for number, line in lines if (found := _TIMED.match(line))}
    scopes: dict[int, list[ast.AST]] = {}
    if is_cell and "%%" in timed.values():
        scopes[0] = list(nodes)
    elif timed:
        for node in statements(nodes, into_definitions=False):
            if isinstance(node, ast.stmt) and node.lineno in timed:
                scopes.setdefault(node.lineno, []).append(node)
    for scope in scopes.values():
        parts = [part for node in scope for part in ast.walk(node)]
        names = [part for part in parts if isinstance(part, ast.Name)]
        local = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        local -= {part.arg for part in parts if isinstance(part, ast.arg)}
        for name in names:
            name.id += "_in_timeit" * (name.id in local)


def pass_on_result(above: list[ast.stmt], nodes: list[ast.stmt], text: str) -> None:
    """If a cell reads `_`, the expression that ends the cell `above` is assigned to that."""
    if above and isinstance(last := above[-1], ast.Expr) and _LAST_RESULT.search(text):
        parts = (part for node in nodes for part in ast.walk(node))
        uses = {type(part.ctx) for part in parts if isinstance(part, ast.Name) and part.id == "_"}
        if uses == {ast.Load}:
            target = ast.copy_location(ast.Name("_", ast.Store()), last)
            above[-1] = ast.copy_location(ast.Assign([target], last.value), last)
