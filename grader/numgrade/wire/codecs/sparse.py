"""Sparse matrices, by their stored entries. Nothing here makes a dense copy."""

import math
from typing import Any

import numpy as np

from numgrade.wire.codecs.record import Record, is_numeric, require

_CLASSES = {
    f"{layout}_{kind}"
    for layout in ("bsr", "coo", "csc", "csr", "dia", "dok", "lil")
    for kind in ("array", "matrix")
}


class Sparse(Record, frozen=True):
    kind: str
    """SciPy's class, or "torch"."""
    shape: tuple[int, ...]
    positions: Any
    """Of the entries, counted along the rows. Entries in one position add up."""
    values: Any

    def __post_init__(self) -> None:
        shape, positions = self.shape, self.positions
        require(self.kind in _CLASSES or self.kind == "torch", "a sparse class")
        require(type(shape) is tuple and 0 < len(shape) <= 8, "a shape")
        require(all(type(n) is int and n >= 0 for n in shape) and self.size < 2**63, "a shape")
        require(is_numeric(positions) and positions.dtype == np.int64, "sparse")
        require(is_numeric(self.values) and self.values.ndim == 1, "sparse")
        require(positions.shape == self.values.shape, "sparse")
        require(not positions.size or 0 <= positions.min() <= positions.max() < self.size, "sparse")

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def library(self) -> str:
        return "torch" if self.kind == "torch" else "scipy.sparse"

    def revive(self) -> Any:
        coordinates = np.unravel_index(self.positions, [size or 1 for size in self.shape])
        if self.kind == "torch":
            import torch

            return torch.sparse_coo_tensor(
                np.array(coordinates), self.values, self.shape, check_invariants=True
            )
        from scipy import sparse

        if max(self.shape) < 2**31:  # some of SciPy's solvers take no wider indices
            coordinates = tuple(axis.astype(np.int32) for axis in coordinates)
        layout, _, kind = self.kind.partition("_")
        made = getattr(sparse, f"coo_{kind}")((self.values, coordinates), shape=self.shape)
        return made.asformat(layout)


def from_coordinates(kind: str, shape: Any, coordinates: Any, values: Any) -> Sparse:
    shape = tuple(map(int, shape))
    positions = np.ravel_multi_index(tuple(coordinates), [size or 1 for size in shape])
    # Sorting the indices in place, as many of SciPy's methods do, is then no change of an input.
    order = np.argsort(positions, kind="stable")
    return Sparse(kind, shape, positions[order].astype(np.int64), values[order])


def encode(value: Any) -> Sparse | None:
    if not hasattr(value, "tocoo"):
        return None
    entries = value.tocoo()
    coordinates = getattr(entries, "coords", None) or (entries.row, entries.col)
    kind = next(k.__name__ for k in type(value).__mro__ if k.__name__ in _CLASSES)
    return from_coordinates(kind, entries.shape, coordinates, entries.data)
