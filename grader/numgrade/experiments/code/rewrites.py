"""The small changes that are tried on a student's function, each the undoing of a common slip."""

import ast
import builtins
import math
import re
from collections.abc import Iterator
from itertools import pairwise

from numgrade.experiments.code.changes import ARRAYS, NUMPY, Change, K, Kind, Rewrite, Site
from numgrade.experiments.code.reading import UNKNOWN, Code, Definition, called, expressions

_REDUCTIONS = {"sum", "mean", "average", "max", "min", "amax", "amin", "std", "var", "norm"}
_ALONG_AN_AXIS = {*_REDUCTIONS, "argmax", "argmin", "argsort", "concatenate", "append", "softmax"}
_OF_SIZES = {"range", "arange", "zeros", "ones", "empty", "eye", "identity", "reshape", "view"}
_STEPS = {"sqrt", "abs", "clip", "round", "int", "sum", "mean", "exp", "log", "square", "sorted"}
_STEPS |= {"where", "maximum", "minimum", "max", "min", "transpose", "astype", "unique", "diag"}
_PAIRS = (
    *(("min", "max"), ("argmin", "argmax"), ("minimum", "maximum"), ("floor", "ceil")),
    *(("max", "argmax"), ("min", "argmin"), ("sort", "argsort"), ("any", "all")),
    *(("zeros", "ones"), ("zeros_like", "ones_like"), ("append", "extend")),
    *(("std", "var"), ("mean", "median"), ("log", "log2"), ("log", "log10")),
    *(("hstack", "vstack"), ("hstack", "column_stack")),
)
_RELATED = (*_PAIRS, *((b, a) for a, b in _PAIRS), ("ones", "eye"))
_COMPARISONS = {ast.Lt: "<= >", ast.LtE: "< >=", ast.Gt: ">= <", ast.GtE: "> <="}
_COMPARISONS |= {ast.Eq: "!=", ast.NotEq: "=="}
_PRODUCT = re.compile(r"@|dot\(|matmul\(")
# The sigmoid and the ReLU, written so that they take tensors too.
_ACTIVATIONS = (f"1 / (1 + {math.e} ** -{{}})", "(lambda a: a * (a > 0))({})")
_WITHOUT_FIRST = f"(lambda a: (a.T * ({NUMPY}.arange(len(a)) > 0)).T)({{}})"


def rewrites(definition: Definition, statement: ast.stmt) -> Iterator[Rewrite]:
    site = Site(definition, statement)
    changes = [*_of_statement(site)]
    for node in expressions(statement):
        if isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            changes += (*_of_operator(site, node), *_of_call(site, node), *_of_variable(site, node))
        changes += _of_positions(site, node)
    for kind, code, text in changes:
        if isinstance(statement, ast.If) and kind in (K.SIZE, K.VARIABLE):
            continue  # these would only make the condition always true, or never
        # A slip of these kinds is usually made each time that the name or number is written.
        places = site.same(code) if kind in (K.OUTER, K.FIXED) else [code]
        text = text if isinstance(code, ast.stmt | ast.Slice) else f"({text})"
        yield Rewrite(kind, code, tuple((*definition.span(place), text) for place in places))
    yield from _left_out(site)
    yield from _products(site)
    yield from _moved(site)


def _of_statement(site: Site) -> Iterator[Change]:
    match statement := site.statement:
        case ast.AugAssign(target=target, op=op, value=value):
            name, new = site.source(target), site.text(value)
            if isinstance(op, ast.Add | ast.Sub):
                yield K.SIGN, value, f"-{new}"
            sign = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}.get(type(op))
            yield K.COPY, statement, f"{name} = {name} {sign} {new}"
            yield K.NUMBER, value, f"{new}.item()"
        case ast.Assign(targets=[target], value=value) if not site.is_size(value):
            name, new = site.source(target), site.text(value)
            if isinstance(target, ast.Subscript):
                yield K.NUMBER, value, f"{new}.item()"
                yield K.FLAT, value, f"{new}.ravel()"
            if isinstance(value, ast.Name | ast.Attribute):
                yield K.COPY, value, f"{new}.copy()"
            elif not isinstance(value, ast.Constant | ast.List | ast.Tuple | ast.Dict):
                yield from _of_result(site, value)
            if isinstance(value, ast.BinOp | ast.Call) and name in site.variables:
                yield K.ACCUMULATE, statement, f"{name} += {new}"
        case ast.Return(value=ast.BinOp() | ast.Call() | ast.Name() as value):
            yield from ((K.REDUCE, value, f"{site.text(value)}.{f}()") for f in ("sum", "mean"))
            yield from () if isinstance(value, ast.Name) else _of_result(site, value)
        case ast.If(body=[*_, ast.Break() | ast.Continue() | ast.Return()], orelse=[]):
            yield K.EXIT, statement, "pass"
    if statement is site.definition.node.body[-1] and isinstance(statement, ast.Assign | ast.Expr):
        yield K.RETURN, statement, f"return {site.text(statement.value)}"
    bare = isinstance(statement, ast.Expr | ast.Assert | ast.AugAssign)
    again = isinstance(statement, ast.Assign) and not site.is_size(statement.value)
    if bare or again or (isinstance(statement, ast.If | ast.While) and not statement.orelse):
        yield K.STATEMENT, statement, "pass"


