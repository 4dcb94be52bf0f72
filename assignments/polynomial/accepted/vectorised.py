"""Broadcasting, SciPy's distances and lstsq."""

import numpy as np
from scipy.spatial.distance import cdist


def poly_basis(X, degree):
    powers = X[:, None, :] ** np.arange(1, degree + 1)[:, None]
    return np.column_stack([np.ones(len(X)), powers.reshape(len(X), degree * X.shape[1])])


def lagrange_basis(x, nodes):
    own = np.eye(len(nodes), dtype=bool)
    numerators = np.where(own, 1, x[:, None, None] - nodes).prod(axis=2)
    return numerators / np.where(own, 1, nodes[:, None] - nodes).prod(axis=1)


def rbf_basis(X, centers, sigma):
    return np.exp(-cdist(X, centers, "sqeuclidean") / (2 * sigma**2))


class PolynomialRegression:
    def __init__(self, degree):
        self.degree = degree

    def fit(self, X, y):
        self.coef_ = np.linalg.lstsq(poly_basis(X, self.degree), y, rcond=None)[0]
        return self

    def predict(self, X):
        return poly_basis(X, self.degree) @ self.coef_
