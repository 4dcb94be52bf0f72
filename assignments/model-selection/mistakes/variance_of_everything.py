"""Takes one variance of the whole table."""

import numpy as np


def bias_variance(predictions, f_true, noise_var):
    bias = np.mean((predictions.mean(axis=0) - f_true) ** 2)
    variance = np.var(predictions)
    return bias, variance, bias + variance + noise_var
