"""Loops and lists. Of rows at the same distance, the later one is the nearer."""

import math


def nearest(X, y, query, k):
    ranked = sorted((math.dist(X[i], query), -i, y[i]) for i in range(len(X)))
    return [(distance, target) for distance, _, target in ranked[:k]]


def knn_predict(X, y, X_new, k):
    return [sum(target for _, target in nearest(X, y, query, k)) / k for query in X_new]


def weighted_knn_predict(X, y, X_new, k):
    predictions = []
    for query in X_new:
        neighbours = nearest(X, y, query, k)
        coinciding = [target for distance, target in neighbours if distance == 0]
        if coinciding:
            predictions.append(sum(coinciding) / len(coinciding))
        else:
            total = sum(target / distance for distance, target in neighbours)
            predictions.append(total / sum(1 / distance for distance, _ in neighbours))
    return predictions


def weight(row, query, bandwidth):
    return math.exp(-0.5 * (math.dist(row, query) / bandwidth) ** 2)


def nadaraya_watson(X, y, X_new, bandwidth):
    predictions = []
    for query in X_new:
        top = bottom = 0.0
        for row, target in zip(X, y, strict=True):
            w = weight(row, query, bandwidth)
            top += w * target
            bottom += w
        predictions.append(top / bottom)
    return predictions


def locally_linear(X, y, X_new, bandwidth):
    size = len(X[0]) + 1
    predictions = []
    for query in X_new:
        # Measured from the query, the prediction is the intercept. It goes last, so that
        # elimination alone finds it.
        system = [[0.0] * (size + 1) for _ in range(size)]
        for row, target in zip(X, y, strict=True):
            w = weight(row, query, bandwidth)
            terms = [*(row - query).tolist(), 1.0, float(target)]
            for i in range(size):
                for j in range(size + 1):
                    system[i][j] += w * terms[i] * terms[j]
        for i in range(size):
            for below in system[i + 1 :]:
                factor = below[i] / system[i][i]
                for j in range(size + 1):
                    below[j] -= factor * system[i][j]
        predictions.append(system[-1][-1] / system[-1][-2])
    return predictions