def _of_result(site: Site, value: ast.expr) -> Iterator[Change]:
    if called(value) in _OF_SIZES or called(value).endswith("_like"):
        yield K.FLOATS, value, f"{site.text(value)}.astype(float)"
        return
    yield K.SQUARE, value, f"{site.text(value)} ** 2"
    yield K.ROOT, value, f"{site.text(value)} ** 0.5"
    if isinstance(value, ast.BinOp) and _PRODUCT.search(site.source(value)):
        yield from ((K.ACTIVATION, value, f.format(site.text(value))) for f in _ACTIVATIONS)


def _of_operator(site: Site, node: ast.expr) -> Iterator[Change]:
    match node:
        case ast.BinOp():
            yield from _of_arithmetic(site, node)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            yield K.SIGN, node, site.text(operand)
        case ast.Compare(left=left, ops=[op], comparators=[right]):
            for other in _COMPARISONS.get(type(op), "").split():
                yield K.COMPARISON, node, f"{site.text(left)} {other} {site.text(right)}"
        case ast.Attribute(value=value, attr="T"):
            yield K.TRANSPOSE, node, site.text(value)
        case ast.Tuple(elts=[a, b]) if not any(isinstance(e, ast.Slice) for e in (a, b)):
            yield K.ORDER, node, f"{site.text(b)}, {site.text(a)}"
        case ast.List(elts=[a, b]):
            yield K.ORDER, node, f"[{site.text(b)}, {site.text(a)}]"


def _of_arithmetic(site: Site, node: ast.BinOp) -> Iterator[Change]:
    a, b = site.text(node.left), site.text(node.right)
    arrays = not site.is_number(node.left) and not site.is_number(node.right)
    match node:
        case ast.BinOp(op=ast.Add() | ast.Sub() as op):
            yield K.SIGN, node, f"{a} {'-' if isinstance(op, ast.Add) else '+'} {b}"
            if isinstance(op, ast.Sub):
                yield K.ORDER, node, f"{b} - {a}"
                yield from [(K.FLAT, node, f"{a}.ravel() - {b}.ravel()")] * arrays
            elif site.is_number(node.right) and _PRODUCT.search(a):
                yield K.DIAGONAL, node, f"{a} + {b} * {NUMPY}.eye(len({a}))"
        case ast.BinOp(op=ast.Mult(), left=ast.BinOp(op=ast.Div(), left=top, right=bottom)):
            yield K.BRACKETS, node, f"{site.text(top)} / ({site.text(bottom)} * {b})"
        case ast.BinOp(op=ast.Mult()) if not arrays:
            yield K.DIVISION, node, f"{a} / {b}"
        case ast.BinOp(op=ast.Div()):
            yield K.DIVISION, node, f"{a} * {b}"
            yield from [(K.WHOLE, node, f"int({a} / {b})")] * site.is_number(node)
        case ast.BinOp(op=ast.FloorDiv()):
            yield K.FLOATS, node, f"{a} / {b}"
        case ast.BinOp(op=ast.BitXor()):
            yield K.POWER, node, f"{a} ** {b}"
        case ast.BinOp(op=ast.Pow()):
            yield K.STEP, node, a
            yield from _by_one(site, node.right) if site.is_size(node.right) else ()
        case ast.BinOp(op=ast.MatMult()):
            yield from _of_product(site, node, node.left, node.right)
    if arrays and isinstance(node.op, ast.Add | ast.Mult):
        yield K.OPERATOR, node, f"{a} {'*' if isinstance(node.op, ast.Add) else '+'} {b}"
    if arrays and isinstance(node.op, ast.Mult):
        yield K.MATRIX, node, f"{a} @ {b}"
        yield K.OUTER_PRODUCT, node, f"{NUMPY}.outer({a}, {b})"
    if arrays and not isinstance(node.op, ast.MatMult):
        yield from ((K.COLUMN, e, f"{site.text(e)}[:, None]") for e in (node.left, node.right))


