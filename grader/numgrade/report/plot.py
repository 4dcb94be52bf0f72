"""A student's curve against the expected one, as inline SVG."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache

from markupsafe import Markup
from msgspec import Struct

from numgrade.records.suite import Plot
from numgrade.report.html import template
from numgrade.report.wording import counted

# The drawing area, in units fine enough for whole-number coordinates.
WIDTH, HEIGHT = 2000, 800
_LIMIT = 1e150  # keeps every difference and ratio below finite


class Axis(Struct, frozen=True):
    low: float
    high: float
    step: float

    def ticks(self) -> list[tuple[str, float]]:
        """Each label, with how far along the axis it stands, from 0 to 1."""
        numbers = range(math.ceil(self.low / self.step), math.floor(self.high / self.step) + 1)
        values = [number * self.step for number in numbers]
        digits = 2 + math.ceil(math.log10(max(-self.low, self.high) / self.step))
        return [(f"{value:.{max(digits, 6)}g}", self.share(value)) for value in values]

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)


def drawing(plot: Plot, curve: Sequence[float]) -> Markup:
    """The picture grows to show a curve that is near, but a wild one cannot flatten the rest."""
    x_axis, (low, high) = _extent(plot)
    reach = 1.5 * (high - low)
    near = [value for value in curve if low - reach <= value <= high + reach]
    y_axis = _axis(min(low, min(near, default=low)), max(high, max(near, default=high)), snap=True)
    finite = [value for value in curve if math.isfinite(value)]
    faults = {
        "NaN or infinite": len(curve) - len(finite),
        "beyond the picture": sum(not y_axis.low <= value <= y_axis.high for value in finite),
    }
    return Markup(
        template("plot.html").render(
            plot=plot,
            width=WIDTH,
            height=HEIGHT,
            **_backdrop(plot, x_axis, y_axis),
            curve=_path(zip(plot.x, curve, strict=False), x_axis, y_axis),
            faults=[
                f"{counted(count, 'value')} {fault}" for fault, count in faults.items() if count
            ],
        )
    )


def looks_right(plot: Plot, curve: Sequence[float]) -> bool:
    """Whether `curve` is too near the expected one for a picture to show the difference."""
    height = max(plot.expected, default=0.0) - min(plot.expected, default=0.0)
    return len(curve) == len(plot.expected) and math.dist(curve, plot.expected) < 1e-5 * height


@lru_cache(maxsize=32)
def _extent(plot: Plot) -> tuple[Axis, tuple[float, float]]:
    xs = _range([*plot.x, *(x for x, _ in plot.points)])
    return _axis(*xs, snap=False), _range([*plot.expected, *(y for _, y in plot.points)])


def _range(values: list[float]) -> tuple[float, float]:
    usable = [value for value in values if abs(value) < _LIMIT] or [0.0]
    low, high = min(usable), max(usable)
    if high - low > max(1e-9 * abs(high), 1 / _LIMIT):
        return low, high
    margin = max(abs(high) / 10, 1.0)
    return low - margin, high + margin


def _axis(low: float, high: float, *, snap: bool) -> Axis:
    rough = (high - low) / 7
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= rough)
    if snap:
        return Axis(math.floor(low / step) * step, math.ceil(high / step) * step, step)
    margin = (high - low) / 60
    return Axis(low - margin, high + margin, step)


@lru_cache(maxsize=128)
def _backdrop(plot: Plot, x_axis: Axis, y_axis: Axis) -> dict[str, object]:
    """All of the picture but the student's curve."""
    x_ticks = [(label, round(100 * share, 2)) for label, share in x_axis.ticks()]
    y_ticks = [(label, round(100 - 100 * share, 2)) for label, share in y_axis.ticks()]
    return {
        "axes": Markup(template("axes.svg").render(x_ticks=x_ticks, y_ticks=y_ticks)),
        "widest": max((label for label, _ in y_ticks), key=len, default=""),
        "data": "".join(_path([point], x_axis, y_axis) for point in plot.points),
        "expected": _path(zip(plot.x, plot.expected, strict=True), x_axis, y_axis),
    }


def _path(points: Iterable[tuple[float, float]], x_axis: Axis, y_axis: Axis) -> str:
    """The line breaks at NaN and infinities; a point between two breaks is drawn as a dot."""
    left, x_scale = x_axis.low, WIDTH / (x_axis.high - x_axis.low)
    top, y_scale = y_axis.high, HEIGHT / (y_axis.high - y_axis.low)
    steps, joined, far = [], False, 50.0 * HEIGHT
    for x, y in points:
        if -_LIMIT < x < _LIMIT and math.isfinite(y):
            down = (top - y) * y_scale
            if not -far < down < far:
                down = math.copysign(far, down)
            place = f"{round((x - left) * x_scale)} {round(down)}"
            steps.append(f"L{place}" if joined else f"M{place}h0")
            joined = True
        else:
            joined = False
    return "".join(steps)
