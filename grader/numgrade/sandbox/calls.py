"""Expressions made ready for a child to evaluate."""

import ast
import marshal
from functools import cache


class _FitReturnsModel(ast.NodeTransformer):
    """Rewrites `model.fit(...).name`, which would fail if `fit` returned nothing."""

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        node.value = _fitted(node.value)
        return node


def _fitted(node: ast.expr) -> ast.expr:
    match node:
        case ast.Call(func=ast.Attribute(value=model, attr="fit")):
            return ast.Call(ast.Name("_fit", ast.Load()), [model, *node.args], node.keywords)
    return node


@cache
def compile_call(call: str, compare: tuple[str, ...] = ()) -> bytes:
    """With `compare`, the value is a dict of those expressions on the object that `call` makes."""
    tree = _FitReturnsModel().visit(ast.parse(call, mode="eval"))
    if compare:
        entries = ", ".join(f"{entry!r}: _model.{entry}" for entry in compare)
        function = _FitReturnsModel().visit(ast.parse(f"lambda _model: {{{entries}}}", mode="eval"))
        tree = ast.Expression(ast.Call(function.body, [_fitted(tree.body)], []))
    code = compile(ast.fix_missing_locations(tree), "<call>", "eval", dont_inherit=True)
    return marshal.dumps(code)
