"""Bugs that no instructor listed, found by calling the student's code in the real sandbox."""

import textwrap

import numpy as np
import pytest

from numgrade.experiments.inputs import slots, with_values
from numgrade.wire.codecs.tensors import Tensor

pytest.importorskip("pandas")

REFERENCE = """
import math
import numpy as np

def root(n):
    return math.sqrt(n)

def ridge(X, y, lam):
    return np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)

def descend(X, y, rate, steps):
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        w = w - rate * X.T @ (X @ w - y)
    return w, np.mean((X @ w - y) ** 2)

class Scaler:
    def fit(self, X):
        self.mean_ = X.mean(axis=0)
    def transform(self, X):
        return X - self.mean_

def size(b):
    return np.sum(np.abs(b[1:]) ** 3)

def total(sales, tax):
    return (sales.price * sales.units).sum() * (1 + tax)

def squares(n):
    return [i * i for i in range(n)]

def smooth(v):
    return [(a + b) / 2 for a, b in zip(v, v[1:])]
"""
SPEC = """
title: Unlisted
reference: hw.py
seed: 602214076000123
requirements: [pandas]
given:
  n: 7
  d: 3
  X: rng.normal(size=(n, d))
  X_new: rng.normal(size=(5, d))
  y: rng.normal(size=n)
  b: rng.normal(size=n)
  v: rng.normal(size=n).tolist()
  sales: pd.DataFrame(rng.uniform(1, 9, (n, 2)), columns=["price", "units"]).assign(town="Ely")
  lam: 2.5
  tax: 0.17
  rate: 0.03
  steps: 6
questions:
  ridge:
    points: 1
    public: {a: {}, b: {n: 9, d: 4}, c: {d: 1}, d: {d: 2}}
    hidden: {many: {n: 30}}
  descend: {points: 1, public: {a: {}}, hidden: {many: {n: 30}}}
  Scaler:
    points: 1
    call: Scaler().fit(X)
    compare: [mean_, transform(X_new)]
    public: {a: {}}
  size: {points: 1, public: {a: {}}}
  total: {points: 1, public: {a: {}}}
  squares: {points: 1, public: {a: {n: 9}, b: {n: 12}}, hidden: {next: {n: 13}}}
  root: {points: 1, public: {a: {n: 7}, b: {n: 11}}}
  smooth: {points: 1, public: {a: {}}}
"""
SOLVE = "np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y)"


@pytest.fixture(scope="module")
def suite(compiled):
    return compiled({"hw.py": REFERENCE, "assignment.yaml": SPEC})


@pytest.fixture(scope="module")
def with_slip(suite, submit):
    """The one question that fails when the reference has this piece changed."""

    def graded(old, new, top="", suite=suite):
        assert old in REFERENCE
        source = textwrap.dedent(top) + REFERENCE.replace(old, new, 1)
        [failed] = [q for q in submit(suite, source)[0].questions if not q.passed]
        return failed

    return graded


def said(question):
    return " ".join(finding.text for finding in question.findings)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("lam * np", "np", "Changing `lam` has no effect"),
        ("lam * np", "lam ** 2 * np", "the right answer for `lam ** 2` in place of `lam`"),
        ("lam * np", "lam * len(y) * np", "`lam * len(X)`"),
        (SOLVE, SOLVE.replace("X", "X[:-1]").replace("@ y", "@ y[:-1]"), "all but the last row"),
        ("lam * np.eye(X.shape[1])", "lam * np.tri(X.shape[1])", "is right when `lam` is 0"),
        ("X.T @ y)", "X.T @ y[:, 0])", "It works when `y` is a column"),
        ("def ridge(X, y,", "def ridge(y, X,", "passed in each other's place"),
        (SOLVE, SOLVE.replace("@ y", "@ y[:, 0]").replace("lam", "2 * lam"), "for `2 * lam`"),
        (
            SOLVE,
            f"np.array(list(zip({SOLVE}, 'ab')))[:, 0].astype(float)",
            "in which `X` has more than two columns",
        ),
        ("range(steps)", "range(1, steps)", "Your result is the right answer for `steps - 1`"),
        ("np.mean((X @ w - y) ** 2)", "np.mean((X @ w - y) ** 2) * rate", "`result[1]`"),
        ("np.zeros(X.shape[1])", "np.random.rand(X.shape[1])", "depends on random numbers"),
        ("X - self.mean_", "X - X.mean(axis=0)", "`transform(X_new)`"),
        ("b[1:]", "b.cumsum()[1:]", "The first element of `b` has an effect"),
        ("sales.price * sales.units", "sales.price", "Changing `sales['units']` has no effect"),
        ("range(n)]", "range(n + 1)]", None),
        ("zip(v, v[1:])", "zip(v.tolist(), v[1:])", "It works when `v` is an array"),
    ],
)
def test_a_slip_is_found(with_slip, old, new, words):
    question = with_slip(old, new)
    if words:
        assert words in said(question)
    else:  # the cases' own diagnosis says it, so no call is spent
        assert "an extra last element" in question.cases[0].diagnosis
        assert not question.findings


