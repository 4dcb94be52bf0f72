"""What a Matplotlib figure or axes shows, without its colours, styles and sizes."""

from typing import Any

import numpy as np

from numgrade.wire.codecs.record import Record, require

TEXTS = ("title", "xlabel", "ylabel")
SCALES, DATA = ("xscale", "yscale"), ("lines", "points", "bars", "images")
KEYS = (*TEXTS, *SCALES, "legend", *DATA)


class Drawing(Record, frozen=True):
    """It cannot be turned back into a figure, so it is never an input."""

    axes: list[dict[str, Any]]
    """For each axes, by `KEYS`. A line is a dict of `x`, `y` and `label`, the points are rows of
    (x, y), and a bar is (its tick's text or else its centre, where it starts, its length)."""

    def __post_init__(self) -> None:
        require(type(self.axes) is list, "a drawing")
        for shown in self.axes:
            require(type(shown) is dict and tuple(shown) == KEYS, "a drawing")
            require(all(type(shown[key]) is list for key in ("lines", "bars")), "a drawing")
            require(all(type(line) is dict for line in shown["lines"]), "a drawing")

    def revive(self) -> Any:
        return self.axes[0] if len(self.axes) == 1 else self.axes


def encode(value: Any) -> Drawing | None:
    from matplotlib.axes import Axes
    from matplotlib.figure import FigureBase

    if isinstance(value, Axes):
        return Drawing([_shown(value)])
    if isinstance(value, FigureBase):
        return drawn_in([value])
    return None


def encode_grid(value: Any) -> Drawing | None:
    """seaborn's figure-level functions return a grid, which holds the figure."""
    return encode(getattr(value, "figure", None))


def drawn_in(figures: list[Any]) -> Drawing:
    """Colour bars and axes left empty are no part of it."""
    axes = (each for figure in figures for each in figure.axes)
    return Drawing([_shown(a) for a in axes if a.has_data() and a.get_label() != "<colorbar>"])


def _shown(axes: Any) -> dict[str, Any]:
    from matplotlib.collections import PathCollection, QuadMesh

    legends = list(filter(None, [axes.get_legend(), *axes.figure.legends]))
    lines, points = [], [np.empty((0, 2))]
    flat = axes.name != "3d"  # there the coordinates depend on the angle of view
    for line in axes.get_lines() if flat else ():
        xy = np.asarray(line.get_xydata(), float)
        if line.get_linestyle() == "None" or len(xy) < 2:  # `plot(x, y, "o")` is a scatter
            points.append(xy)
        else:
            xy = xy[::-1] if xy[0, 0] > xy[-1, 0] else xy  # it looks the same from either end
            lines.append({"x": xy[:, 0], "y": xy[:, 1], "label": _label(line, legends)})
    for marks in axes.collections if flat else ():
        if isinstance(marks, PathCollection):
            points.append(np.ma.filled(np.ma.asarray(marks.get_offsets(), float), np.nan))
    grids = [*axes.get_images(), *(c for c in axes.collections if isinstance(c, QuadMesh))]
    titles = [axes.get_title(side) for side in ("center", "left", "right")]
    titles += [axes.figure.get_suptitle()] if len(axes.figure.axes) == 1 else []
    return {
        "title": next(filter(None, titles), ""),
        "xlabel": axes.get_xlabel(),
        "ylabel": axes.get_ylabel(),
        "xscale": axes.get_xscale(),
        "yscale": axes.get_yscale(),
        "legend": [text.get_text() for legend in legends for text in legend.get_texts()],
        "lines": lines,
        "points": np.concatenate(points),
        "bars": _bars(axes),
        "images": [np.ma.filled(np.ma.asarray(i.get_array(), float), np.nan) for i in grids],
    }


def _label(line: Any, legends: list[Any]) -> str:
    """What a reader would call a line. `legend(["a", "b"])` names lines that have no label."""
    from matplotlib.colors import to_rgba
    from matplotlib.lines import Line2D

    def look(drawn: Any) -> tuple[Any, ...]:
        return to_rgba(drawn.get_color()), drawn.get_linestyle(), str(drawn.get_marker())

    entries = [
        text.get_text()
        for legend in legends
        for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=False)
        if isinstance(handle, Line2D) and look(handle) == look(line)
    ]
    label = str(line.get_label()) if legends else "_"  # pandas labels every line, unseen
    return label if not label.startswith("_") else entries[0] if len(entries) == 1 else ""


def _bars(axes: Any) -> list[tuple[Any, float, float]]:
    from matplotlib.category import StrCategoryLocator
    from matplotlib.container import BarContainer
    from matplotlib.patches import Wedge
    from matplotlib.ticker import FixedLocator, ScalarFormatter

    wedges = (patch for patch in axes.patches if isinstance(patch, Wedge))
    bars = [(_tick(str(w.get_label())), 0.0, float(w.theta2 - w.theta1) / 360) for w in wedges]
    for group in (group for group in axes.containers if isinstance(group, BarContainer)):
        upright = group.orientation != "horizontal"
        axis = axes.xaxis if upright else axes.yaxis
        formatter, ticks = axis.get_major_formatter(), np.asarray(axis.get_majorticklocs())
        named = ticks.size and not isinstance(formatter, ScalarFormatter)
        named = named and isinstance(axis.get_major_locator(), FixedLocator | StrCategoryLocator)
        texts = formatter.format_ticks(ticks) if named else []
        for bar in group:
            (x, y), width, height = bar.get_xy(), bar.get_width(), bar.get_height()
            centre = float(x + width / 2 if upright else y + height / 2)
            place = _tick(texts[np.abs(ticks - centre).argmin()]) if named else centre
            bars.append((place, float(y if upright else x), float(height if upright else width)))
    return bars


def _tick(text: str) -> str | float:
    """pandas writes numbers under its bars as text, where Matplotlib puts the bars at them."""
    try:
        return float(text)
    except ValueError:
        return text
