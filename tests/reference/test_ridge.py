import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Ridge

from reference.ridge import fit_ridge, fit_ridge_sgd, norms, ridge_cost, sgd_step

from .oracle import digits, exact_basis, exact_solution, rational


def test_norms_leave_out_the_intercept():
    assert norms([9, 3, 0, -4]) == (2, 7, 5)
    assert norms([9]) == (0, 0, 0)


def test_the_cost_halves_both_sums_and_spares_the_intercept():
    assert ridge_cost([1, 2], [[0], [1]], [0, 0], 3) == (1 + 9) / 2 + 3 * 4 / 2


def test_ridge_on_the_worked_table(table):
    assert_allclose(fit_ridge(*table, 1), [-65 / 278, 18 / 139], rtol=1e-14)


@pytest.mark.parametrize("lam", [1e10, 1e300])
def test_a_huge_penalty_leaves_the_mean(table, lam):
    b = fit_ridge(*table, lam)
    assert_allclose(b, [0.5, 0], atol=1e-8)
    assert digits(b, exact_solution(exact_basis(table[0]), table[1], penalty=[0, lam])) >= 13


@pytest.mark.parametrize(("n", "d"), [(60, 3), (10, 30), (20, 400)])
@pytest.mark.parametrize("lam", [0.01, 50])
def test_ridge_agrees_with_scikit_learn(sample, n, d, lam):
    X, y = sample(n, d)
    peer = Ridge(lam, solver="svd").fit(X, y)
    assert_allclose(fit_ridge(X, y, lam), [peer.intercept_, *peer.coef_], rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("first_feature", [0, 30, 1e6])
def test_wide_ridge_stays_accurate_beside_one_large_feature(sample, first_feature):
    X, y = sample(8, 600)
    X[:, 0] += first_feature
    # The dual form, exactly: the slopes are C^T a, where (C C^T + lam I) a = y - mean(y).
    A, target = rational(X), rational(y)
    C = A - A.mean(axis=0)
    kernel = C @ C.T + rational(0.1 * np.eye(8))
    slopes = C.T @ exact_solution(kernel, target - target.mean())
    expected = np.array([target.mean() - A.mean(axis=0) @ slopes, *slopes], float)
    assert_allclose(fit_ridge(X, y, 0.1), expected, rtol=1e-13)


@pytest.mark.parametrize("n", [2, 60])
def test_no_penalty_is_least_squares(sample, n):
    X, y = sample(n)
    assert_allclose(fit_ridge(X, y, 0), np.linalg.pinv(np.column_stack([np.ones(n), X])) @ y)


def test_sgd_on_the_worked_table(table):
    first = sgd_step([0, 0], [8], 1, lam=1, alpha=0.01)
    assert_allclose(first, [0.01, 0.08])
    assert_allclose(sgd_step(first, [6], 0, lam=1, alpha=0.01), [0.0051, 0.0498])
    assert_allclose(fit_ridge_sgd(*table, 1, 0.01, 1), [0.009992173668, 0.087796859601], atol=1e-12)


@pytest.mark.parametrize(("n", "d"), [(1, 1), (7, 0), (13, 2), (30, 65)])
def test_an_epoch_is_one_gradient_step_per_row_in_order(sample, n, d):
    X, y = sample(n, d)
    A, b = np.column_stack([np.ones(n), X]), np.zeros(d + 1)
    for i in 3 * list(range(n)):
        b -= 0.004 * ((A[i] @ b - y[i]) * A[i] + 0.5 * np.append(0, b[1:]))
    assert_allclose(fit_ridge_sgd(X, y, 0.5, 0.004, 3), b, rtol=1e-10)


def test_no_epochs_leave_zeros(table):
    assert_array_equal(fit_ridge_sgd(*table, 1, 0.01, 0), [0, 0])


def test_sgd_approaches_ridge_with_the_penalty_times_the_rows(sample):
    X, y = sample(10, 2)
    b = fit_ridge_sgd(X, y, 2, 2e-3, 1000)
    whole, once = (Ridge(lam).fit(X, y) for lam in (len(X) * 2, 2))
    assert_allclose(b, [whole.intercept_, *whole.coef_], atol=2e-2)
    assert np.abs(b - [once.intercept_, *once.coef_]).max() > 0.1
