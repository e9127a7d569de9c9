"""A Drawing as the four things that every file format can paint."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from peviz.drawing.raster import pixels_of
from peviz.drawing.result import Drawing
from peviz.drawing.shapes import BASELINE, Box, Dots, Fill, Formula, Gradient, Line, Page, Picture, Shape, Text
from peviz.drawing.typeset import typeset
from peviz.export.fonts import Font, runs_of, width_of
from peviz.support.bins import Array, Bins

# Readers lose precision, or draw nothing, far outside the page.
_FAR = 1e5


class Pixels(NamedTuple):
    """An image that already has the output's resolution."""

    rgba: Array
    box: Box


class Stroke(NamedTuple):
    """A path through (n, 2) points. It jumps to those where `starts` is set, and draws to the others."""

    points: Array
    starts: Array
    colour: str
    width: float
    dashed: bool
    cap: Literal["butt", "round", "square"]
    clip: Box | None


Primitive = Pixels | Stroke | Fill | Text


def primitives(drawing: Drawing, page: Page) -> Iterator[Primitive]:
    for picture in drawing.pictures:
        yield Pixels(pixels_of(picture, page), picture.box)
    for shape in drawing.shapes:
        for part in typeset(shape, width_of) if isinstance(shape, Formula) else (shape,):
            primitive = _primitive(part, page)
            if isinstance(primitive, Pixels | Text) or len(primitive.points):
                yield primitive


def placed_runs(text: Text) -> Iterator[tuple[float, float, Font, str]]:
    """(x, y of the baseline, font, letters) for each piece of a text."""
    along, drop = -text.anchor * text.size * width_of(text.text, text.face, text.bold), BASELINE * text.size
    for font, letters in runs_of(text.text, text.face, text.bold):
        x, y = (text.x + drop, text.y - along) if text.upright else (text.x + along, text.y + drop)
        yield x, y, font, letters
        along += text.size * font.width(letters)


def _primitive(shape: Shape, page: Page) -> Primitive:
    match shape:
        case Gradient(box, name):
            rows = max(round(box.height * page.density), 1)
            levels = np.linspace(1, 0, rows)[:, None]
            bar = Picture(levels, box, Bins(0, rows), Bins(0, 1), Box(0, 0, 1, rows), name, (0, 1))
            return Pixels(pixels_of(bar, page), box)
        case Dots(points, colour, size, is_round, clip):
            # A dot is the cap of a very short line.
            ends = np.stack([points, np.add(points, (0.01, 0))], axis=1)
            return _stroke(Line(ends, colour, size, clip=clip), "round" if is_round else "square")
        case Line():
            return _stroke(shape, "butt")
        case Fill():
            return shape._replace(points=shape.points.clip(-_FAR, _FAR))
    assert isinstance(shape, Text)
    return shape


def _stroke(line: Line, cap: Literal["butt", "round", "square"]) -> Stroke:
    points = line.points.reshape(-1, 2)
    defined = ~np.isnan(points).any(axis=1)
    starts = np.r_[True, ~defined][:-1]
    if line.points.ndim == 3:
        starts[::2] = True
    return Stroke(
        points[defined].clip(-_FAR, _FAR), starts[defined], line.colour, line.width, line.dashed, cap, line.clip
    )
