"""The formulas as printed: explicit inverses, np.matrix and column vectors."""

import numpy as np


def poly_basis(X, degree):
    n, d = X.shape
    Z = np.ones((n, d * degree + 1))
    for p in range(1, degree + 1):
        Z[:, 1 + (p - 1) * d : 1 + p * d] = np.power(X, p)
    return np.asmatrix(Z)


def lagrange_basis(x, nodes):
    # Column j of the inverse holds the coefficients of the polynomial that picks out node j.
    return np.vander(x, len(nodes)) @ np.linalg.inv(np.vander(nodes))


def rbf_basis(X, centers, sigma):
    squared = (X**2).sum(axis=1)[:, None] + (centers**2).sum(axis=1) - 2 * X @ centers.T
    return np.exp(-squared / (2 * sigma**2))


class PolynomialRegression:
    def __init__(self, degree):
        self.degree = degree
        self.coef_ = None

    def fit(self, X, y):
        Z = np.asmatrix(poly_basis(X, self.degree))
        self.coef_ = np.linalg.pinv(Z.T * Z) * Z.T * y.reshape(-1, 1)
        return self

    def predict(self, X):
        return np.asmatrix(poly_basis(X, self.degree)) * self.coef_
