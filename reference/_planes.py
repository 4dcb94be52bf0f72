"""Linear fits with a free intercept, kept in a form that predicts without cancellation."""

from dataclasses import dataclass

import numpy as np

from ._checks import Array
from ._distances import blocks
from ._factor import triangle_of
from ._solver import solve

# Normal equations whose scaled eigenvalues all exceed this lose at most about three digits.
WELL_CONDITIONED = 1e-3
# A row this much lighter than the heaviest that can tilt a plane is left out of it.
NEGLIGIBLE = 1e-24


@dataclass(frozen=True)
class Plane:
    """The function level + (x - origin) . slope."""

    origin: Array
    level: float
    slope: Array

    def __call__(self, X: Array) -> Array:
        return self.level + (X - self.origin) @ self.slope


def rebase(X: Array, X_new: Array) -> tuple[Array, Array]:
    """Measure both from the first row of X.

    A mean taken afterwards is accurate relative to the spread of the data, however far they lie
    from zero, and a constant column is exactly zero rather than rounding error.
    """
    return X - X[0], X_new - X[0]


def centred(values: Array) -> tuple[Array, Array]:
    """The rows less their mean, with the care of rebase, and that mean."""
    shifted = values - values[0]
    mean = np.full(len(values), 1 / len(values)) @ shifted
    shifted -= mean
    return shifted, values[0] + mean


def compressed(X: Array, y: Array) -> tuple[Array, Array]:
    """At most d + 1 rows on which any slope has the error it has on (X, y) with an intercept."""
    triangle = triangle_of(centred(np.column_stack([X, y]))[0])
    return triangle[:, :-1], triangle[:, -1]


def fit_plane(X: Array, y: Array, weights: Array | None = None) -> Plane:
    """The least-squares plane; of equally good ones, that with the shortest slope."""
    heaviest = 0 if weights is None else int(weights.argmax())
    origin, base = X[heaviest].copy(), y[heaviest]
    X, y = X - origin, y - base
    if weights is not None:
        # Rows at the origin fix only the level. Among the rest, the slope that a very light row
        # asks for would be lost in the rounding error of the heavy ones.
        kept = weights > NEGLIGIBLE * weights.max(where=X.any(axis=1), initial=0)
        X, y, weights = X[kept], y[kept], weights[kept]
    shares = np.full(len(X), 1 / len(X)) if weights is None else weights / weights.sum()
    mean_x, mean_y = shares @ X, shares @ y
    slope = solve(X - mean_x, y - mean_y, weights=weights)
    return Plane(origin, float(base + (mean_y - mean_x @ slope)), slope)


def local_planes(X: Array, y: Array, weights: Array, queries: Array) -> Array:
    """fit_plane(X, y, weights[i]) at queries[i], for every i.

    The well-conditioned fits are solved together, from their weighted covariances.
    """
    d = X.shape[1]
    heaviest = weights.argmax(axis=1)
    origins = np.column_stack([X[heaviest], y[heaviest]])
    moments = np.zeros((len(queries), d + 2, d + 2))
    for rows in blocks(len(X), len(queries) * (d + 2)):
        terms = np.ones((len(queries), d + 2, len(X[rows])))
        np.subtract(X[rows].T, origins[:, :d, None], out=terms[:, :d])
        np.subtract(y[rows], origins[:, d:], out=terms[:, d])
        moments += (terms * weights[:, None, rows]) @ terms.transpose(0, 2, 1)
    moments /= moments[:, -1:, -1:]
    means = moments[:, -1, :-1]
    covariance = moments[:, :d, :-1] - means[:, :d, None] * means[:, None]

    # Scaling by the uncentred moments makes the test see what the subtraction above cancelled.
    scale = np.sqrt(moments.diagonal(axis1=1, axis2=2)[:, :d])
    scale[scale < 1e-140] = np.inf
    scaled = covariance[:, :, :d] / scale[:, :, None] / scale[:, None]
    easy = (np.linalg.eigvalsh(scaled) > WELL_CONDITIONED).all(axis=1)
    scaled[~easy] = np.eye(d)
    slopes = np.linalg.solve(scaled, covariance[:, :, d:] / scale[:, :, None])[:, :, 0] / scale
    offsets = queries - origins[:, :d] - means[:, :d]
    predictions: Array = origins[:, d] + (means[:, d] + (offsets * slopes).sum(axis=1))
    for i in np.flatnonzero(~easy):
        predictions[i] = fit_plane(X, y, weights[i])(queries[i])
    return predictions
