"""Loops and lists, without NumPy."""

import math


def predict(b, x):
    return b[0] + sum(b[j + 1] * x[j] for j in range(len(x)))


def eliminate(rows):
    """Solve a positive definite system whose last column is the right-hand side."""
    for i in range(len(rows)):
        rows[i] = [value / rows[i][i] for value in rows[i]]
        for k in range(len(rows)):
            if k != i:
                rows[k] = [a - rows[k][i] * p for a, p in zip(rows[k], rows[i], strict=True)]
    return [row[-1] for row in rows]


def norms(b):
    count, total, squares = 0, 0.0, 0.0
    for slope in b[1:]:
        if slope != 0:
            count += 1
        total += abs(slope)
        squares += slope * slope
    return [count, total, math.sqrt(squares)]


def ridge_cost(b, X, y, lam):
    cost = 0.0
    for i in range(len(y)):
        cost += (y[i] - predict(b, X[i])) ** 2 / 2
    for slope in b[1:]:
        cost += lam * slope**2 / 2
    return cost


def fit_ridge(X, y, lam):
    size = len(X[0]) + 1
    table = [[1.0, *X[i], y[i]] for i in range(len(y))]
    rows = [[sum(r[j] * r[k] for r in table) for k in range(size + 1)] for j in range(size)]
    for j in range(1, size):
        rows[j][j] += lam
    return eliminate(rows)


def sgd_step(b, x, y, lam, alpha):
    error = predict(b, x) - y
    new = [b[0] - alpha * error]
    for j in range(len(x)):
        new.append((1 - alpha * lam) * b[j + 1] - alpha * error * x[j])
    return new


def fit_ridge_sgd(X, y, lam, alpha, epochs):
    b = [0.0] * (len(X[0]) + 1)
    for _ in range(epochs):
        for i in range(len(y)):
            b = sgd_step(b, X[i], y[i], lam, alpha)
    return b
