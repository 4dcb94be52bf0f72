import numpy as np


def squared_distances(A, B):
    return np.add.outer((A * A).sum(1), (B * B).sum(1)) - 2 * A @ B.T
