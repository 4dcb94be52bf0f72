"""The changes that are tried on one expression, each the undoing of a common slip."""

import ast
import builtins
import math
import re
from collections.abc import Iterator

from numgrade.errors import nearest
from numgrade.experiments.code.changes import ARRAYS, NUMPY, OF_SIZES, Change, K, Site, is_literal
from numgrade.experiments.code.reading import UNKNOWN, called, is_read
from numgrade.wire.trials import Held

PRODUCT = re.compile(r"@|dot\(|matmul\(")
# The sigmoid and the ReLU, written so that they take tensors too.
ACTIVATIONS = (f"1 / (1 + {math.e} ** -{{}})", "(lambda a: a * (a > 0))({})")
SYMBOLS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
_DOING = {"+": "adding", "-": "subtracting", "*": "multiplying by", "/": "dividing by"}
_DOING["**"] = "raising to the power"
_REDUCTIONS = {"sum", "mean", "average", "max", "min", "amax", "amin", "std", "var", "norm"}
_ALONG_AN_AXIS = {*_REDUCTIONS, "argmax", "argmin", "argsort", "concatenate", "append", "softmax"}
_CURVES = {"sqrt", "abs", "exp", "log", "square", "sum", "mean", "sigmoid"}
_STEPS = {*_CURVES, "clip", "round", "int", "sorted", "squeeze", "transpose", "astype", "unique"}
_STEPS |= {"where", "maximum", "minimum", "max", "min", "diag"}
# By function: those that it is written for by mistake, and what it does.
_FUNCTIONS = {
    "sum": ("mean", "sums"),
    "mean": ("sum median", "takes the mean"),
    "min": ("max argmin", "gives the smallest value"),
    "max": ("min argmax", "gives the largest value"),
    "argmin": ("argmax min", "gives the position of the smallest value"),
    "argmax": ("argmin max", "gives the position of the largest value"),
    "minimum": ("maximum", "takes the smaller of two values"),
    "maximum": ("minimum", "takes the larger of two values"),
    "sort": ("argsort", "gives the sorted values"),
    "argsort": ("sort", "gives the positions of the sorted values"),
    "floor": ("ceil", "rounds down"),
    "ceil": ("floor", "rounds up"),
    "zeros": ("ones empty", "fills the array with zeros"),
    "ones": ("zeros empty", "fills the array with ones"),
    "std": ("var", "gives the standard deviation"),
    "var": ("std", "gives the variance"),
    "log": ("log2 log10", "takes the natural logarithm"),
    "log2": ("log log10", "takes the logarithm to base 2"),
    "hstack": ("vstack", "joins side by side"),
    "column_stack": ("hstack", "joins as columns"),
}
_ANY_MATRIX = "uses a method that needs no square, invertible matrix"
# Likewise, where the arguments change too.
_CALLS = (
    ("expit", f"{NUMPY}.exp({{0}})", "is the plain exponential"),
    ("ones", f"{NUMPY}.eye({NUMPY}.ravel({{0}})[0])", "makes an identity matrix"),
    ("solve", f"{NUMPY}.linalg.pinv({{0}}) @ {{1}}", _ANY_MATRIX),
    ("inv", f"{NUMPY}.linalg.pinv({{0}})", _ANY_MATRIX),
)
_EQUAL, _STRICT, _REVERSED = "also holds for equal values", "fails for equal values", "is reversed"
_COMPARISONS = {
    ast.Lt: (("<=", _EQUAL), (">", _REVERSED)),
    ast.Gt: ((">=", _EQUAL), ("<", _REVERSED)),
    ast.LtE: (("<", _STRICT), (">=", _REVERSED)),
    ast.GtE: ((">", _STRICT), ("<=", _REVERSED)),
    ast.Eq: (("!=", _REVERSED),),
    ast.NotEq: (("==", _REVERSED),),
}
_ONE_ITEM = Held("tuple", (1,))
_WITHOUT_FIRST = f"(lambda a: (a.T * ({NUMPY}.arange(len(a)) > 0)).T)({{}})"


