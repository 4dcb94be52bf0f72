"""Expressions made ready for a child to evaluate."""

import ast
from functools import cache

from numgrade.wire.program import marshalled


class _FitReturnsModel(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        match node.func:
            case ast.Attribute(value=model, attr="fit"):
                return ast.Call(ast.Name("_fit", ast.Load()), [model, *node.args], node.keywords)
        return node


@cache
def compile_call(call: str, compare: tuple[str, ...] = ()) -> bytes:
    """With `compare`, the value is a dict of those expressions on the object that `call` makes.

    `model.fit(...)` stands for the fitted model whatever it returns, unless it is the very value
    to be compared.
    """
    tree = ast.parse(call, mode="eval").body
    if compare:
        entries = ", ".join(f"{entry!r}: _model.{entry}" for entry in compare)
        tree = ast.Call(ast.parse(f"lambda _model: {{{entries}}}", mode="eval").body, [tree], [])
    _FitReturnsModel().generic_visit(tree)
    whole = ast.fix_missing_locations(ast.Expression(tree))
    return marshalled(whole, "<call>", "eval")
