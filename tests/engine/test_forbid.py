"""Loops and methods that a question forbids."""

import pytest

SPEC = """
title: T
reference: hw.py
forbid: [cvxpy, np.trapz]
questions:
  order:
    points: 1
    forbid: [list.sort, np.ndarray.sort, while]
    public: {a: {v: [2, 1]}}
    hidden: {b: {v: [3, 1, 2]}}
  squares: {points: 2, forbid: [for], hidden: {a: {}}}
"""
GIVEN = "import numpy as np\nsizes = np.array([len(word) for word in ('a', 'bc')])\n"
ORDER = "def order(v):\n    return sorted(v)  # SOLUTION\n"
SQUARES = "squares = sizes**2  # SOLUTION\n"


@pytest.fixture(scope="module")
def suite(compiled):
    return compiled({"assignment.yaml": SPEC, "hw.py": GIVEN + ORDER + SQUARES})


@pytest.mark.parametrize(
    ("body", "allowed"),
    [
        ("v.sort(); return v", False),
        ("list.sort(v); return v", False),
        ("a = np.array(v); do = a.sort; do(); return a", False),
        ("len(v) > 2 and v.sort(); return sorted(v)", False),
        ("while False: pass\n    return sorted(v)", False),
        ("return np.sort(v)", True),
        ("return type('Own', (), {'sort': sorted}).sort(v)", True),
        ("return [x for x in sorted(v)]  # while it lasts", True),
    ],
)
def test_a_method_counts_only_on_its_own_class(suite, submit, body, allowed):
    order = submit(suite, f"{GIVEN}def order(v):\n    {body}\n{SQUARES}")[1]["order"]
    assert {case.verdict for case in order.cases} == {"passed" if allowed else "forbidden"}


@pytest.mark.parametrize(
    ("code", "score"),
    [
        (SQUARES, 2),
        (f"for x in 'ab':\n    print(x)\n{SQUARES}", 2),
        ("squares = [x * x for x in sizes]", 0),
        ("squares = []\nfor x in sizes:\n    squares.append(x * x)", 0),
        ("def each(v):\n    return list(x * x for x in v)\nsquares = each(sizes)", 0),
    ],
)
def test_a_loop_counts_against_a_variable_unless_it_was_given(suite, submit, code, score):
    assert submit(suite, GIVEN + ORDER + code)[1]["squares"].score == score
