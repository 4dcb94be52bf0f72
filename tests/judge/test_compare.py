import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse

from numgrade.judge.compare import compare
from numgrade.judge.verdicts import judge_case
from numgrade.records.suite import Case, Question, Rule
from numgrade.wire.messages import Outcome
from numgrade.wire.values import pack, unpack

V = np.array([1.5, -2.0, 3.25])
seeded = settings(derandomize=True, deadline=None, max_examples=200)
finite = arrays(float, array_shapes(max_dims=3), elements=st.floats(-1e6, 1e6))
anything = st.recursive(
    st.none()
    | st.integers()
    | st.floats()
    | st.text(max_size=3)
    | st.complex_numbers()
    | arrays(
        st.sampled_from(["?", "u1", "i8", "f2", "f8", "c16", "U1"]),
        array_shapes(min_dims=0, min_side=0, max_side=3),
    ),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.lists(inner, max_size=3).map(tuple)
        | st.dictionaries(st.integers(0, 2), inner, max_size=2)
    ),
    max_leaves=5,
)


def same(got, expected, **rule):
    return compare(unpack(pack(got)), unpack(pack(expected)), Rule(**rule)).close


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (list(V), V),
        (tuple(V), V),
        (V[:, None], V),
        (V, V[:, None]),
        ([[v] for v in V], V),
        (np.matrix(V), V),
        ([np.matrix(v) for v in V], V),
        (np.matrix(V).T, V),
        (pd.Series(V, index=[7, 8, 9]), V),
        (pd.DataFrame({"b": V}), V),
        (V.astype(object), V),
        (V.astype(np.float32), V),
        ([1.5, np.array([-2.0]), 3.25], V),
        (sparse.eye(2), np.eye(2)),
        (np.array([[2.0]]), 2.0),
        (2, 2.0),
        (np.array([True, False]), np.array([1, 0])),
        (np.array([2, 1.5]), (2, 1.5)),
        (np.array([[0, 1], [2, 3]]), [np.array([0, 1]), np.array([2, 3])]),
        ([range(2), [2]], [np.array([0, 1]), np.array([2])]),
        ({"b": [1], "a": None}, {"a": None, "b": np.array([1.0])}),
        ([math.nan, math.inf], np.array([math.nan, math.inf])),
        ([2, 1], {1, 2}),
        (["a", "b"], np.array(["a", "b"])),
        (pd.DataFrame({"b": V, "a": -V}), pd.DataFrame({"a": -V, "b": V})),
    ],
)
def test_the_same_answer_in_another_container_passes(got, expected):
    assert same(got, expected)


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        ([], 5.0),
        (1.0, np.ones(3)),
        (np.ones((3, 3)), np.ones(3)),
        (np.ones((1, 3)), np.ones(3)),
        ("1.5", 1.5),
        (["1.5"], [1.5]),
        (None, 0.0),
        (0, None),
        (math.nan, 1.0),
        (1.0, math.nan),
        (1e308, math.inf),
        (-math.inf, math.inf),
        (1 + 1j, 1.0),
        (10**7 + 1, 10**7),
        (np.array([10**7 + 1.0]), np.array([10**7])),
        (np.array([2**60 + 1]), np.array([2**60])),
        ([3**90 + 1], [3**90]),
        (np.array([255], dtype="u1"), np.array([-1])),
        (np.ma.array(V, mask=[1, 0, 0]), V),
        ({"a": 1, "b": 2}, {"a": 1}),
        ((1, 2, 3), (1, 2)),
        (V[::-1], V),
    ],
)
def test_a_different_answer_fails(got, expected):
    assert not same(got, expected)


def test_the_tolerance_scales_with_the_expected_value_only():
    assert same(1.0, 100.0, rtol=0.99)
    assert not same(100.0, 1.0, rtol=0.99)
    assert same(0.0, 0.0, rtol=0, atol=0)


def test_any_order_pairs_whole_rows_and_counts_repeats():
    rows = np.array([[1.0, 2.0], [1.0, 1.0], [3.0, 0.0]])
    assert same(rows[::-1] + np.array([[0], [1e-12], [0]]), rows, any_order=True)
    assert not same(rows[:, ::-1], rows, any_order=True)
    assert not same([1, 1, 2], [1, 2, 2], any_order=True)
    assert same([1 - 1j, 1 - 1e-12 + 1j], [1 + 1j, 1 - 1e-12 - 1j], any_order=True)
    assert same([("b", 2.0), ("a", 1.0)], [("a", 1), ("b", 2)], any_order=True)


@seeded
@given(finite, st.data())
def test_one_element_decides_at_the_edge_of_the_tolerance(expected, data):
    index = data.draw(st.integers(0, expected.size - 1))
    for multiple, passes in ((0.9, True), (1.1, False)):
        got = expected.copy()
        got.flat[index] += multiple * (1e-9 + 1e-6 * abs(expected.flat[index]))
        assert same(got, expected) is same(got.tolist(), expected) is passes


@seeded
@given(anything, anything, st.booleans())
def test_any_value_can_be_judged_against_any_other_and_equals_itself(got, expected, any_order):
    assert same(expected, expected, any_order=any_order)
    case = Case(
        "c", False, inputs=pack({}), expected=pack(expected), rule=Rule(any_order=any_order)
    )
    judged = judge_case(Question("q", 1), case, Outcome(pack(got)), {})
    assert judged.passed or judged.result.message
