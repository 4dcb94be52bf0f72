"""Loops and lists, without NumPy."""


def dot(a, b):
    return sum(a[j] * b[j] for j in range(len(a)))


def eliminate(rows):
    """Solve a positive definite system whose last column is the right-hand side."""
    for i in range(len(rows)):
        rows[i] = [value / rows[i][i] for value in rows[i]]
        for k in range(len(rows)):
            if k != i:
                rows[k] = [a - rows[k][i] * p for a, p in zip(rows[k], rows[i], strict=True)]
    return [row[-1] for row in rows]


def weighted_fit(X, y, weights):
    d = len(X[0])
    rows = [[0.0] * (d + 1) for _ in range(d)]
    for i in range(len(X)):
        for j in range(d):
            for k, value in enumerate([*X[i], y[i]]):
                rows[j][k] += weights[i] * X[i][j] * value
    return eliminate(rows)


def add_bias(X):
    return [[1.0, *row] for row in X]


def squared_error(w, X, y):
    total = 0.0
    for i in range(len(X)):
        total += (dot(w, X[i]) - y[i]) ** 2
    return total / 2


def gradient(w, X, y):
    result = [0.0] * len(w)
    for i in range(len(X)):
        error = dot(w, X[i]) - y[i]
        for j in range(len(w)):
            result[j] += error * X[i][j]
    return result


def fit_least_squares(X, y):
    return weighted_fit(X, y, [1.0] * len(y))


def fit_with_intercept(X, y):
    return fit_least_squares(add_bias(X), y)


def fit_weighted(X, y, weights):
    return weighted_fit(X, y, weights)


def gaussian_regression(X, y, X_new):
    n, d = len(X), len(X[0])
    joint = [[*X[i], y[i]] for i in range(n)]
    mean = [sum(row[j] for row in joint) / n for j in range(d + 1)]

    def covariance(j, k):
        return sum((row[j] - mean[j]) * (row[k] - mean[k]) for row in joint) / n

    slopes = eliminate([[covariance(j, k) for k in range(d + 1)] for j in range(d)])
    return [mean[d] + dot(slopes, [x[j] - mean[j] for j in range(d)]) for x in X_new]
