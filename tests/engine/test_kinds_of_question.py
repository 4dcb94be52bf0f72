"""Each kind of question, from its YAML to right and wrong students' marks, in the real sandbox.

A row is a question's YAML, its reference, right answers that are written differently, and wrong
ones. All the rows of a table share one assignment, and each student answers every question.
"""

# ruff: noqa: E501

import textwrap
from typing import NamedTuple

import pytest


class Row(NamedTuple):
    keys: str
    reference: str
    right: list[str]
    wrong: list[str]
    parameters: str = "v"


GIVEN = """
  n: 7
  v: rng.uniform(1, 2, size=n)
  X: rng.normal(size=(3 * n, 3))
  big: rng.normal(size=n) * 1e9
  w: rng.uniform(1, 2, size=40 * n).astype(np.float32)
"""
EIGEN = "e, V = np.linalg.eigh(X.T @ X); return "

TOLERANCES = {
    "tiny": Row(
        "",
        "return np.prod(v / 900)",
        ["return np.exp(np.log(v / 900).sum())"],
        ["return 0", "return np.prod(v / 901)"],
    ),
    "tiny_array": Row(
        "", "return v * 1e-30", ["return v / 1e30"], ["return 0 * v", "return v * 1.001e-30"]
    ),
    "tiny_part": Row(
        "",
        "return {'a': (v.sum(), v[0] * 1e-14)}",
        ["return {'a': [sum(v), v[0] / 1e14]}"],
        ["return {'a': (v.sum(), 0.0)}"],
    ),
    "tiny_beside_large": Row(
        "",
        "return np.exp(np.append(-24 - v, 0))",
        [
            "return 1 - (1 - np.exp(np.append(-24 - v, 0)))",
            "return np.exp(np.append(-24 - v, 0), dtype='f4')",
        ],
        ["return np.append(0 * v, 1)", "return np.append(np.exp(-23 - v), 1)"],
    ),
    "typed_tiny": Row(
        "given: {x: 'np.array([1e-20, 1e-12, 0, 1, 3 * n])'}",
        "return np.expm1(x)",
        [
            "return [2 * math.exp(t / 2) * math.sinh(t / 2) for t in x]",
            "return np.expm1(x, dtype='f4')",
        ],
        ["return np.exp(x) - 1", "return np.expm1(x) * (x > 1e-15)"],
        "x",
    ),
    "tails": Row(
        "",
        "return 1 / (1 + np.exp(np.linspace(0, 60, 40) * v[0]))",
        ["return (1 - np.tanh(np.linspace(0, 30, 40) * v[0])) / 2"],
        ["return np.round(1 / (1 + np.exp(np.linspace(0, 60, 40) * v[0])), 9)"],
    ),
    "residue_beside_large": Row(
        "",
        "A = np.vander(v[:3]); return A @ np.linalg.inv(A)",
        ["return np.eye(3)", "A = np.vander(v[:3]); return np.linalg.solve(A, A)"],
        ["return np.eye(3) + 1e-3"],
    ),
    "steady_residue": Row(
        "",
        "return v[0] * np.sin(np.pi * np.array([0.5, 1e4, 3e4]))",
        ["return [v[0], 0, 0]"],
        ["return [v[0], 1e-6, 0]"],
    ),
    "left_by_iteration": Row(
        "",
        "x = v[:2].copy()\nwhile x[1] > 1e-10: x[1] /= 2\nreturn x",
        ["return [v[0], 0]"],
        ["return v[:2]"],
    ),
    "noise": Row("", "return np.sum(v - v.mean())", ["return 0", "return 3e-13"], ["return 1e-6"]),
    "large_noise": Row(
        "",
        "return np.sum(big - big.mean())",
        ["return 0.0", "return big.sum() - len(big) * big.mean()"],
        ["return 1.0"],
        "big",
    ),
    "squared_noise": Row(
        "",
        "y = X @ [1, 2, 3]; return np.mean((X @ np.linalg.lstsq(X, y)[0] - y) ** 2)",
        ["return 1e-24"],
        ["return 1e-4"],
        "X",
    ),
    "tiny_from_integers": Row(
        "",
        "return 1 / math.factorial(3 * n)",
        ["return 1 / math.gamma(3 * n + 1)"],
        ["return 0.0"],
        "n",
    ),
    "noise_from_integers": Row(
        "",
        "return sum([0.1] * (n + 3)) - (n + 3) / 10 + sum([0.7] * n) - 0.7 * n",
        ["return 0", "return -2e-15"],
        ["return 1e-5"],
        "n",
    ),
    "epsilon": Row(
        "",
        "e = 1.0\nwhile 1 + e / 2 > 1: e /= 2\nreturn e",
        ["return np.finfo(float).eps"],
        ["return 0.0", "return 2.0**-53"],
        "n",
    ),
    "cancellation": Row(
        "",
        "return np.expm1(v[0] * 1e-13)",
        ["return v[0] * 1e-13"],
        ["return np.exp(v[0] * 1e-13) - 1"],
    ),
    "large_beside_small": Row(
        "",
        "return v * 10.0 ** (2 * np.arange(len(v)))",
        [],
        ["return (v + 1e-4 * (v == v[0])) * 10.0 ** (2 * np.arange(len(v)))"],
    ),
    "zeros_beside_large": Row(
        "",
        "return np.diag(v * 1e9)",
        ["return np.diag(v * 1e9) + 1e-7"],
        ["return np.diag(v * 1e9) + 1"],
    ),
    "single": Row(
        "",
        "return w - w.mean()",
        [
            "return w - sum(w) / np.float32(len(w))",
            "return w.astype(float) - w.astype(float).mean()",
        ],
        ["return w - w.mean() + 1e-3", "return (w - w.mean()).astype('f2')"],
        "w",
    ),
    "student_in_single": Row(
        "",
        "return X @ X.T",
        ["Z = X.astype('f4'); return Z @ Z.T", "Z = X.astype('f4'); return (Z @ Z.T).tolist()"],
        ["return (X @ X.T).astype('f2')", "return X @ X.T * (1 + 1e-5)"],
        "X",
    ),
    "matrix": Row(
        "given: {M: np.matrix(X)}",
        "return M.T * M",
        ["return M.A.T @ M.A"],
        ["return M * M.T"],
        "M",
    ),
    "stated_rtol": Row(
        "rtol: 1e-12",
        "return v / 3",
        ["return v * (1 / 3)"],
        ["return v / 3 + 1e-10", "return (v / 3).astype('f4')"],
    ),
    "stated_atol": Row("atol: 1e-9", "return v * 1e-12", ["return 0 * v"], ["return v * 1e-8"]),
    "each_part": Row(
        "parts: {1: {rtol: 0.1}}",
        "return v.sum(), v.std()",
        ["return v.sum(), v.std(ddof=1)"],
        ["return v.sum() * 1.01, v.std()"],
    ),
    "eigenvectors": Row(
        "up_to: sign of each column",
        EIGEN + "e, V",
        [EIGEN + "e, V * [1, -1, -1]"],
        [EIGEN + "-e, V", EIGEN + "e, V.T", EIGEN + "e, 2 * V"],
        "X",
    ),
    "eigenpair": Row(
        "up_to: scale",
        EIGEN + "e[0], V[:, 0]",
        [EIGEN + "e[0], -5 * V[:, 0]"],
        [EIGEN + "2 * e[0], V[:, 0]"],
        "X",
    ),
    "labels_beside_centres": Row(
        "up_to: labels",
        "return v.argsort() % 3, v[:3]",
        ["return 5 - v.argsort() % 3, v[:3]"],
        ["return v.argsort() % 2, v[:3]", "return v.argsort() % 3, 2 * v[:3]"],
    ),
    "clusters": Row(
        "parts: {0: {up_to: labels}, 1: {any_order: true}}",
        "return v.argsort() % 3, v[:3]",
        ["return 5 - v.argsort() % 3, v[2::-1]"],
        ["return v.argsort() % 2, v[:3]"],
    ),
}

