"""Gives each plot its own figure, as the end of a cell and `plt.show()` do for a student.

A finished figure stays open, so that a case can still ask for `plt.gca()`.
"""

import sys
from typing import Any

from numgrade.confined.imports import Adjustment

_finished: object = None
loading = False
"""Whether top-level code is running, and not a case."""


def finish(*arguments: object, **keywords: object) -> None:
    global _finished
    plt: Any = sys.modules.get("matplotlib.pyplot")
    if loading and plt and plt.get_fignums():
        _finished = _current(plt)


def _current(plt: Any) -> object:
    return plt._pylab_helpers.Gcf.get_active()


def _adjust(plt: Any) -> None:
    gcf = plt.gcf

    def unfinished_figure() -> Any:
        # Saving just after showing gives a student an empty file, which nobody wants to mark.
        draws = loading and sys._getframe(1).f_code.co_name != "savefig"
        return plt.figure() if draws and _finished and _current(plt) is _finished else gcf()

    plt.gcf, plt.show = unfinished_figure, finish
    plt.pause = plt.waitforbuttonpress = _nothing


def _nothing(*arguments: object, **keywords: object) -> None:
    """For what needs a window, or somebody to watch it."""


ADJUSTMENTS: dict[str, Adjustment] = {
    "matplotlib": lambda matplotlib: setattr(matplotlib, "use", _nothing),
    "matplotlib.pyplot": _adjust,
}