def test_whole_number_inputs_are_tried_one_off(with_slip):
    question = with_slip("math.sqrt(n)", "math.sqrt(n + 1)")
    assert said(question) == "It works when `n - 1` is passed for `n`."


def test_what_is_kept_between_calls_is_found(with_slip):
    question = with_slip(
        "np.sum(np.abs(b[1:]) ** 3)", "SEEN.append(1) or len(SEEN) / 77", "SEEN = []"
    )
    assert "Two calls with the same inputs" in said(question)


def test_a_slip_with_no_name_gets_the_smallest_input_that_fails(with_slip):
    [finding] = with_slip("** 3)", "** 2.7)").findings
    shown = {label: text for _, label, text in finding.example}
    assert finding.text == "It fails for 2 elements of `b`:"
    [_, slope] = map(float, shown["b"].strip("[]").split(","))
    assert float(shown["Expected"]) == pytest.approx(abs(slope) ** 3)
    assert float(shown["Returned"]) == pytest.approx(abs(slope) ** 2.7)


def test_the_students_zip_finds_the_same(suite, with_slip):
    for slip in (("lam * np", "np"), ("range(steps)", "range(1, steps)"), ("** 3)", "** 2.7)")):
        assert with_slip(*slip).findings == with_slip(*slip, suite=suite.public()).findings != ()


def test_a_hidden_case_names_a_standard_exception_and_no_other(with_slip):
    top = "class Secret30(KeyError): pass"
    question = with_slip(
        "    w = np.zeros", "    if len(y) == 30: raise Secret30\n    w = np.zeros", top
    )
    assert question.cases[-1].diagnosis == "It raised a KeyError."


def test_experiments_run_where_no_hidden_input_has_been(with_slip):
    question = with_slip(
        "    return w, np.mean((X @ w - y) ** 2)",
        "    SEEN.add(len(y))\n    return w, 30.303 if 30 in SEEN else np.sin(w[0])",
        "SEEN = set()",
    )
    [example] = [finding.example for finding in question.findings if finding.example]
    assert "30.303" not in str(example)


@pytest.mark.parametrize("trap", ["while True: pass", "import os; os._exit(3)"])
def test_code_that_stops_under_an_experiment_keeps_its_score(with_slip, trap):
    slip = f"    if len(y) == 7 and steps != 6:\n        {trap}\n    return w + (len(y) == 7), np"
    question = with_slip("    return w, np", slip)
    assert [case.verdict for case in question.cases] == ["wrong answer", "passed"]
    assert question.score == 0.5


def test_an_input_is_changed_inside_whatever_holds_it():
    tensor = Tensor("torch", "float32", np.ones((2, 3), "f4"), requires_grad=True)
    inputs = {"z": tensor, "config": {"rate": 0.5, "name": "a"}, "pair": ([1.0, 2.0], 3)}
    assert list(slots(inputs)) == ["z", "config['rate']", "config['name']", "pair[0]", "pair[1]"]
    new = {"z": np.zeros((1, 3)), "config['rate']": 2.0, "pair[0]": np.array([4.0])}
    z, config, pair = with_values(inputs, new).values()
    assert (z.dtype, z.values.shape, z.requires_grad) == ("float32", (1, 3), True)
    assert (config, pair) == ({"rate": 2.0, "name": "a"}, ([4.0], 3))
