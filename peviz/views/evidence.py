"""A small picture of the evidence for each claim. Until a claim has been tested, its picture has no witness on it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from peviz.analysis.properties.finding import Finding
from peviz.analysis.properties.overclaims import SMALL_MOVE
from peviz.analysis.properties.survey import survey
from peviz.document.families import Scoring
from peviz.document.state import State
from peviz.drawing.figure import Axis, Chart, Colours, Mark, Rule, Trace
from peviz.support import work
from peviz.support.bins import Array
from peviz.support.i18n import tr
from peviz.support.lazy import Series
from peviz.support.numerals import rounded
from peviz.views.axes import cell_outline, point_on, position_axis
from peviz.views.colours import colour_map, table_colours
from peviz.views.compare import strip
from peviz.views.heatmap import like_table
from peviz.views.options import HEAD
from peviz.views.several import Shown, own_colour
from peviz.views.similarity import matrix_chart
from peviz.views.waves import column_series

Grid = tuple[tuple[Chart, ...], ...]
# A picture shows this many positions, or as many as it takes to hold its witness.
_USUAL_RANGE = 256


def _range(state: State, found: Finding) -> int:
    whole = state.length if state.encoding.is_table and state.length <= 8 * _USUAL_RANGE else _USUAL_RANGE
    return min(state.length, max(whole, int(1.1 * max(found.positions, default=0)) + 2))


def _line_chart(across: Axis, down: Axis, *marks: Mark) -> Grid:
    return ((Chart(across, down, marks),),)


def _matrix(state: State, metric: str, count: int, colour_name: str) -> Chart:
    alone, how = Shown(state.encoding, "", "ink", True), Scoring(metric, HEAD.of(state))
    colours = Colours(colour_map(state, colour_name), state.encoding.family.score_label(how))
    chart = matrix_chart(state, alone, [alone], how, colours)
    x, y = (replace(axis, span=(0, count), link="") for axis in (chart.x, chart.y))
    return replace(chart, x=x, y=y)


def _unique(state: State, found: Finding) -> Grid:
    chart = _matrix(state, "distance", _range(state, found), "magma")
    outlines = (
        [cell_outline(found.positions[1], found.positions[0], "accent", tr("closest"))] if found.positions else []
    )
    return ((replace(chart, marks=(*chart.marks, *outlines), aspect=None),),)


def _evenly_spaced(state: State, found: Finding) -> Grid:
    rows, count = state.encoding.rows, _range(state, found) - 1

    def steps(cells: Array) -> Array:
        if len(cells) > 1 and np.all(np.diff(cells) == 1):
            return np.linalg.norm(np.diff(rows.block(cells[0], cells[-1] + 2), axis=0), axis=1)
        return np.linalg.norm(rows.at(cells + 1) - rows.at(cells), axis=1)

    series = Series(count, steps, (rows, "steps"), cost=2 * rows.dim * (rows.cost + 2))
    marks: list[Mark] = [Trace(series, own_colour(state), style="bars")]
    if found.holds is False:
        marks.append(point_on(series, found.positions[0], "bad", tr("longest")))
    return _line_chart(position_axis(count), Axis(tr("distance")), *marks)


def _bounded(state: State, found: Finding) -> Grid:
    """A fast column and a slow one, far past the length."""
    encoding, waves, longest = state.encoding, state.encoding.waves, state.scheme.max_length
    count, limit = min(4 * min(state.length, _USUAL_RANGE), longest), encoding.rows.limit
    if encoding.is_table:
        count = longest
    elif found.holds is False and found.positions:
        count = min(int(1.3 * found.positions[0]) + 2, longest)
    columns = [0, encoding.dim // 2]
    if waves:
        # Those that turn about five times and about once in the picture.
        pairs = [int(np.abs(waves.frequencies * count / (2 * np.pi) - turns).argmin()) for turns in (5, 1.2)]
        columns = [int(max(waves.sines[pair], waves.cosines[pair])) for pair in pairs]
    marks: list[Mark] = [
        Trace(column_series(encoding, column, count), colour, tr("dimension {column}", column=column))
        for column, colour in zip(columns, ("accent", "rose"), strict=True)
    ]
    if encoding.is_table:
        end = Rule("x", count - 0.5, "bad", tr("ends after {count:,}", count=count))
        return _line_chart(position_axis(count * 2), Axis(tr("value")), *marks, end)
    marks += [Rule("y", limit, "muted"), Rule("y", -limit, "muted")]
    marks += [Rule("x", state.length - 0.5, "ink", tr("sequence length"))] if state.length < count else []
    return _line_chart(position_axis(count), Axis(tr("value"), (-1.3 * limit, 1.7 * limit)), *marks)


def _deterministic(state: State, found: Finding) -> Grid:
    """One position's vector, in sequences of two lengths."""
    encoding, position, other = state.encoding, state.a, min(2 * state.length, state.scheme.max_length)
    if found.holds is False:
        position, other = found.positions[0], found.positions[1] + 1
    elif other == state.length:
        other = position + 1
    colours, across = (
        replace(table_colours(state, [encoding])[0], bar=False),
        Axis(tr("dimension index"), cells=encoding.dim),
    )
    charts = []
    for length, axis in ((state.length, replace(across, label="", ticks=False)), (other, across)):
        values = replace(encoding, length=length).rows.at(np.array([position]))
        chart = strip(like_table(values, encoding), "", "muted", colours, axis)
        title = tr("position {position:,} at length {length:,}", position=position, length=length)
        charts.append((replace(chart, title=title, colour="muted"),))
    return tuple(charts)