def _of_product(site: Site, node: ast.expr, left: ast.expr, right: ast.expr) -> Iterator[Change]:
    a, b = site.text(left), site.text(right)
    yield from ((K.ELEMENTWISE, node, f"{a} * {b}"), (K.ORDER, node, f"{b} @ {a}"))
    yield K.OUTER_PRODUCT, node, f"{NUMPY}.outer({a}, {b})"
    yield K.ACTIVATION, node, _ACTIVATIONS[0].format(site.text(node))
    for side in (left, right):
        if len(site.held(side).shape) != 1 and getattr(side, "attr", "") != "T":
            yield K.TRANSPOSE, side, f"{site.text(side)}.T"


def _of_call(site: Site, node: ast.expr) -> Iterator[Change]:
    if not isinstance(node, ast.Call):
        return
    name, text, operands = called(node), site.source(node), site.operands(node)
    function = site.source(node.func)
    rest = text[text.index(function) + len(function) :]
    pairs = [(K.FUNCTION, b) for a, b in _RELATED if a == name]
    pairs += {"sum": [(K.MEAN, "mean")], "mean": [(K.SUM, "sum")]}.get(name, [])
    yield from ((kind, node, function.removesuffix(name) + other + rest) for kind, other in pairs)
    plain = function in (name, f"math.{name}") and name not in ("len", "range", "print")
    if plain and site.held(node.func).kind != "function":
        yield K.LIBRARY, node, f"{NUMPY}.{name}{rest}"
    if name in ("dot", "matmul", "mm") and len(operands) == 2:
        yield from _of_product(site, node, *operands)
    options = {keyword.arg: keyword.value for keyword in node.keywords}
    if name in _ALONG_AN_AXIS:
        yield from _of_axis(site, node, options)
    if name in ("eye", "identity"):
        yield K.INTERCEPT, node, _WITHOUT_FIRST.format(text)
    if node.args and (name == "Counter" or "key" in options):
        items = node.args[0]
        yield K.TIES, node, site.replaced(node, items, f"sorted({site.text(items)})")
    if name in ("norm", "abs", "absolute"):
        yield K.SQUARE, node, f"{text} ** 2"
    own = site.held(node.func).kind == "function" or function.startswith("self.")
    if name in _STEPS or (own and len(operands) == 1):
        yield from ((K.STEP, node, site.source(e)) for e in operands if not site.is_number(e))
    for a, b in zip(node.args, node.args[1:4], strict=False) if own else ():
        swapped = [site.source({a: b, b: a}.get(e, e)) for e in node.args]
        yield K.ORDER, node, f"{function}({', '.join(swapped)})"


def _of_axis(site: Site, node: ast.Call, options: dict[str | None, ast.expr]) -> Iterator[Change]:
    axis = options.get("axis") or options.get("dim") or next(iter(site.operands(node)[1:]), None)
    unclosed = site.source(node)[:-1].rstrip(", \n")
    unclosed += "" if unclosed.endswith("(") else ", "
    by_row = [] if "keepdims" in options else ["-1, keepdims=True"]
    if isinstance(axis, ast.Constant | ast.UnaryOp):
        others = [other for other in ("0", "1", "None", *by_row) if other != site.source(axis)]
        yield from ((K.AXIS, node, site.replaced(node, axis, other)) for other in others)
        yield K.KEEPDIMS, node, f"{unclosed}keepdims=True)"
    elif isinstance(node.func, ast.Attribute):
        yield from ((K.AXIS, node, f"{unclosed}axis={other})") for other in ("0", "1", *by_row))


def _by_one(site: Site, node: ast.expr) -> Iterator[Change]:
    yield from ((K.BOUND, node, f"{site.text(node)} {step}") for step in ("+ 1", "- 1"))


def _of_positions(site: Site, node: ast.expr) -> Iterator[Change]:
    """For the numbers that count or index something."""
    numbers: list[ast.expr] = []
    match node:
        case ast.Slice(lower=lower, upper=upper, step=None):
            numbers = [bound for bound in (lower, upper) if bound]
            yield K.SLICE, node, ":" if numbers else "1:"
        case ast.Subscript(value=ast.Attribute(attr="shape")):
            pass
        case ast.Subscript(value=value, slice=index):
            numbers = index.elts if isinstance(index, ast.Tuple) else [index]
            numbers = [n for n in numbers if site.is_number(n) and "'" not in ast.unparse(n)]
            if isinstance(node.ctx, ast.Load) and all(map(_is_literal, numbers or [node])):
                yield K.STEP, node, site.text(value)
        case ast.Call(args=arguments) if called(node) in _OF_SIZES:
            numbers = [n for a in arguments for n in getattr(a, "elts", [a])]
            numbers = [n for n in numbers if site.is_number(n) and site.source(n) != "-1"]
            if called(node) == "range" and len(arguments) == 1:
                yield K.BOUND, node, f"range(1, {site.text(arguments[0])})"
    for number in numbers:
        for _, _, text in _by_one(site, number):
            yield K.BOUND, node, site.replaced(node, number, text)
        if _is_literal(number) and not isinstance(node, ast.Subscript):
            fixed = abs(ast.literal_eval(number)) > 1
            yield from ((K.FIXED, number, size) for size in site.sizes * fixed)
        elif site.held(number).kind == "float":
            yield K.WHOLE, number, f"int{site.text(number)}"


