"""Ridge regression on Gaussian bumps."""

import numpy as np

from .base import Regressor
from .distances import squared_distances


class RadialRidge(Regressor):
    """`centres` has shape (c, d), `width` is positive and so is the penalty `lam`."""

    def __init__(self, centres, width, lam):
        self.centres = centres
        self.width = width
        self.lam = lam

    def design(self, X):
        """A column of ones, then each centre's bump at the rows of X.

        X has shape (n, d). Return shape (n, c + 1).
        """
        # BEGIN SOLUTION
        bumps = np.exp(-squared_distances(X, self.centres) / (2 * self.width**2))
        return np.column_stack([np.ones(len(X)), bumps])
        # END SOLUTION

    def fit(self, X, y):
        """Set self.coef_, of shape (c + 1,), to the ridge fit. The intercept is first, and free.

        X has shape (n, d) and y (n,). There may be more centres than rows.
        """
        # BEGIN SOLUTION
        A = self.design(X)
        D = np.diag(np.r_[0, np.ones(len(self.centres))])
        self.coef_ = np.linalg.solve(A.T @ A + self.lam * D, A.T @ y)
        # END SOLUTION
        return self

    def predict(self, X_new):
        """The fitted surface at each row of X_new, which has shape (m, d). Return shape (m,)."""
        return self.design(X_new) @ self.coef_  # SOLUTION
