"""Traces, curves, points and areas as shapes."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from peviz.drawing.figure import Area, Curve, Point, Span, Trace
from peviz.drawing.result import Region
from peviz.drawing.scale import Scale
from peviz.drawing.shapes import Box, Dots, Fill, Line, Shape, Text, corners
from peviz.drawing.text import SMALL, printable, text_width
from peviz.support.bins import Array, Bins

LINE = 0.12
DOT_STYLES = ("circle", "square", "cross")


def styled(
    points: Array, colour: str, style: str, em: float, clip: Box | None = None, size: float = 0.4
) -> Line | Dots:
    """Points as a line or as dots, in one of a trace's styles."""
    if style not in DOT_STYLES:
        return Line(points, colour, LINE * em, style == "dashed", clip)
    points = points[np.isfinite(points).all(axis=1)]
    if style != "cross":
        return Dots(points, colour, size * em * (1 if style == "circle" else 0.85), style == "circle", clip)
    arms = np.array([[(-1, -1), (1, 1)], [(-1, 1), (1, -1)]]) * size * em * 0.55
    return Line((points[:, None, None] + arms).reshape(-1, 2, 2), colour, LINE * em, clip=clip)


def trace_shapes(region: Region, trace: Trace, runs: Bins, values: Array, em: float) -> Iterator[Shape]:
    x, (least, most), box = region.x.to_page(runs.centres), region.y.to_page(values), region.box
    colour, style, cell = trace.colour, trace.style, region.x.cell_size
    if runs.step > 1:
        # The band is never thinner than a line, so that a flat stretch and a single spike both show.
        upper, lower = _paired(x, most), _paired(x, least)
        for start, stop in _stretches(np.isfinite(most)):
            outline = np.concatenate([upper[start:stop], lower[start:stop][::-1]])
            yield Fill(outline, colour, 0.3, box, is_band=True)
        for edge in (upper, lower):
            yield Line(edge, colour, 0.07 * em, style == "dashed", box)
    elif style == "bars" and 0.12 * em <= cell < 0.25 * em:
        # The gaps between such narrow bars would beat against the pixels, so they are closed.
        floor, sides = region.y.to_page(0), np.add.outer(x, (-cell / 2, cell / 2)).ravel()
        upper, lower = (_paired(sides, end(most, floor).repeat(2)) for end in (np.fmin, np.fmax))
        yield Fill(np.concatenate([upper, lower[::-1]]), colour, 0.8, box, is_band=True)
    elif style == "bars":
        floor = np.full_like(x, region.y.to_page(0))
        segments = np.array([[x, floor], [x, most]]).transpose(2, 0, 1)[np.isfinite(most)]
        yield Line(segments, colour, max(0.7 * min(cell, 3 * em), 0.07 * em), clip=box)
    elif trace.smooth and cell >= 0.25 * em and runs.count > 1:
        between = np.linspace(runs.start, runs.stop - 1, 1 + (runs.count - 1) * min(math.ceil(5 * cell / em), 12))
        line = _paired(region.x.to_page(between), region.y.to_page(trace.series.at(between)))
        yield Line(line, colour, 0.1 * em, style == "dashed", box)
        yield styled(_paired(x, most), colour, "circle", em, box, min(0.6 * cell / em, 0.36))
    else:
        size = min(max(1.3 * cell / em, 0.24), 0.5)
        yield styled(_paired(x, most), colour, "circle" if runs.count == 1 else style, em, box, size)


def _paired(x: Array, y: Array) -> Array:
    points = np.empty((len(x), 2))
    points[:, 0], points[:, 1] = x, y
    return points


def _stretches(is_defined: Array) -> Iterable[tuple[int, int]]:
    if is_defined.all():
        return [(0, len(is_defined))] if len(is_defined) else []
    return np.flatnonzero(np.diff(is_defined, prepend=False, append=False)).reshape(-1, 2)


def curve_shape(region: Region, curve: Curve, em: float) -> Shape:
    points = _paired(region.x.to_page(curve.x), region.y.to_page(curve.y))
    return styled(points, curve.colour, curve.style, em, region.box, 0.4 if len(points) < 200 else 0.28)


