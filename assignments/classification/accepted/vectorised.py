"""Whole-array NumPy and SciPy, with the intercept kept apart from the slopes."""

import numpy as np
from scipy.special import expit


def fit_classifier(X, labels):
    mean = X.mean(axis=0)
    slopes = np.linalg.lstsq(X - mean, labels, rcond=None)[0]
    return np.r_[labels.mean() - mean @ slopes, slopes]


def classify(b, X):
    return np.where(X @ b[1:] >= 0.5 - b[0], 1, 0)


def accuracy(labels, predicted):
    return np.mean(labels == predicted)


def sigmoid(z):
    return expit(z)


def fit_logistic(X, labels, alpha, epochs):
    intercept, slopes = 0.0, np.zeros(X.shape[1])
    for _ in range(epochs):
        errors = sigmoid(intercept + X @ slopes) - labels
        intercept -= alpha * errors.sum()
        slopes -= alpha * errors @ X
    return np.r_[intercept, slopes]
