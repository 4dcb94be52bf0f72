from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Lasso

from reference.least_squares import add_bias, fit_with_intercept
from reference.sparse import fit_best_subset, fit_lasso


@pytest.mark.parametrize(("n", "d"), [(60, 1), (60, 8), (20, 50), (300, 140)])
@pytest.mark.parametrize("lam", [2, 30])
def test_the_lasso_agrees_with_scikit_learn(sample, n, d, lam):
    X, y = sample(n, d)
    peer = Lasso(lam / n, tol=1e-13, max_iter=100_000).fit(X, y)
    b = fit_lasso(X, y, lam)
    assert_allclose(b, [peer.intercept_, *peer.coef_], atol=1e-7)
    assert_array_equal(b[1:] == 0, peer.coef_ == 0)


AWKWARD = {
    "correlated": lambda X: X[:, :1] + 1e-3 * X,
    "repeated": lambda X: np.hstack([X, X, -2 * X]),
    "constant": lambda X: np.hstack([X, 0 * X + 0.1]),
    "wide": lambda X: X[:4],
    "indicators": lambda X: np.hstack([X > 1, X <= 1])[:9].astype(float),
    "mixed units": lambda X: X * np.logspace(-4, 4, X.shape[1]),
    "powers": lambda X: X[:, :1] ** np.arange(1, 8),
}


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("lam", [1e-4, 0.3, 20])
def test_the_lasso_meets_its_optimality_conditions(sample, kind, lam):
    for _ in range(10):
        X, y = sample(40, 10)
        X = AWKWARD[kind](X)
        design, y = add_bias(X), y[: len(X)]
        b = fit_lasso(X, y, lam)
        pull, bound = design.T @ (y - design @ b), np.append(0, np.full(X.shape[1], lam))
        violation = np.where(b == 0, np.abs(pull) - bound, np.abs(pull - bound * np.sign(b)))
        assert (violation < 1e-9 * np.linalg.norm(design, axis=0) + 1e-12).all()


@pytest.mark.parametrize("fit", [fit_lasso, fit_best_subset])
def test_the_penalty_spans_least_squares_to_the_mean(sample, fit):
    X, y = sample()
    assert_allclose(fit(X, y, 0), fit_with_intercept(X, y))
    assert_allclose(fit(X, y, 1e9), [y.mean(), 0, 0, 0])
    assert_allclose(fit(X[:, :0], y, 1), [y.mean()])


@pytest.mark.parametrize("lam", [0.2, 3, 40])
@pytest.mark.parametrize("n", [4, 40])
def test_no_subset_costs_less_than_the_best(sample, lam, n):
    X, y = sample(n, 6)
    design = add_bias(X)

    def cost(b):
        return np.sum((design @ b - y) ** 2) / 2 + lam * np.count_nonzero(b[1:])

    masks = [np.array([1, *mask]) for mask in product([0, 1], repeat=6)]
    least = min(cost(mask * (np.linalg.pinv(design * mask) @ y)) for mask in masks)
    assert cost(fit_best_subset(X, y, lam)) == pytest.approx(least)


@pytest.mark.parametrize("lam", [0, 0.01])
def test_tied_subsets_give_the_smallest_and_earliest(rng, lam):
    a, b = rng.normal(size=(2, 30))
    found = fit_best_subset(np.column_stack([b, a, 3 * a, a + b]), 1 + 2 * a, lam)
    assert_allclose(found, [1, 0, 2, 0, 0])
