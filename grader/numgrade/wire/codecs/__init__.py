"""Other libraries' values as records of plain data.

A codec's `encode` turns a library's object into a record, and the record's `revive` turns it back.
Only those two import the library, so the grader compares records without it. A record checks its
fields when it is made, because they may come from a student's process.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from numgrade.wire.codecs import figures, frames, scalars, sparse, structured, symbolic, tensors
from numgrade.wire.codecs.record import Record

RECORDS: dict[str, type[Record]] = {
    "column": frames.Column,
    "frame": frames.Frame,
    "drawing": figures.Drawing,
    "scalar": scalars.Scalar,
    "sparse": sparse.Sparse,
    "structured": structured.Structured,
    "symbolic": symbolic.Symbolic,
    "symbolic matrix": symbolic.SymbolicMatrix,
    "tensor": tensors.Tensor,
}
"""By the tag that each has on the wire and in stored suites."""

_ENCODERS: dict[str, Callable[[Any], Any]] = {
    "datetime": scalars.encode,
    "fractions": scalars.encode,
    "jax": tensors.encode_jax,
    "jaxlib": tensors.encode_jax,
    "matplotlib": figures.encode,
    "pandas": frames.encode,
    "scipy": sparse.encode,
    "seaborn": figures.encode_grid,
    "sympy": symbolic.encode,
    "torch": tensors.encode_torch,
}


def encode(value: object) -> Any:
    """A record or other plain data for a library's object.

    None if no codec knows it, and NotImplemented if one knows that it cannot be sent.
    """
    encoder = _encoder(type(value))  # type: ignore[arg-type]
    return encoder(value) if encoder else None


@lru_cache(maxsize=256)
def _encoder(kind: type) -> Callable[[Any], Any] | None:
    packages = (str(base.__module__).partition(".")[0] for base in kind.__mro__)
    return next((_ENCODERS[name] for name in packages if name in _ENCODERS), None)
