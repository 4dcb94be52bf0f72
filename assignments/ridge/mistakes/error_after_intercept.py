"""Moves the intercept, then measures the error again for the slopes."""

import numpy as np


def sgd_step(b, x, y, lam, alpha):
    b = np.array(b)
    b[0] -= alpha * (b[0] + b[1:] @ x - y)
    b[1:] = (1 - alpha * lam) * b[1:] - alpha * (b[0] + b[1:] @ x - y) * x
    return b
