"""Compares SymPy expressions as mathematics, by their values at many points.

Simplifying a difference may take for ever and still not find that it is zero. Working out both
sides to 40 digits takes one step for each operation, and needs only mpmath, which SymPy brings.
"""

import math
import operator
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from numgrade.records.suite import Rule
from numgrade.wire.codecs.symbolic import Node, Symbolic

Point = dict[str, float]
_DIGITS, _MORE_DIGITS, _EXACT = 40, 120, 1e-30
_POINTS, _STEPS = 32, 50_000
_MAX_BITS, _MAX_ARGUMENT, _MAX_SPECIAL_ARGUMENT, _MAX_SPECIAL = 10**6, 10**5, 300, 40

_ELEMENTARY = "exp log sin cos tan cot sec csc sinh cosh tanh coth sech csch asin acos atan acot"
_ELEMENTARY += " asec acsc asinh acosh atanh acoth atan2 sinc floor sign re im arg"
_SPECIAL = "erf erfc erfi gamma loggamma beta binomial factorial besselj bessely besseli besselk"
_CALLS = {name: name for name in f"{_ELEMENTARY} {_SPECIAL}".split()}
_CALLS |= {"Abs": "fabs", "ceiling": "ceil", "conjugate": "conj", "LambertW": "lambertw"}
_COSTLY = {*_SPECIAL.split(), "LambertW"}
_CONSTANTS = {"Pi": "pi", "Exp1": "e", "ImaginaryUnit": "j", "EulerGamma": "euler"}
_CONSTANTS |= {"GoldenRatio": "phi", "Catalan": "catalan", "Infinity": "inf"}
_CONSTANTS |= {"NegativeInfinity": "ninf", "NaN": "nan"}
_RELATIONS: dict[str, tuple[Callable[[Any, Any], bool], str, int]] = {
    "Equality": (operator.eq, "=", 1),
    "Unequality": (operator.ne, "≠", 1),
    "GreaterThan": (operator.ge, "≥", 1),
    "LessThan": (operator.le, "≥", -1),
    "StrictGreaterThan": (operator.gt, ">", 1),
    "StrictLessThan": (operator.lt, ">", -1),
}
_PLAIN: dict[str, Callable[..., Any]] = {
    "Max": lambda *values: max(values),
    "Min": lambda *values: min(values),
    "Poly": lambda expression, *generators: expression,
    "Mod": operator.mod,
    "And": lambda *values: all(values),
    "Or": lambda *values: any(values),
    "Not": operator.not_,
    "Xor": lambda *values: sum(map(bool, values)) % 2,
    "Implies": lambda cause, effect: not cause or bool(effect),
    "Heaviside": lambda x, at_zero=0.5: x > 0 if x else at_zero,
    **{name: test for name, (test, _, _) in _RELATIONS.items()},
}
_FAILURES = (ArithmeticError, ValueError, TypeError)


def as_number(expression: Symbolic) -> int | float | complex | None:
    """Its value, if it has no symbols."""
    match expression.nodes:
        case [("ratio", whole, 1)]:
            return int(whole)
    if not all(map(_is_known, expression.nodes)):
        return None
    try:
        value = complex(_value(expression.nodes, {}, _DIGITS)[0])
    except (*_FAILURES, ImportError):
        return None
    return value if value.imag else value.real


def from_number(number: int | float | complex) -> Symbolic | None:
    if isinstance(number, int):
        return Symbolic((("ratio", int(number), 1),), "")
    if isinstance(number, complex):
        real, imaginary = from_number(number.real), from_number(number.imag)
        if not (real and imaginary):
            return None
        unit = (("constant", "ImaginaryUnit"), ("apply", "Mul", 1, 2), ("apply", "Add", 0, 3))
        return Symbolic((*real.nodes, *imaginary.nodes, *unit), "")
    if math.isinf(number):
        return Symbolic((("constant", "Infinity" if number > 0 else "NegativeInfinity"),), "")
    if math.isnan(number):
        return None
    top, bottom = number.as_integer_ratio()
    return Symbolic((("float", top, 1 - bottom.bit_length(), 53),), "")


def symbols(expression: Symbolic) -> set[str]:
    return {node[1] for node in expression.nodes if node[0] == "symbol"}


