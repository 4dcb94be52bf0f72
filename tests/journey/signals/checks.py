import numpy as np


def test_parseval(student):
    x = np.arange(6.0)
    assert np.isclose(np.sum(student.power(x)), x @ x)
