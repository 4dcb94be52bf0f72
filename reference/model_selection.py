"""Choosing the degree of a polynomial in one variable by its error on rows it has not seen."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._checks import Array, Indices
from ._rounding import first_least
from .polynomial import PolynomialRegression


def kfold_indices(n: int, k: int) -> list[Indices]:
    """Divide the row indices 0 to n - 1 into k folds, for k from 2 to n.

    Return a list of k integer arrays, each the rows that one fold holds out. Folds are contiguous
    and in order, with no shuffling. The first (n mod k) folds are one row longer than the rest.
    """
    n = check.integer("the number of rows", n, 2)
    return np.array_split(np.arange(n), check.integer("k", k, 2, n))


def cross_validate(x: ArrayLike, y: ArrayLike, degree: int, k: int) -> float:
    """The k-fold cross-validation error of a least-squares polynomial of this degree.

    x and y have shape (n,). For each fold of kfold_indices, fit on all the other rows and take the
    mean squared error on the fold. Return the mean of those k numbers, so that every fold counts
    equally whatever its length. You may use np.polyfit.

    Notes
    -----
    A fit with too few distinct points follows the rule of PolynomialRegression.
    """
    x, y = check.curve(x, y)
    errors = []
    for fold in kfold_indices(len(x), k):
        model = PolynomialRegression(degree).fit(np.delete(x, fold), np.delete(y, fold))
        errors.append(_mean_squared_error(model, x[fold], y[fold]))
    return float(np.mean(errors))


def select_degree(x: ArrayLike, y: ArrayLike, degrees: Iterable[int], k: int) -> int:
    """The member of degrees with the least cross_validate error.

    x and y have shape (n,). Return the degree itself, not its position in degrees.

    Notes
    -----
    Errors that differ only by rounding are tied, and the lowest tied degree wins. So points that
    lie exactly on a parabola select 2, not some higher degree that fits them as well.
    """
    x, y = check.curve(x, y)
    degrees = sorted(check.filled("degrees", check.integers("degrees", degrees)))
    errors = [cross_validate(x, y, degree, k) for degree in degrees]
    return degrees[first_least(errors, size=float(np.linalg.norm(y, np.inf)))]


def learning_curve(
    x: ArrayLike,
    y: ArrayLike,
    x_test: ArrayLike,
    y_test: ArrayLike,
    degree: int,
    sizes: Iterable[int],
) -> tuple[Array, Array]:
    """Training and test error of a least-squares polynomial as the training set grows.

    x and y have shape (n,); x_test and y_test have shape (t,). For each m in sizes, fit afresh on
    the first m training rows. Return (train_mse, test_mse), each of shape (len(sizes),): the mean
    squared error on those m rows, and on all t test rows. You may use np.polyfit.

    Notes
    -----
    Each size must be from 1 to n. A fit with too few distinct points follows the rule of
    PolynomialRegression.
    """
    x, y = check.curve(x, y)
    x_test, y_test = check.curve(x_test, y_test, "_test")
    train_mse, test_mse = [], []
    for m in check.integers("sizes", sizes, 1, len(x)):
        model = PolynomialRegression(degree).fit(x[:m], y[:m])
        train_mse.append(_mean_squared_error(model, x[:m], y[:m]))
        test_mse.append(_mean_squared_error(model, x_test, y_test))
    return np.array(train_mse), np.array(test_mse)


def bias_variance(
    predictions: ArrayLike, f_true: ArrayLike, noise_var: float
) -> tuple[float, float, float]:
    """Split the expected squared error into squared bias, variance and noise.

    predictions has shape (models, points) and f_true, the noiseless truth, (points,). At one point,
    the bias is the models' mean prediction minus the truth, and the variance is that of the models'
    predictions, dividing by the number of models. Return three numbers: the squared bias averaged
    over the points, the variance averaged over the points, and their sum plus noise_var.
    """
    predictions = check.filled("predictions", check.matrix("predictions", predictions))
    f_true = check.filled("f_true", check.vector("f_true", f_true, predictions.shape[1]))
    noise_var = check.non_negative("noise_var", noise_var)
    bias_squared = float(np.mean((predictions.mean(axis=0) - f_true) ** 2))
    variance = float(np.mean(predictions.var(axis=0)))
    return bias_squared, variance, bias_squared + variance + noise_var


def _mean_squared_error(model: PolynomialRegression, x: Array, y: Array) -> float:
    return float(np.mean((model.predict(x) - y) ** 2))
