import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score

from reference.model_selection import (
    bias_variance,
    cross_validate,
    kfold_indices,
    learning_curve,
    select_degree,
)


@pytest.mark.parametrize(("n", "k"), [(2, 2), (10, 3), (11, 4), (12, 4), (7, 7)])
def test_folds_are_those_of_scikit_learn(n, k):
    expected = [held_out.tolist() for _, held_out in KFold(k).split(range(n))]
    assert [fold.tolist() for fold in kfold_indices(n, k)] == expected


def test_leave_one_out_errors_of_the_worked_table(table):
    found = [cross_validate(*table, degree, 6) for degree in range(4)]
    assert_allclose(found, [0.36, 0.181615, 0.305966, 1.407672], atol=1e-6)


def test_unequal_folds_count_equally_as_in_scikit_learn(sample):
    X, y = sample(23, 1)
    scoring = "neg_mean_squared_error"
    peer = cross_val_score(LinearRegression(), X ** [1, 2, 3], y, cv=5, scoring=scoring)
    assert cross_validate(X[:, 0], y, 3, 5) == pytest.approx(-peer.mean(), rel=1e-10)


def test_the_selected_degree_is_a_member_not_a_position(table):
    assert select_degree(*table, [3, 2, 1, 0], 6) == 1


@pytest.mark.parametrize("degree", range(4))
def test_exact_data_selects_the_lowest_degree_that_fits(rng, degree):
    x = rng.uniform(-1, 1, 40)
    y = np.polyval(rng.uniform(1, 2, degree + 1), x)
    assert select_degree(x, y, range(7, -1, -1), 5) == degree


def test_the_learning_curve_refits_on_a_prefix_and_tests_on_everything(rng):
    (x, y), (x_test, y_test) = rng.normal(size=(2, 20)), rng.normal(size=(2, 30))
    train, test = learning_curve(x, y, x_test, y_test, 2, np.array([20, 5]))
    for i, m in enumerate([20, 5]):
        curve = np.poly1d(np.polyfit(x[:m], y[:m], 2))
        assert train[i] == pytest.approx(np.mean((curve(x[:m]) - y[:m]) ** 2))
        assert test[i] == pytest.approx(np.mean((curve(x_test) - y_test) ** 2))


def test_bias_and_variance_of_a_worked_example():
    assert bias_variance([[1, 0], [3, 4]], [1, 5], 0.25) == (5, 2.5, 7.75)


def test_bias_and_variance_add_up_to_the_mean_squared_error(rng):
    predictions, truth = rng.normal(size=(7, 11)), rng.normal(size=11)
    total = bias_variance(predictions, truth, 0)[2]
    assert total == pytest.approx(np.mean((predictions - truth) ** 2))
