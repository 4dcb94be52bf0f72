import numpy as np


def squared_distances(A, B):
    m, n = len(A), len(B)
    differences = np.repeat(A, n, axis=0) - np.tile(B, (m, 1))
    return (np.linalg.norm(differences, axis=1) ** 2).reshape(m, n)
