import math


def moving_average(x, width):
    return [sum(x[i : i + width]) / width for i in range(len(x) - width + 1)]


def exponential_smooth(x, alpha):
    smoothed = [x[0]]
    for sample in x[1:]:
        smoothed.append(smoothed[-1] + alpha * (sample - smoothed[-1]))
    return smoothed


def residual_rms(x, alpha):
    return math.dist(x, exponential_smooth(x, alpha)) / math.sqrt(len(x))
