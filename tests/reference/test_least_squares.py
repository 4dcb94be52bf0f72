import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from sklearn.linear_model import LinearRegression

from reference.least_squares import (
    add_bias,
    fit_least_squares,
    fit_weighted,
    fit_with_intercept,
    gaussian_regression,
    gradient,
    squared_error,
)


def test_the_ones_go_in_front():
    assert_array_equal(add_bias([[0.1], [0.2], [0.5]]), [[1, 0.1], [1, 0.2], [1, 0.5]])


def test_the_error_is_half_a_sum():
    assert squared_error([1, 2], [[1, 0], [1, 1], [1, 2]], [0, 3, 8]) == 5


def test_the_gradient_is_the_slope_of_the_error(sample, rng):
    (X, y), w = sample(), rng.normal(size=3)
    assert_allclose(gradient(w, X, y), approx_fprime(w, squared_error, 1e-7, X, y), rtol=1e-5)


@pytest.mark.parametrize(("n", "d"), [(5, 4), (60, 1), (200, 10), (300, 70)])
def test_fits_agree_with_statsmodels_and_scikit_learn(sample, rng, n, d):
    X, y = sample(n, d)
    weights = rng.uniform(0.1, 3, n)
    peer = LinearRegression().fit(X, y)
    assert_allclose(fit_least_squares(X, y), sm.OLS(y, X).fit().params, rtol=1e-9)
    assert_allclose(fit_weighted(X, y, weights), sm.WLS(y, X, weights).fit().params, rtol=1e-9)
    assert_allclose(fit_with_intercept(X, y), [peer.intercept_, *peer.coef_], rtol=1e-9)
    assert_allclose(gaussian_regression(X, y, X[:4] + 1), peer.predict(X[:4] + 1), rtol=1e-9)


def test_a_whole_weight_counts_like_that_many_copies_of_the_row(sample, rng):
    (X, y), copies = sample(), rng.integers(0, 4, 60)
    X[copies == 0] = 1e200
    expected = fit_least_squares(X.repeat(copies, axis=0), y.repeat(copies))
    assert_allclose(fit_weighted(X, y, copies), expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("n", "d", "rank"), [(1, 3, 1), (4, 9, 4), (6, 9, 3), (40, 6, 4), (9, 200, 9), (9, 200, 5)]
)
@pytest.mark.parametrize("seed", range(5))
def test_singular_and_wide_systems_give_the_shortest_solution(rng, n, d, rank, seed):
    X = rng.normal(size=(n, rank)) @ rng.normal(size=(rank, d)) * 10 ** rng.uniform(-1, 1, d)
    y = rng.normal(size=n)
    assert_allclose(fit_least_squares(X, y), np.linalg.pinv(X, 1e-11) @ y, rtol=1e-8, atol=1e-11)


def test_dependent_columns_in_very_different_units_each_share_fairly(rng):
    time, group = 1e12 * rng.normal(size=50), rng.integers(0, 2, 50)
    y = rng.normal(size=50)
    slope, first, second = fit_least_squares(np.column_stack([time, group, 1 - group]), y)
    ones = (first + second) / 3
    found = fit_with_intercept(np.column_stack([time, group, time, 1 - group]), y)
    assert_allclose(found, [ones, slope / 2, first - ones, slope / 2, second - ones], rtol=1e-11)


def test_a_tiny_column_is_not_mistaken_for_a_dependent_one(sample):
    X, y = sample()
    units = np.array([1e-30, 1, 1e30])
    assert_allclose(fit_least_squares(X * units, y) * units, fit_least_squares(X, y), rtol=1e-12)


def test_columns_of_zeros_get_zero():
    assert_allclose(fit_least_squares([[0, 1], [0, 2]], [2, 4]), [0, 2], rtol=1e-15)
    assert_array_equal(fit_least_squares(np.zeros((3, 2)), [1, 2, 3]), [0, 0])


def test_with_no_features_the_intercept_is_the_mean():
    assert_allclose(fit_with_intercept(np.empty((3, 0)), [1, 2, 6]), [3])


def test_a_constant_feature_does_not_move_the_gaussian_prediction(sample):
    X, y = sample(d=1)
    found = gaussian_regression(np.column_stack([X, np.full(60, 0.1)]), y, [[2, 50]])
    assert_allclose(found, gaussian_regression(X, y, [[2]]))
