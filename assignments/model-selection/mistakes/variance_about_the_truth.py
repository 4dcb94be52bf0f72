"""Measures the spread about the truth, not about the mean prediction."""

import numpy as np


def bias_variance(predictions, f_true, noise_var):
    bias = np.mean((predictions.mean(axis=0) - f_true) ** 2)
    variance = np.mean((predictions - f_true) ** 2)
    return bias, variance, bias + variance + noise_var
