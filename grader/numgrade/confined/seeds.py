"""Seeds the global random generators, including those that are imported later."""

import sys
from collections.abc import Callable
from typing import Any

from numgrade.confined.imports import Adjustment

LOADING = 2_718_034_559
"""For top-level code. A small seed would pass a student who was told to set it and did not."""
_current = LOADING


def _python(module: Any) -> None:
    module.seed(_current)


def _numpy(module: Any) -> None:
    import random

    module.seed(_current)
    # A generator made without a seed then draws one from the seeded global generator.
    vars(module.bit_generator)["randbits"] = random.getrandbits


def _torch(module: Any) -> None:
    if generator := getattr(module, "default_generator", None):
        generator.manual_seed(_current)


ADJUSTMENTS: dict[str, Adjustment] = {"random": _python, "numpy.random": _numpy, "torch": _torch}
_STATE = {
    "random": ("getstate", "setstate"),
    "numpy.random": ("get_state", "set_state"),
    "torch": ("get_rng_state", "set_rng_state"),
}


def seed(number: int = LOADING) -> None:
    global _current
    _current = number
    for name, adjust in ADJUSTMENTS.items():
        if module := sys.modules.get(name):
            adjust(module)


def snapshot() -> Callable[[], None]:
    """A function that puts the generators back as they are now."""
    current = _current
    modules = {name: module for name in ADJUSTMENTS if (module := sys.modules.get(name))}
    states = {name: getattr(module, _STATE[name][0])() for name, module in modules.items()}

    def restore() -> None:
        seed(current)  # for any that has been imported since
        for name, state in states.items():
            getattr(modules[name], _STATE[name][1])(state)

    return restore
