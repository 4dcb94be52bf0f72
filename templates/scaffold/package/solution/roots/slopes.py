"""Derivatives from values alone."""


def central_difference(f, x, h):
    """The slope of the line through f at x - h and at x + h."""
    # BEGIN SOLUTION
    return (f(x + h) - f(x - h)) / (2 * h)
    # END SOLUTION
