"""What every model shares. This file is given, and the grader uses its own copy."""

import copy

import numpy as np


class Regressor:
    """A subclass supplies `fit(X, y)`, which returns self, and `predict(X_new)`.

    Settings are attributes that `__init__` sets. What `fit` learns goes in attributes whose names
    end in an underscore.
    """

    def fit(self, X, y):
        raise NotImplementedError

    def predict(self, X_new):
        raise NotImplementedError

    def error(self, X, y):
        """The mean squared error of this fitted model on the rows X, whose targets are y."""
        return np.mean((np.ravel(self.predict(X)) - y) ** 2)

    def unfitted(self):
        """A new model with the same settings, which has learnt nothing."""
        model = copy.copy(self)
        for name in vars(self):
            if name.endswith("_"):
                delattr(model, name)
        return model


class Constant(Regressor):
    """Predicts the mean of y everywhere: an example of a model, and the one to beat."""

    def fit(self, X, y):
        self.mean_ = np.mean(y)
        return self

    def predict(self, X_new):
        return np.full(len(X_new), self.mean_)
