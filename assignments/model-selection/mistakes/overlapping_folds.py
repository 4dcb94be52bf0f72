"""Lengthens the first folds without moving the later ones along."""

import numpy as np


def kfold_indices(n, k):
    size = n // k
    return [np.arange(i * size, (i + 1) * size + (i < n % k)) for i in range(k)]
