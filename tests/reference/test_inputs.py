"""The rules that every public function shares."""

import decimal
import inspect
import re
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_equal

from reference import classification as cl
from reference import least_squares as ls
from reference import model_selection as ms
from reference import neighbors, polynomial, ridge, sparse, trees

MODULES = [cl, ls, ms, neighbors, polynomial, ridge, sparse, trees]


def fit_polynomial(X, y, X_new, degree):
    return polynomial.PolynomialRegression(degree).fit(X, y).predict(X_new)


def fit_tree(X, y, X_new, max_depth, min_leaf, leaf):
    return trees.RegressionTree(max_depth, min_leaf, leaf).fit(X, y).predict(X_new)


FUNCTIONS = [fit_polynomial, fit_tree] + [
    function
    for module in MODULES
    for name, function in inspect.getmembers(module, inspect.isfunction)
    if function.__module__ == module.__name__ and not name.startswith("_")
]
ROWS = [[100, 2], [3, 90], [50, 7], [20, 120], [70, 60], [9, 30]]
ARRAYS = {
    **dict.fromkeys(["X", "predictions"], ROWS),
    **dict.fromkeys(["X_new", "centers"], ROWS[1:3]),
    **dict.fromkeys(["x", "x_test", "nodes", "z", "weights"], (100, 3, 50, 20, 70, 9)),
    **dict.fromkeys(["y", "y_test"], (110, 4, 120, 90, 1, 30)),
    **dict.fromkeys(["labels", "predicted"], (1, 0, 0, 1, 1, 0)),
    **dict.fromkeys(["w", "f_true"], (2, 100)),
    "b": (1, 100, 3),
}
SETTINGS = {
    **dict.fromkeys(["degree", "k", "epochs", "max_depth", "min_leaf", "lam", "noise_var"], 2),
    "n": 6,
    "alpha": 1e-5,
    "sigma": 40,
    "bandwidth": 40,
    "leaf": "linear",
    "degrees": [0, 1],
    "sizes": [3, 6],
}
each_function = pytest.mark.parametrize("function", FUNCTIONS, ids=lambda f: f.__name__)


def arguments(function, convert=lambda values: np.array(values, float)):
    given = {**SETTINGS, **{name: convert(values) for name, values in ARRAYS.items()}}
    if function is ridge.sgd_step:
        given.update(x=given["w"], y=3)
    return {name: given[name] for name in inspect.signature(function).parameters}


def read_only(values):
    array = np.array(values, float)
    array.flags.writeable = False
    return array


@each_function
@pytest.mark.parametrize(
    "convert",
    [read_only, list, lambda v: np.array(v, np.int8), lambda v: np.array(v, np.float32)],
    ids=["read-only", "list", "int8", "float32"],
)
def test_any_real_input_gives_the_same_answer_and_is_not_written_to(function, convert):
    assert_equal(function(**arguments(function, convert)), function(**arguments(function)))


@each_function
def test_a_bad_value_in_any_argument_is_refused_by_name(function):
    given = arguments(function)
    for name, value in given.items():
        if isinstance(value, np.ndarray):
            spoiled = [value * np.nan, value * 1j, value.astype(str), [[1], [1, 2]], None]
        else:
            spoiled = [[-1], [0.5], 3] if isinstance(value, list) else [np.nan, "3", None]
        for bad in spoiled:
            with pytest.raises(ValueError, match=name.removesuffix("_new")):
                function(**{**given, name: bad})


@pytest.mark.parametrize(
    ("function", "changes", "message"),
    [
        (ls.fit_least_squares, {"y": [1, 2]}, "y has shape (2,), expected (6,)"),
        (ls.fit_least_squares, {"X": np.ones((6, 2, 1))}, "shape (6, 2, 1), expected (n, d)"),
        (ls.fit_least_squares, {"X": np.ones((0, 2)), "y": []}, "X is empty"),
        (ls.fit_least_squares, {"X": [[1, 2], [np.inf, 3]]}, "X[1][0] is inf"),
        (ls.fit_least_squares, {"X": [1e-300], "y": [1e300]}, "too large for float64"),
        (ls.fit_weighted, {"weights": [1, 1, 1, 1, 1, -1]}, "zero or positive"),
        (ls.fit_weighted, {"weights": [0] * 6}, "at least one must be positive"),
        (ls.gaussian_regression, {"X_new": [1, 2]}, "X_new has shape (2,), expected (n, 2)"),
        (polynomial.poly_basis, {"degree": -1}, "degree must be at least 0, got -1"),
        (polynomial.poly_basis, {"degree": 2.0}, "degree must be an integer"),
        (polynomial.lagrange_basis, {"nodes": [1, 2, 1]}, "nodes must all differ"),
        (fit_polynomial, {"X": np.arange(6) * 1e-200}, "coef_ is too large"),
        (ms.kfold_indices, {"k": 1}, "k must be from 2 to 6, got 1"),
        (ms.cross_validate, {"k": 7}, "k must be from 2 to 6, got 7"),
        (ms.select_degree, {"degrees": []}, "degrees is empty"),
        (ms.learning_curve, {"sizes": [7]}, "each of sizes must be from 1 to 6"),
        (ridge.fit_ridge, {"lam": -1}, "lam must be zero or positive"),
        (ridge.fit_ridge_sgd, {"alpha": 10, "epochs": 99}, "use a smaller alpha"),
        (neighbors.knn_predict, {"k": 7}, "k must be from 1 to 6"),
        (neighbors.nadaraya_watson, {"bandwidth": 0}, "bandwidth must be positive"),
        (neighbors.locally_linear, {"X_new": [[1e200, 0]]}, "overflows; rescale"),
        (fit_tree, {"leaf": "cubic"}, "leaf must be 'mean' or 'linear', got 'cubic'"),
        (cl.fit_logistic, {"labels": [1, -1] * 3}, "labels must be 0 or 1, got -1"),
        (sparse.fit_best_subset, {"X": np.ones((6, 16))}, "only up to 15; use fit_lasso"),
    ],
)
def test_a_refusal_says_what_is_wrong(function, changes, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        function(**{**arguments(function), **changes})


@pytest.mark.parametrize("model", [polynomial.PolynomialRegression, trees.RegressionTree])
def test_predicting_before_fitting_is_refused(model):
    with pytest.raises(ValueError, match="call fit before predict"):
        model(1).predict(ROWS)


@pytest.mark.parametrize("function", [f for f in FUNCTIONS if "X_new" in arguments(f)])
def test_no_queries_give_no_predictions(function):
    assert function(**{**arguments(function), "X_new": np.empty((0, 2))}).shape == (0,)


def test_the_callers_decimal_settings_change_nothing():
    given = arguments(fit_polynomial)
    expected = fit_polynomial(**given)
    with decimal.localcontext(decimal.Context(prec=3, traps=[decimal.FloatOperation])):
        assert_equal(fit_polynomial(**given), expected)


def test_importing_the_reference_loads_neither_scipy_nor_the_grader(root):
    imports = ", ".join(module.__name__ for module in MODULES)
    code = f"import sys, {imports}; print({{'scipy', 'numgrade'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root).strip() == b"set()"
