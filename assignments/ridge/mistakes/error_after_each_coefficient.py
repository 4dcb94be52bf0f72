"""Recomputes the error after moving each coefficient."""

import numpy as np


def sgd_step(b, x, y, lam, alpha):
    b = np.array(b)
    b[0] -= alpha * (b[0] + b[1:] @ x - y)
    for j in range(1, len(b)):
        error = b[0] + b[1:] @ x - y
        b[j] = (1 - alpha * lam) * b[j] - alpha * error * x[j - 1]
    return b