def equivalent(got: Symbolic, expected: Symbolic, rule: Rule) -> bool:
    """Wherever both are real. An equation or inequality may be rearranged and scaled."""
    if got.nodes == expected.nodes:
        return True
    (ours, relation), (theirs, wanted) = _one_sided(got.nodes), _one_sided(expected.nodes)
    if relation != wanted:
        return False
    up_to = "scale" if relation else rule.up_to
    inexact = any(node[0] == "float" for node in (*ours, *theirs))
    factor = None
    agreed = 0
    for point in _usable(ours, theirs):
        try:
            a, b = (_value(nodes, point, _DIGITS)[0] for nodes in (ours, theirs))
            if up_to in ("sign", "scale") and factor is None and a and abs(b) > _EXACT:
                factor = point
            if not _agree(ours, theirs, point, factor, up_to, relation, rule, inexact):
                return False
        except _FAILURES:
            return False
        agreed += 1
    return agreed > 0


def _agree(
    ours: tuple[Node, ...],
    theirs: tuple[Node, ...],
    point: Point,
    anchor: Point | None,
    up_to: str,
    relation: str,
    rule: Rule,
    inexact: bool,
) -> bool:
    """`anchor` is the point that fixes the factor that the two may differ by."""

    def gap(digits: int) -> tuple[Any, Any]:
        a, b = (_value(nodes, point, digits)[0] for nodes in (ours, theirs))
        if anchor is not None:
            factor = _value(theirs, anchor, digits)[0] / _value(ours, anchor, digits)[0]
            if up_to == "sign" or relation in ("≥", ">"):
                factor = abs(factor) if relation else factor / abs(factor)
            a *= factor
        return 0 if a == b else abs(a - b), abs(b) if abs(b) < math.inf else 0

    apart, size = gap(_DIGITS)
    if inexact:  # rounded coefficients leave an error of the size of the terms, not of their sum
        terms = _value(theirs, {name: abs(x) for name, x in point.items()}, _DIGITS)[0]
        floor = 1e-12 * (abs(terms) if 0 < abs(terms) < math.inf else 1)
        return bool(apart <= rule.rtol * size + rule.atol + floor)
    # A gap that is only rounding shrinks when more digits are used.
    return bool(apart <= _EXACT * size or gap(_MORE_DIGITS)[0] < _EXACT * apart < math.inf)


def _one_sided(nodes: tuple[Node, ...]) -> tuple[tuple[Node, ...], str]:
    """A relation as the difference of its sides, and how that stands to zero."""
    match nodes[-1]:
        case ("apply", name, left, right) if name in _RELATIONS:
            _, relation, direction = _RELATIONS[name]
            left, right = (left, right)[::direction]
            n = len(nodes) - 1
            tail = (("ratio", -1, 1), ("apply", "Mul", n, right), ("apply", "Add", left, n + 1))
            return (*nodes[:-1], *tail), relation
    return nodes, ""


def _usable(ours: tuple[Node, ...], theirs: tuple[Node, ...]) -> Iterator[Point]:
    """The points where the expected value exists and both stay real; failing any, the others."""
    unreal, found = [], False
    for point in _points(ours, theirs):
        try:
            _, real = _value(theirs, point, _DIGITS)
        except _FAILURES:
            continue
        try:
            real = real and _value(ours, point, _DIGITS)[1]
        except _FAILURES:
            real = True
        if real:
            found = True
            yield point
        else:
            unreal.append(point)
    yield from () if found else unreal


