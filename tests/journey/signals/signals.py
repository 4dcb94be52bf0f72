import numpy as np


def sample(f, rate, n):
    """The first n samples of the function f of time, `rate` to a second, from time 0."""
    return f(np.arange(n) / rate)


def dft(x):
    """The discrete Fourier transform of x, with no scaling."""
    k = np.arange(len(x))
    return np.exp(-2j * np.pi * np.outer(k, k) / len(x)) @ x


def power(x):
    """The squared magnitude of each entry of the transform, over len(x)."""
    return np.abs(dft(x)) ** 2 / len(x)


class Smoother:
    """Exponential smoothing."""

    def __init__(self, alpha):
        """The level starts at 0. Raises ValueError unless 0 < alpha <= 1."""
        if not 0 < alpha <= 1:
            raise ValueError(alpha)
        self.alpha, self.level = alpha, 0.0

    def run(self, x):
        """The level after each sample: level += alpha * (sample - level)."""
        out = []
        for v in x:
            self.level += self.alpha * (v - self.level)
            out.append(self.level)
        return np.array(out)
