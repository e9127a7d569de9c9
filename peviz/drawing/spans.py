"""The visible range of each axis, and the cells that fall within it."""

import math
from collections.abc import Iterable

import numpy as np

from peviz.document.zoom import Zoom
from peviz.drawing.figure import Axis, Chart, Colours, Curve, Rule, Span, Trace
from peviz.drawing.reduce import Reduced, extremes_of, grain_of, reduce_series
from peviz.drawing.scale import visible_cells
from peviz.drawing.shapes import Box
from peviz.support.bins import Array, Bins
from peviz.support.lazy import Cells

# Sines and cosines side by side beat against the pixels when they are narrower than this, so pairs are then merged.
_NARROWEST_OF_A_PAIR = 1.5
# Outside the window, a curve of up to this many points is drawn whole: a band of a few points looks like two lines.
WHOLE_CURVE = 4096

# Each trace's runs and their values, by the trace's id.
Traces = dict[int, tuple[Bins, Reduced]]


def fit_chart(chart: Chart, zoom: Zoom, pixels: float, across: Span | None = None) -> tuple[tuple[Span, Span], Traces]:
    """Traces are reduced here, before the layout, because the y axis is fitted to them."""
    across = across or _span(chart.x, zoom, [mark.x for mark in chart.marks if isinstance(mark, Curve)])
    values: list[Array] = []
    traces: Traces = {}
    for mark in chart.marks:
        if isinstance(mark, Trace):
            grain = grain_of(across[1] - across[0])
            runs = Bins.covering(across[0] - 1, across[1] + 1, mark.series.count, pixels, grain)
            traces[id(mark)] = runs, (reduced := reduce_series(mark.series, runs))
            values += [reduced.values, np.zeros(int(mark.style == "bars"))]
        elif isinstance(mark, Curve):
            values.append(mark.y)
        elif isinstance(mark, Rule) and mark.axis == "y":
            values.append(np.array([mark.value]))
    return (across, _span(chart.y, zoom, values)), traces


def runs_for(view: Box, width: float, height: float, cells: Cells) -> tuple[Bins, Bins]:
    """The runs of rows and of columns that this many pixels stand for, when they show the cells in `view`."""
    if cells.matrix:
        pixels_per_cell = min(height / view.height, width / view.width)
        height, width = pixels_per_cell * view.height, pixels_per_cell * view.width
    elif cells.group > 1:
        width /= _NARROWEST_OF_A_PAIR
    rows = Bins.covering(view.top, view.bottom, cells.shape[0], height)
    step = rows.step if cells.matrix else 0
    return rows, Bins.covering(view.left, view.right, cells.shape[1], width, cells.group, step)


def range_of_values(parts: Iterable[Array], centred: bool = False) -> Span:
    """The range of the finite values, widened where they are all but equal."""
    ends = [end for part in parts for end in extremes_of(part).tolist() if math.isfinite(end)] or [0.0]
    low, high = min(ends), max(ends)
    size = max(-low, high)
    if centred:
        size = size if size > 1e-300 else 1.0
        step = 10.0 ** (math.floor(math.log10(size)) - 1)
        size = math.ceil(size / step / 2 - 1e-9) * 2 * step
        return -size, size
    margin = 0.0 if high - low > max(1e-9 * size, 1e-300) else 0.1 * size or 1.0
    return low - margin, high + margin


def colour_limits(colours: Colours, parts: Iterable[Array]) -> Span:
    reached = np.array([] if colours.reaches is None else [colours.reaches])
    limits = colours.limits or range_of_values([*parts, reached], colours.centred)
    return limits if colours.limits or colours.centred else _steadied(*limits)


def _span(axis: Axis, zoom: Zoom, values: Iterable[Array]) -> Span:
    if axis.cells:
        return visible_cells(axis, zoom)
    if axis.span:
        return axis.span
    low, high = range_of_values(np.log(part[part > 0]) if axis.log else part for part in values)
    margin = 0.06 * (high - low)
    if axis.log:
        low, high = _steadied(low - margin, high + margin)
        return math.exp(low), math.exp(high)
    return _steadied(low - (margin if low else 0), high + margin)


def _steadied(low: float, high: float) -> Span:
    """Widened by up to a 32nd at each end, so that a scale does not tremble with every change of its values."""
    step = 2.0 ** (math.floor(math.log2(high - low)) - 5)
    return math.floor(low / step + 1e-6) * step, math.ceil(high / step - 1e-6) * step
