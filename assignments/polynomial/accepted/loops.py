"""Loops and lists, with Gaussian elimination on the normal equations."""

import math


def poly_basis(X, degree):
    basis = []
    for row in X:
        expanded = [1.0]
        for power in range(1, degree + 1):
            for value in row:
                expanded.append(float(value) ** power)
        basis.append(expanded)
    return basis


def lagrange_basis(x, nodes):
    basis = []
    for value in x:
        row = []
        for j in range(len(nodes)):
            product = 1.0
            for k in range(len(nodes)):
                if k != j:
                    product *= (value - nodes[k]) / (nodes[j] - nodes[k])
            row.append(product)
        basis.append(row)
    return basis


def rbf_basis(X, centers, sigma):
    return [[math.exp(-0.5 * (math.dist(row, c) / sigma) ** 2) for c in centers] for row in X]


def dot(a, b):
    return sum(p * q for p, q in zip(a, b, strict=True))


def solve(A, b):
    """Gauss-Jordan elimination. A is positive definite, so it needs no pivoting."""
    rows = [[*row, value] for row, value in zip(A, b, strict=True)]
    for i in range(len(rows)):
        rows[i] = [value / rows[i][i] for value in rows[i]]
        for j in range(len(rows)):
            if j != i:
                rows[j] = [p - rows[j][i] * q for p, q in zip(rows[j], rows[i], strict=True)]
    return [row[-1] for row in rows]


class PolynomialRegression:
    def __init__(self, degree):
        self.degree = degree

    def fit(self, X, y):
        columns = list(zip(*poly_basis(X, self.degree), strict=True))
        gram = [[dot(a, b) for b in columns] for a in columns]
        self.coef_ = solve(gram, [dot(a, y) for a in columns])

    def predict(self, X):
        return [dot(row, self.coef_) for row in poly_basis(X, self.degree)]
