"""Variables of each kind in a notebook, which have no inputs to derive a tolerance from."""

# ruff: noqa: E501

import json

from numgrade.engine.grader import Grader

SET_UP = """
import numpy as np, pandas as pd, matplotlib.pyplot as plt
from sklearn.linear_model import LinearRegression
np.random.seed(0)
table = pd.DataFrame({'x': np.random.rand(9), 'y': np.random.rand(9), 'k': list('abc') * 3})
x, y = table.x.to_numpy(), table.y.to_numpy()
"""
# The name, its keys, then the reference's expression, another right one and a wrong one.
ROWS = [
    ("deviation", "", "(x - x.mean()).mean() + (0.1 * 3 - 0.3)", "0", "1e-6"),
    ("chance", "", "np.prod(x / 90)", "np.exp(np.log(x / 90).sum())", "0.0"),
    ("draws", "", "np.random.rand(3)", "np.random.RandomState(0).rand(21)[18:]", "np.random.rand(3)[::-1]"),
    ("letter", "", "'B'", "'b '", "'C'"),
    ("picked", "choices: [A, B, C],", "['A', 'C']", "'c, a'", "'A'"),
    ("means", "", "table.groupby('k').x.mean()", "table.pivot_table('x', 'k').x", "table.groupby('k').y.mean()"),
    ("model", "compare: [coef_, intercept_],", "LinearRegression().fit(x[:, None], y)", "LinearRegression().fit(table[['x']], table[['y']])", "LinearRegression().fit(y[:, None], x)"),
    ("guess", "given: {truth: 'np.ones(9)'}, measure: 'np.abs(value - truth).max()', at_most: 0.5,", "1 + x / 4", "[1.1] * 9", "x"),
    ("ax", "", "plt.subplots()[1]; ax.plot(x, y)", "table.plot('x', 'y')", "plt.subplots()[1]; ax.plot(y, x)"),
]  # fmt: skip


def notebook(column, mark=""):
    cells = [SET_UP]
    for row in ROWS:
        cells += [f"{row[0]} = {row[column]}{mark}", f'grade_check("{row[0]}")']
    code = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    listed = [code | {"source": source, "id": f"c{n}"} for n, source in enumerate(cells)]
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": listed})


def test_each_kind_of_variable_tells_right_from_wrong(compiled, sandbox):
    spec = "title: T\nreference: lab.ipynb\nrequirements: [pandas, matplotlib, scikit-learn]\n"
    spec += "questions:\n"
    spec += "".join(f"  {row[0]}: {{{row[1]} points: 1, hidden: {{a: {{}}}}}}\n" for row in ROWS)
    suite = compiled({"assignment.yaml": spec, "lab.ipynb": notebook(2, "  # SOLUTION")})

    def failed(which, column):
        result = Grader(which, sandbox).grade_files({"lab.ipynb": notebook(column).encode()})
        assert result.status == "graded", result.reason
        return {q.name: q.cases[-1].message for q in result.questions if not q.score}, result

    assert failed(suite, 2)[0] == failed(suite, 3)[0] == {}
    assert list(failed(suite, 4)[0]) == [row[0] for row in ROWS]
    assert failed(suite.public(), 3)[1].passed
