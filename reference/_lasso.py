"""The bookkeeping that makes coordinate descent on the lasso end, and end exactly.

Once the signs of the coefficients are fixed the cost is quadratic, so its minimum can be solved
for. Each round lowers the cost and lands on such a minimum; hence no pattern of signs comes twice.
"""

from collections.abc import Iterator

import numpy as np

from ._checks import Array, Indices
from ._factor import ROUNDING, by_cholesky
from ._planes import centred

# Features that may enter in one round. Most of a larger batch would have to be removed again.
BATCH = 16


class Lasso:
    """The centred problem, seen through X^T X and X^T y."""

    def __init__(self, X: Array, y: Array, lam: float) -> None:
        self._X, self._mean_x = centred(X)
        y, self._mean_y = centred(y)
        self._lam = lam
        self.xy: Array = y @ self._X
        n, d = X.shape
        # A wide X^T X is large and mostly unused, so its rows are computed when first needed.
        self._rows = dict(enumerate(self._X.T @ self._X)) if d <= min(n, 128) else {}
        squares = [self._rows[j][j] for j in self._rows] or np.einsum("ij,ij->j", self._X, self._X)
        self._lengths = np.sqrt(squares)
        self._y_length = float(np.sqrt(y @ y))
        if not np.isfinite(self._lengths.sum() * self._y_length):
            raise ValueError("the squares of X or y overflow; rescale the data")

    def gram(self, j: int) -> Array:
        """Row j of X^T X."""
        if j not in self._rows:
            self._rows[j] = self._X[:, j] @ self._X
        return np.asarray(self._rows[j])

    def features_to_update(self, w: Array) -> Iterator[list[int]]:
        """Yield the unused features that most want to enter, as w changes, until there are none."""
        seen = set()
        while (signs := np.sign(w).astype(np.int8).tobytes()) not in seen:
            seen.add(signs)
            used = np.flatnonzero(w)
            excess = np.abs(self.xy - w[used] @ self._gram_rows(used)) - self._lam
            noise = 16 * ROUNDING * (self._y_length + np.abs(w) @ self._lengths) * self._lengths
            wanted = np.flatnonzero((excess > noise) & (w == 0) & (self._lengths > 0))
            if len(wanted) == 0:
                return
            order = np.argsort(-excess[wanted] / self._lengths[wanted], kind="stable")
            yield wanted[order[:BATCH]].tolist()

    def solve_with_signs_of(self, w: Array) -> None:
        """Move w, in place, to the least cost it can reach with no coefficient changing sign."""
        while len(used := np.flatnonzero(w)):
            lengths, signs = self._lengths[used], np.sign(w[used])
            gram = self._gram_rows(used)[:, used]
            descent = (self.xy[used] - gram @ w[used] - self._lam * signs) / lengths
            step, limit = _newton(gram / lengths / lengths[:, None], descent, signs / lengths)
            step /= lengths
            shrinking = np.flatnonzero(step * signs < 0)
            to_zero = -w[used[shrinking]] / step[shrinking]
            if not (to_zero <= limit).any():
                w[used] += step
                return
            w[used] += to_zero.min() * step
            w[used[shrinking[to_zero.argmin()]]] = 0

    def with_intercept(self, w: Array) -> Array:
        return np.append(self._mean_y - self._mean_x @ w, w)

    def _gram_rows(self, features: Indices) -> Array:
        rows = [self.gram(j) for j in features.tolist()]
        return np.array(rows).reshape(len(rows), len(self.xy))


def _newton(gram: Array, descent: Array, penalty_slope: Array) -> tuple[Array, float]:
    """A direction in which the cost does not rise, and how many times it may be taken."""
    if factor := by_cholesky(gram):
        return factor[0] @ (descent @ factor[0]), 1.0
    values, vectors = np.linalg.eigh(gram)
    if values[0] > 16 * ROUNDING * len(gram):
        return vectors @ (descent @ vectors / values), 1.0
    # Dependent features: this direction leaves the fit alone, so follow it until one drops out.
    flat = vectors[:, 0]
    return (-flat if flat @ penalty_slope > 0 else flat), np.inf
