"""From regression to classification. Labels are 0 and 1."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks as check
from ._checks import Array
from .least_squares import add_bias, fit_with_intercept


def fit_classifier(X: ArrayLike, labels: ArrayLike) -> Array:
    """Fit the labels by least squares with an intercept, as if they were ordinary numbers.

    X has shape (n, d), with no column of ones; labels has shape (n,) and holds 0 and 1. Return b of
    shape (d + 1,), intercept first.

    Notes
    -----
    Among equally good fits the shortest b is returned.
    """
    X, labels = check.labelled(X, labels)
    return fit_with_intercept(X, labels)


def classify(b: ArrayLike, X: ArrayLike) -> NDArray[np.int64]:
    """Label each row 1 if its score b[0] + b[1] x_1 + ... + b[d] x_d is at least 0.5, else 0.

    b has shape (d + 1,), intercept first, and X has shape (n, d). Return shape (n,).

    Notes
    -----
    The score is compared as computed, with no tolerance.
    """
    design = add_bias(X)
    scores = design @ check.vector("b", b, design.shape[1])
    return (scores >= 0.5).astype(np.int64)


def accuracy(labels: ArrayLike, predicted: ArrayLike) -> float:
    """The fraction of positions, from 0 to 1, at which labels and predicted are equal.

    Both have shape (n,). Return one number.
    """
    labels = check.filled("labels", check.vector("labels", labels))
    predicted = check.vector("predicted", predicted, len(labels))
    return float(np.mean(labels == predicted))


def sigmoid(z: ArrayLike) -> Array:
    """1 / (1 + exp(-z)) for each element of z.

    z is a number, a vector or a matrix. The result has its shape.

    Notes
    -----
    Large and infinite z give 0 or 1 without a warning.
    """
    z = check.floats("z", z, infinite=True)
    with np.errstate(over="ignore"):
        probability: Array = 1 / (1 + np.exp(-z))
    return probability


def fit_logistic(X: ArrayLike, labels: ArrayLike, alpha: float, epochs: int) -> Array:
    """Fit logistic regression by full-batch gradient descent.

    The model gives label 1 the probability sigmoid(b[0] + b[1] x_1 + ... + b[d] x_d). The cost is
    the negative log-likelihood of the labels, summed over the rows, not averaged. Start from zeros;
    each epoch subtracts alpha times the gradient of the cost, once. With epochs = 0, b is zeros.

    X has shape (n, d), with no column of ones; labels has shape (n,) and holds 0 and 1. Return b of
    shape (d + 1,), intercept first.

    Notes
    -----
    Exactly epochs steps are taken. On separable data there is no minimum, and b keeps growing.
    """
    X, labels = check.labelled(X, labels)
    alpha = check.non_negative("alpha", alpha)
    design = add_bias(X)
    b = np.zeros(design.shape[1])
    for _ in range(check.integer("epochs", epochs)):
        b = b - alpha * (design.T @ (sigmoid(design @ b) - labels))
    return check.converged(b)
