"""Frames, dates, sparse matrices, expressions and figures: what is the same answer."""

import datetime as dt
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy import sparse

from numgrade.judge.verdicts import judge_case
from numgrade.records.suite import Case, Question, Rule
from numgrade.wire.codecs.symbolic import Symbolic
from numgrade.wire.codecs.tensors import Tensor
from numgrade.wire.messages import Outcome
from numgrade.wire.values import pack
from tests.wire.samples import COLUMNS, frames

seeded = settings(derandomize=True, deadline=None, max_examples=80)
orders = st.permutations(range(4)).filter(lambda order: list(order) != [0, 1, 2, 3])
TOTALS = pd.Series([1.5, 2.5, 4.0], list("abc"))


def verdict(got, expected, **rule):
    """One side is in a tuple and the other in a list, so that equal bytes do not settle it."""
    case = Case(
        "c",
        False,
        inputs=pack({}),
        expected=pack((expected, 1)),
        rule=Rule(parts={"0": Rule(**rule)}),
    )
    return judge_case(Question("q", 1), case, Outcome(pack([got, 1])), {}).result


def same(got, expected, **rule):
    return verdict(got, expected, **rule).verdict == "passed"


def respelt(column):
    """The same values in another dtype."""
    if column.dtype.kind == "M":
        zoned = column.dt.tz is not None
        return column.dt.tz_convert("UTC") if zoned else column.dt.as_unit("ms")
    return column.astype("category" if column.dtype.kind in "iuf" else object)


@seeded
@given(frames())
def test_a_frame_is_the_same_in_other_dtypes_and_column_order(frame):
    other = pd.DataFrame({name: respelt(frame[name]) for name in frame.columns[::-1]})
    assert same(frame, frame)
    assert same(other, frame) and same(frame, other)
    assert same(frame.astype(object).to_numpy(), frame)
    assert same(frame.rename_axis([None] * frame.index.nlevels), frame)


@seeded
@given(frames(), orders)
def test_the_order_of_rows_counts_unless_it_is_waived(frame, order):
    frame = frame.assign(n=[0.5, 1.5, 2.5, 3.5])
    shuffled = frame.iloc[list(order)]
    assert not same(shuffled, frame)
    assert same(shuffled.assign(n=shuffled.n * (1 + 1e-9)), frame, any_order=True)


@seeded
@given(frames(), st.booleans(), st.data())
def test_a_changed_cell_column_name_or_pairing_never_passes(frame, any_order, data):
    frame = frame.assign(n=[0.5, 1.5, 2.5, 3.5])
    name = data.draw(st.sampled_from(list(frame)))
    for rows in ([1, 1, 2, 3], [1, 0, 2, 3]):
        changed = frame.assign(**{name: frame[name].iloc[rows].array})
        result = verdict(changed, frame, any_order=any_order)
        assert result.verdict == "wrong answer" and result.message
    assert not same(frame.rename(columns={name: "other"}), frame, any_order=any_order)


@seeded
@given(frames(labelled=True), st.booleans())
def test_values_under_the_wrong_labels_never_pass(frame, any_order):
    frame = frame.assign(n=[0.5, 1.5, 2.5, 3.5])
    assert not same(frame.set_axis(frame.index[[1, 0, 2, 3]]), frame, any_order=any_order)
    assert not same(frame.reset_index(drop=True), frame, any_order=any_order)


@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_is_the_same_as_a_list_an_array_or_an_index(name):
    column = COLUMNS[name]
    for other in (column.tolist(), column.to_numpy(), pd.Index(column), column.array):
        assert same(other, column), type(other)
        assert same(column, other), type(other)
        assert not same(column[::-1], other)