def _offset_only(state: State, found: Finding) -> Grid:
    """Each diagonal of the matrix is one offset. The curve follows one of them."""
    rows, count = state.encoding.rows, _range(state, found)
    offset = found.positions[1] - found.positions[0] if found.holds is False else abs(state.b - state.a)
    offset = max(min(offset, count - 2), 0)

    def dots(cells: Array) -> Array:
        return np.einsum("ij,ij->i", rows.at(cells), rows.at(cells + offset))

    series = Series(count - offset, dots, (rows, "dots", offset), cost=2 * rows.dim * (rows.cost + 1))
    marks: list[Mark] = [Trace(series, own_colour(state)), Rule("y", 0, "frame")]
    if (start := min(state.a, state.b)) < series.count:
        marks.append(point_on(series, start, "a", rounded(dots(np.array([start]))[0])))
    title = tr("Each position with the one {offset:,} further on", offset=offset)
    curve = Chart(position_axis(series.count), Axis(tr("dot product")), tuple(marks), title)
    return (
        (replace(_matrix(state, "dot", count, "viridis"), title=tr("Each diagonal is one offset"), aspect=None), curve),
    )


def _monotonic(state: State, found: Finding) -> Grid:
    start = found.positions[0] if found.positions else 0
    series = replace(state.encoding.family.profile(start, Scoring("distance")), count=_range(state, found))
    marks: list[Mark] = [Trace(series, own_colour(state))]
    marks += [point_on(series, place, "bad", f"{place:,}") for place in found.positions[1:] if found.holds is False]
    # Room above and beside the curve keeps the labels off the dip that they mark.
    top = 1.25 * float(np.nanmax(series.at(np.arange(series.count)))) if series.count <= _USUAL_RANGE else 0
    down = Axis(tr("distance from {position:,}", position=start), (0, top) if top else None)
    return _line_chart(position_axis(series.count + series.count // 10), down, *marks)


def _every_dimension(state: State, found: Finding) -> Grid:
    rows = state.encoding.rows
    ranges = work.if_quick(lambda: survey(rows, state.length))
    moves = ranges.column_high - ranges.column_low if ranges else np.ptp(rows.block(0, min(state.length, 16)), axis=0)
    is_still = (moves < SMALL_MOVE * rows.limit) & bool(ranges)
    if found.holds is False and not is_still.any():
        return _no_repeats(state, found)
    marks = [Trace(Series.of(np.where(is_still, np.nan, moves)), own_colour(state), style="bars")]
    if is_still.any():
        marks.append(Trace(Series.of(np.where(is_still, moves, np.nan)), "bad", tr("hardly moves"), "circle"))
    return _line_chart(Axis(tr("dimension index"), cells=rows.dim), Axis(tr("how far it moves")), *marks)


def _no_repeats(state: State, found: Finding) -> Grid:
    encoding = state.encoding
    series = column_series(encoding, found.column, _range(state, found))
    marks: list[Mark] = [
        Trace(series, own_colour(state), smooth=encoding.precision == "exact" and bool(encoding.waves))
    ]
    if found.holds is False:
        points = [point_on(series, place, "bad", f"{place:,}") for place in found.positions]
        marks += [Rule("y", points[0].y, "bad"), *points]
    return _line_chart(position_axis(series.count), Axis(tr("dimension {column}", column=found.column)), *marks)


def _of_bias(state: State, found: Finding) -> Grid:
    """Most claims about a bias can be read off its curve against the offset."""
    family, how = state.encoding.family, Scoring(head=found.column if found.positions else HEAD.of(state))
    if found.claim in ("offset_only", "deterministic"):
        return ((_matrix(state, "dot", min(state.length, _USUAL_RANGE), "viridis"),),)
    reach = min(state.length, max([160, *(2 * place for place in found.positions)])) - 1
    series = family.by_offset(-reach, how)
    series = replace(series, count=min(series.count, 2 * reach + 1))
    marks: list[Mark] = [Trace(series, own_colour(state))]
    marks += [point_on(series, key - found.positions[0] + reach, "bad") for key in found.positions[1:]]
    return _line_chart(
        Axis(family.wording.offsets, cells=series.count, first=-reach), Axis(family.score_label(how)), *marks
    )


_PICTURES: dict[str, Callable[[State, Finding], Grid]] = {
    "unique": _unique,
    "evenly_spaced": _evenly_spaced,
    "bounded": _bounded,
    "deterministic": _deterministic,
    "offset_only": _offset_only,
    "monotonic": _monotonic,
    "every_dimension": _every_dimension,
    "no_repeats": _no_repeats,
}


def picture(state: State, found: Finding) -> Grid:
    return (_PICTURES[found.claim] if state.encoding.has_vectors else _of_bias)(state, found)