BEHAVIOUR = {
    "in_place": Row(
        "keep_inputs: true",
        "v /= v.sum()",
        ["v[:] = v / sum(v); return v"],
        ["pass", "return v / v.sum()"],
    ),
    "printed": Row(
        "",
        "print(f'mean: {v.mean():.3f}')",
        ["print('mean:', round(v.mean(), 3), '\\n')"],
        ["pass", "print(f'mean: {v.max():.3f}')", "return f'mean: {v.mean():.3f}'"],
    ),
    "sometimes_none": Row(
        "",
        "print('looking'); return n if n > 7 else None",
        ["return n if n > 7 else None"],
        ["return n + 1"],
        "n",
    ),
    "typed": Row(
        "stdin: [3, two words]",
        "return int(input('How many? ')) * [input()]",
        ["import sys; k = int(sys.stdin.readline()); return [input('?')] * k"],
        ["return input()"],
        "",
    ),
    "own_seed": Row(
        "",
        "np.random.seed(0); return np.random.rand(n)",
        ["return np.random.RandomState(0).rand(n)"],
        ["return np.random.rand(n)"],
        "n",
    ),
    "choice": Row(
        "choices: [A, B, C]", "return 'B'", ["return '(b)'"], ["return 'A'", "return 'A, B'"], ""
    ),
    "exact": Row(
        "returns: Fraction",
        "from fractions import Fraction; return [Fraction(1, n)]",
        ["import fractions; return (fractions.Fraction(2, 2 * n),)"],
        ["return [1 / n]"],
        "n",
    ),
    "root": Row(
        "check: ['np.allclose(value ** 2, v)', 'len(value) == n']",
        "return np.sqrt(v)",
        ["return list(-v ** 0.5)", "return np.sqrt(v)[:, None]"],
        ["return v / 2", "return 'two'", "return np.tile(np.sqrt(v), (len(v), 1))", "pass"],
    ),
    "near": Row(
        "measure: abs(value - expected)\nat_most: 0.2",
        "return v.mean()",
        ["return [v.mean() + 0.1]"],
        ["return v.mean() + 0.3", "return np.nan"],
    ),
    "library": Row(
        "call: library(np.polynomial.Polynomial.fit(np.arange(n), v, 1))",
        "return p(0.5)",
        [],
        ["return p(1)"],
        "p",
    ),
    "laplacian": Row(
        "given: {A: 'scipy.sparse.eye(9000 * n, k=1, format=\"csr\")'}\nreturns: sparse",
        "return A + A.T",
        ["return (A.T + A).tocoo()"],
        ["return A - A.T"],
        "A",
    ),
}

