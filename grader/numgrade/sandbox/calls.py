"""Expressions made ready for a child to evaluate. `confined.calling` has the helpers they use."""

import ast
import builtins
from functools import cache

from numgrade.wire.messages import DRAWN, PRINTED
from numgrade.wire.program import marshalled


@cache
def compile_call(
    call: str, compare: tuple[str, ...] = (), effects: tuple[str, ...] = (), stdin: str = ""
) -> bytes:
    """With `compare` or `effects`, the value is a dict by their entries.

    Those of `compare` are evaluated on the object that `call` makes, and effects after the call.
    """
    text = chained(call, to_be_used=bool(compare))
    if compare:
        entries = ", ".join(f"{entry!r}: {chained(f'_model.{entry}')}" for entry in compare)
        text = f"(lambda _model: {{{entries}}})({text})"
    if effects in ((PRINTED,), (DRAWN,)):
        watcher = "_printed" if effects[0] == PRINTED else "_drawn"
        text = f"{{{effects[0]!r}: {watcher}(lambda: {text})}}"
    elif effects:
        text = f"({text}, {{{', '.join(f'{effect!r}: {effect}' for effect in effects)}}})[1]"
    if stdin:
        text = f"_typed({stdin!r}, lambda: {text})"
    return marshalled(text, "<call>", "eval")


@cache
def compile_check(checks: tuple[str, ...], measure: str) -> bytes:
    """The student's value comes in a box, since an input that is `Code` would be evaluated."""
    tests = ", ".join(f"lambda: {chained(check)}" for check in checks)
    figure = f"lambda: {chained(measure)}" if measure else "None"
    return marshalled(f"(lambda value: _assess([{tests}], {figure}))(*_box)", "<check>", "eval")


def chained(expression: str, to_be_used: bool = False) -> str:
    """The expression, such that `model.train(X).predict(X)` works if `train` returns nothing."""
    tree = ast.parse(expression, mode="eval").body
    links: dict[ast.expr, bool] = {tree: True} if to_be_used else {}
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(value=link) | ast.Subscript(value=link):
                links[link] = True
            case ast.Call(func=func, args=arguments, keywords=keywords):
                links[func] = True
                if not hasattr(builtins, getattr(func, "id", "")):
                    links |= dict.fromkeys([*arguments, *(k.value for k in keywords)], False)
                if node is not tree and getattr(func, "attr", "") == "fit":
                    links.setdefault(node, False)
    for link, followed in links.items():
        match link:
            case ast.Call(func=ast.Attribute(value=receiver, attr=name)):
                parts = [receiver, ast.Constant(name), ast.Constant(followed)]
                link.func = ast.Call(ast.Name("_method"), parts, [])
    return f"({ast.unparse(tree)})"


def form_call(names: str) -> str:
    """An expression for the forms of some names, which are separated by commas."""
    return f"_forms({names})"
