"""A graph of computed values, in which different spellings of one computation are one value.

A value holds no variable's name and no place in the file, so renaming, reordering and temporaries
leave it as it was. The rules need not be sound: they only say what counts as the same idea.
"""

import ast
import math
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_AMOUNTS = ("len", "count")
"""Whole numbers from 0, for which `> 0` tests truth and `< 2` is `not > 1`."""
_UNORDERED = frozenset({"+", "*", "and", "==", "BitAnd", "BitOr", "BitXor"})
LONGEST_CHAIN = 8


class Value:
    """An operation and its operands.

    `keys` hashes it five times: the label alone, with its operands to a depth of one, two and
    three, and whole. The shallow keys still match when something further back was changed.
    """

    __slots__ = ("function", "keys", "label", "next", "number", "parts")

    def __init__(self, label: str, *parts: "Value") -> None:
        self.label, self.parts = label, parts
        self.keys: tuple[int, ...]
        self.number: float | None = None
        self.function: Function | None = None
        self.next: Value | None = None
        """For a variable at the top of a loop, what it is the next time round."""
        code = zlib.crc32(label.encode(errors="replace"))
        if not parts:
            self.keys = (code, code, code, code, code)
            return
        depths = zip(*[part.keys for part in parts], strict=True)
        zero, one, two, _, whole = map(sum if label in _UNORDERED else hash, depths)
        self.keys = (
            code,
            hash((code, zero)),
            hash((code, one)),
            hash((code, two)),
            hash((code, whole)),
        )


def reachable(roots: Iterable[Value], seen: set[Value]) -> Iterator[Value]:
    """The values that `roots` depend on. An operation is skipped if in `seen`, and added to it."""
    stack = list(roots)
    while stack:
        if not (value := stack.pop()).parts:
            yield value
        elif value not in seen:
            seen.add(value)
            yield value
            stack += value.parts
            if value.next:
                stack.append(value.next)


@lru_cache(maxsize=4096)
def leaf(label: str) -> Value:
    """A value with no operands, such as a parameter or a name that was never set."""
    return Value(label)


@lru_cache(maxsize=4096)
def number(amount: float) -> Value:
    value = Value(repr(amount + 0.0))
    value.number = amount
    return value


TRUE, FALSE, NONE, EMPTY = Value("True"), Value("False"), Value("None"), Value("[]")
TRUE.number, FALSE.number = 1, 0


def same(one: Value, other: Value) -> bool:
    return one.keys[-1] == other.keys[-1]


def sequence(*items: Value) -> Value:
    """A list or a tuple."""
    return Value("[]", *items) if items else EMPTY


def span(start: Value, end: Value, stride: Value) -> Value:
    """A slice."""
    start = NONE if start.number == 0 else start
    return Value("slice", start, end, NONE if stride.number == 1 else stride)


_WHOLE = span(NONE, NONE, NONE)


def add(*terms: Value) -> Value:
    rest, numbers = _flattened("+", terms)
    rest = [term for term in rest if term is not EMPTY] or rest
    return _chain("+", rest, sum(numbers), neutral=0)


def multiply(*factors: Value) -> Value:
    rest, numbers = _flattened("*", factors)
    product = math.prod(numbers, start=1.0)
    if not product:
        return EMPTY if any(factor.label == "[]" for factor in rest) else number(0)
    return _chain("*", rest, product, neutral=1)


def subtract(left: Value, right: Value) -> Value:
    return add(left, multiply(number(-1), right))


def divide(left: Value, right: Value) -> Value:
    divisors = right.parts if right.label == "*" else (right,)
    return multiply(left, *(number(1 / d.number) if d.number else Value("1/", d) for d in divisors))


def power(base: Value, exponent: Value) -> Value:
    if base.number and exponent.number is not None:
        with suppress(ValueError, OverflowError):
            return number(math.pow(base.number, exponent.number))
    if exponent.number == 2:
        return base.parts[0] if base.label == "sqrt" and base.parts else multiply(base, base)
    return Value("sqrt", base) if exponent.number == 0.5 else Value("**", base, exponent)