MONTHS = "s = pd.Series(v, pd.date_range('2020-01-01', periods=len(v), freq='ME')); "
WEEKS = MONTHS.replace("ME", "W")
FRAMES = {
    "monthly": Row(
        "",
        MONTHS + "plt.plot(s)",
        [MONTHS + "s.plot()", MONTHS + "s.to_period().plot()", MONTHS + "s.plot(x_compat=True)"],
        [MONTHS + "s.shift(1, 'ME').plot()", "plt.plot(v)"],
    ),
    "weekly_bars": Row(
        "",
        WEEKS + "s.plot.bar()",
        [WEEKS + "plt.bar(s.index, s)", WEEKS + "plt.bar(s.index.astype(str), s)"],
        [WEEKS + "plt.bar(s.index.shift(1), s)"],
    ),
    "by_weekday": Row(
        "given: {t: \"pd.Series(v, pd.date_range('2024-03-28', periods=n, tz='Europe/Paris'))\"}\nany_order: true",
        "return t.groupby(t.index.day_name()).sum()",
        ["return t.groupby(t.index.strftime('%A'), sort=False).sum()"],
        ["return t.groupby(t.index.tz_convert('UTC').day_name()).sum()"],
        "t",
    ),
    "tiny_column": Row(
        "",
        "return pd.DataFrame({'v': v, 'p': v * 1e-20})",
        ["return np.c_[v, v / 1e20]"],
        ["return pd.DataFrame({'v': v, 'p': 0.0})"],
    ),
    "label_column": Row(
        "up_to: labels",
        "return pd.DataFrame({'v': v, 'k': v.argsort() % 2})",
        ["return pd.DataFrame({'v': v, 'k': 1 - v.argsort() % 2})"],
        ["return pd.DataFrame({'v': 2 * v, 'k': v.argsort() % 2})"],
    ),
    "new_column": Row(
        "given: {t: \"pd.DataFrame({'v': v})\"}",
        "t['big'] = t.v > 1.5",
        ["t.insert(0, 'big', t.v.gt(1.5))"],
        ["t = t.assign(big=t.v > 1.5)"],
        "t",
    ),
    "drawn": Row(
        "",
        "plt.plot(v); plt.xlabel('Day')",
        [
            "f, ax = plt.subplots(); ax.plot(range(len(v)), v, 'r--'); ax.set_xlabel('day'); plt.show(); plt.close()"
        ],
        ["plt.plot(v)", "plt.semilogy(v); plt.xlabel('Day')", "pass"],
    ),
    "legend": Row(
        "",
        "plt.plot(v, label='Up'); plt.plot(-v, label='Down'); plt.legend()",
        ["plt.plot(-v, label='down'); plt.plot(v, label='up'); plt.legend()"],
        [
            "plt.plot(v, label='Down'); plt.plot(-v, label='Up'); plt.legend()",
            "plt.plot(v, label='Up'); plt.plot(-v, label='Down')",
        ],
    ),
    "series": Row(
        "",
        "pd.Series(v, name='Unseen').plot()",
        ["plt.plot(np.arange(len(v))[::-1], v[::-1])"],
        ["plt.plot(v[::-1])"],
    ),
    "drawn_in": Row(
        "given: {ax: 'plt.subplots()[1]'}\nparts: {ax: {parts: {title: {up_to: wording}}}}",
        "ax.scatter(v, v * v); ax.set_title('A')",
        ["ax.plot(v, v**2, 'o'); ax.set_title('Mine')"],
        ["ax.scatter(v, v * v)", "ax.scatter(v * v, v); ax.set_title('A')"],
        "ax, v",
    ),
    "slope": Row(
        "given: {x: sympy.Symbol('x'), f: '(x + 1) ** n * sympy.sin(x)'}",
        "return f.diff(x)",
        ["return f.diff(x).expand()"],
        ["return f.diff(x, 2)", "return str(f.diff(x))"],
        "f, x",
    ),
}

