"""Fits a case's weights to a student's PyTorch module, which may name and shape them otherwise."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

_POSITION = re.compile(r"(?:^|\.)\d+\.\w+$")
"""A place in a `Sequential` is no name, since a layer without weights shifts it."""


def fitted(weights: Mapping[str, Any], module: Any) -> Mapping[str, Any]:
    """The weights under the module's names, or as they are if they do not pair off with its own.

    Those that share no name pair by shape, in the order of their definition.
    """
    own = module.state_dict()
    if not all(hasattr(value, "shape") for value in (*weights.values(), *own.values())):
        return weights
    named = {n for n in own if n in weights and not _POSITION.search(n)}
    named = set(own) if own.keys() == weights.keys() else named
    spare = defaultdict(list)
    for name in (name for name in weights if name not in named):
        spare[_shape(weights[name])].append(weights[name])
    paired = {}
    for name, target in own.items():
        offered = [weights[name]] if name in named else spare[_shape(target)]
        if not offered or _shape(offered[0]) != _shape(target):
            return weights
        paired[name] = offered.pop(0).reshape(target.shape)
    return weights if any(spare.values()) else paired


def _shape(tensor: Any) -> tuple[int, ...]:
    """A bias of shape (1, n) does what one of shape (n,) does."""
    return tuple(size for size in tensor.shape if size != 1)
