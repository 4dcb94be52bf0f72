import re
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from reference.least_squares import (
    add_bias,
    fit_least_squares,
    fit_weighted,
    fit_with_intercept,
    gaussian_regression,
)
from reference.neighbors import locally_linear
from reference.polynomial import PolynomialRegression, poly_basis
from reference.ridge import fit_ridge
from reference.trees import RegressionTree

from .oracle import digits, exact_basis, exact_solution, rational

NIST = ["Filip", "Longley", "NoInt1", "NoInt2", "Norris", "Pontius"]
NIST += [f"Wampler{number}" for number in range(1, 6)]
YEARS = np.arange(1985.0, 2026)


@pytest.mark.parametrize("name", NIST)
def test_thirteen_digits_of_the_values_that_nist_certifies(root, name):
    path = root.parent / "shared" / "nist" / f"{name}.dat"
    if not path.exists():
        pytest.skip("NIST's Statistical Reference Datasets are not in ../shared/nist")
    certified = [Fraction(b) for b in re.findall(r"^\s*B\d+\s+(\S+)", path.read_text(), re.M)]
    rows = np.loadtxt(path, skiprows=60)
    X, y = rows[:, 1:], rows[:, 0]
    if name.startswith("NoInt"):
        found = fit_least_squares(X, y)
    elif name == "Longley":
        found = fit_with_intercept(X, y)
    else:
        found = PolynomialRegression(len(certified) - 1).fit(X, y).coef_
    assert digits(found, certified) >= 13


def shaped_like_nist(kind, rng):
    """(X, y, degree) with the difficulty of one of NIST's problems. Degree None has no ones."""
    steps = np.arange(21.0)
    if kind == "Filip":  # a high degree on one side of zero
        x = rng.uniform(-9, -3, 82)
        return x, 0.85 + np.tanh(x + 6) / 15 + rng.normal(size=82) / 300, 10
    if kind == "Longley":  # six trends in different units, one of them the year
        X = steps[:16, None] * [2, 2e4, 90, 30, 1400, 1] + [83, 2e5, 2300, 1600, 1e5, 1947]
        X += rng.normal(size=(16, 6)) * [1, 9e3, 600, 500, 700, 0]
        return X, 6e4 + 700 * steps[:16] + 300 * rng.normal(size=16), 1
    if kind == "NoInt":  # a line that is forced through the origin
        return steps[:, None] + 60, steps + 130, None
    if kind == "Norris":  # an intercept that is small beside y
        x = rng.uniform(0, 1000, 36)
        return x, x - 0.3 + rng.normal(size=36), 1
    if kind == "Pontius":  # huge x, and a tiny curvature
        x = np.tile(1.5e5 * steps[1:], 2)
        return x, 7e-4 + 7e-7 * x - 3e-15 * x**2 + 2e-4 * rng.normal(size=40), 2
    # Wampler: a quintic, under errors of growing size that no quintic can explain
    errors = np.convolve(rng.integers(-9, 10, 15), [1, -6, 15, -20, 15, -6, 1])
    ratio, size = {"1": (1, 0), "2": (0.1, 0), "3": (1, 10), "4": (1, 1e3), "5": (1, 1e5)}[kind[-1]]
    return steps, np.polyval(np.ones(6), ratio * steps) + size * errors, 5


@pytest.mark.parametrize("kind", sorted({name.rstrip("12") for name in NIST[:6]}) + NIST[6:])
def test_thirteen_digits_of_the_exact_answer_to_problems_like_those(rng, kind):
    X, y, degree = shaped_like_nist(kind, rng)
    if degree is None:
        assert digits(fit_least_squares(X, y), exact_solution(rational(X), y)) >= 13
        return
    true = exact_solution(exact_basis(X, degree), y)
    assert digits(PolynomialRegression(degree).fit(X, y).coef_, true) >= 13
    powers = poly_basis(X, degree)[:, 1:]
    assert digits(fit_with_intercept(powers, y), exact_solution(exact_basis(powers), y)) >= 13


AWKWARD_X = {
    "years": YEARS,
    "months": 2015 + np.arange(48) / 12,
    "timestamps": 1.7e9 + 3600.0 * np.arange(40),
    "decades of magnitude": np.logspace(0, 4, 30),
    "nanometres": np.linspace(4e-7, 7e-7, 30),
}


@pytest.mark.parametrize("degree", [1, 3, 6, 10])
@pytest.mark.parametrize("kind", AWKWARD_X)
def test_polynomials_keep_thirteen_digits_in_coefficients_and_predictions(rng, kind, degree):
    x = AWKWARD_X[kind]
    y = np.sin(np.arange(len(x)) / 5) + rng.normal(size=len(x)) / 10
    true = exact_solution(exact_basis(x, degree), y)
    model = PolynomialRegression(degree).fit(x, y)
    x_new = np.append(x, [(x[0] + x[1]) / 2, 2 * x[-1] - x[-2]])
    assert digits(model.coef_, true) >= 13
    assert digits(model.predict(x_new), exact_basis(x_new, degree) @ true) >= 12.5