@pytest.mark.parametrize(
    ("got", "expected", "rule"),
    [
        (
            TOTALS.reset_index(drop=True)[1:].reset_index(drop=True),
            TOTALS.reset_index(drop=True)[1:],
            {},
        ),
        (TOTALS.to_frame("total"), TOTALS, {}),
        (TOTALS.set_axis([0.1, 0.2, 0.1 * 3]), TOTALS.set_axis([0.1, 0.2, 0.3]), {}),
        (
            pd.DataFrame(np.ones((0, 2)), columns=["a", "b"]),
            pd.DataFrame({"b": [], "a": []}),
            {"any_order": True},
        ),
        ({pd.Timestamp("2024-01-02"): 1}, {dt.date(2024, 1, 2): 1}, {}),
        (np.timedelta64(36, "h"), dt.timedelta(days=1.5), {}),
        (["b", "a"], pd.Index(["a", "b"]), {"any_order": True}),
        ({"b", "a"}, np.array(["a", "b"]), {"any_order": True}),
        ([(0, 0.0)], np.zeros(1, "i4,f8"), {}),
        (["float64"], TOTALS.to_frame().dtypes, {}),
        (TOTALS.to_dict(), TOTALS, {}),
        (TOTALS[::-1], TOTALS.to_dict(), {}),
        (0.1 + 0.2, Fraction(3, 10), {}),
        ([Fraction(1, 3), 2], [Fraction(1, 3), Fraction(2)], {"returns": "Fraction"}),
        (
            sparse.coo_array(([1, 1, 0], ([0, 0, 1], [1, 1, 0])), (2, 2)),
            sparse.csr_matrix([[0, 2], [0, 0]]),
            {},
        ),
        (np.eye(3), sparse.eye(3), {}),
        (sparse.csr_matrix([[1.0, 2.0]]), np.array([1.0, 2.0]), {}),
        ([1.0, 2.0], Tensor("torch", "float32", np.array([1, 2], "f4")), {}),
        (-np.array([1.0, 2.0]), np.array([1.0, 2.0]), {"up_to": "sign"}),
        (np.array([1j, -2]), np.array([1, 2j]), {"up_to": "sign"}),
        ((-3e-20, -6e-20), (1.0, 2.0), {"up_to": "scale"}),
        ([[1, -2], [3, -4]], np.array([[1.0, 2], [3, 4]]), {"up_to": "sign", "each": "column"}),
        (
            [[-3, -4], [1, 2]],
            np.array([[1.0, 2], [3, 4]]),
            {"up_to": "sign", "each": "row", "any_order": True},
        ),
        (["x", "x", "y", "z"], np.array([2, 2, 0, 1]), {"up_to": "labels"}),
        (np.array([[1.0], [1.0], [0.0]]), pd.Series([5, 5, 7]), {"up_to": "labels"}),
        (" Over fitting", "overfitting", {"up_to": "case"}),
        ("mean:1.5  n = - 3\n", "mean: 1.50 n = -3", {"up_to": "spacing"}),
        ("(np.float64(0.5), 2)", "(0.5, 2)", {"up_to": "spacing"}),
        *((text, "B", {"choices": tuple("ABCD")}) for text in ("b", " (B) ", "B.", ["b"])),
        *(
            (text, ["A", "C"], {"choices": tuple("ABCD")})
            for text in ("c, a", "AC", "A and C", {"C", "A"})
        ),
        ("3", 3, {"choices": ("1", "2", "3")}),
    ],
)
def test_the_same_answer_passes(got, expected, rule):
    assert same(got, expected, **rule), verdict(got, expected, **rule).message


