"""Compares each model with the truth, not their mean."""

import numpy as np


def bias_variance(predictions, f_true, noise_var):
    bias = np.mean((predictions - f_true) ** 2)
    variance = np.mean(predictions.var(axis=0))
    return bias, variance, bias + variance + noise_var
