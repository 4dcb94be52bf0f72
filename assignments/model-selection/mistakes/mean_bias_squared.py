"""Averages the bias over the points before squaring it."""

import numpy as np


def bias_variance(predictions, f_true, noise_var):
    bias = np.mean(predictions.mean(axis=0) - f_true) ** 2
    variance = np.mean(predictions.var(axis=0))
    return bias, variance, bias + variance + noise_var
