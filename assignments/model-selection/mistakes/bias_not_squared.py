"""Reports the mean absolute bias."""

import numpy as np


def bias_variance(predictions, f_true, noise_var):
    bias = np.mean(np.abs(predictions.mean(axis=0) - f_true))
    variance = np.mean(predictions.var(axis=0))
    return bias, variance, bias + variance + noise_var
