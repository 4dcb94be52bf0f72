"""What the disguises share: new names, and reading and changing syntax trees."""

import ast
import random
from collections.abc import Callable, Iterator

Disguise = Callable[[ast.Module, random.Random], None]
Rewrite = Callable[[ast.stmt, random.Random], list[ast.stmt] | None]

_WORDS = ("acc", "cur", "val", "res", "idx", "tmp", "out", "elem", "best", "data", "pos", "part")


def fresh(rng: random.Random) -> str:
    return f"{rng.choice(_WORDS)}_{rng.choice(_WORDS)}{rng.randrange(100)}"


def code(source: str) -> list[ast.stmt]:
    return ast.parse(source).body


def expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def functions(tree: ast.Module) -> list[ast.FunctionDef]:
    tops = [n for top in tree.body for n in (top.body if isinstance(top, ast.ClassDef) else [top])]
    return [node for node in tops if isinstance(node, ast.FunctionDef)]


def blocks(tree: ast.Module) -> Iterator[list[ast.stmt]]:
    for node in [node for function in functions(tree) for node in ast.walk(function)]:
        if isinstance(node, ast.stmt):
            yield from filter(None, (getattr(node, name, None) for name in ("body", "orelse")))


def names(node: ast.AST, context: type = ast.expr_context) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, context)}


def statements(chance: float) -> Callable[[Rewrite], Disguise]:
    """Makes a disguise of a rule that gives the statements to put in the place of one."""

    def decorate(rewrite: Rewrite) -> Disguise:
        def disguise(tree: ast.Module, rng: random.Random) -> None:
            for block in list(blocks(tree))[::-1]:
                made = [(rng.random() < chance and rewrite(node, rng)) or [node] for node in block]
                block[:] = [node for nodes in made for node in nodes]

        disguise.__name__ = rewrite.__name__
        return disguise

    return decorate


def text(node: ast.expr) -> str:
    return f"({ast.unparse(node)})"