@pytest.mark.parametrize(
    ("got", "expected", "rule", "words"),
    [
        (TOTALS[::-1], TOTALS, {}, "labels, in another order"),
        (TOTALS.to_numpy()[::-1], TOTALS, {"any_order": True}, "at 'a'"),
        ({"a": 2.5, "b": 1.5, "c": 4}, TOTALS, {"any_order": True}, "expected 1.5"),
        (TOTALS[:2], TOTALS, {}, "has 2 rows; expected 3"),
        (TOTALS.reset_index(), TOTALS, {}, "number of columns"),
        (TOTALS * [1, 1, 2], TOTALS, {}, "at 'c', is 8.0; expected 4.0"),
        (-TOTALS.to_frame("t"), TOTALS.to_frame("t"), {}, "sign is flipped"),
        (
            pd.Series([1, 2], [2002, 2001]),
            pd.Series([1, 2], pd.Index([2001, 2002], name="year")),
            {},
            "labels",
        ),
        ("2024-01-02", dt.date(2024, 1, 2), {}, "wrong type"),
        (COLUMNS["dates"].astype("int64"), COLUMNS["dates"], {}, "wrong type"),
        (COLUMNS["dates"].dt.tz_localize("UTC"), COLUMNS["zoned"], {}, "2024-02-27T23:00"),
        (1 / 3, Fraction(1, 3), {"returns": "Fraction"}, "should be a Fraction"),
        ([Fraction(0.1)], [Fraction(1, 10)], {"returns": "Fraction"}, "expected Fraction(1, 10)"),
        (np.eye(3), sparse.eye(3), {"returns": "sparse"}, "should be a sparse matrix"),
        (sparse.eye(10**5, k=1), sparse.eye(10**5), {}, "at [0, 1]"),
        (sparse.eye(10**5), np.eye(2), {}, "wrong shape"),
        (
            Tensor("torch", "float64", np.ones(2)),
            Tensor("torch", "float32", np.ones(2, "f4")),
            {"returns": "tensor"},
            "dtype float32",
        ),
        (
            Tensor("torch", "float64", np.ones(2)),
            Tensor("torch", "float64", np.ones(2), True),
            {"returns": "tensor"},
            "gradients",
        ),
        ([1, -2], np.array([1.0, 2.0]), {"up_to": "sign"}, "wrong"),
        ([2, 4], np.array([1.0, 2.0]), {"up_to": "sign"}, "wrong"),
        ([0, 0], np.array([1.0, 2.0]), {"up_to": "scale"}, "wrong"),
        ([1, 2], np.zeros(2), {"up_to": "scale"}, "wrong"),
        (
            [[1, 2], [-3, -4]],
            np.array([[1.0, 2], [3, 4]]),
            {"up_to": "sign", "each": "column"},
            "wrong",
        ),
        ([0, 0, 0, 1], [2, 2, 0, 1], {"up_to": "labels"}, "other groups"),
        ([0, 1, 2, 3], [2, 2, 0, 1], {"up_to": "labels"}, "other groups"),
        ("b", "B", {}, "expected 'B'"),
        ("12", "1 2", {"up_to": "spacing"}, "expected '1 2'"),
        ("id 10000001", "id 10000000", {"up_to": "spacing"}, "10000001"),
        ("E", "B", {"choices": tuple("ABCD")}, "among A, B, C, D"),
        ("ABCD", "B", {"choices": tuple("ABCD")}, "expected 'B'"),
    ],
)
def test_a_different_answer_fails_and_is_explained(got, expected, rule, words):
    result = verdict(got, expected, **rule)
    assert result.verdict == "wrong answer"
    assert words in f"{result.diagnosis} {result.message}"


def test_many_rows_are_paired_by_sorting():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"k": rng.integers(0, 50, 50_000).astype(str), "v": rng.random(50_000)})
    shuffled = frame.sample(frac=1, random_state=0)
    assert same(shuffled, frame, any_order=True)
    assert not same(shuffled.assign(v=frame.v.to_numpy()), frame, any_order=True)


EXPRESSIONS = """
(x + 1)**40            | expand((x + 1)**40)              | (x + 1)**40 + x/10**20
1                      | sin(x)**2 + cos(x)**2            | sin(x)**2 + cos(y)**2
0                      | cosh(x)**2 - sinh(x)**2 - 1      | x*exp(-80)
Abs(x)                 | sqrt(x**2)                       | x
p                      | sqrt(Symbol('p')**2)             | -p
log(x) + log(y)        | log(x*y)                         | log(x + y)
(-1)**n                | cos(pi*Symbol('n'))              | 1
x/3                    | 0.333333333333*x                 | 0.333*x
sqrt(2)/2              | 2**-0.5                          | Rational(7071067812, 10**10)
exp(I*x)               | cos(x) + I*sin(x)                | cos(x) - I*sin(x)
x**2/2                 | integrate(x, x)                  | Integral(x, x)
f(x).diff(x)*(x + 1)   | f(x).diff(x)*x + f(x).diff(x)    | f(x)*(x + 1)
Max(x, 7)              | Piecewise((x, x > 7), (7, True)) | Piecewise((x, x > 7.01), (7, True))
Eq(y, 2*x + 1)         | Eq(4*x + 2, 2*y)                 | Eq(y, 2*x)
x < 3                  | -2*x > -6                        | x <= 3
gamma(x + 1)           | x*gamma(x)                       | gamma(x)
exp(-x**2)/(1 + exp(-x)) | exp(x - x**2)/(1 + exp(x))     | exp(-x**2)/(1 + exp(x))
Matrix([x, x*(x + 1)]) | [x, x**2 + x]                    | Matrix([x, x**2])
Matrix([[1, x], [0, 1]]) | Matrix([[1, x/2], [0, 1]])**2  | Matrix([[1, 0], [x, 1]])
Matrix([[1, 2], [3, 4]])/3 | np.array([[1, 2], [3, 4]])/3 | np.array([[1, 2], [3, 5]])/3
FiniteSet(1, sqrt(2))  | [sqrt(8)/2, 1]                   | [sqrt(2)]
{x: y + 1}             | {x: (y**2 - 1)/(y - 1)}          | {y: y + 1}
oo                     | float('inf')                     | 10**400
"""


