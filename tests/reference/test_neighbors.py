import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.neighbors import KNeighborsRegressor
from statsmodels.nonparametric.kernel_regression import KernelReg

from reference.neighbors import knn_predict, locally_linear, nadaraya_watson, weighted_knn_predict

KERNELS = [nadaraya_watson, locally_linear]
# The last is large enough for the k-d tree.
SEARCHES = [(6, 2, 9), (60, 3, 20), (3001, 9, 40), (5000, 2, 400)]


def test_kernels_on_the_worked_table(table):
    assert_allclose(nadaraya_watson(*table, [4, 7, 12], 1), [0.408921, 0.553721, 1], atol=1e-6)
    assert_allclose(
        locally_linear(*table, [4, 7, 12], 1), [0.408682, 0.602132, 1.000091], atol=1e-6
    )


@pytest.mark.parametrize(("n", "d", "m"), SEARCHES)
@pytest.mark.parametrize("k", [1, 6])
def test_neighbours_agree_with_scikit_learn(sample, n, d, m, k):
    (X, y), (X_new, _) = sample(n, d), sample(m, d)
    for predict, weights in [(knn_predict, "uniform"), (weighted_knn_predict, "distance")]:
        peer = KNeighborsRegressor(k, weights=weights).fit(X, y)
        assert_allclose(predict(X, y, X_new, k), peer.predict(X_new), rtol=1e-10)


@pytest.mark.parametrize(("n", "d", "m"), SEARCHES)
@pytest.mark.parametrize("offset", [0, 1e12])
def test_the_earlier_row_wins_a_tie(rng, n, d, m, offset):
    X, X_new, y = rng.integers(0, 4, (n, d)), rng.integers(0, 4, (m, d)), rng.normal(size=n)
    order = [np.argsort(((X - query) ** 2).sum(axis=1), kind="stable") for query in X_new]
    expected = y[np.array(order)[:, :3]].mean(axis=1)
    assert_allclose(knn_predict(X + offset, y, X_new + offset, 3), expected)


def test_close_rows_are_ranked_correctly_beside_a_remote_one(rng):
    X, y = np.append(rng.permutation(300) * 1e-6, 1e9), rng.normal(size=301)
    assert_array_equal(knn_predict(X, y, X + 1e-7, 1), y)


def test_thousands_of_repeated_rows_give_way_to_the_first(rng):
    x, y = np.arange(20_000) % 2, rng.normal(size=20_000)
    expected = [y[[0, 2, 4]].mean(), y[:3].mean(), y[[1, 3, 5]].mean()]
    assert_allclose(knn_predict(x, y, [0, 0.5, 1], 3), expected)


@pytest.mark.parametrize("unit", [1e-250, 1e250])
def test_neighbours_do_not_depend_on_the_unit(sample, unit):
    (X, y), (X_new, _) = sample(), sample()
    expected = weighted_knn_predict(X, y, X_new, 4)
    assert_allclose(weighted_knn_predict(X * unit, y, X_new * unit, 4), expected)


@pytest.mark.parametrize("k", [1, 2, 5])
@pytest.mark.parametrize("tree_pairs", [0, 100], ids=["k-d tree", "every row"])
def test_a_query_on_rows_gets_the_mean_of_all_of_them(monkeypatch, k, tree_pairs):
    monkeypatch.setattr("reference._distances.TREE_PAIRS", tree_pairs)
    X, y = [[0, 1], [0, 2], [-0.0, 1], [0, 1], [5, 1]], [1, 100, 2, 6, 0]
    assert_array_equal(weighted_knn_predict(X, y, [[0, 1], [5, 1], [0, 2]], k), [3, 0, 100])


@pytest.mark.parametrize(("predict", "kind"), list(zip(KERNELS, ["lc", "ll"], strict=True)))
@pytest.mark.parametrize(("n", "d"), [(60, 1), (200, 3), (20_000, 2)])
def test_kernels_agree_with_statsmodels(sample, predict, kind, n, d):
    (X, y), (X_new, _) = sample(n, d), sample(8, d)
    expected = KernelReg(y, X, "c" * d, reg_type=kind, bw=[0.9] * d, rng=0).fit(X_new)[0]
    assert_allclose(predict(X, y, X_new, 0.9), expected, rtol=1e-9)


@pytest.mark.parametrize("predict", KERNELS)
@pytest.mark.parametrize("distance", [1e4, 1e20, 1e140])
def test_a_far_query_gets_the_nearest_row(predict, distance):
    assert_allclose(predict([1, 3, 0, 2], [5, 7, 4, 9], [-distance, distance], 1), [4, 7])


@pytest.mark.parametrize("predict", KERNELS)
def test_a_vanishing_bandwidth_gets_the_nearest_row(predict):
    assert_allclose(predict([0, 1e5, 2e5], [4, 5, 9], [1.2e5, 1.5e5], 1e-150), [5, 7])


@pytest.mark.parametrize("bandwidth", [0.3, 1, 100])
def test_locally_linear_reproduces_a_plane_even_outside_the_data(rng, bandwidth):
    X, X_new = rng.normal(size=(80, 2)), 2 * rng.normal(size=(40, 2))
    found = locally_linear(X, 3 + X @ [2, -1], X_new, bandwidth)
    assert_allclose(found, 3 + X_new @ [2, -1], atol=1e-8)


def test_locally_linear_copes_with_weights_of_wildly_different_sizes(rng):
    for bandwidth in np.geomspace(0.03, 1, 200):
        X, y = rng.integers(0, 2, (9, 8)), rng.normal(size=9)
        X_new = X[:3] + rng.integers(-1, 2, (3, 8))
        assert np.abs(locally_linear(X, y, X_new, bandwidth)).max() < 1000


@pytest.mark.parametrize(("bandwidth", "expected"), [(0.5, 1 - 1 - 1), (0.2, 1 - 1)])
def test_a_row_sets_a_slope_until_it_has_1e_24_of_the_weight_of_the_second(bandwidth, expected):
    found = locally_linear([[0, 0], [1, 0], [0, 3]], [1, 3, 7], [[-0.5, -0.5]], bandwidth)
    assert_allclose(found, [expected], atol=1e-12)


def test_locally_linear_is_flat_across_a_line_of_rows():
    X, y = [[0, 0], [1, 1], [2, 2], [3, 3]], [0, 2, 4, 6]
    assert_allclose(locally_linear(X, y, [[1, 1], [2, 0], [0, 3]], 2), [2, 2, 3])


@pytest.mark.parametrize("predict", [knn_predict, weighted_knn_predict, *KERNELS])
def test_memory_does_not_grow_with_queries_times_rows(sample, predict):
    (X, y), (X_new, _) = sample(10_000, 2), sample(150, 2)
    tracemalloc.start()
    try:
        predict(X, y, X_new, 3)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8 * len(X) * len(X_new) / 2
