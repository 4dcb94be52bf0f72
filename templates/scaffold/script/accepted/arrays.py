import numpy as np


def moving_average(x, width):
    totals = np.concatenate([[0], np.cumsum(x)])
    return (totals[width:] - totals[:-width]) / width


def exponential_smooth(x, alpha):
    age = np.subtract.outer(np.arange(len(x)), np.arange(len(x)))
    weights = np.tril((1 - alpha) ** np.abs(age))
    weights[:, 1:] *= alpha
    return weights @ x


def residual_rms(x, alpha):
    return np.linalg.norm(x - exponential_smooth(x, alpha)) / np.sqrt(len(x))
