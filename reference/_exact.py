"""Arithmetic with about twice the digits of float64, built from float64 alone.

A Pair stands for the unrounded sum of its two arrays. np.longdouble would be simpler, but on
several platforms it is only float64.
"""

import math

import numpy as np

from ._checks import Array

Pair = tuple[Array, Array]

# Two slices of this many bits multiply exactly, and MOST_TERMS such products still add exactly.
SLICE_BITS = 20
MOST_TERMS = 2 ** (53 - 2 * SLICE_BITS)


def two_sum(a: Array, b: Array) -> Pair:
    """a + b rounded, and what the rounding lost (Knuth)."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def two_product(a: Array, b: Array) -> Pair:
    """a * b rounded, and what the rounding lost (Dekker)."""
    product = a * b
    (a1, a2), (b1, b2) = _halves(a), _halves(b)
    return product, (((a1 * b1 - product) + a1 * b2) + a2 * b1) + a2 * b2


def add(a: Pair, b: Pair) -> Pair:
    total, lost = two_sum(a[0], b[0])
    return two_sum(total, lost + (a[1] + b[1]))


def multiply(a: Pair, b: Pair) -> Pair:
    product, lost = two_product(a[0], b[0])
    return product, lost + (a[0] * b[1] + a[1] * b[0])


def slices(a: Array, depth: int, bound: float = 1.0) -> list[Array]:
    """Arrays that sum to a exactly: depth slices of SLICE_BITS each, then the remainder.

    bound is a power of two that no entry exceeds. All entries of a slice lie on one grid.
    """
    parts = []
    for level in range(1, depth + 1):
        # Adding a large number pushes every bit below the grid off the end of the float.
        large = bound * 1.5 * 2.0 ** (52 - SLICE_BITS * level)
        part = a + large
        part -= large
        parts.append(part)
        a = a - part
    return [*parts, a]


def add_product(start: Pair, matrix: list[Array], vector: Pair) -> Pair:
    """start + matrix @ vector, for a matrix given as slices (Ozaki's scheme).

    Products of leading slices are exact in whatever order BLAS adds them. Only the small remaining
    products are rounded, so each slice is worth SLICE_BITS more bits.
    """
    total, small = start
    bound = math.ldexp(1, math.frexp(np.abs(vector[0]).max())[1])
    *pieces, tail = slices(vector[0], len(matrix) - 1, bound)
    for part in matrix:
        small = small + part @ (tail + vector[1])
        for piece in pieces:
            total, lost = two_sum(total, part @ piece)
            small += lost
        if pieces:
            tail = tail + pieces.pop()
    return two_sum(total, small)


def _halves(a: Array) -> Pair:
    """a rounded to 26 bits, and the rest. Working on the bit pattern cannot overflow."""
    high = ((a.view(np.int64) + 2**26) & -(2**27)).view(np.float64)
    return high, a - high
