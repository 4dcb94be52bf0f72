"""Dry runs in the warm parent, on programs of the grader's own.

On first use, libraries import further modules and fill caches. Left to each child, that work is
repeated, and every write to a cache copies a page of the parent's memory.
"""

import os
import sys

import numpy as np

from numgrade.confined.channel import Channel
from numgrade.confined.server import Server
from numgrade.wire.messages import Call, Failure, Load
from numgrade.wire.program import Module, Step, marshalled
from numgrade.wire.values import pack

_NAME = "_rehearsal"
_NUMPY = """
A = np.column_stack([np.ones(len(X)), X])
others = np.c_[y, X], np.r_[1, y], np.hstack([X, X]), np.vstack([X, X]), np.insert(X, 0, 1, 1)
G = A.T @ A + 2 * np.eye(A.shape[1])
b = np.linalg.solve(G, A.T @ y) + np.linalg.inv(G).dot(A.T) @ y - np.linalg.pinv(A) @ y
e = A @ np.linalg.lstsq(A, y, rcond=None)[0] - y
D = np.sqrt(((X[:, None] - X) ** 2).sum(axis=2))
near = y[np.argsort(D, axis=1)[:, :2]].mean(axis=1), np.argpartition(D, 2, axis=1)
small = np.sum(np.abs(e)) / np.linalg.norm(e), np.mean(np.exp(-e)), np.where(e > 0, 1, 0).max()
return b, small, [float(v) for v in np.zeros(2)], np.array(list(range(2))).argmin()
"""
_MORE_NUMPY = """
import os
return np.unique(y), np.median(X), np.loadtxt(os.devnull), np.random.default_rng(0).choice(y)
"""
_PANDAS = """
import io, pandas as pd
text = "day,a,b,c\\n2025-01-01,1,2.5,x\\n2025-01-02,2,,y\\n2025-01-03,2,1.5,y"
table = pd.read_csv(io.StringIO(text), parse_dates=["day"]).dropna().query("a > 0")
table["d"] = table["day"].dt.dayofweek
means = table.groupby("c")["b"].mean().sort_values()
return table.pivot_table("b", "a", "c"), table.merge(means, on="c"), repr(table.describe())
"""
# Nothing is rendered: that would leave font files open, whose positions children would share.
_PLOT = """
import matplotlib.pyplot as plt
figure, axes = plt.subplots()
axes.plot(y, label="y"), axes.scatter(y, y), axes.hist(y), axes.set_xlabel("x"), axes.legend()
plt.close("all")
"""
_TABLE_PLOT = """
import pandas as pd, matplotlib.pyplot as plt
pd.DataFrame(X).plot()
plt.close("all")
"""
_FIT = """
import pandas as pd, sklearn.preprocessing
table = pd.DataFrame(X, columns=["a", "b", "c"])
sklearn.utils.check_X_y(table, pd.Series(y))
return sklearn.preprocessing.StandardScaler().fit_transform(table)
"""
# No backward pass: PyTorch may start threads for it, which a fork would lose.
_TORCH = """
import torch
model = torch.nn.Linear(3, 2)
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
optimizer.zero_grad(), optimizer.step()
rows = next(iter(torch.utils.data.DataLoader(torch.tensor(X).float(), batch_size=2)))
return model(rows).softmax(1)
"""
PROGRAMS = {
    ("numpy",): _NUMPY,
    ("numpy.random",): _MORE_NUMPY,
    ("pandas",): _PANDAS,
    ("matplotlib.pyplot",): _PLOT,
    ("pandas", "matplotlib.pyplot"): _TABLE_PLOT,
    ("pandas", "sklearn"): _FIT,
    ("torch",): _TORCH,
}
"""The body of a function of `X` and `y`, by the modules that must be loaded for it."""
_ROUNDS = 12
"""For NumPy's: Python rewrites code after a few calls, which in a child would copy its pages."""
_waiting = dict(PROGRAMS)


def rehearse() -> None:
    """Runs each program once its modules are loaded. One that fails only saves no time."""
    for modules in [key for key in _waiting if all(name in sys.modules for name in key)]:
        body = _waiting.pop(modules)
        for _ in range(_ROUNDS if body is _NUMPY else 1):
            perform(body)


def perform(body: str) -> Failure | None:
    source = "import numpy as np\ndef work(X, y):" + body.replace("\n", "\n ")
    step = Step(marshalled(source, _NAME, "exec"), _NAME, 1, False)
    inputs = {"X": np.sin(np.arange(18.0) ** 2).reshape(6, 3), "y": np.arange(6.0)}
    call = Call(marshalled("work(X, y)", _NAME, "eval"), pack(inputs), ("work",), 2**20)
    streams = sys.stdout, sys.stderr
    null = os.open(os.devnull, os.O_RDWR)
    server = Server(Load((Module(_NAME, _NAME, (step,)),), (), 100), Channel(null, null))
    server.load_program()
    server.channel.send(outcome := server.outcome(call))
    os.close(null)
    sys.stdout, sys.stderr = streams
    del sys.modules[_NAME]
    return outcome.failure