def _points(ours: tuple[Node, ...], theirs: tuple[Node, ...]) -> Iterator[Point]:
    """The reference's assumptions say where a symbol may be."""
    assumed = {node[1]: set(node[2:]) for node in (*ours, *theirs) if node[0] == "symbol"}
    import random

    stream = random.Random(20250914)
    count = max(6, min(_POINTS, _STEPS // (len(ours) + len(theirs)))) if assumed else 1
    edges = []
    if any(node[0] == "apply" and node[1] in _PLAIN for node in (*ours, *theirs)):
        numbers = (
            as_number(Symbolic((n,), "")) for n in (*theirs, *ours) if n[0] in ("ratio", "float")
        )
        small = [x.real for x in dict.fromkeys(numbers) if x is not None and abs(x) < 1e15]
        edges = [x + step for x in small[: count // 4] for step in (-1e-3, 0, 1e-3)]
    for number in range(count + len(edges)):
        point = {}
        for name, words in sorted(assumed.items()):
            size = stream.uniform(*((0.1, 0.95), (1.05, 4), (0.1, 3), (3, 20))[number % 4])
            x = size if number < 2 or stream.random() < 0.5 else -size
            if number >= count and name == sorted(assumed)[number % len(assumed)]:
                x = edges[number - count]
            point[name] = _allowed(x, words)
        yield point


def _allowed(x: float, words: set[str]) -> Any:
    if "integer" in words:
        x = math.copysign(math.ceil(abs(2 * x)), x)
        x = 2 * x if "even" in words else 2 * x - math.copysign(1, x) if "odd" in words else x
    if words & {"positive", "nonnegative", "negative", "nonpositive"}:
        x = math.copysign(x or 1, 1 if words & {"positive", "nonnegative"} else -1)
    return x * 1j if "imaginary" in words else x


def _is_known(node: Node) -> bool:
    tag, name = node[:2]
    if tag == "apply":
        return name in _CALLS or name in ("Add", "Mul", "Pow", "Max", "Min", "Mod")
    return tag in ("ratio", "float") or (
        tag == "constant" and name in (*_CONSTANTS, "true", "false")
    )


@cache
def _context(digits: int) -> Any:
    import mpmath

    context = mpmath.mp.clone()
    context.dps = digits
    return context


def _value(nodes: tuple[Node, ...], point: Point, digits: int) -> tuple[Any, bool]:
    """The value, and whether no step went from real numbers to a complex one."""
    mp = _context(digits)
    if sum(node[0] == "apply" and node[1] in _COSTLY for node in nodes) > _MAX_SPECIAL:
        raise OverflowError
    values: list[Any] = []
    real: list[bool] = []
    for tag, first, *rest in nodes:
        used = rest if tag in ("apply", "function") else []
        if (tag, first) == ("apply", "Piecewise"):  # only the branch that is taken counts
            pairs = (nodes[number][2:] for number in rest)
            used = next(([part] for part, condition in pairs if values[condition]), [])
        arguments = [values[number] for number in used]
        try:
            value = mp.convert(_step(mp, tag, first, rest, arguments, point))
            if mp.isfinite(value) and value and abs(mp.mag(value)) > _MAX_BITS:
                raise OverflowError
        except (*_FAILURES, mp.NoConvergence):
            value = None
        values.append(value)
        left = value is not None and value.imag and arguments and not any(x.imag for x in arguments)
        real.append(not left and all(real[number] for number in used))
    if values[-1] is None or mp.isnan(values[-1]):
        raise ArithmeticError
    return values[-1], real[-1]


def _step(
    mp: Any, tag: str, first: Any, rest: list[Any], arguments: list[Any], point: Point
) -> Any:
    if any(argument is None for argument in arguments):
        raise ArithmeticError
    if tag == "symbol":
        return point[first]
    if tag == "ratio":
        return mp.mpf(first) / rest[0]
    if tag == "float":
        return mp.ldexp(mp.mpf(first), rest[0])
    if tag == "constant" and first in (*_CONSTANTS, "true", "false"):
        return +getattr(mp, _CONSTANTS[first]) if first in _CONSTANTS else int(first == "true")
    if tag == "apply":
        if first in ("Add", "Mul"):
            return (mp.fsum if first == "Add" else mp.fprod)(arguments)
        if first == "Piecewise":
            [taken] = arguments
            return taken
        if first in _PLAIN:
            return _PLAIN[first](*arguments) + 0
        if first == "Pow" or first in _CALLS:
            limit = _MAX_SPECIAL_ARGUMENT if first in _COSTLY else _MAX_ARGUMENT
            free = first in ("log", "Abs", "sign", "re", "im", "conjugate", "atan")
            if not free and any(abs(x) > limit for x in arguments[first == "Pow" :]):
                raise OverflowError
            return (mp.power if first == "Pow" else getattr(mp, _CALLS[first]))(*arguments)
    # Anything else, such as f(x) or an integral left undone, equals only itself.
    import random

    shown = [mp.nstr(mp.chop(argument, _EXACT), 12) for argument in arguments]
    return random.Random(f"{first}{shown}").uniform(0.5, 1.5)
