import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Ridge

from reference.least_squares import fit_with_intercept
from reference.ridge import fit_ridge, fit_ridge_sgd, norms, ridge_cost, sgd_step


def test_norms_leave_out_the_intercept():
    assert norms([9, 3, 0, -4]) == (2, 7, 5)
    assert norms([9]) == (0, 0, 0)


def test_the_cost_halves_both_sums_and_spares_the_intercept():
    assert ridge_cost([1, 2], [[0], [1]], [0, 0], 3) == (1 + 9) / 2 + 3 * 4 / 2


def test_ridge_on_the_worked_table(table):
    assert_allclose(fit_ridge(*table, 1), [-65 / 278, 18 / 139], rtol=1e-14)


@pytest.mark.parametrize("lam", [1e10, 1e300])
def test_a_huge_penalty_leaves_the_mean(table, lam):
    assert_allclose(fit_ridge(*table, lam), [0.5, 0], atol=1e-8)


@pytest.mark.parametrize(("n", "d"), [(60, 3), (10, 30), (20, 400)])
@pytest.mark.parametrize("lam", [0.01, 50])
def test_ridge_agrees_with_scikit_learn(sample, n, d, lam):
    X, y = sample(n, d)
    peer = Ridge(lam, solver="svd").fit(X, y)
    assert_allclose(fit_ridge(X, y, lam), [peer.intercept_, *peer.coef_], rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("first_feature", [0, 30, 1e6])
def test_wide_ridge_stays_accurate_beside_one_large_feature(sample, first_feature):
    X, y = sample(8, 600)
    expected = fit_ridge(X, y, 0.1)
    expected[0] -= first_feature * expected[1]
    X[:, 0] += first_feature
    assert_allclose(fit_ridge(X, y, 0.1), expected, rtol=1e-7)


@pytest.mark.parametrize("n", [2, 60])
def test_no_penalty_is_least_squares(sample, n):
    X, y = sample(n)
    assert_allclose(fit_ridge(X, y, 0), fit_with_intercept(X, y))


def test_sgd_on_the_worked_table(table):
    first = sgd_step([0, 0], [8], 1, lam=1, alpha=0.01)
    assert_allclose(first, [0.01, 0.08])
    assert_allclose(sgd_step(first, [6], 0, lam=1, alpha=0.01), [0.0051, 0.0498])
    assert_allclose(fit_ridge_sgd(*table, 1, 0.01, 1), [0.009992173668, 0.087796859601], atol=1e-12)


@pytest.mark.parametrize(("n", "d"), [(1, 1), (7, 0), (13, 2), (211, 5), (50, 64), (30, 65)])
def test_an_epoch_is_one_step_per_row_in_order(sample, n, d):
    X, y = sample(n, d)
    b = np.zeros(d + 1)
    for i in 3 * list(range(n)):
        b = sgd_step(b, X[i], y[i], 0.5, 0.004)
    assert_allclose(fit_ridge_sgd(X, y, 0.5, 0.004, 3), b, rtol=1e-10)


def test_no_epochs_leave_zeros(table):
    assert_array_equal(fit_ridge_sgd(*table, 1, 0.01, 0), [0, 0])


def test_sgd_approaches_ridge_with_the_penalty_times_the_rows(sample):
    X, y = sample()
    b = fit_ridge_sgd(X, y, 0.5, 1e-4, 20_000)
    assert_allclose(b, fit_ridge(X, y, len(X) * 0.5), atol=5e-3)
    assert np.abs(b - fit_ridge(X, y, 0.5)).max() > 0.1
