import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import rbf_kernel

from reference.polynomial import PolynomialRegression, lagrange_basis, poly_basis, rbf_basis


def test_the_basis_holds_rising_powers():
    expected = [[1, 0.2, 0.04], [1, -0.5, 0.25], [1, 1, 1], [1, 4, 16]]
    assert_allclose(poly_basis([[0.2], [-0.5], [1], [4]], 2), expected, rtol=1e-15)


def test_columns_are_grouped_by_power():
    assert_array_equal(poly_basis([[2, 3]], 3), [[1, 2, 3, 4, 9, 8, 27]])


def test_degree_zero_fits_the_mean():
    assert_array_equal(poly_basis([[2, 3], [4, 5]], 0), [[1], [1]])
    assert_allclose(PolynomialRegression(0).fit([1, 2, 3], [1, 2, 6]).predict([9]), [3])


def test_powers_of_integers_do_not_wrap_around():
    assert poly_basis(np.array([[100]]), 10)[0, -1] == 1e20


def test_the_lagrange_basis_is_the_identity_at_its_nodes(rng):
    nodes = rng.normal(size=7)
    assert_array_equal(lagrange_basis(nodes, nodes), np.eye(7))


def test_the_lagrange_basis_reproduces_a_polynomial_between_its_nodes(rng):
    nodes, x, cubic = np.array([3, -1, 0, 2]), rng.normal(size=9), np.poly1d([2, 0, -1, 5])
    assert_allclose(lagrange_basis(x, nodes) @ cubic(nodes), cubic(x))


@pytest.mark.parametrize(("n", "m"), [(30, 4), (4, 30), (400, 300)])
def test_bumps_agree_with_scikit_learn(rng, n, m):
    X, centers = rng.normal(size=(n, 3)), rng.normal(size=(m, 3))
    assert_allclose(rbf_basis(X, centers, 2), rbf_kernel(X, centers, gamma=1 / 8), rtol=1e-12)


def test_a_narrow_bump_in_many_dimensions_is_one_at_its_centre(rng):
    X = 1000 * rng.normal(size=(100, 30))
    assert_array_equal(rbf_basis(X, X, 1e-3), np.eye(100))


@pytest.mark.parametrize("n", [2, 70_000])
@pytest.mark.parametrize("other", [0, 1e12 + 2])
def test_bumps_far_from_the_origin_keep_their_shape(n, other):
    found = rbf_basis(np.full(n, 1e12 + 1), [1e12, other], 1)
    assert_allclose(found[:, 0], np.exp(-0.5), rtol=1e-14)


@pytest.mark.parametrize("degree", [1, 2, 4])
def test_coefficients_are_least_squares_in_basis_order(sample, degree):
    X, y = sample()
    model = PolynomialRegression(degree).fit(X, y)
    assert_allclose(model.coef_, np.linalg.pinv(poly_basis(X, degree)) @ y, rtol=1e-8)
    assert_allclose(model.predict(X + 1), poly_basis(X + 1, degree) @ model.coef_)


@pytest.mark.parametrize(("n", "degree"), [(1, 0), (2, 1), (6, 5), (16, 15), (1, 3), (4, 9)])
def test_a_high_enough_degree_passes_through_every_point(rng, n, degree):
    x, y = 2000 + np.arange(n), rng.normal(size=n)
    assert_allclose(PolynomialRegression(degree).fit(x, y).predict(x), y, rtol=1e-12)


@pytest.mark.parametrize("degree", [50, 80, 150])
def test_a_degree_beyond_the_reach_of_floats_still_fits_well(rng, degree):
    x, y = rng.uniform(-1, 1, 200), rng.normal(size=200)
    low, high = (PolynomialRegression(d).fit(x, y).predict(x) - y for d in (20, degree))
    assert high @ high < low @ low


def test_a_constant_feature_gets_no_coefficients():
    X = np.column_stack([np.arange(5), np.full(5, 1e40)])
    coef = PolynomialRegression(2).fit(X, 3 + X[:, 0] ** 2).coef_
    assert_allclose(coef, [3, 0, 0, 1, 0], atol=1e-14)


def test_a_second_fit_replaces_the_first():
    model = PolynomialRegression(1).fit([[0, 1], [1, 0], [1, 1]], [5, 6, 7]).fit([0, 1], [1, 3])
    assert_allclose(model.coef_, [1, 2])
