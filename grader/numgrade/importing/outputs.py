"""Turns what Otter and nbgrader read from a test cell's output into assertions."""

import ast
import re
from collections.abc import Mapping

from numgrade.importing.master import Test
from numgrade.importing.nbgrader import AUTOTEST
from numgrade.importing.rewriting import expression
from numgrade.parsing.syntax import statements

OUTPUT = "output"
"""The key under which a trial records what a test shows."""
_NUMPY_SCALAR = re.compile(r"\bnp\.(?:(True|False)_|(?:u?int|float|complex|str_)\d*\(([^()]*)\))")
_GIVES_NOTHING = re.compile(r"(?i)print|display|assert|^(?:ok|eq)_$|^plt\.|^_autotest$|\.seed$")
_PREDICATES = {
    *("all", "any", "isinstance", "issubclass", "callable", "hasattr"),
    *("isclose", "allclose", "array_equal", "array_equiv", "equals"),
}


def recorded_text(output: str) -> str:
    """A recorded output, as `numgrade.testing.shown` would give it."""
    plain = _NUMPY_SCALAR.sub(lambda found: found[1] or found[2], output)
    return "\n".join(line.rstrip() for line in plain.strip("\n").split("\n"))


def last_value(nodes: list[ast.stmt]) -> ast.expr | None:
    """The expression that a cell ends with, unless it plainly has no value."""
    match nodes:
        case [*_, ast.Expr(ast.Call(function))] if _GIVES_NOTHING.search(ast.unparse(function)):
            return None
        case [*_, ast.Expr(ast.Constant(None | str()))]:
            return None
        case [*_, ast.Expr(value)]:
            return value
    return None


def is_condition(node: ast.expr | None) -> bool:
    """Whether an expression is plainly true or false."""
    match node:
        case ast.Compare() | ast.UnaryOp(ast.Not()):
            return True
        case ast.BoolOp(_, values):
            return all(map(is_condition, values))
        case ast.BinOp(left, ast.BitAnd() | ast.BitOr(), right):
            return is_condition(left) and is_condition(right)
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name in _PREDICATES
    return False


def with_assertions(
    nodes: list[ast.stmt], test: Test, credit: bool, recorded: Mapping[str, str] | None
) -> list[ast.stmt]:
    """The test's statements, with an assertion of what it must show or the credit that it gives.

    Where there is nothing to compare with yet, they record the solution's output instead.
    """
    nodes = _with_autotests(nodes, recorded)
    value = last_value(nodes)
    if credit and value:
        given = f"give_credit(record_property, {ast.unparse(value)}, {test.points:g})"
        return [*nodes[:-1], ast.Expr(expression(given))]
    if test.output is None or not (test.output.strip() or value):
        return nodes
    wanted = recorded_text(test.output) or (recorded or {}).get(OUTPUT)
    if value and wanted in ("True", None) and is_condition(value):
        return [*nodes[:-1], ast.Assert(value)]
    if wanted == "":
        return nodes
    *first, last = nodes or [ast.Pass()]
    if isinstance(last, ast.Expr) and "print(" not in "".join(map(ast.unparse, first)):
        return [*first, _compared(f"shown(lambda: {ast.unparse(last)})", OUTPUT, wanted)]
    cell = ast.parse("def cell(): pass").body[0]
    assert isinstance(cell, ast.FunctionDef)
    cell.body = [*first, ast.Return(last.value) if isinstance(last, ast.Expr) else last]
    return [cell, _compared("shown(cell)", OUTPUT, wanted)]


def _compared(text: str, key: str, wanted: str | None) -> ast.stmt:
    line = f"record_property({key!r}, {text})" if wanted is None else f"assert {text} == {wanted!r}"
    return ast.parse(line).body[0]


def _with_autotests(nodes: list[ast.stmt], recorded: Mapping[str, str] | None) -> list[ast.stmt]:
    class Replacer(ast.NodeTransformer):
        def visit_Expr(self, node: ast.Expr) -> ast.stmt:
            match node.value:
                case ast.Call(ast.Name(name), [value, ast.Constant(hashed)]) if name == AUTOTEST:
                    text = f"described({ast.unparse(value)}{', hashed=True' * bool(hashed)})"
                    key = f"{node.lineno}"
                    return _compared(text, key, (recorded or {}).get(key))
            return node

    return [Replacer().visit(node) for node in nodes]


def checks_nothing(test: Test, nodes: list[ast.stmt]) -> bool:
    """Whether only an error that its code runs into can fail it."""
    if test.output is not None and (test.output.strip() or last_value(nodes)):
        return False
    for node in statements(nodes, into_definitions=True):
        match node:
            case ast.Assert(ast.Tuple([_, *_])):  # `assert (x == 1, "text")` is always true
                pass
            case ast.Assert(ast.Constant(value)) if value:
                pass
            case ast.Assert() | ast.Raise():
                return False
            case ast.Expr(ast.Call(function)) | ast.With([ast.withitem(ast.Call(function)), *_]):
                if not re.match(r"print$|display$|plt\.", ast.unparse(function)):
                    return False
    return True
