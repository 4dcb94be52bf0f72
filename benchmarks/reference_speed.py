"""Time the reference beside scikit-learn and statsmodels: python benchmarks/reference_speed.py

Each figure is the peer's CPU time over the reference's, the best of several alternating runs on one
thread. Where both libraries offer a method, the faster one is the peer. Answers are compared first,
so that both sides are known to do the same work.
"""

import math
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import Lasso, LinearRegression, Ridge, SGDRegressor
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.tree import DecisionTreeRegressor
from threadpoolctl import threadpool_limits

sys.path.insert(0, str(Path(__file__).parents[1]))  # the reference is never installed

from reference import least_squares, model_selection, neighbors, polynomial, ridge, sparse, trees

TARGETS = {200: "2x", 50_000: "1x"}
SECONDS_PER_CALLABLE = 0.1


@dataclass(frozen=True)
class Work:
    name: str
    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    # The peer is compiled code, so the ratio is stated and has no target.
    compiled: bool = False


def linear_models(n: int) -> Iterator[Work]:
    X, y = _sample(n, 10)
    weights = np.linspace(0.5, 2, n)
    years = np.column_stack([np.linspace(1950, 2025, n), X[:, 1:]])
    yield from _fits("10 features", X, y)
    yield from _fits("10 features, one of calendar years", years, y)
    weighted = LinearRegression(fit_intercept=False)
    yield Work(
        "weighted least squares, 10 features",
        lambda: least_squares.fit_weighted(X, y, weights),
        {
            "scikit-learn": lambda: weighted.fit(X, y, weights).coef_,
            "statsmodels": lambda: sm.WLS(y, X, weights).fit().params,
        },
    )
    sgd = SGDRegressor(
        alpha=0.1, learning_rate="constant", eta0=1e-3, max_iter=20, tol=None, shuffle=False
    )
    yield Work(
        "SGD, 10 features, 20 epochs",
        lambda: ridge.fit_ridge_sgd(X, y, 0.1, 1e-3, 20),
        {"scikit-learn": lambda: _b(sgd.fit(X, y))},
        compiled=True,
    )
    yield Work(
        "lasso, 10 features",
        lambda: sparse.fit_lasso(X, y, 0.2 * n),
        {"scikit-learn": lambda: _b(Lasso(0.2).fit(X, y))},
        compiled=True,
    )


def curves(n: int) -> Iterator[Work]:
    X, y = _sample(n, 1)
    pipeline = make_pipeline(PolynomialFeatures(5, include_bias=False), LinearRegression())
    yield Work(
        "polynomial of degree 5, fit and predict",
        lambda: polynomial.PolynomialRegression(5).fit(X, y).predict(X),
        {"scikit-learn": lambda: pipeline.fit(X, y).predict(X)},
    )
    scoring = "neg_mean_squared_error"
    yield Work(
        "5-fold cross-validation of degree 5",
        lambda: model_selection.cross_validate(X[:, 0], y, 5, 5),
        {"scikit-learn": lambda: -cross_val_score(pipeline, X, y, cv=5, scoring=scoring).mean()},
    )


def local_methods(n: int) -> Iterator[Work]:
    X, y = _sample(n, 3)
    X_new = _sample(50, 3)[0]
    yield Work(
        "RBF basis, 3 features, 50 centres",
        lambda: polynomial.rbf_basis(X, X_new, 1),
        {"scikit-learn": lambda: rbf_kernel(X, X_new, gamma=0.5)},
    )

    def smooth(kind: str) -> Any:
        return sm.nonparametric.KernelReg(y, X, "ccc", kind, bw=[1, 1, 1], rng=0).fit(X_new)[0]

    yield Work(
        "Nadaraya-Watson, 3 features, 50 queries",
        lambda: neighbors.nadaraya_watson(X, y, X_new, 1),
        {"statsmodels": lambda: smooth("lc")},
    )
    yield Work(
        "locally linear, 3 features, 50 queries",
        lambda: neighbors.locally_linear(X, y, X_new, 1),
        {"statsmodels": lambda: smooth("ll")},
    )
    yield _nearest(n, d=3, queries=min(n // 2, 5000))
    yield _nearest(n, d=20, queries=min(n // 2, 500))
    X32 = X.astype(np.float32)  # what scikit-learn's trees round to
    yield Work(
        "tree of depth 5, 3 features, fit and predict",
        lambda: trees.RegressionTree(5).fit(X32, y).predict(X32),
        {"scikit-learn": lambda: DecisionTreeRegressor(max_depth=5).fit(X32, y).predict(X32)},
        compiled=True,
    )


def rows() -> list[tuple[str, str, str]]:
    """(work, target, measured) for every method at both sizes."""
    with threadpool_limits(1):
        return [
            (f"{work.name}, {n:,} rows", "none" if work.compiled else target, _measure(work))
            for n, target in TARGETS.items()
            for group in (linear_models, curves, local_methods)
            for work in group(n)
        ]


def _sample(n: int, d: int) -> tuple[Any, Any]:
    rng = np.random.default_rng([n, d])
    X = rng.normal(size=(n, d))
    return X, 3 + X @ rng.normal(size=d) + np.sin(2 * X[:, 0]) + rng.normal(size=n)


def _b(model: Any) -> Any:
    return np.append(model.intercept_, model.coef_)


def _fits(features: str, X: Any, y: Any) -> Iterator[Work]:
    peers = {
        "scikit-learn": lambda: _b(LinearRegression().fit(X, y)),
        "statsmodels": lambda: sm.OLS(y, np.column_stack([np.ones(len(X)), X])).fit().params,
    }
    yield Work(f"least squares, {features}", lambda: least_squares.fit_with_intercept(X, y), peers)
    yield Work(
        f"ridge, {features}",
        lambda: ridge.fit_ridge(X, y, 1.5),
        {"scikit-learn": lambda: _b(Ridge(1.5).fit(X, y))},
    )


def _nearest(n: int, d: int, queries: int) -> Work:
    (X, y), (X_new, _) = _sample(n, d), _sample(queries, d)
    return Work(
        f"5 nearest neighbours, {d} features, {queries:,} queries",
        lambda: neighbors.knn_predict(X, y, X_new, 5),
        {"scikit-learn": lambda: KNeighborsRegressor(5).fit(X, y).predict(X_new)},
    )


def _measure(work: Work) -> str:
    answer = work.ours()
    for call in work.peers.values():
        np.testing.assert_allclose(answer, call(), rtol=1e-4, atol=1e-4, err_msg=work.name)
    calls = {"ours": work.ours, **work.peers}
    best = dict.fromkeys(calls, math.inf)
    for _ in range(3):
        for name, call in calls.items():
            best[name] = min(best[name], _best_time(call))
    peer = min(work.peers, key=best.__getitem__)
    return f"{best[peer] / best['ours']:.1f}x {peer}"


def _best_time(call: Callable[[], Any]) -> float:
    times: list[float] = []
    while sum(times) < SECONDS_PER_CALLABLE / 3:
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


if __name__ == "__main__":
    print("| Work | Target | Measured |\n|---|---|---|")
    for row in rows():
        print(f"| {' | '.join(row)} |")