@pytest.mark.parametrize("row", EXPRESSIONS.strip().splitlines(), ids=lambda row: row[:20].strip())
def test_expressions_are_compared_as_mathematics(row):
    sp = pytest.importorskip("sympy")
    names = vars(sp) | {"x": sp.Symbol("x"), "y": sp.Symbol("y"), "f": sp.Function("f"), "np": np}
    names |= {"p": sp.Symbol("p", positive=True), "n": sp.Symbol("n", integer=True)}
    expected, right, wrong = (eval(text.strip(), names) for text in row.split("|"))
    expected = sp.Integer(expected) if type(expected) is int else expected
    assert same(right, expected)
    assert not same(wrong, expected)


@pytest.mark.parametrize(
    "name", ["Pow", "exp", "gamma", "besselk", "Mul", "sin", "Mod", "LambertW"]
)
def test_an_expression_that_explodes_is_still_judged(name):
    pytest.importorskip("mpmath")
    nodes = [("ratio", 9, 1), ("symbol", "x"), ("apply", "Add", 0, 1)]
    arity = 2 if name in ("Pow", "besselk", "Mul", "Mod") else 1
    nodes += [("apply", name, *[number] * arity) for number in range(2, 2000)]
    assert not same(Symbolic(tuple(nodes), ""), Symbolic((("symbol", "x"),), "x"))


X = np.linspace(1, 2, 5)


def figure(*steps):
    axes = Figure().subplots()
    for step in steps:
        eval(f"ax.{step}", {"ax": axes, "X": X, "pd": pd})
    return axes


DRAWN = (
    "plot(X, X**2, label='a')",
    "plot(X, X**3, label='b')",
    "scatter(X, -X)",
    "set(xlabel='Time (s)', yscale='log')",
)


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ((*DRAWN[::-1], "set_title('Mine')", "grid()", "legend()"), ""),
        ((*DRAWN[:2], "plot(X[::-1], -X[::-1], 'rx')", "semilogy()", "set_xlabel('time(s)')"), ""),
        ((*DRAWN, "set_yscale('linear')"), "wrong yscale"),
        ((*DRAWN, "set_xlabel('')"), "wrong xlabel"),
        ((*DRAWN, "plot(X, X)"), "wrong lines"),
        (("plot(X, X**2)", "plot(X, X**3)", *DRAWN[2:]), ""),  # no legend shows the labels
        ((*DRAWN[:2], "scatter(-X, X)", DRAWN[3]), "wrong points"),
    ],
)
def test_a_figure_is_judged_by_what_it_shows(steps, words):
    result = verdict(figure(*steps).figure, figure(*DRAWN))
    assert words in result.diagnosis and (result.verdict == "passed") == (not words)


def test_bars_are_matched_by_their_names_however_they_are_drawn():
    expected = figure("bar(list('abc'), [1.5, 2.5, 4])")
    assert same(TOTALS[::-1].plot.bar(ax=figure()), expected)
    assert same(figure("bar([0, 1, 2], [1.5, 2.5, 4], 0.3, tick_label=list('abc'))"), expected)
    assert not same(figure("bar(list('bac'), [1.5, 2.5, 4])"), expected)
    assert same(figure("pie([6, 2], labels=list('ba'))"), figure("pie([1, 3], labels=list('ab'))"))
    assert not same(figure("pie([1, 2])"), figure("pie([1, 3])"))
    assert not same(figure("pcolormesh([X, X])"), figure("pcolormesh([X, -X])"))
    assert not same(figure("hist(X, 3)"), figure("hist(X, 2)"))
