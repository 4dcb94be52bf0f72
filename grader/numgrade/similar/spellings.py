"""Gives one value to operators and library calls that do the same, as `a @ b` and `np.dot` do."""

import ast
from collections.abc import Callable
from functools import partial
from operator import floordiv, mod

from numgrade.similar import graph, loops
from numgrade.similar.graph import EMPTY, FALSE, NONE, TRUE, Value, leaf, number

_ITEM_GETTER = "itemgetter"
_NAMES = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv",
    ast.Mod: "mod", ast.Pow: "pow", ast.MatMult: "matmul", ast.Lt: "lt", ast.Gt: "gt",
    ast.LtE: "le", ast.GtE: "ge", ast.Eq: "eq", ast.NotEq: "ne", ast.Is: "eq", ast.IsNot: "ne",
    ast.In: "in", ast.NotIn: "not_in",
}  # fmt: skip


def operate(operator: ast.AST, left: Value, right: Value) -> Value:
    return call(_NAMES.get(type(operator)) or type(operator).__name__, left, right)


def call(name: str, *arguments: Value) -> Value:
    """The value of a library's function or method. A method's object is its first argument."""
    rule = _RULES.get((name.strip("_"), len(arguments)))
    return rule(*arguments) if rule else Value(name, *arguments)


def apply(function: Value, *arguments: Value) -> Value:
    """A call of something that was itself computed."""
    if function.label == _ITEM_GETTER and len(function.parts) == len(arguments) == 1:
        return graph.item(arguments[0], function.parts[0])
    return Value("call", function, *arguments)


def _folded(label: str, work: Callable[[float, float], float], left: Value, right: Value) -> Value:
    """A division, worked out if both sides are numbers."""
    if left.number is not None and right.number:
        return number(work(left.number, right.number))
    return Value(label, left, right)


def _product(*sides: Value) -> Value:
    """A product of matrices. Brackets make no difference, nor does the place of a plain factor."""
    plain: list[Value] = []
    matrices: list[Value] = []
    for side in sides:
        factors = side.parts if side.label == "*" else (side,)
        plain += [f for f in factors if f.number is not None or f.label in ("1/", "len")]
        matrix = graph.multiply(*(factor for factor in factors if factor not in plain))
        nested = matrix.label == "@" and len(matrix.parts) < graph.LONGEST_CHAIN
        matrices += matrix.parts if nested else (matrix,)
    return graph.multiply(Value("@", *matrices), *plain)


def _logistic(x: Value) -> Value:
    return graph.divide(number(1), graph.add(number(1), Value("exp", graph.subtract(number(0), x))))


def _append(items: Value, last: Value) -> Value:
    return graph.add(items, graph.sequence(last))


def _insert(items: Value, place: Value, new: Value) -> Value:
    at_end = graph.same(place, loops.length(items))
    return _append(items, new) if at_end else Value("insert", items, place, new)


def _pop(items: Value, place: Value) -> Value:
    if place.label == "index" and len(place.parts) == 2:
        return Value("remove", items, place.parts[1])
    return Value("pop", items, place)


def _range(start: Value, end: Value, stride: Value | None = None) -> Value:
    if stride and stride.number != 1:
        return Value("range", start, end, stride)
    return Value("range", end) if start.number == 0 else Value("range", start, end)


def _truth(test: Value) -> Value:
    return test if test.number is None else TRUE if test.number else FALSE


_SYNONYMS: dict[tuple[str, int], Callable[..., Value]] = {
    ("add extend concat", 2): graph.add,
    ("sub subtract", 2): graph.subtract,
    ("mul multiply", 2): graph.multiply,
    ("truediv divide true_divide div", 2): graph.divide,
    ("floordiv floor_divide", 2): partial(_folded, "//", floordiv),
    ("mod remainder", 2): partial(_folded, "%", mod),
    ("pow power", 2): graph.power,
    ("square", 1): lambda base: graph.multiply(base, base),
    ("neg negative", 1): partial(graph.multiply, number(-1)),
    ("reciprocal", 1): partial(graph.divide, number(1)),
    ("abs absolute fabs", 1): partial(Value, "abs"),
    ("lt less", 2): graph.less,
    ("gt greater", 2): lambda left, right: graph.less(right, left),
    ("le less_equal", 2): lambda left, right: graph.negate(graph.less(right, left)),
    ("ge greater_equal", 2): lambda left, right: graph.negate(graph.less(left, right)),
    ("eq equal", 2): graph.equal,
    ("ne not_equal", 2): lambda left, right: graph.negate(graph.equal(left, right)),
    # As a test, a count says whether something is there.
    ("in", 2): lambda one, items: Value("count", items, one),
    ("contains", 2): partial(Value, "count"),
    ("not_in", 2): lambda one, items: graph.negate(Value("count", items, one)),
    ("getitem", 2): graph.item,
    ("matmul dot inner", 2): _product,
    ("solve", 2): lambda matrix, side: _product(Value("inv", matrix), side),
    ("expit", 1): _logistic,
    ("transpose", 1): partial(Value, "T"),
    ("eye identity", 1): partial(Value, "eye"),
    ("norm", 1): lambda x: Value("sqrt", Value("sum", graph.multiply(x, x))),
    ("mean average fmean", 1): lambda x: graph.divide(loops.total(x), graph.length(x)),
    ("max amax", 1): partial(Value, "max"),
    ("min amin", 1): partial(Value, "min"),
    ("sort sorted", 1): partial(Value, "sorted"),
    ("sort sorted", 2): partial(Value, "sorted"),
    ("sort sorted", 3): partial(Value, "sorted"),
    ("reverse reversed flip", 1): lambda x: graph.item(x, graph.span(NONE, NONE, number(-1))),
    ("len size", 1): loops.length,
    ("sum fsum", 1): loops.total,
    ("any", 1): loops.any_of,
    ("all", 1): loops.all_of,
    ("next", 1): loops.first,
    ("next", 2): loops.first,
    ("append", 2): _append,
    ("insert", 3): _insert,
    ("pop", 2): _pop,
    ("range arange", 1): partial(Value, "range"),
    ("range arange", 2): _range,
    ("range arange", 3): _range,
    ("list tuple", 0): lambda: EMPTY,
    ("dict", 0): lambda: leaf("Dict"),
    ("bool", 1): _truth,
    ("int float array asarray copy deepcopy list tuple tolist iter", 1): lambda same: same,
}
"""By the names, and the number of arguments."""
_RULES = {
    (name, count): rule for (names, count), rule in _SYNONYMS.items() for name in names.split()
}
