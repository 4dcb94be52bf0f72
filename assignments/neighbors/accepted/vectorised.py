"""A k-d tree, which settles ties in its own way, and all the local fits in one solve."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.special import softmax


def neighbours(X, X_new, k):
    return KDTree(X).query(X_new, k=np.arange(1, k + 1))


def knn_predict(X, y, X_new, k):
    return y[neighbours(X, X_new, k)[1]].mean(axis=1)


def weighted_knn_predict(X, y, X_new, k):
    distances, rows = neighbours(X, X_new, k)
    zero = distances == 0
    weights = np.where(zero.any(axis=1, keepdims=True), zero, 1 / np.where(zero, 1, distances))
    return np.average(y[rows], axis=1, weights=weights)


def shares(X, X_new, bandwidth):
    return softmax(-cdist(X_new, X, "sqeuclidean") / (2 * bandwidth**2), axis=1)


def nadaraya_watson(X, y, X_new, bandwidth):
    return shares(X, X_new, bandwidth) @ y


def locally_linear(X, y, X_new, bandwidth):
    weights = shares(X, X_new, bandwidth)
    centred = X - (weights @ X)[:, None]
    covariance = np.einsum("qn,qni,qnj->qij", weights, centred, centred)
    with_y = np.einsum("qn,qni,n->qi", weights, centred, y)
    slopes = np.linalg.solve(covariance, with_y[:, :, None])[:, :, 0]
    return weights @ y + ((X_new - weights @ X) * slopes).sum(axis=1)
