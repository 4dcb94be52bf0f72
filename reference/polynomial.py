"""Curves from a linear method: expand the features in a basis, then use least squares."""

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._checks import Array
from ._rounding import Rescaling, fifty_digits
from ._solver import Design, solve


def poly_basis(X: ArrayLike, degree: int) -> Array:
    """Expand each feature into its powers, with no cross terms.

    X has shape (n, d). Return shape (n, d * degree + 1): a column of ones, then every feature to
    the power 1, then every feature to the power 2, and so on up to degree. Degree 0 is valid and
    gives only the ones.

    Notes
    -----
    Integers become floats first, so their powers do not wrap around.
    """
    X, degree = check.matrix("X", X), check.integer("degree", degree)
    powers = [X**power for power in range(1, degree + 1)]
    return np.column_stack([np.ones(len(X), X.dtype), *powers])


def lagrange_basis(x: ArrayLike, nodes: ArrayLike) -> Array:
    """Evaluate the Lagrange polynomials of the nodes at x.

    x has shape (n,) and nodes (m,), all different. Return shape (n, m). Column j is the polynomial
    of degree m - 1 that is 1 at node j and 0 at every other node.

    Notes
    -----
    The ones and zeros at the nodes are exact. Repeated nodes are refused.
    """
    x, nodes = check.vector("x", x), check.distinct("nodes", nodes)
    basis = np.ones((len(nodes), len(x)))
    for j, node in enumerate(nodes):
        for other in np.delete(nodes, j):
            basis[j] *= (x - other) / (node - other)
    return basis.T


def rbf_basis(X: ArrayLike, centers: ArrayLike, sigma: float) -> Array:
    """One Gaussian bump per centre c: exp(-||x - c||^2 / (2 sigma^2)).

    X has shape (n, d), centers (m, d), and sigma is positive. Return shape (n, m).

    Notes
    -----
    Beyond about 38 sigma from a centre the value underflows to 0.
    """
    X, sigma = check.matrix("X", X), check.width("sigma", sigma)
    centers = check.matrix("centers", centers, X.shape[1])
    basis = np.empty((len(X), len(centers)))
    for j, center in enumerate(centers):
        basis[:, j] = np.exp(-((X - center) ** 2).sum(axis=1) / (2 * sigma**2))
    return basis


class PolynomialRegression:
    """Least squares on the columns of poly_basis.

    After fit, the attribute coef_ holds the d * degree + 1 coefficients in poly_basis order.
    A second fit replaces the first, and two models share nothing.

    Notes
    -----
    Powers of features such as calendar years are nearly dependent, so the fit is made on features
    rescaled to about [-1, 1], and coef_ is converted back. With too few distinct points, the best
    fit with the shortest coefficients in the rescaled features is used.
    """

    def __init__(self, degree: int) -> None:
        """Remember the degree: the highest power, 0 or more."""
        self.degree = check.integer("degree", degree)

    def fit(self, X: ArrayLike, y: ArrayLike) -> "PolynomialRegression":
        """Set coef_ from X of shape (n, d) and y of shape (n,). Return self."""
        X, y = check.data(X, y)
        self._features = X.shape[1]
        with fifty_digits():
            self._rescale = Rescaling(X)
            A = Design(poly_basis(self._rescale(X), self.degree))
            self._w = solve(A.T @ A, A.T @ y)
            self.coef_ = self._rescale.coefficients_of_x(self._w, self.degree)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """The fitted polynomial at each row of X, which has shape (m, d). Return shape (m,)."""
        check.fitted(self, "coef_")
        X = check.matrix("X", X, self._features)
        with fifty_digits():
            return np.asarray(poly_basis(self._rescale(X), self.degree) @ self._w, float)
