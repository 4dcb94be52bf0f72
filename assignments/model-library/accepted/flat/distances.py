import numpy as np


def squared_distances(A, B):
    differences = np.expand_dims(A, 1) - B
    return np.einsum("ijk,ijk->ij", differences, differences)
