import zlib

import numpy as np
import pytest


@pytest.fixture
def rng(request):
    """A fixed stream for each test and each of its parameters."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture
def table():
    """The six rows that the handouts work through by hand, as (X, labels)."""
    return np.array([[8.0], [6], [2], [5], [10], [3]]), np.array([1.0, 0, 0, 1, 1, 0])


@pytest.fixture
def sample(rng):
    """Draws well-conditioned (X, y) with an intercept and noise."""

    def draw(n=60, d=3):
        X = rng.normal(loc=1, size=(n, d))
        return X, 4 + X @ rng.normal(size=d) + rng.normal(size=n)

    return draw