def of_expression(site: Site, node: ast.expr) -> Iterator[Change]:
    match node:
        case ast.BinOp():
            yield from _of_arithmetic(site, node)
            yield from _of_operands(site, node)
            yield from _regrouped(site, node)
        case ast.Call():
            yield from _of_function(site, node)
            yield from _of_arguments(site, node)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            yield Change(K.SIGN, node, site.text(operand), ("it",))
        case ast.Compare(left=left, ops=[op], comparators=[right]):
            for other, words in _COMPARISONS.get(type(op), ()):
                text = f"{site.text(left)} {other} {site.text(right)}"
                yield Change(K.COMPARISON, node, text, (words,))
        case ast.Attribute(value=value, attr="T") if site.may_have(value, 2):
            yield Change(K.TRANSPOSE, node, site.text(value), ("not transposed",))
        case ast.Tuple(elts=[a, b]) | ast.List(elts=[a, b]) if is_read(node):
            if not any(isinstance(item, ast.Slice) for item in (a, b)):
                text = f"{site.text(b)}, {site.text(a)}"
                text = f"[{text}]" if isinstance(node, ast.List) else text
                yield Change(K.ORDER, node, text, ("its two items",))
    if is_read(node):
        yield from _of_variable(site, node)
    yield from _of_positions(site, node)


def _of_arithmetic(site: Site, node: ast.BinOp) -> Iterator[Change]:
    left, right = node.left, node.right
    a, b, second = site.text(left), site.text(right), site.quote(right)
    arrays = not site.is_number(left) and not site.is_number(right)
    match node.op:
        case ast.Add():
            yield Change(K.SIGN, node, f"{a} - {b}", (second,))
            yield Change(K.TERM, right, a, (), node)
            if site.is_number(right) and PRODUCT.search(a) and site.may_have(left, 2):
                yield Change(K.DIAGONAL, node, f"{a} + {b} * {NUMPY}.eye(len({a}))", (second,))
        case ast.Sub():
            yield Change(K.SIGN, node, f"{a} + {b}", (second,))
            yield Change(K.TERM, right, a, (), node)
            yield Change(K.ORDER, node, f"{b} - {a}", ("the two sides of the `-`",))
        case ast.Mult():
            yield Change(K.FACTOR, right, a, ("factor",), node)
            yield Change(K.FACTOR, left, b, ("factor",), node)
            if isinstance(left, ast.BinOp) and isinstance(left.op, ast.Div):
                text = f"{site.text(left.left)} / ({site.text(left.right)} * {b})"
                yield Change(K.BRACKETS, node, text, (second,))
            elif site.is_number(right):
                words = f"divides by {second}, and does not multiply"
                yield Change(K.OPERATOR, node, f"{a} / {b}", (words,))
            if arrays:
                start, end, gap = site.definition.between(left, right)
                line = str(site.statement.lineno)
                yield Change(K.MATRIX, node, gap.replace("*", "@"), (), (start, end), line)
                yield from _outer(site, node, left, right)
        case ast.Div():
            yield Change(K.FACTOR, right, a, ("divisor",), node)
            words = f"multiplies by {second}, and does not divide"
            yield Change(K.OPERATOR, node, f"{a} * {b}", (words,))
            yield from [Change(K.WHOLE, node, f"int({a} / {b})")] * site.is_number(node)
            yield from _added(site, right)
        case ast.FloorDiv():
            yield Change(K.FLOATS, node, f"{a} / {b}")
        case ast.BitXor():
            yield Change(K.POWER, node, f"{a} ** {b}")
        case ast.Pow():
            yield Change(K.STEP, node, a, ("the power",))
            yield from _by_one(site, node, right) if site.is_size(right) else ()
        case ast.MatMult():
            yield from _of_product(site, node, left, right)


def _of_operands(site: Site, node: ast.BinOp) -> Iterator[Change]:
    """Arrays that do not line up as they were meant to."""
    if not isinstance(node.op, ast.MatMult):
        for side, other in ((node.left, node.right), (node.right, node.left)):
            shape, theirs = site.shape(side) or (), site.shape(other) or ()
            if len(shape) == 1 and len(theirs) == 2 and theirs[0] == shape[0]:
                yield Change(K.COLUMN, side, f"{site.text(side)}[:, None]")
            if len(shape) == 2 and 1 in shape and theirs and not isinstance(side, ast.Name):
                yield Change(K.FLAT, side, f"{site.text(side)}.reshape(-1)", (str(shape),))


