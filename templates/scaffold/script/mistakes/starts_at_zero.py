import numpy as np


def exponential_smooth(x, alpha):
    level, smoothed = 0.0, []
    for sample in x:
        level = alpha * sample + (1 - alpha) * level
        smoothed.append(level)
    return np.array(smoothed)
