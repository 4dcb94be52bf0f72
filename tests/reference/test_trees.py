import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.tree import DecisionTreeRegressor

from reference.trees import RegressionTree, best_split


def split_by_trying_all(X, y, min_leaf):
    errors = {}
    for feature, column in enumerate(X.T):
        values = np.unique(column)
        for threshold in (values[:-1] + values[1:]) / 2:
            sides = y[column <= threshold], y[column > threshold]
            if min(map(len, sides)) >= min_leaf:
                errors[feature, threshold] = round(sum(len(s) * s.var() for s in sides), 9)
    return min(errors, key=errors.get, default=None)


@pytest.mark.parametrize("min_leaf", [1, 2, 4])
def test_the_split_is_the_first_best_of_all_allowed(rng, min_leaf):
    for _ in range(60):
        n = rng.integers(1, 14)
        X, y = rng.integers(0, 5, (n, 3)), rng.integers(0, 3, n) / 10
        assert best_split(X, y, min_leaf) == split_by_trying_all(X, y, min_leaf)


def test_equal_rows_cannot_be_split():
    assert best_split([[1, 2], [1, 2]], [0, 1]) is None


def test_the_lower_feature_wins_when_two_give_one_partition(rng):
    for _ in range(20):
        x, y = rng.normal(size=(2, 500))
        assert best_split(np.column_stack([x, -x]), y)[0] == 0


@pytest.mark.parametrize(("offset", "unit"), [(1e12, 1), (0, 1e200), (0, 1e-200)])
def test_the_split_does_not_depend_on_the_scale_of_y(sample, offset, unit):
    X, y = sample()
    assert best_split(X, offset + unit * y) == best_split(X, y)


@pytest.mark.parametrize("low", [1.0, np.nextafter(1, 2), 1.7e308, 5e-324])
def test_neighbouring_floats_are_separated(low):
    x = [low, np.nextafter(low, np.inf)]
    assert_array_equal(RegressionTree(1).fit(x, [0, 1]).predict(x), [0, 1])


def test_a_row_on_the_threshold_goes_left():
    assert_array_equal(RegressionTree(1).fit([0, 2], [5, 7]).predict([1, 1.001]), [5, 7])


def test_depth_zero_is_the_mean(table):
    assert_array_equal(RegressionTree(0).fit(*table).predict([0, 99]), [0.5, 0.5])


@pytest.mark.parametrize(("depth", "min_leaf"), [(1, 1), (3, 1), (5, 8), (30, 5)])
def test_trees_agree_with_scikit_learn(sample, depth, min_leaf):
    X, y = sample(300)
    X = X.astype(np.float32)  # which scikit-learn would round it to
    peer = DecisionTreeRegressor(max_depth=depth, min_samples_leaf=min_leaf, random_state=0)
    assert_allclose(RegressionTree(depth, min_leaf).fit(X, y).predict(X), peer.fit(X, y).predict(X))


def test_linear_leaves_recover_two_lines():
    x = np.arange(10)
    tree = RegressionTree(1, leaf="linear").fit(x, np.where(x < 5, 2 * x, 100 - x))
    assert_allclose(tree.predict([-1, 2.5, 20]), [-2, 5, 80])


def test_a_linear_leaf_with_too_few_rows_takes_the_shortest_slope():
    tree = RegressionTree(0, leaf="linear")
    assert_allclose(tree.fit([[3, 4]], [7]).predict([[0, 0]]), [7])
    assert_allclose(tree.fit([[0, 0], [1, 1]], [5, 7]).predict([[1, 0], [2, 2]]), [6, 9])


def test_a_tree_may_be_deeper_than_the_call_stack():
    x = np.arange(sys.getrecursionlimit() + 50)
    assert_array_equal(RegressionTree(len(x)).fit(x, x % 2).predict(x), x % 2)
