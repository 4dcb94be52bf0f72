"""Runs the grader's own work on every core, when there is enough of it. No student code runs."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")
_Outcome = TypeVar("_Outcome")

_WORTH_SHARING = 1.5
"""Seconds of work from which other processes repay their start."""
_MOST_PROCESSES = 8


def spread(function: Callable[[_Item], _Outcome], items: Sequence[_Item]) -> list[_Outcome]:
    """Like `map`. The first item is done here, and its time decides where the rest are done."""
    started = time.process_time()
    first, rest = [*map(function, items[:1])], items[1:]
    if (time.process_time() - started) * len(rest) < _WORTH_SHARING:
        return [*first, *map(function, rest)]
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    from numgrade.batch.workers import cores

    with ProcessPoolExecutor(min(cores(), _MOST_PROCESSES), get_context("spawn")) as pool:
        return [*first, *pool.map(function, rest)]