def _of_variable(site: Site, node: ast.expr) -> Iterator[Change]:
    name, held = site.source(node), site.held(node)
    if site.is_size(node) and (held is UNKNOWN or len(site.definition.stores.get(name, ())) == 1):
        yield from ((K.SIZE, node, size) for size in site.sizes if size != name)
    if not isinstance(node, ast.Name) and not (name.startswith("self.") and held.kind):
        return
    data = held.kind in (*ARRAYS, "int", "float", "list")
    outer = name not in site.definition.function.variables and name not in site.definition.stores
    if outer and (data or (held is UNKNOWN and not hasattr(builtins, name))):
        yield from ((K.OUTER, node, other) for other in [*site.variables, *site.sizes])
    for other, theirs in site.variables.items() if data and not outer else ():
        alike = theirs.kind == held.kind and theirs.shape[1:] == held.shape[1:]
        if other != name and alike:
            yield K.VARIABLE, node, other
            if len(held.shape) == 1 and theirs.shape == held.shape:
                yield K.WEIGHTED, node, f"{name} * {other}"
    if held.shape[1:] in ((), (1,)) and held.shape[:1] in site.widths:
        yield K.INTERCEPT, node, _WITHOUT_FIRST.format(name)
    if held.kind == "list":
        yield K.ARRAY, node, f"{NUMPY}.array({name})"
    elif held.kind in ARRAYS and len(held.shape) == 2 and 1 in held.shape:
        yield K.FLAT, node, f"{name}.reshape(-1)"


def _left_out(site: Site) -> Iterator[Rewrite]:
    """Each points to what goes, though the text that changes is that around it."""
    for node in expressions(site.statement):
        found: list[tuple[Kind, Code, str]] = []
        match node:
            case ast.BinOp(op=ast.Add() | ast.Sub(), left=left, right=right):
                found = [(K.TERM, right, site.text(left))]
            case ast.BinOp(op=ast.Mult() | ast.Div() as op, left=left, right=right):
                found = [(K.FACTOR, right, site.text(left))]
                found += [(K.FACTOR, left, site.text(right))] * isinstance(op, ast.Mult)
            case ast.Call(keywords=keywords):
                options = (k for k in keywords if k.arg not in ("axis", "dim"))
                found = [(K.OPTION, k, site.replaced(node, k, "**{}")) for k in options]  # type: ignore[misc]
        for kind, part, text in found:
            yield Rewrite(kind, part, ((*site.definition.span(node), text),))


def _products(site: Site) -> Iterator[Rewrite]:
    """Every `*` between arrays at once, as someone used to matrices means them."""
    found = [
        node
        for node in expressions(site.statement)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
        if not site.is_number(node.left) and not site.is_number(node.right)
    ]
    if len(found) > 1:
        gaps = (site.definition.between(node.left, node.right) for node in found)
        splices = tuple((start, end, text.replace("*", "@")) for start, end, text in gaps)
        yield Rewrite(K.MATRIX, found[-1], splices)


def _moved(site: Site) -> Iterator[Rewrite]:
    """A statement at the end of a loop, indented otherwise."""
    statement, loops = site.statement, []
    if not hasattr(statement, "body"):
        loops = [s for s in site.definition.statements if isinstance(s, ast.For | ast.While)]
    start, end, _ = site.definition.indent(statement)
    following = dict(pairwise(site.definition.statements))
    for loop in loops:
        if statement is loop.body[-1]:
            yield Rewrite(K.OUTSIDE, statement, ((start, end, site.definition.indent(loop)[2]),))
        elif following.get(loop.body[-1]) is statement and not isinstance(statement, ast.Return):
            yield Rewrite(
                K.INSIDE, statement, ((start, end, site.definition.indent(loop.body[0])[2]),)
            )


def _is_literal(node: ast.expr) -> bool:
    node = node.operand if isinstance(node, ast.UnaryOp) else node
    return isinstance(node, ast.Constant) and type(node.value) is int
