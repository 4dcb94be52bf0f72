"""`returns`: the types that a question can insist on."""

from collections.abc import Callable
from typing import Any

import numpy as np

from numgrade.judge.difference import Difference, Path, other
from numgrade.judge.show import describe
from numgrade.records.suite import Rule
from numgrade.wire.codecs.frames import Frame
from numgrade.wire.codecs.scalars import Scalar
from numgrade.wire.codecs.sparse import Sparse
from numgrade.wire.codecs.symbolic import Symbolic, SymbolicMatrix
from numgrade.wire.codecs.tensors import Tensor


def _record(kind: type, name: str) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, kind) and value.kind == name  # type: ignore[attr-defined]


def _of(*kinds: type) -> Callable[[Any], bool]:
    return lambda value: type(value) in kinds


KINDS: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "array": ("a NumPy array", _of(np.ndarray)),
    "sparse": ("a sparse matrix", _of(Sparse)),
    "tensor": ("a tensor", _of(Tensor)),
    "DataFrame": ("a DataFrame", _record(Frame, "DataFrame")),
    "Series": ("a Series", _record(Frame, "Series")),
    "sympy": ("a SymPy expression", _of(Symbolic, SymbolicMatrix)),
    "Fraction": ("a Fraction", _record(Scalar, "Fraction")),
    "number": ("a single number", _of(int, float, complex, np.float32, np.float16)),
    "float": ("a float", _of(float, np.float32, np.float16)),
    "int": ("an int", _of(int)),
    "bool": ("a bool", _of(bool)),
    "list": ("a list", _of(list)),
    "tuple": ("a tuple", _of(tuple)),
    "set": ("a set", _of(set, frozenset)),
}
"""By the word in the YAML: what it is called in a sentence, and whether a value is one."""


def is_kind(value: Any, returns: str) -> bool:
    return KINDS[returns][1](value)


def wrong_kind(got: Any, expected: Any, rule: Rule, path: Path) -> Difference | None:
    """Where the reference has the type that the rule insists on, and the answer has not."""
    insisted = rule.returns and is_kind(expected, rule.returns)
    if insisted and (wanted := _shortfall(got, expected, rule.returns)):
        message = f"is {describe(got)}; expected {wanted}."
        return other(path, f"The result should be {wanted}.", message)
    return None


def _shortfall(got: Any, expected: Any, returns: str) -> str:
    if not (is_kind(got, returns) or (returns == "Fraction" and type(got) is int)):
        return KINDS[returns][0]
    if returns == "tensor" and got.dtype != expected.dtype:
        return f"a tensor of dtype {expected.dtype}"
    if returns == "tensor" and expected.requires_grad and not got.requires_grad:
        return "a tensor that gradients can flow through"
    if returns == "sympy" and _holds_float(got) and not _holds_float(expected):
        return "an exact SymPy expression, with no floats in it"
    if returns == "sparse" and len(got.values) > 10 * len(expected.values) + 1000:
        return "a sparse matrix that does not store its zeros"
    return ""


def _holds_float(value: Any) -> bool:
    if isinstance(value, SymbolicMatrix):
        return any(map(_holds_float, value.entries.flat))
    return not isinstance(value, Symbolic) or any(node[0] == "float" for node in value.nodes)