LINEAR, SQUARE, STACK = "torch.nn.Linear(3, 2)", "torch.nn.Linear(3, 3)", "torch.nn.Sequential"
TENSORS = {
    "softmax": Row(
        "given: {t: 'torch.randn(n, 4)'}\nreturns: tensor",
        "return t.exp() / t.exp().sum(1, keepdim=True)",
        ["return t.softmax(-1)"],
        ["return t.softmax(0)", "return t.softmax(-1).numpy()", "return t.double().softmax(-1)"],
        "t",
    ),
    "gradient": Row(
        "given: {t: 'torch.tensor(v, requires_grad=True)'}\ncall: torch.autograd.grad(gradient(t), t)",
        "return (t ** 3).sum()",
        ["return (t * t) @ t"],
        ["return (t.detach() * t * t).sum()"],
        "t",
    ),
    "backward": Row(
        "given: {t: 'torch.tensor(v, requires_grad=True)'}",
        "(t ** 2).sum().backward()",
        ["(t @ t).backward()"],
        ["t.sum().backward()", "pass"],
        "t",
    ),
    "module": Row(
        f"given: {{t: 'torch.randn(n, 3)', state: '{LINEAR}.state_dict()'}}\ncall: module().load_state_dict(state)(t)",
        f"return {LINEAR}",
        [f"torch.rand(5); return {LINEAR}"],
        [f"m = {LINEAR}; m.register_forward_hook(lambda *a: a[2].relu()); return m"],
        "",
    ),
    "layers": Row(
        "given: {t: 'torch.randn(n, 3)', state: layers().state_dict()}\ncall: layers().load_state_dict(state)(t)",
        f"return {STACK}({SQUARE}, torch.nn.ReLU(), {SQUARE})",
        [
            f"return {STACK}(torch.nn.Flatten(), torch.nn.Identity(), {SQUARE}, torch.nn.ReLU(), {SQUARE})",
            f"m = {STACK}({SQUARE}, torch.nn.ReLU()); m.add_module('out', {SQUARE})\n"
            "m.out.bias = torch.nn.Parameter(torch.ones(1, 3)); return m",
        ],
        [
            f"return {STACK}({SQUARE}, torch.nn.ReLU())",
            f"return {STACK}({SQUARE}, torch.nn.ReLU(), {SQUARE}, {SQUARE})",
            f"return {STACK}({SQUARE}, {SQUARE}, torch.nn.ReLU())",
        ],
        "",
    ),
    "step": Row(
        f"given: {{m: '{LINEAR}', t: 'torch.randn(n, 3)'}}",
        "m(t).square().mean().backward(); torch.optim.SGD(m.parameters(), 0.1).step()",
        [
            "m(t).pow(2).mean().backward()\nfor p in m.parameters(): p.data -= 0.1 * p.grad",
            "m(t).pow(2).mean().backward(); o = torch.optim.SGD(m.parameters(), 0.1); o.step(); o.zero_grad()",
        ],
        ["m(t).square().mean().backward()"],
        "m, t",
    ),
}

