"""The model solution. Students get only the signatures and docstrings."""

import numpy as np


def moving_average(x, width):
    """The mean of every run of `width` neighbouring samples.

    x has shape (n,), and 1 <= width <= n. Return shape (n - width + 1,).
    """
    return np.convolve(x, np.ones(width), mode="valid") / width


def exponential_smooth(x, alpha):
    """The signal s with s[0] = x[0] and s[i] = alpha x[i] + (1 - alpha) s[i - 1].

    x has shape (n,), and 0 < alpha <= 1. Return shape (n,).
    """
    s = np.array(x, dtype=float)
    for i in range(1, len(s)):
        s[i] = alpha * x[i] + (1 - alpha) * s[i - 1]
    return s


def residual_rms(x, alpha):
    """The root mean square of x - exponential_smooth(x, alpha), as one number."""
    return np.sqrt(np.mean((x - exponential_smooth(x, alpha)) ** 2))
