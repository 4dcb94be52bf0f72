"""SymPy expressions, as a list of operations. No text is ever parsed or evaluated."""

import builtins
import re
from typing import Any

import numpy as np

from numgrade.wire.codecs.record import Record, objects, require

MAX_NODES = 10_000
_MAX_BITS = 10_000
_ASSUMPTIONS = (
    *("real", "positive", "negative", "nonnegative", "nonpositive", "nonzero"),
    *("integer", "even", "odd", "imaginary"),
)
_NOT_IN_A_NAME = re.compile(r"[^\w\\{}^']")
Node = tuple[Any, ...]


class Symbolic(Record, frozen=True):
    nodes: tuple[Node, ...]
    """Each is one of these, and the last is the whole expression:

    ("symbol", name, *assumptions), ("ratio", p, q), ("float", mantissa, exponent, bits),
    ("constant", name), ("function", name, *arguments) for one that is not defined, and
    ("apply", name, *arguments) for one of SymPy's classes. Arguments are earlier nodes' numbers.
    """
    text: str
    """Only for showing."""

    def __post_init__(self) -> None:
        nodes = self.nodes
        require(type(nodes) is tuple and 0 < len(nodes) <= MAX_NODES, "an expression")
        require(type(self.text) is str and all(type(n) is tuple for n in nodes), "an expression")
        require(sum(map(len, nodes)) <= 8 * MAX_NODES, "an expression")
        require(all(map(_is_node, nodes, range(len(nodes)))), "an expression")

    def library(self) -> str:
        return "sympy"

    def revive(self) -> Any:
        import sympy

        made: list[Any] = []
        for tag, first, *rest in self.nodes:
            if tag == "symbol":
                made.append(sympy.Symbol(first, **dict.fromkeys(rest, True)))
            elif tag == "ratio":
                made.append(sympy.Rational(first, rest[0]))
            elif tag == "float":
                made.append(sympy.Float(first * sympy.Integer(2) ** rest[0], precision=rest[1]))
            elif tag == "constant":
                made.append(getattr(sympy.S, first))
                require(isinstance(made[-1], sympy.Basic), "one of SymPy's constants")
            else:
                head = sympy.Function(first) if tag == "function" else _class(first)
                made.append(head(*(made[number] for number in rest)))
        return made[-1]


def _class(name: str) -> Any:
    import sympy

    found = sympy.Tuple if name in ("ExprCondPair", "TupleArg") else getattr(sympy, name, None)
    require(isinstance(found, type) and issubclass(found, sympy.Basic), f"SymPy's: {name}")
    return found


def _is_node(node: Node, number: int) -> bool:
    match node:
        case ("ratio", int(), int(q)):
            return q > 0
        case ("float", int(), int(exponent), int(bits)):
            return abs(exponent) <= 10 * _MAX_BITS and 0 < bits <= _MAX_BITS
        case ("symbol", str(name), *assumed):
            return name == _name(name) and all(word in _ASSUMPTIONS for word in assumed)
        case ("constant" | "function" | "apply" as tag, str(name), *arguments):
            return name == _name(name, tag == "function") and all(
                type(argument) is int and 0 <= argument < number for argument in arguments
            )
    return False


def _name(text: str, called: bool = False) -> str:
    """An instructor's `lambdify` runs names as code, so they hold nothing that could be."""
    if text in ("+", "-", "+-"):  # the direction of a limit
        return text
    name = _NOT_IN_A_NAME.sub("_", text)[:80] or "_"
    return f"{name}_" if called and hasattr(builtins, name) else name


def encode(value: Any) -> Any:
    import sympy

    if isinstance(value, sympy.MatrixBase):
        return SymbolicMatrix(objects(list(value)).reshape(value.shape))
    if isinstance(value, sympy.NDimArray):
        return np.array(value.tolist(), dtype=object)
    if isinstance(value, sympy.FiniteSet) or value is sympy.S.EmptySet:
        return set(value.args)
    if isinstance(value, sympy.Tuple):
        return tuple(value)
    if not isinstance(value, sympy.Basic):
        return None
    numbers: dict[Any, int] = {}
    nodes: list[Node] = []

    def add(part: Any) -> int:
        # By type too, since SymPy holds 2 and 2.0 to be equal in some versions.
        if (key := (type(part), part)) not in numbers:
            nodes.append(_node(part, add))
            numbers[key] = len(nodes) - 1
            require(len(nodes) <= MAX_NODES, "of a size that can be compared")
        return numbers[key]

    try:
        add(value)
        return Symbolic(tuple(nodes), str(value)[:2000])
    except (ValueError, RecursionError):
        return NotImplemented


def _node(part: Any, add: Any) -> Node:
    import sympy
    from sympy.core.function import AppliedUndef

    name = type(part).__name__
    if isinstance(part, sympy.Symbol):
        assumed = (word for word in _ASSUMPTIONS if part.assumptions0.get(word))
        return ("symbol", _name(part.name), *assumed)
    if isinstance(part, sympy.Rational):
        require(max(abs(part.p), part.q).bit_length() <= _MAX_BITS, "of a size that can be sent")
        return ("ratio", int(part.p), int(part.q))
    if isinstance(part, sympy.Float):
        sign, mantissa, exponent, _ = part._mpf_
        return ("float", int(-mantissa if sign else mantissa), int(exponent), part._prec)
    require(isinstance(part, sympy.Basic), "an expression")
    if isinstance(part, AppliedUndef):
        return ("function", _name(name, called=True), *map(add, part.args))
    if part.args:
        return ("apply", name, *map(add, part.args))
    if name == "Str":  # the name of a MatrixSymbol
        return ("symbol", _name(part.name))
    return ("constant", {"BooleanTrue": "true", "BooleanFalse": "false"}.get(name, name))


class SymbolicMatrix(Record, frozen=True):
    entries: Any

    def __post_init__(self) -> None:
        require(type(self.entries) is np.ndarray and self.entries.ndim == 2, "a matrix")

    def library(self) -> str:
        return "sympy"

    def revive(self) -> Any:
        import sympy

        # SymPy would parse an entry that is text.
        require(all(type(entry) is Symbolic for entry in self.entries.flat), "a matrix")
        return sympy.Matrix(*self.entries.shape, [entry.revive() for entry in self.entries.flat])
