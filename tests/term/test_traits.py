"""Which rewritings of a program leave its traits as they were."""

import ast
import inspect
import random
import statistics
import textwrap

import pytest

from benchmarks.similar import disguises
from numgrade.similar.code import Listing
from numgrade.similar.traits import TEXTUAL, Traits


def parts(source, fixed=("f", "Model", "fit", "share")):
    source = textwrap.dedent(source)
    code = Listing({"work.py": source}, [(node, "work.py") for node in ast.parse(source).body], [])
    found = Traits(code, fixed).parts
    return {name: keys for name, keys in found.items() if keys and name not in TEXTUAL}


def function(body):
    return parts("import numpy as np\ndef f(x, y):\n" + textwrap.indent(body, " "))["f"]


LOOP = "out = []\nfor v in x:\n if v > y:\n  out.append(v * 3)\nreturn out"
COUNT = "n = 0\nfor v in x:\n if v > y:\n  n += 1\nreturn n"
SEARCH = "for v in x:\n if v > y:\n  return v\nreturn 7"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a = x + 1\nb = y * 3\nreturn a / b", "q = 3 * y\nunused = 7\np = 1 + x\nreturn p / q"),
        ("return x.T @ (x @ y)", "return np.dot(np.transpose(x), x.dot(y))"),
        ("return np.sum(x ** 2, axis=0) / 2", "return 0.5 * (x * x).sum(0)"),
        ("n, d = x.shape\nreturn y / n", "print(x)\nassert y\nreturn y / len(x)"),
        ("return np.exp(x)", "from numpy import exp as e\nreturn e(x)"),
        ("if x < y:\n return x\nreturn y + 1", "return y + 1 if x >= y else x"),
        ("if x and y:\n return 2\nreturn 3", "if x:\n if y:\n  return 2\nreturn 3"),
        ("if not x or y:\n return 2\nreturn 3", "r = 2\nif x and not y:\n r = 3\nreturn r"),
        ("return x < y", "if y > x:\n return True\nelse:\n return False"),
        ("return x - y", "if y is None:\n raise ValueError\nif False:\n x = 0\nreturn x - y"),
        ("return x - y", "try:\n return x - y\nexcept TypeError:\n raise"),
        ("return x[0] < y", "import operator as o\nreturn o.gt(y, o.itemgetter(+0)(x))"),
        ("return y not in x", "return list(x).count(y) == 0"),
        ("return len(x) > 1", "return x.__len__() >= 4 // 2"),
        ("return -x.T @ y / (2 * len(y))", "return x.T.dot(y) * (-0.5 / y.size)"),
        ("return np.linalg.solve(x.T @ x, x.T @ y)", "return np.linalg.inv(x.T @ x) @ x.T @ y"),
        ("return np.mean(x * x) + 1e-8", "return np.linalg.norm(x) ** 2 / len(x) + 10 ** -8"),
        ("return x - np.exp(y)", "def g(h): return x - h(y)\nreturn g(lambda v: np.exp(v))"),
        ("return x - y", "n = id(None)\nif n > 0:\n x = x - y\nreturn x"),
        (COUNT, "return sum(1 for v in x if v > y)"),
        (COUNT, "kept = [v for v in x if v > y]\nreturn len(kept)"),
        (SEARCH, "return next((v for v in x if v > y), 7)"),
        (SEARCH, "r = 7\nfor v in x:\n if v > y:\n  r = v\n  break\nreturn r"),
        ("for v in x:\n if v > y:\n  return False\nreturn True", "return all(v <= y for v in x)"),
        ("while x > y:\n x /= 2\nreturn x", "while True:\n if x <= y: break\n x /= 2\nreturn x"),
        (LOOP, "r = ()\nfor v in x:\n if v > y: r += (v * 3,)\nreturn r"),
        (LOOP, "return [3 * v for v in x if y < v]"),
        (
            LOOP,
            "r = []\nfor i, v in enumerate(x):\n if v <= y:\n  continue\n r += [v * 3]\nreturn r",
        ),
        (
            LOOP,
            "r, i = [], 0\nwhile i < len(x):\n if x[i] > y: r = r + [x[i] * 3]\n i += 1\nreturn r",
        ),
        (LOOP, "def big(v):\n return v > y\nreturn [v * 3 for v in x if big(v)]"),
    ],
)
def test_two_spellings_of_one_computation_have_the_same_traits(one, other):
    assert function(one) == function(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("return x - y", "return y - x"),
        ("return x @ y", "return y @ x"),
        ("return x < y", "return x <= y"),
        ("return x + 1e-8", "return x + 1e-9"),
        ("x.sort()", "x.reverse()"),
        ("print(x)", "print(x, y)"),
        (LOOP, LOOP.replace("v > y", "v < y")),
        (LOOP, LOOP.replace("(v * 3)", "(v * 3)\n  break")),
    ],
)
def test_different_computations_do_not(one, other):
    assert function(one) != function(other)


def test_methods_match_whatever_their_attributes_and_helpers_are_called():
    one = """
        class Model:
            def fit(self, X, y):
                self.w = solve(X.T @ X, X.T @ y)
    """
    other = """
        class Model:
            def gram(self, A):
                return A.T @ A
            def fit(self, A, b):
                self.weights_ = solve(self.gram(A), A.T @ b)
    """
    assert parts(one) == parts(other)
    assert list(parts(one)) == ["Model.fit"]


@pytest.mark.parametrize(
    "moved",
    [
        "def g(x): return x * x - 1\nf = g",
        "f = lambda x: x * x - 1",
        "class A:\n def g(self, x): return x * x - 1\ndef f(x): return A().g(x)",
        "class A:\n @staticmethod\n def g(x): return x * x - 1\ndef f(x): return A.g(x)",
    ],
)
def test_a_function_is_followed_to_where_its_work_was_moved(moved):
    assert parts(moved) == parts("def f(x): return x * x - 1")


def test_a_variable_is_matched_by_what_it_is_made_from():
    one = parts("near = table[table.coast]\nshare = len(near) / len(table)")
    other = parts("n = len(table)\nrows = table[table.coast]\nshare = rows.shape[0] / n")
    assert one["share"] == other["share"] != parts("share = table.coast.mean()")["share"]


def test_real_code_keeps_its_traits_under_everyday_disguises():
    names = ("median_low", "median_high", "_isfinite", "_fail_neg", "_coerce", "quantiles")
    source = "\n".join(inspect.getsource(getattr(statistics, name)) for name in names)
    copy = disguises.disguised(disguises.EVERYDAY, source, random.Random(0))
    assert "data[" in source and "data[" not in copy
    assert parts(copy, names) == parts(source, names)


def test_helpers_that_multiply_and_code_too_deep_to_follow_are_survived():
    doubling = "".join(f"def g{n}(x): return g{n + 1}(x) + g{n + 1}(x + 1)\n" for n in range(40))
    assert parts(doubling + "def f(x): return g0(x)")["f"]
    guards = "def f(x):\n" + "".join(f" if x == {n}: return {n}\n" for n in range(2000))
    code = Listing({"work.py": guards}, [(ast.parse(guards).body[0], "work.py")], [])
    assert len(Traits(code, ["f"]).parts["lines as typed"]) > 1900