def _regrouped(site: Site, node: ast.BinOp) -> Iterator[Change]:
    """The last operand moved into or out of the brackets or the call before it."""
    left, right, sign = node.left, node.right, SYMBOLS.get(type(node.op))
    if not sign:
        return
    step, b = f"{_DOING[sign]} {site.quote(right)}", site.text(right)
    if isinstance(left, ast.Call) and called(left) in _CURVES and (found := site.operands(left)):
        text = site.replaced(left, found[0], f"({site.text(found[0])} {sign} {b})")
        yield Change(K.REGROUP, node, text, (step, f"before `{called(left)}`, and not after it"))
    elif sign in "+-" and isinstance(left, ast.BinOp) and isinstance(left.op, ast.Mult | ast.Div):
        inner = SYMBOLS[type(left.op)]
        text = f"{site.text(left.left)} {inner} ({site.text(left.right)} {sign} {b})"
        yield Change(K.REGROUP, node, text, (step, f"before the `{inner}`, and not after it"))
    around = site.definition.parents[node]
    if isinstance(around, ast.Call) and called(around) in _CURVES and node in around.args:
        outer = f"`{called(around)}`"
    elif (
        sign in "+-" and isinstance(around, ast.BinOp) and isinstance(around.op, ast.Mult | ast.Div)
    ):
        outer = f"the `{SYMBOLS[type(around.op)]}`"
    else:
        return
    text = f"({site.replaced(around, node, site.text(left))}) {sign} {b}"
    yield Change(K.REGROUP, around, text, (step, f"after {outer}, and not before it"))


def _added(site: Site, node: ast.expr) -> Iterator[Change]:
    """A term that is missing from a divisor, or under a root or a logarithm."""
    if not site.is_size(node) and not isinstance(node, ast.Constant):
        yield Change(K.MISSING, node, f"1 + {site.text(node)}", ("a constant added to it",))
        for name in site.unread:
            if site.variables[name].kind == "float":
                words = f"a term `{name}`, which nothing reads now"
                yield Change(K.MISSING, node, f"{name} + {site.text(node)}", (words,))


def _outer(site: Site, node: ast.expr, left: ast.expr, right: ast.expr) -> Iterator[Change]:
    if site.may_have(left, 1) and site.may_have(right, 1):
        text = f"{NUMPY}.outer({site.text(left)}, {site.text(right)})"
        yield Change(K.PRODUCT, node, text, ("outer",))


def _of_product(site: Site, node: ast.expr, left: ast.expr, right: ast.expr) -> Iterator[Change]:
    a, b = site.text(left), site.text(right)
    yield Change(K.PRODUCT, node, f"{a} * {b}", ("elementwise",))
    yield Change(K.ORDER, node, f"{b} @ {a}", ("the two sides of the product",))
    yield from _outer(site, node, left, right)
    yield Change(
        K.APPLIED, node, ACTIVATIONS[0].format(site.text(node)), ("an activation function",)
    )
    for side in (left, right):
        if site.may_have(side, 2) and getattr(side, "attr", "") != "T":
            yield Change(K.TRANSPOSE, side, f"{site.text(side)}.T", ("transposed",))


def _of_function(site: Site, node: ast.Call) -> Iterator[Change]:
    name, text, function = called(node), site.source(node), site.source(node.func)
    for other, (mistaken, words) in _FUNCTIONS.items():
        if name in mistaken.split():
            new = function.removesuffix(name) + other
            yield Change(K.FUNCTION, node, new, (words,), node.func, f"{name} {other}")
    for mistaken, form, words in _CALLS:
        if name == mistaken and len(node.args) > ("{1}" in form):
            yield Change(K.FUNCTION, node, form.format(*map(site.text, node.args)), (words,))
    plain = function in (name, f"math.{name}") and name not in ("len", "range", "print")
    if plain and site.held(node.func).kind != "function":
        yield Change(K.LIBRARY, node, f"{NUMPY}.{name}", (), node.func)
    if name in ("eye", "identity"):
        yield Change(K.INTERCEPT, node, _WITHOUT_FIRST.format(text))
    if name in ("norm", "abs", "absolute"):
        yield Change(K.SQUARE, node, f"{text} ** 2")


