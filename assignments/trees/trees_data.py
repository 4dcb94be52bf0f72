"""Targets and queries on which every right tree makes the same predictions.

Ties are the rule in small nodes: with two rows, every feature gives the same partition, and the
choice among them moves the predictions elsewhere. So targets are redrawn until every split in the
tree is a clear winner.
"""

import numpy as np

# The best split beats the next by this fraction of the node's error, and by this amount.
CLEAR_FRACTION, CLEAR_AMOUNT = 1e-4, 1e-6
# Inverting a leaf's normal equations then leaves at least nine correct digits.
WORST_CONDITION = 1e6
ATTEMPTS = 2000


def split_by(cost, X, y, min_leaf):
    """The allowed split with the least cost(left targets, right targets), for stating mistakes."""
    costs = {(j, t): cost(y[left], y[~left]) for j, t, left in _allowed(X, min_leaf)}
    return min(costs, key=costs.get, default=None)


def split_among(thresholds_of, X, y, min_leaf):
    """The best split at any of thresholds_of(column), for stating mistakes."""
    errors = {
        (j, t): left.sum() * y[left].var() + (~left).sum() * y[~left].var()
        for j, t, left in _allowed(X, min_leaf, thresholds_of)
    }
    return min(errors, key=errors.get, default=None)


def midpoints(column):
    """The thresholds that a right solution tries."""
    values = np.unique(column)
    return (values[:-1] + values[1:]) / 2


def split_targets(rng, X, min_leaf, level, size):
    """Noisy targets, of that size around that level, with one clearly best split."""
    return _redraw(
        lambda: level + size * _surface(rng, X, noise=2.0), lambda y: _is_clear(X, y, min_leaf)
    )


def tree_targets(rng, X, max_depth, min_leaf, leaf, level, size):
    """Targets, of that size around that level, that leave no doubt about the tree.

    The same holds for a tree that is one level too deep or ignores min_leaf, so that those
    mistakes give the same values, and get their hints, however they are written.
    """

    def fair(y):
        settings = [(max_depth, min_leaf, 2), (max_depth + 1, min_leaf, 0), (max_depth, 1, 0)]
        for depth, least, spare in settings:
            for rows, split in _nodes(X, y, depth, least):
                if split and not _is_clear(X[rows], y[rows], least):
                    return False
                if not split and leaf == "linear" and not _fixes_a_plane(X[rows], spare):
                    return False
        return True

    return _redraw(lambda: level + size * _surface(rng, X, noise=0.3), fair)


def queries(rng, X, y, max_depth, min_leaf, m):
    """m points in and around the data, and one just to each side of every split, but none on it."""
    low, span = X.min(axis=0), np.ptp(X, axis=0)
    points = [low + span * rng.uniform(-0.1, 1.1, size=(m, X.shape[1]))]
    splits = [(rows, *split) for rows, split in _nodes(X, y, max_depth, min_leaf) if split]
    for rows, feature, threshold in splits:
        pair = X[rng.choice(rows, size=2)]
        pair[:, feature] = threshold + np.array([-1e-4, 1e-4]) * span[feature]
        points.append(pair)
    points = np.vstack(points)
    for _, feature, threshold in splits:
        points = points[np.abs(points[:, feature] - threshold) > 1e-5 * span[feature]]
    return rng.permutation(points)


def _redraw(draw, fair):
    for _ in range(ATTEMPTS):
        if fair(y := draw()):
            return y
    raise ValueError("found no targets free of ties and thin leaves: use more rows or less depth")


def _surface(rng, X, noise):
    """A wave along each feature, plus noise."""
    n, d = X.shape
    unit = (X - X.min(axis=0)) / np.where(np.ptp(X, axis=0), np.ptp(X, axis=0), 1)
    waves = np.sin(unit * rng.uniform(3, 7, size=d) + rng.uniform(0, 2 * np.pi, size=d))
    return waves @ rng.uniform(1, 2, size=d) + noise * rng.normal(size=n)


def _allowed(X, min_leaf, thresholds_of=midpoints):
    for feature, column in enumerate(X.T):
        thresholds = thresholds_of(column)
        left = column <= thresholds[:, None]
        count = left.sum(axis=1)
        for i in np.flatnonzero(np.minimum(count, len(X) - count) >= min_leaf):
            yield feature, float(thresholds[i]), left[i]


def _ranked(X, y, min_leaf):
    """(error removed, feature, threshold) for the two best splits, as far as there are any."""
    splits = list(_allowed(X, min_leaf))
    left = np.reshape([rows for _, _, rows in splits], (-1, len(y)))
    count = left.sum(axis=1)
    gains = (left @ (y - y.mean())) ** 2 * len(y) / (count * (len(y) - count))
    return [(gains[i], *splits[i][:2]) for i in np.argsort(-gains)[:2]]


def _is_clear(X, y, min_leaf):
    gains = [gain for gain, _, _ in _ranked(X, y, min_leaf)]
    best, second = [*gains, 0, 0][:2]
    # Nor may the targets pass for equal under np.allclose, a natural test for a finished node.
    varied = np.ptp(y) > 1e-4 * np.abs(y).max()
    return varied and best - second > max(CLEAR_FRACTION * len(y) * y.var(), CLEAR_AMOUNT)


def _fixes_a_plane(X, spare):
    design = np.column_stack([np.ones(len(X)), X])
    enough = len(X) >= design.shape[1] + spare
    return enough and np.linalg.cond(design.T @ design) < WORST_CONDITION


def _nodes(X, y, max_depth, min_leaf):
    """(rows, split) for every node of the tree. A leaf's split is None."""
    pending = [(np.arange(len(y)), 0)]
    while pending:
        rows, depth = pending.pop()
        ranked = _ranked(X[rows], y[rows], min_leaf) if depth < max_depth else []
        yield rows, ranked[0][1:] if ranked else None
        if ranked:
            _, feature, threshold = ranked[0]
            left = X[rows, feature] <= threshold
            pending += [(rows[left], depth + 1), (rows[~left], depth + 1)]
