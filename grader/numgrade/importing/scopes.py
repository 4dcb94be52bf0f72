"""Which names a piece of code reads, sets and imports."""

import ast
from collections.abc import Iterable, Iterator
from typing import Literal

from numgrade.parsing.magics import tidy_cell
from numgrade.parsing.recovery import parse
from numgrade.parsing.syntax import FUNCTIONS, IMPORTS, statements

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
Use = Literal["read", "set", "read later"]


def parsed(code: str) -> list[ast.stmt]:
    return parse(tidy_cell(code), "").nodes


def uses(nodes: Iterable[ast.AST]) -> Iterator[tuple[str, Use]]:
    """What code does with the names of its own scope and those outside, in the order it does so."""
    for node in nodes:
        match node:
            case ast.Name(name, ast.Store()):
                yield name, "set"
            case ast.Name(name):
                yield name, "read"
            case ast.Assign(targets, value):
                yield from uses([value, *targets])
            case ast.AugAssign(ast.Name(name), _, value):
                yield from ((name, "read"), *uses([value]), (name, "set"))
            case ast.NamedExpr(target, value) | ast.AnnAssign(target, _, ast.expr() as value):
                yield from uses([value, target])
            case ast.For(target, over, body, rest):
                yield from uses([over, target, *body, *rest])
            case ast.comprehension(target, over, conditions):
                yield from uses([over, target, *conditions])
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                for alias in aliases:
                    yield alias.asname or alias.name.partition(".")[0], "set"
            case ast.ExceptHandler(_, str(name)) | ast.MatchAs(_, str(name)):
                yield name, "set"
                yield from uses(ast.iter_child_nodes(node))
            case _ if (own := scope_of(node)) is not None:
                outside, inside = parts_of(node)
                yield from uses(outside)
                when: Use = "read later" if isinstance(node, (*FUNCTIONS, ast.Lambda)) else "read"
                yield from (
                    (n, max(when, use)) for n, use in uses(inside) if n not in own and use != "set"
                )
                if hasattr(node, "name"):
                    yield node.name, "set"
            case _:
                yield from uses(ast.iter_child_nodes(node))


def parts_of(node: ast.AST) -> tuple[list[ast.AST], list[ast.AST]]:
    """Of a node that has a scope, what is evaluated outside it and what inside."""
    if isinstance(node, COMPREHENSIONS):
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        first, *others = node.generators
        return [first.iter], [first.target, *first.ifs, *others, *results]
    if isinstance(node, ast.ClassDef):
        return [*node.decorator_list, *node.bases, *node.keywords], [*node.body]
    assert isinstance(node, (*FUNCTIONS, ast.Lambda))
    body: list[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else [*node.body]
    return [*getattr(node, "decorator_list", ()), node.args], body


def scope_of(node: ast.AST) -> set[str] | None:
    """The local names of a function, class or comprehension. None for any other node."""
    if not isinstance(node, (*FUNCTIONS, ast.Lambda, ast.ClassDef, *COMPREHENSIONS)):
        return None
    outside, inside = parts_of(node)
    own = {n.arg for part in outside for n in ast.iter_child_nodes(part) if type(n) is ast.arg}
    shared = {
        n for part in inside for g in ast.walk(part) if type(g) is ast.Global for n in g.names
    }
    return (own | set_by(inside)) - shared


def set_by(nodes: Iterable[ast.AST]) -> set[str]:
    return {name for name, use in uses(nodes) if use == "set"}


def inputs_of(nodes: Iterable[ast.AST]) -> list[str]:
    """The names that the code needs to find already set."""
    events = list(uses(nodes))
    ever = {name for name, use in events if use == "set"}
    so_far: set[str] = set()
    found: dict[str, None] = {}
    for name, use in events:
        if use == "set":
            so_far.add(name)
        elif name not in (so_far if use == "read" else ever):
            found[name] = None
    return list(found)


def single_imports(node: ast.Import | ast.ImportFrom) -> Iterator[ast.Import | ast.ImportFrom]:
    for alias in node.names:
        is_plain = isinstance(node, ast.Import)
        yield ast.Import([alias]) if is_plain else ast.ImportFrom(node.module, [alias], node.level)  # type: ignore[union-attr]


def imports_in(code: Iterable[str]) -> list[ast.Import | ast.ImportFrom]:
    nodes = (n for text in code for n in statements(parsed(text), into_definitions=True))
    return [one for node in nodes if isinstance(node, IMPORTS) for one in single_imports(node)]