def _of_arguments(site: Site, node: ast.Call) -> Iterator[Change]:
    name, operands = called(node), site.operands(node)
    own = site.held(node.func).kind == "function" or site.source(node.func).startswith("self.")
    for option in node.keywords:
        without, around = site.replaced(node, option, "**{}"), site.definition.parents[node]
        if option.arg not in ("axis", "dim"):
            yield Change(K.OPTION, option, without, (), node)
        if isinstance(around, ast.Call) and node in around.args:
            text = site.extended(around, site.source(option)).replace(site.source(node), without)
            yield Change(K.MISPLACED, option, text, (f"`{called(around)}`",), around)
    if not operands:
        return
    first = operands[0]
    if name in ("dot", "matmul", "mm") and len(operands) == 2:
        yield from _of_product(site, node, *operands)
    if name in _ALONG_AN_AXIS:
        yield from _of_axis(site, node, operands)
    if name == "Counter" or (node.args and any(option.arg == "key" for option in node.keywords)):
        yield Change(K.TIES, node, f"sorted({site.text(node.args[0])})", (), node.args[0])
    if name == "len" and site.definition.seen.get(first) == _ONE_ITEM:
        yield Change(K.COUNT, node, f"len({site.text(first)}[0])", family=name)
    if name in ("sqrt", "log"):
        yield from _added(site, first)
    if name == "log" and isinstance(first, ast.BinOp) and isinstance(first.op, ast.Add):
        term = first.left if isinstance(first.right, ast.Constant) else first.right
        yield Change(K.APPLIED, term, f"{math.e} ** {site.text(term)}", ("the exponential",))
    if name in _STEPS or (own and len(operands) == 1):
        for kept in (e for e in operands if e is first or not site.is_number(e)):
            yield Change(K.STEP, node, site.source(kept), (f"the call of `{name}`",))
    for a, b in zip(node.args, node.args[1:4], strict=False) if own else ():
        swapped = ", ".join(
            site.source({a: b, b: a}.get(e, e)) for e in [*node.args, *node.keywords]
        )
        words = f"the arguments {site.quote(a)} and {site.quote(b)}"
        yield Change(K.ORDER, node, f"{site.source(node.func)}({swapped})", (words,))


def _of_axis(site: Site, node: ast.Call, operands: list[ast.expr]) -> Iterator[Change]:
    options = {keyword.arg: keyword.value for keyword in node.keywords}
    axis = options.get("axis") or options.get("dim") or next(iter(operands[1:]), None)
    kept = () if "keepdims" in options else ("-1, keepdims=True",)
    others = ("0", "1", *kept) if site.may_have(operands[0], 2, 3, 4) else ()
    if axis and is_literal(axis):
        now = site.source(axis)
        for other in (*others, "None"):
            words = "on the whole array, with no axis" if other == "None" else "along another axis"
            words += ", and keeps that axis in its result" * (other in kept)
            if other != now and not (other in kept and now in ("1", "-1")):
                text = site.replaced(node, axis, other)
                yield Change(K.AXIS, node, text, (words,), family=f"{now} {other}")
        if kept and others:
            yield Change(K.KEEPDIMS, node, site.extended(node, "keepdims=True"), family=now)
    elif isinstance(node.func, ast.Attribute):
        for other in others:
            words = "along one axis that you choose with `axis`"
            words += ", and keeps that axis in its result" * (other in kept)
            text = site.extended(node, f"axis={other}")
            yield Change(K.AXIS, node, text, (words,), family=other)


def _by_one(site: Site, node: ast.expr, number: ast.expr) -> Iterator[Change]:
    steps = (("+ 1", "larger"), ("- 1", "smaller"))
    for step, words in steps[: 1 if site.source(number) == "0" else 2]:  # -1 would wrap around
        text = f"{site.text(number)} {step}"
        yield Change(K.BOUND, node, text, (f"{site.quote(number)} is one {words} there",), number)