def test_polynomials_in_several_features_keep_thirteen_digits(rng):
    X = np.column_stack([YEARS, rng.uniform(990, 1030, len(YEARS)), rng.normal(size=len(YEARS))])
    y = rng.normal(size=len(X))
    true = exact_solution(exact_basis(X, 3), y)
    assert digits(PolynomialRegression(3).fit(X, y).coef_, true) >= 13


@pytest.mark.parametrize("condition", [1, 1e2, 1e4, 1e6, 1e9, 1e12])
@pytest.mark.parametrize("noise", [1e-9, 1, 1e4])
def test_every_linear_fit_keeps_thirteen_digits_at_any_conditioning(rng, condition, noise):
    left, right = (np.linalg.qr(rng.normal(size=(n, 4)))[0] for n in (25, 4))
    X = (left * np.geomspace(1, 1 / condition, 4)) @ right * 10.0 ** rng.integers(-6, 7, 4)
    y = X @ rng.normal(size=4) + noise * rng.normal(size=25)
    weights, lam = 10 ** rng.uniform(-2, 2, 25), 1 / condition**2
    assert digits(fit_least_squares(X, y), exact_solution(rational(X), y)) >= 13
    assert digits(fit_weighted(X, y, weights), exact_solution(rational(X), y, weights)) >= 13
    ridge = exact_solution(exact_basis(X), y, penalty=[0, lam, lam, lam, lam])
    assert digits(fit_ridge(X, y, lam), ridge) >= 13


def test_a_small_coefficient_beside_large_ones_keeps_its_digits(rng):
    X = rng.normal(size=(30, 2))
    y = 1e-9 + X @ [1e3, 1e-6]
    assert digits(fit_with_intercept(X, y), exact_solution(exact_basis(X), y)) >= 13


def test_accuracy_holds_across_the_blocks_of_a_long_table(rng):
    X = np.column_stack([YEARS, YEARS**2, YEARS**3])
    y = rng.normal(size=len(X))
    found = fit_with_intercept(np.repeat(X, 1200, axis=0), np.repeat(y, 1200))
    assert digits(found, exact_solution(exact_basis(X), y)) >= 13


@pytest.mark.parametrize("power", [-900, -400, 400, 900])
def test_units_whose_squares_leave_the_range_of_floats_change_nothing(sample, power):
    X, y = sample()
    units = np.ldexp(1.0, [power, 0, -power])
    expected = fit_with_intercept(X, y)
    assert_allclose(fit_with_intercept(X * units, y) * [1, *units], expected, rtol=1e-13)
    assert_allclose(fit_with_intercept(X, y * units[0]) / units[0], expected, rtol=1e-13)
    weighted = fit_weighted(add_bias(X), y, np.full(len(y), units[0]))
    assert_allclose(weighted, expected, rtol=1e-13)


@pytest.mark.parametrize(
    "predict",
    [
        gaussian_regression,
        lambda X, y, X_new: locally_linear(X, y, X_new, 1e30),
        lambda X, y, X_new: RegressionTree(0, leaf="linear").fit(X, y).predict(X_new),
    ],
    ids=["gaussian", "locally linear", "linear leaf"],
)
def test_linear_predictions_lose_nothing_to_a_large_offset(rng, predict):
    X = 1.7e9 + rng.normal(size=(30, 2))
    y = 20 + (X - 1.7e9) @ [1, -2] + rng.normal(size=30)
    true = exact_basis(X) @ exact_solution(exact_basis(X), y)
    assert digits(predict(X, y, X), true) >= 13


@pytest.mark.parametrize("ratio", [1e12, 1e40, 1e250])
def test_weights_in_any_ratio_are_fitted_if_the_heavy_rows_determine_the_fit(rng, ratio):
    X, y = rng.normal(size=(12, 4)), rng.normal(size=12)
    weights = np.repeat([0, 1, ratio], [1, 5, 6])
    assert digits(fit_weighted(X, y, weights), exact_solution(rational(X), y, weights)) >= 13


@pytest.mark.parametrize("copies", [1, 3])
def test_weights_that_would_drown_needed_rows_are_refused_before_digits_are_lost(rng, copies):
    X, y = rng.normal(size=(10, 4)), rng.normal(size=10)
    X[:copies] = X[0]

    def weights(ratio):
        return np.where(np.arange(10) < copies, ratio, 1)

    true = exact_solution(rational(X), y, weights(1e15))
    assert digits(fit_weighted(X, y, weights(1e15)), true) >= 13
    for ratio in (1e22, 1e40, 1e300):
        with pytest.raises(ValueError, match="too light to survive rounding"):
            fit_weighted(X, y, weights(ratio))


def test_dependent_columns_are_not_blamed_on_weights_far_apart(rng):
    X, y = rng.normal(size=(12, 2)), rng.normal(size=12)
    weights = np.repeat([1e-30, 1], 6)
    a, b = fit_weighted(X, y, weights)
    assert_allclose(fit_weighted(X[:, [0, 1, 1]], y, weights), [a, b / 2, b / 2], rtol=1e-12)
