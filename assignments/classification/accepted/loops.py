"""Loops and lists, without NumPy."""

import math
import numbers


def score(b, x):
    return b[0] + sum(b[j + 1] * x[j] for j in range(len(x)))


def eliminate(rows):
    """Solve a positive definite system whose last column is the right-hand side."""
    for i in range(len(rows)):
        rows[i] = [value / rows[i][i] for value in rows[i]]
        for k in range(len(rows)):
            if k != i:
                rows[k] = [a - rows[k][i] * p for a, p in zip(rows[k], rows[i], strict=True)]
    return [row[-1] for row in rows]


def fit_classifier(X, labels):
    size = len(X[0]) + 1
    table = [[1.0, *X[i], labels[i]] for i in range(len(X))]
    rows = [[sum(r[j] * r[k] for r in table) for k in range(size + 1)] for j in range(size)]
    return eliminate(rows)


def classify(b, X):
    return [1 if score(b, x) >= 0.5 else 0 for x in X]


def accuracy(labels, predicted):
    right = 0
    for i in range(len(labels)):
        if labels[i] == predicted[i]:
            right += 1
    return right / len(labels)


def sigmoid(z):
    if isinstance(z, numbers.Real):
        return 1 / (1 + math.exp(-z))
    return [sigmoid(part) for part in z]


def fit_logistic(X, labels, alpha, epochs):
    b = [0.0] * (len(X[0]) + 1)
    for _ in range(epochs):
        errors = [sigmoid(score(b, X[i])) - labels[i] for i in range(len(X))]
        for i, error in enumerate(errors):
            for j, value in enumerate([1.0, *X[i]]):
                b[j] -= alpha * error * value
    return b