TABLES = {
    "tolerances": (TOLERANCES, "import math", []),
    "behaviour": (BEHAVIOUR, "", []),
    "frames": (
        FRAMES,
        "import pandas as pd, matplotlib.pyplot as plt",
        ["pandas", "matplotlib", "sympy"],
    ),
    "tensors": (TENSORS, "import torch", ["torch"]),
}


def source(rows, imports, bodies):
    functions = (
        f"def {name}({rows[name].parameters}):\n{textwrap.indent(body, '    ')}\n"
        for name, body in bodies.items()
    )
    return f"import numpy as np\n{imports}\n{''.join(functions)}"


@pytest.mark.parametrize("table", TABLES)
def test_right_answers_get_every_mark_and_wrong_ones_none(table, compiled, submit):
    rows, imports, requirements = TABLES[table]
    for name in requirements:
        pytest.importorskip(name)
    cases = "points: 1\npublic: {a: {}}\nhidden: {b: {given: {n: 10}}}"
    spec = f"title: T\nreference: work.py\nseed: 7\nrequirements: {requirements}\ngiven:{GIVEN}questions:\n"
    for name, row in rows.items():
        keys = cases if row.parameters or "call" in row.keys else cases.partition("\nhidden")[0]
        spec += f"  {name}:\n{textwrap.indent(f'{keys}{chr(10)}{row.keys}', '    ')}\n"
    reference = source(rows, imports, {name: row.reference for name, row in rows.items()})
    suite = compiled({"assignment.yaml": spec, "work.py": reference})

    surprises = []
    for side, earned in (("right", 1), ("wrong", 0)):
        answers = {name: getattr(row, side) for name, row in rows.items()}
        answers = {n: [rows[n].reference] * earned + bodies for n, bodies in answers.items()}
        for turn in range(max(map(len, answers.values()))):
            bodies = {name: each[turn] for name, each in answers.items() if turn < len(each)}
            questions = submit(suite, source(rows, imports, bodies))[1]
            surprises += [
                (name, body, [case.message for case in questions[name].cases])
                for name, body in bodies.items()
                if questions[name].score != earned
            ]
    assert surprises == []
