"""A light NumPy assignment: four functions with five cases each."""

from typing import Any

import numpy as np

from benchmarks.work import Question, Work

_DESIGN = "A = np.column_stack([np.ones(len(X)), X])\n"
_PENALTY = _DESIGN + "P = lam * np.eye(A.shape[1])\nP[0, 0] = 0\n"
_DISTANCES = "D = ((X_new[:, None] - X) ** 2).sum(axis=2)\n"
_QUESTIONS = (
    Question(
        "add_bias",
        ("X",),
        ("result = np.c_[np.ones(len(X)), X]", "result = np.insert(X, 0, 1, axis=1)"),
        "result = np.c_[X, np.ones(len(X))]",
        "np.roll(add_bias(X), -1, axis=1)",
    ),
    Question(
        "fit_least_squares",
        ("X", "y"),
        (
            _DESIGN + "result = np.linalg.lstsq(A, y, rcond=None)[0]",
            _DESIGN + "result = np.linalg.solve(A.T @ A, A.T @ y)",
            _DESIGN + "result = np.linalg.pinv(A) @ y",
        ),
        "result = np.linalg.solve(X.T @ X, X.T @ y)",
        "np.linalg.solve(X.T @ X, X.T @ y)",
    ),
    Question(
        "fit_ridge",
        ("X", "y", "lam"),
        (
            _PENALTY + "result = np.linalg.solve(A.T @ A + P, A.T @ y)",
            _PENALTY + "result = np.linalg.inv(A.T @ A + P) @ A.T @ y",
        ),
        _PENALTY + "result = np.linalg.solve(A.T @ A + len(X) * P, A.T @ y)",
        "fit_ridge(X, y, lam * len(X))",
    ),
    Question(
        "knn_predict",
        ("X", "y", "X_new", "k"),
        (
            _DISTANCES + "result = y[np.argsort(D, axis=1)[:, :k]].mean(axis=1)",
            _DISTANCES + "result = y[np.argpartition(D, k, axis=1)[:, :k]].mean(axis=1)",
        ),
        _DISTANCES + "result = y[np.argsort(D, axis=1)[:, : k + 1]].mean(axis=1)",
        "knn_predict(X, y, X_new, k + 1)",
    ),
)


def _inputs(number: int) -> dict[str, Any]:
    rng, d = np.random.default_rng(number), 2 + number
    X = rng.normal(loc=1, size=(200, d))
    y = 5 + X @ rng.normal(size=d) + rng.normal(size=len(X))
    return {"X": X, "y": y, "X_new": X[:10] + 0.1, "lam": 0.5 + number, "k": 1 + 2 * number}


REGRESSION = Work("regression", "import numpy as np\n", _QUESTIONS, tuple(map(_inputs, range(5))))
