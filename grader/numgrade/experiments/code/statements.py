"""The changes that are tried on a whole statement, or on the value that it stores or returns."""

import ast
import re
from collections.abc import Iterator

from numgrade.experiments.code.arithmetic import ACTIVATIONS, SYMBOLS
from numgrade.experiments.code.changes import OF_SIZES, Change, K, Site, is_literal
from numgrade.experiments.code.reading import called

_PRODUCT = re.compile(r"@|dot\(|matmul\(")
_REDUCED = (("sum()", "summed"), ("mean()", "averaged"))
_BY_AXIS = (("sum(0)", "summed down each column"), ("sum(1)", "summed along each row"))


def of_statement(site: Site) -> Iterator[Change]:
    match statement := site.statement:
        case ast.AugAssign():
            yield from _of_update(site, statement)
        case ast.Assign(targets=[target], value=value) if not site.is_size(value):
            yield from _of_assignment(site, target, value)
        case ast.Return(value=ast.expr() as value):
            for item in getattr(value, "elts", [value]):
                yield from _of_value(site, item)
                if len(site.shape(item) or ()) == 2:
                    yield Change(K.TRANSPOSE, item, f"{site.text(item)}.T", ("transposed",))
        case ast.If(body=[*_, ast.Break() | ast.Continue() | ast.Return()], orelse=[]):
            yield Change(K.EXIT, statement, "pass")
    if statement is site.definition.node.body[-1] and isinstance(statement, ast.Assign | ast.Expr):
        yield Change(K.RETURN, statement, f"return {site.text(statement.value)}")
    bare = isinstance(statement, ast.Expr | ast.Assert | ast.AugAssign)
    if isinstance(statement, ast.Assign) and not site.is_size(statement.value):
        # Without its only assignment, a variable that is read would be undefined.
        name, definition = site.source(statement.targets[0]), site.definition
        needed = len(definition.stores.get(name, ())) == 1 and name in definition.reads
        bare = not needed or name in definition.parameters
    if bare or (isinstance(statement, ast.If | ast.While) and not statement.orelse):
        yield Change(K.STATEMENT, statement, "pass")
    yield from _moved(site)


def _of_update(site: Site, statement: ast.AugAssign) -> Iterator[Change]:
    value, sign = statement.value, SYMBOLS.get(type(statement.op))
    name, new = site.source(statement.target), site.text(value)
    if sign in ("+", "-"):
        yield Change(K.SIGN, statement, f"-{new}", ("the update",), value)
        yield from _of_terms(site, value, alone=True)
    if not site.is_number(value):
        yield Change(K.NUMBER, value, f"{new}.item()")
    if sign in ("*", "/") and isinstance(value, ast.BinOp) and isinstance(value.op, ast.Add):
        text = f"{name} = {name} {sign} {site.text(value.left)} + {site.text(value.right)}"
        where = f"after the `{sign}=`, which now takes in the whole sum"
        yield Change(K.REGROUP, statement, text, (f"adding {site.quote(value.right)}", where))


def _of_assignment(site: Site, target: ast.expr, value: ast.expr) -> Iterator[Change]:
    name, new = site.source(target), site.text(value)
    if isinstance(target, ast.Subscript) and not site.is_number(value):
        yield Change(K.NUMBER, value, f"{new}.item()")
    if is_literal(value) and ast.literal_eval(value) > 1:
        yield from (Change(K.FIXED, value, size, (words,)) for size, words in site.sizes)
    elif isinstance(value, ast.BinOp | ast.Call | ast.UnaryOp):
        yield from _of_value(site, value)
        for other, held in site.variables.items() if name in site.definition.unread else ():
            if other != name and held.shape == site.held(target).shape:
                yield Change(K.TARGET, target, other)


def _of_value(site: Site, value: ast.expr) -> Iterator[Change]:
    text, shape = site.text(value), site.shape(value)
    if called(value) in OF_SIZES or called(value).endswith("_like"):
        return
    if shape or (shape is None and isinstance(value, ast.BinOp | ast.Call)):
        ways = _REDUCED * isinstance(site.statement, ast.Return) + _BY_AXIS * site.may_have(
            value, 2
        )
        yield from (Change(K.REDUCE, value, f"{text}.{how}", (words,)) for how, words in ways)
    if shape and len(shape) == 2 and shape[0] == shape[1]:
        yield Change(K.REDUCE, value, f"{text}.diagonal()", ("cut down to those on the diagonal",))
    if isinstance(value, ast.BinOp | ast.Call | ast.UnaryOp):
        yield Change(K.SQUARE, value, f"{text} ** 2")
        yield Change(K.APPLIED, value, f"{text} ** 0.5", ("a square root",))
        yield from _of_terms(site, value, alone=not isinstance(site.statement, ast.Return))
    if isinstance(value, ast.BinOp) and _PRODUCT.search(text):
        for form in ACTIVATIONS:
            yield Change(K.APPLIED, value, form.format(text), ("an activation function",))


def _of_terms(site: Site, value: ast.expr, alone: bool) -> Iterator[Change]:
    """A factor that one term of a sum lacks. `alone` allows a value with just one term."""
    terms: list[ast.expr] = []
    rest = value
    while isinstance(rest, ast.BinOp) and isinstance(rest.op, ast.Add | ast.Sub):
        terms, rest = [*terms, rest.right], rest.left
    if not terms and (alone or site.unread):
        terms = [value]
    elif not isinstance(rest, ast.Name | ast.Attribute | ast.Subscript | ast.Constant):
        terms.append(rest)
    numbers = [n for n, held in site.variables.items() if held.kind in ("int", "float")]
    given = [name for name in numbers if name in site.definition.parameters or "." in name]
    for term in terms:
        text = site.text(term)
        for name in site.unread:
            if site.variables[name].kind in ("float", "array"):
                words = f"a factor of `{name}`, which the calculation never uses"
                yield Change(K.MISSING, term, f"{name} * {text}", (words,))
        yield from (Change(K.SCALED, term, f"{text} * {n}", (f"`{n}`",)) for n in given[:4])


def _moved(site: Site) -> Iterator[Change]:
    """A statement that is indented otherwise, or runs later."""
    definition, statement = site.definition, site.statement
    parent = definition.parents[statement]
    block = getattr(parent, "body", [])
    if not isinstance(statement, ast.Assign | ast.AugAssign | ast.Expr) or statement not in block:
        return
    start, end, indent = definition.indent(statement)
    place, in_loop = block.index(statement), isinstance(parent, ast.For | ast.While)
    if isinstance(parent, ast.For | ast.While) and statement is block[-1]:
        where = "once after its loop, and not inside it"
        yield Change(K.MOVED, statement, definition.indent(parent)[2], (where,), (start, end))
    if place and isinstance(above := block[place - 1], ast.For | ast.While):
        inner = definition.indent(above.body[0])[2]
        yield Change(K.MOVED, statement, inner, ("inside the loop above it",), (start, end))
    # In a loop, the order matters only around a statement that updates something which it uses.
    uses = {site.source(node) for node in definition.parts[statement]}
    for later in block[place + 1 :] if in_loop else ():
        target = getattr(later, "target", None) or getattr(later, "targets", [None])[0]
        if target and site.source(target) in uses and not hasattr(later, "body"):
            between = definition.between(statement, later)[2].lstrip()
            text = f"{between}{site.source(later)}\n{indent}{site.source(statement)}"
            where = f"after line {later.lineno} has updated {site.quote(target)}, and not before"
            yield Change(K.MOVED, statement, text, (where,), (end, definition.span(later)[1]))