def _of_positions(site: Site, node: ast.expr) -> Iterator[Change]:
    """For the numbers that count or index something."""
    numbers: list[ast.expr] = []
    match node:
        case ast.Slice(lower=lower, upper=upper, step=None):
            numbers = [bound for bound in (lower, upper) if bound]
            text, words = (":", "takes everything") if numbers else ("1:", "skips the first")
            yield Change(K.SLICE, node, text, (words,))
        case ast.Subscript(value=ast.Attribute(attr="shape")):
            pass
        case ast.Subscript(value=value, slice=index):
            numbers = index.elts if isinstance(index, ast.Tuple) else [index]
            numbers = [n for n in numbers if site.is_number(n) and "'" not in ast.unparse(n)]
            if is_read(node) and all(map(is_literal, numbers or [node])):
                yield Change(K.STEP, node, site.text(value), ("the index",))
            if numbers == [index] and len(site.shape(value) or ()) == 2:
                text = f"{site.source(value)}[:, {site.source(index)}]"
                yield Change(K.COLUMNS, node, text, family=site.source(value))
        case ast.Call(args=arguments) if called(node) in OF_SIZES:
            numbers = [n for a in arguments for n in getattr(a, "elts", [a])]
            numbers = [n for n in numbers if site.is_number(n) and site.source(n) != "-1"]
            if called(node) == "range" and len(arguments) == 1:
                text = f"range(1, {site.text(arguments[0])})"
                yield Change(K.BOUND, node, text, ("it does not start at 0, but one later",))
            for number in numbers[1:] if called(node) in ("zeros", "ones") else ():
                words = f"it has just one column, and not {site.quote(number)} of them"
                yield from [Change(K.BOUND, node, "1", (words,), number)] * (len(numbers) == 2)
    for number in numbers:
        yield from _by_one(site, node, number)
        if is_literal(number) and not isinstance(node, ast.Subscript):
            for size, words in site.sizes * (abs(ast.literal_eval(number)) > 1):
                family = f"{site.source(number)} {size}"
                yield Change(K.FIXED, number, size, (words,), family=family)
        elif site.held(number).kind == "float":
            yield Change(K.WHOLE, number, f"int{site.text(number)}")


def _of_variable(site: Site, node: ast.expr) -> Iterator[Change]:
    name, held = site.source(node), site.held(node)
    stores = site.definition.stores
    if site.is_size(node) and (held is UNKNOWN or len(stores.get(name, ())) == 1):
        yield from (Change(K.SIZE, node, size, (w,)) for size, w in site.sizes if size != name)
    if not isinstance(node, ast.Name) and not (name.startswith("self.") and held.kind):
        return
    data = held.kind in (*ARRAYS, "int", "float", "list")
    outer = name not in site.definition.function.variables and name not in stores
    if outer and (data or (held is UNKNOWN and not hasattr(builtins, name))):
        close = nearest(name, site.variables)
        others = sorted(site.variables.keys() - {"self"}, key=lambda other: (other != close, other))
        own = [(other, f"the function's own `{other}`") for other in others]
        for other, words in (*own, *site.sizes):
            yield Change(K.OUTER, node, other, (words,), family=f"{name} {other}")
    for other, theirs in site.variables.items() if data and not outer else ():
        if other != name and theirs.kind == held.kind and theirs.shape[1:] == held.shape[1:]:
            yield Change(
                K.UNREAD if other in site.unread else K.VARIABLE, node, other, (f"`{other}`",)
            )
    shape = site.shape(node) or ()
    if shape[1:] in ((), (1,)) and shape[:1] in site.widths:
        yield Change(K.INTERCEPT, node, _WITHOUT_FIRST.format(name))
    if held.kind == "list":
        yield Change(K.ARRAY, node, f"{NUMPY}.array({name})")
    elif len(shape) == 2 and 1 in shape:
        yield Change(K.FLAT, node, f"{name}.reshape(-1)", (str(shape),))