def point_shapes(region: Region, points: list[Point], em: float) -> Iterator[Shape]:
    """Each label takes the side of its point that is farthest from the other points and labels."""
    box = region.box
    shown = [point for point in points if region.x.shows(point.x) and region.y.shows(point.y)]
    places = [(float(region.x.to_page(point.x)), float(region.y.to_page(point.y))) for point in shown]
    taken = list(places)
    for point, place in zip(shown, places, strict=True):
        yield Dots(np.array([place]), "paper", 0.85 * em)
        yield Dots(np.array([place]), point.colour, 0.62 * em)
    for point, (x, y) in zip(shown, places, strict=True):
        if point.label:
            half = text_width(point.label, SMALL * em) / 2 + 0.15 * em
            outward = math.copysign(half + 0.5 * em, x - box.middle[0])
            sides = [(x, y - 1.05 * em), (x, y + 1.05 * em), (x + outward, y), (x - outward, y)]
            # Past the plot's sides there is a margin, but above it may be a heading.
            below_top = [side for side in sides if side[1] - 0.5 * em >= box.top]
            sides = [side for side in sides if _holds_label(box, side, half, em)] or below_top or sides
            others = [other for other in taken if other != (x, y)]
            clearance = [min([2 * half + 0.5 * em, *(math.dist(side, other) for other in others)]) for side in sides]
            taken.append(sides[clearance.index(max(clearance))])
            yield from label_shapes(taken[-1][0] - half, taken[-1][1], point.label, point.colour, em)


def _holds_label(box: Box, place: tuple[float, float], half: float, em: float) -> bool:
    x, y = place
    return box.holds(x - half, y - 0.5 * em) and box.holds(x + half, y + 0.5 * em)


def area_shapes(region: Region, area: Area, em: float) -> Iterator[Shape]:
    """An outline runs just outside its range, and is widened until it can be seen, so it covers nothing within."""
    whole, margin = region.box, 0 if area.tinted else 0.08 * em
    (left, right), (top, bottom) = _ends(region.x, area.x), _ends(region.y, area.y)
    if right < whole.left or left > whole.right or bottom < whole.top or top > whole.bottom:
        return
    wider, taller = (margin + max(3 * margin - size / 2, 0) for size in (right - left, bottom - top))
    box = Box(left - wider, top - taller, right + wider, bottom + taller)
    if area.tinted:
        yield Fill(corners(box), area.colour, 0.13, whole)
    else:
        room = whole.inset(-0.3 * em)
        yield Line(corners(box.inset(-margin)), "paper", 0.09 * em, clip=room)
        yield Line(corners(box), area.colour, LINE * em, clip=room)
    if area.label:
        width = text_width(area.label, SMALL * em) + 0.3 * em
        if area.tinted:
            x, y = (max(left, whole.left) + min(right, whole.right) - width) / 2, whole.bottom - 0.8 * em
        else:
            x = box.right + 0.3 * em if box.right + width + 0.3 * em < whole.right else box.left - width - 0.3 * em
            y = min(max(box.middle[1], whole.top + 0.6 * em), whole.bottom - 0.6 * em)
        yield from label_shapes(max(min(x, whole.right - width), whole.left), y, area.label, area.colour, em)


def _ends(scale: Scale, span: Span | None) -> list[float]:
    return sorted((scale.start, scale.end) if span is None else (float(scale.to_page(end)) for end in span))


def label_shapes(left: float, middle: float, text: str, colour: str, em: float) -> Iterator[Shape]:
    """Small text on a patch of paper, so that it can be read over anything."""
    width = text_width(text, SMALL * em) + 0.3 * em
    yield Fill(corners(Box(left, middle - 0.55 * em, left + width, middle + 0.55 * em)), "paper", 0.8)
    yield Text(left + width / 2, middle, printable(text), SMALL * em, colour, 0.5)


def apart(places: list[float], gap: float, low: float, high: float) -> list[float]:
    """Sorted places, nudged so that labels `gap` wide neither overlap nor leave the range."""
    spots = list(places)
    for index in range(len(spots)):
        spots[index] = max(spots[index], spots[index - 1] + gap if index else low + gap / 2)
    for index in reversed(range(len(spots))):
        spots[index] = min(spots[index], spots[index + 1] - gap if index + 1 < len(spots) else high - gap / 2)
    return spots
