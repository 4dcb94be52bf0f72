"""Turns the usual ways of comparing two values, such as `np.allclose`, into a case's keys."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

EXACT = 1e-10
"""The `rtol` for `==`. It forgives rounding, which a right answer may do in another order."""
_SCALARS = ("int", "float", "complex", "bool")
_PRINTED_DIGITS = 1e-8


@dataclass(frozen=True)
class Closeness:
    """How a test compares two values."""

    kind: Literal["equal", "printed", "typed", "numbers", "arrays"] = "equal"
    """As `==`, by its text, as AUTOTEST does, as two numbers, or element by element."""
    rtol: float = 0.0
    atol: float = 0.0


def _elementwise(rtol: float = 0.0, atol: float = 0.0) -> Closeness:
    return Closeness("arrays", rtol, atol)


def _to_decimals(decimal: float) -> Closeness:
    return Closeness("arrays", atol=1.5 * 10**-decimal)


def _to_places(places: float) -> Closeness:
    return Closeness("numbers", atol=0.5 * 10**-places)


_FUNCTIONS: dict[str, tuple[dict[str, float], Callable[..., Closeness]]] = {
    "numpy.isclose": ({"rtol": 1e-5, "atol": 1e-8}, _elementwise),
    "numpy.allclose": ({"rtol": 1e-5, "atol": 1e-8}, _elementwise),
    "numpy.array_equal": ({}, _elementwise),
    "numpy.testing.assert_allclose": ({"rtol": 1e-7, "atol": 0}, _elementwise),
    "numpy.testing.assert_array_equal": ({}, _elementwise),
    "numpy.testing.assert_almost_equal": ({"decimal": 7}, _to_decimals),
    "numpy.testing.assert_array_almost_equal": ({"decimal": 6}, _to_decimals),
    "math.isclose": ({"rel_tol": 1e-9, "abs_tol": 0}, partial(Closeness, "numbers")),
    "numgrade.testing.assert_equal": ({}, Closeness),
    "numgrade.testing.assert_equals": ({}, Closeness),
    "numgrade.testing.assert_almost_equal": ({"places": 7}, _to_places),
}
"""Each function's options in order, with their defaults, and what it accepts given those."""


def closeness_of(
    node: ast.expr, origin: Callable[[ast.expr], str]
) -> tuple[ast.expr, ast.expr, Closeness] | None:
    """The two sides of a comparison, and how close they must be. `origin` names a function."""
    match node:
        case ast.Compare(left, [ast.Eq()], [right]):
            return left, right, Closeness()
        case ast.Compare(
            ast.Call(function, [ast.BinOp(left, ast.Sub(), right)]),
            [ast.Lt()],
            [ast.Constant(float(most))],
        ) if origin(function) in ("abs", "numpy.abs"):
            return left, right, Closeness("numbers", atol=most)
        case ast.Call(ast.Attribute(inner, "all"), [], []) | ast.Call(
            ast.Name("all") | ast.Attribute(ast.Name("np"), "all"), [inner], []
        ):
            found = closeness_of(inner, origin)
            if found and found[2].kind in ("equal", "arrays"):
                return found[0], found[1], Closeness("arrays", found[2].rtol, found[2].atol)
        case ast.Call(function, [left, right, *more], keywords) if origin(function) in _FUNCTIONS:
            defaults, make = _FUNCTIONS[origin(function)]
            stated = dict(zip(defaults, more, strict=False)) | {k.arg: k.value for k in keywords}
            values: dict[Any, Any] = {key: getattr(it, "value", None) for key, it in stated.items()}
            if len(more) <= len(defaults) and all(
                key in defaults and type(value) in (int, float) for key, value in values.items()
            ):
                return left, right, make(*(defaults | values).values())
    return None


def keys_for(
    closeness: Closeness, kind: str, value: Any, stated: list[Any]
) -> dict[str, Any] | None:
    """The keys under which a case accepts what the test did, or None if there are none.

    `value` is the solution's, `kind` is the name of its type, and `stated` holds the test's if any.
    """
    kind = kind.rstrip("0123456789_").removeprefix("u")  # NumPy's uint8 is an int
    if closeness.kind in ("numbers", "arrays"):
        return _numeric_keys(closeness, kind, value, stated[0])
    if kind == "ndarray" and closeness.kind != "equal" and 1 < value.size <= 1000:
        digits = {"atol": _PRINTED_DIGITS} if value.dtype.kind == "f" else {}
        return {"returns": "array", **digits} if value.dtype.kind in "biuf" else None
    if kind in ("list", "tuple", "set") or (kind == "bool" and closeness.kind != "equal"):
        return {"returns": kind}
    if kind in ("int", "float") and closeness.kind == "typed":
        return {"returns": kind} if kind == "int" else None
    if kind in ("int", "float", "complex") and closeness.kind == "printed":
        return {"returns": "number"}
    # A case forgives the capital of a single letter, and a hash takes 12 for "12".
    if kind == "str" and (
        len(value) == 1 or (closeness.kind == "printed" and not stated and value[:1].isdigit())
    ):
        return None
    return {} if kind in (*_SCALARS, "str", "dict") else None


def _numeric_keys(
    closeness: Closeness, kind: str, value: Any, stated: Any
) -> dict[str, Any] | None:
    if kind not in (*_SCALARS, *(("ndarray", "list") if closeness.kind == "arrays" else ())):
        return None
    try:
        ours, theirs = np.asarray(value, complex), np.asarray(stated, complex)
    except (TypeError, ValueError, OverflowError):
        return None
    allowed = closeness.atol + closeness.rtol * np.abs(theirs)
    if ours.shape != theirs.shape or (ours.ndim and ours.size < 2):
        return None
    # A case measures from the solution's value, so that must lie at the middle of the test's range.
    if not np.all(np.abs(ours - theirs) <= 0.01 * allowed) or (kind == "int" and allowed >= 1):
        return None
    keys: dict[str, Any] = {"rtol": closeness.rtol, "atol": closeness.atol} if allowed.any() else {}
    return keys | ({"same_shape": False} if closeness.kind == "arrays" and not ours.ndim else {})
