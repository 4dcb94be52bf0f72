"""Distances between rows."""

import numpy as np


def squared_distances(A, B):
    """The squared Euclidean distance from each row of A to each row of B, with no loop.

    A has shape (m, d) and B (n, d). Return shape (m, n).
    """
    # BEGIN SOLUTION
    return np.sum((A[:, None, :] - B[None, :, :]) ** 2, axis=2)
    # END SOLUTION