def _flattened(label: str, operands: Iterable[Value]) -> tuple[list[Value], list[float]]:
    """The operands of a chain such as a + (b + c), with its numbers apart."""
    rest, numbers = [], []
    for operand in operands:
        nested = operand.label == label and len(operand.parts) < LONGEST_CHAIN
        for part in operand.parts if nested else (operand,):
            if part.number is None:
                rest.append(part)
            else:
                numbers.append(part.number)
    return rest, numbers


def _chain(label: str, rest: list[Value], constant: float, neutral: int) -> Value:
    """A sum or product of `rest` and a constant, which is left out if it changes nothing."""
    if constant != neutral or not rest:
        rest.append(number(constant))
    return rest[0] if len(rest) == 1 else Value(label, *rest)


def length(container: Value) -> Value:
    if container.label == "range" and len(container.parts) == 1:
        return container.parts[0]
    if container.label in ("enumerate", "zip") and container.parts:
        return length(container.parts[0])
    if container.label == "*" and same(*container.parts[:2]):  # a square
        return length(container.parts[0])
    if container.label == "[]":
        return number(len(container.parts))
    return Value("len", container)


def item(container: Value, index: Value) -> Value:
    """`container[index]`."""
    if container.label == "range" and len(container.parts) == 1:
        return index
    if container.label in ("enumerate", "zip") and container.parts:
        items = [item(part, index) for part in container.parts]
        return sequence(*((index, items[0]) if container.label == "enumerate" else items))
    if container.label == "shape" and index.number == 0:
        return Value("len", *container.parts)
    if container.label == "sorted" and len(container.parts) == 1 and index.number in (0, -1):
        return Value("max" if index.number else "min", *container.parts)
    if same(index, _WHOLE):
        return container
    if container.label == "[]" and index.number in range(len(container.parts)):
        return container.parts[int(index.number or 0)]
    return Value("item", container, index)


def negate(test: Value) -> Value:
    if test.number is not None:
        return FALSE if test.number else TRUE
    return test.parts[0] if test.label == "not" else Value("not", test)


def both(*tests: Value) -> Value:
    rest, numbers = _flattened("and", tests)
    if not all(numbers):
        return FALSE
    return Value("and", *rest) if len(rest) > 1 else rest[0] if rest else TRUE


def either(*tests: Value) -> Value:
    return negate(both(*map(negate, tests)))


def _nonzero(amount: Value) -> Value:
    """The test that `amount > 0` stands for: of `len(x)`, it is `x`."""
    return amount.parts[0] if amount.label == "len" and amount.parts else amount


def less(left: Value, right: Value) -> Value:
    if left.number is not None and right.number is not None:
        return TRUE if left.number < right.number else FALSE
    if left.number == 0 and right.label in _AMOUNTS:
        return _nonzero(right)
    if right.number is not None and left.label in _AMOUNTS:
        return negate(less(number(right.number - 1), left))
    return Value("<", left, right)


def equal(left: Value, right: Value) -> Value:
    if left is right:
        return TRUE
    if left.number is not None and right.number is not None:
        return TRUE if left.number == right.number else FALSE
    for one, other in ((left, right), (right, left)):
        if one is TRUE:
            return other
        if one is FALSE or one is EMPTY:
            return negate(other)
        if one.number == 0 and other.label in _AMOUNTS:
            return negate(_nonzero(other))
        if one is NONE and other.label == "if" and other.parts[2] is NONE:
            return negate(other.parts[0])
    return Value("==", left, right)


def choose(test: Value, yes: Value, no: Value) -> Value:
    """`yes if test else no`. Nested choices that share an outcome become one, as with `and`."""
    if yes is no:
        return yes
    if test.number is not None:
        return yes if test.number else no
    if test.label == "not":
        test, yes, no = test.parts[0], no, yes
    if yes.label == "if" and same(yes.parts[0], test):
        yes = yes.parts[1]
    if no.label == "if" and same(no.parts[0], test):
        no = no.parts[2]
    for outer, inner, other in ((test, yes, no), (None, no, yes)):
        if inner.label == "if" and other in inner.parts[1:]:
            deeper, first, second = inner.parts
            deeper, kept = (deeper, first) if second is other else (negate(deeper), second)
            return choose(both(outer or negate(test), deeper), kept, other)
    if {yes, no} == {TRUE, FALSE}:
        return test if yes is TRUE else negate(test)
    return Value("if", test, yes, no)
