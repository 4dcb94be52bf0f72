"""The one assignment that every tool grades: four functions with five cases each."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

MODULE = "regression"
ROWS = 200
CASES_EACH = 5
RTOL, ATOL = 1e-6, 1e-9


@dataclass(frozen=True)
class Question:
    name: str
    parameters: tuple[str, ...]
    # Function bodies that leave their answer in `result`. The first right one is the reference.
    right: tuple[str, ...]
    # Fails every case, so that a student's score is known without grading.
    wrong: str
    # The wrong answer as numgrade's `like` states it.
    mistake: str

    def source(self, body: str, variable: str = "result") -> str:
        lines = f"{body}\nreturn result".replace("result", variable).splitlines()
        header = f"def {self.name}({', '.join(self.parameters)}):"
        return "\n    ".join([header, *lines]) + "\n"


_DESIGN = "A = np.column_stack([np.ones(len(X)), X])\n"
_PENALTY = _DESIGN + "P = lam * np.eye(A.shape[1])\nP[0, 0] = 0\n"
_DISTANCES = "D = ((X_new[:, None] - X) ** 2).sum(axis=2)\n"
QUESTIONS = (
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
REFERENCE = "\n\n".join(["import numpy as np\n", *(q.source(q.right[0]) for q in QUESTIONS)])
FULL_MARKS = len(QUESTIONS) * CASES_EACH


@cache
def inputs(number: int) -> dict[str, Any]:
    """What the case with this number draws on, in any question."""
    rng, d = np.random.default_rng(number), 2 + number
    X = rng.normal(loc=1, size=(ROWS, d))
    y = 5 + X @ rng.normal(size=d) + rng.normal(size=ROWS)
    return {"X": X, "y": y, "X_new": X[:10] + 0.1, "lam": 0.5 + number, "k": 1 + 2 * number}


def checks(question: Question, indent: str = "") -> Iterator[tuple[str, str]]:
    """For each case, a test's name and the code that asserts it once `LOAD_CASES` has run."""
    for number in range(CASES_EACH):
        lines = (
            f"arguments, expected = CASES[{question.name!r}][{number}]",
            f"value = {question.name}(*arguments)",
            "assert np.shape(value) == expected.shape",
            f"assert np.allclose(value, expected, rtol={RTOL}, atol={ATOL})",
        )
        yield f"test_{question.name}_{number}", "".join(f"{indent}{line}\n" for line in lines)


CASES_FILE = "cases.pickle"
LOAD_CASES = f"""import pickle
import numpy as np
with open({CASES_FILE!r}, "rb") as file:
    CASES = pickle.load(file)
"""


def write_cases(folder: Path) -> None:
    """With the expected values ready, so that no peer spends time on the reference."""
    reference: dict[str, Any] = {}
    exec(REFERENCE, reference)
    cases: dict[str, list[Any]] = {q.name: [] for q in QUESTIONS}
    for question in QUESTIONS:
        for number in range(CASES_EACH):
            arguments = [inputs(number)[name] for name in question.parameters]
            cases[question.name].append((arguments, reference[question.name](*arguments)))
    (folder / CASES_FILE).write_bytes(pickle.dumps(cases))
