import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from statsmodels.api import Logit, add_constant

from reference.classification import accuracy, classify, fit_classifier, fit_logistic, sigmoid


def test_the_classifier_of_the_worked_table(table):
    X, labels = table
    b = fit_classifier(X, labels)
    assert_allclose(b, [-1 / 4, 9 / 68], rtol=1e-14)
    assert_array_equal(classify(b, X), [1, 1, 0, 0, 1, 0])
    assert_array_equal(classify(b, [17 / 3 - 1e-9, 17 / 3 + 1e-9]), [0, 1])
    assert accuracy(labels, classify(b, X)) == 4 / 6


def test_a_score_of_exactly_one_half_is_class_one():
    assert_array_equal(classify([0.25, 0.125], [1, 2, 3]), [0, 1, 1])


def test_the_sigmoid_is_accurate_in_both_tails_and_keeps_its_shape():
    z = np.array([[-np.inf, -1000, -700, -40], [0, 2, 1000, np.inf]])
    assert_allclose(sigmoid(z), expit(z), rtol=1e-14)
    assert np.shape(sigmoid(0)) == ()


def test_one_epoch_steps_along_the_summed_gradient(table):
    assert_allclose(fit_logistic(*table, 0.1, 1), [0, 0.6], atol=1e-15)


def test_logistic_descent_reaches_the_estimate_of_statsmodels(rng):
    X = rng.normal(size=(200, 2))
    labels = rng.uniform(size=200) < expit(0.5 + X @ [1, -1])
    expected = Logit(labels, add_constant(X)).fit(disp=False).params
    assert_allclose(fit_logistic(X, labels, 0.02, 500), expected, rtol=1e-7)


def test_separable_data_and_a_large_step_stay_finite():
    X, labels = [-200, -100, 100, 200], [0, 0, 1, 1]
    assert_allclose(fit_logistic(X, labels, 10, 50), [0, 3000])
