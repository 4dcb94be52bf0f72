"""A dry run in the warm parent, on a program of the grader's own.

Python and NumPy fill caches and specialise code on first use. Left to each child, that work is
repeated, and every write to a cache copies a page of the parent's memory.
"""

import os
import sys
from typing import Any

import numpy as np

from numgrade.confined.channel import Channel
from numgrade.confined.server import Server
from numgrade.wire.messages import Call, Load
from numgrade.wire.program import Module, Step, marshalled
from numgrade.wire.values import pack

_ROUNDS = 12
_NAME = "_rehearsal"
_PROGRAM = """
import numpy as np

def work(X, y, k):
    A = np.column_stack([np.ones(len(X)), X])
    others = np.c_[y, X], np.r_[1, y], np.hstack([X, X]), np.vstack([X, X]), np.insert(X, 0, 1, 1)
    G = A.T @ A + k * np.eye(A.shape[1])
    b = np.linalg.solve(G, A.T @ y) + np.linalg.inv(G).dot(A.T) @ y - np.linalg.pinv(A) @ y
    e = A @ np.linalg.lstsq(A, y, rcond=None)[0] - y
    D = np.sqrt(((X[:, None] - X) ** 2).sum(axis=2))
    near = y[np.argsort(D, axis=1)[:, :k]].mean(axis=1), np.argpartition(D, k, axis=1)
    small = np.sum(np.abs(e)) / np.linalg.norm(e), np.mean(np.exp(-e)), np.where(e > 0, 1, 0).max()
    return b, small, [float(v) for v in np.zeros(2)], np.array(list(range(k))).argmin()
"""


def rehearse() -> None:
    load = Load(
        (Module(_NAME, _NAME, (Step(marshalled(_PROGRAM, _NAME, "exec"), _NAME, 1, False),)),),
        (),
        100,
    )
    inputs: dict[str, Any] = {
        "X": np.sin(np.arange(18.0) ** 2).reshape(6, 3),
        "y": np.arange(6.0),
        "k": 2,
    }
    call = Call(marshalled("work(X, y, k)", _NAME, "eval"), pack(inputs), ("work",), 2**20)
    streams = sys.stdout, sys.stderr
    null = os.open(os.devnull, os.O_RDWR)
    for _ in range(_ROUNDS):
        server = Server(load, Channel(null, null))
        server.load_program()
        server.channel.send(server.outcome(call))
    os.close(null)
    sys.stdout, sys.stderr = streams
    del sys.modules[_NAME]
