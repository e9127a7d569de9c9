"""Shapes on a page. The origin is the top left; units are pixels on screen and points in a file."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from peviz.support.bins import Array, Bins

# How far a line of text's baseline is below its middle, in its size; and a dash and its gap, in line widths.
BASELINE = 0.35
DASHES = (4.0, 3.0)
Face = Literal["sans", "serif", "italic"]


@dataclass(frozen=True)
class Page:
    width: float
    height: float
    # The size of ordinary text. Margins and lines are in proportion to it.
    em: float
    # Device pixels for each unit.
    density: float = 1.0
    # On screen a caption also says what to do.
    interactive: bool = True
    captions: bool = True
    dark: bool = False
    # In ems.
    margin: float = 0.6


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def inset(self, margin: float) -> "Box":
        return Box(self.left + margin, self.top + margin, self.right - margin, self.bottom - margin)

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom


class Text(NamedTuple):
    """One line of plain text, centred on y. `anchor` is 0 where x is its start, 0.5 its middle and 1 its end."""

    x: float
    y: float
    text: str
    size: float
    colour: str = "ink"
    anchor: float = 0.0
    bold: bool = False
    # Turned to read upwards.
    upright: bool = False
    face: Face = "sans"


class Line(NamedTuple):
    """A path through (n, 2) points, broken at NaN; or, as (n, 2, 2), separate segments."""

    points: Array
    colour: str
    width: float
    dashed: bool = False
    clip: Box | None = None


class Fill(NamedTuple):
    points: Array
    colour: str
    opacity: float = 1.0
    clip: Box | None = None
    # Whether the points run rightwards along an upper edge, and then back along a lower one.
    is_band: bool = False


class Dots(NamedTuple):
    points: Array
    colour: str
    size: float
    round: bool = True
    clip: Box | None = None


class Gradient(NamedTuple):
    """A colour map, with its low end at the bottom."""

    box: Box
    map: str


class Formula(NamedTuple):
    """Lines of a scheme's formula, centred in a box. Only a painter knows its letters' widths, so it sets them."""

    box: Box
    lines: tuple[tuple[str, ...], ...]
    size: float
    # The colour of the last line, which may hold one cell's numbers.
    last_colour: str = "ink"


def corners(box: Box) -> Array:
    left, top, right, bottom = box
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])


def rounded_corners(box: Box, radius: float) -> Array:
    left, top, right, bottom = box.inset(min(radius, box.width / 2, box.height / 2))
    centres = np.array([(right, bottom), (left, bottom), (left, top), (right, top)])
    points = (centres[:, None] + (left - box.left) * _QUARTERS).reshape(-1, 2)
    return np.vstack([points, points[:1]])


def arc(x: float, y: float, radius: float, start: float, stop: float) -> Array:
    """Angles run counter-clockwise from the right."""
    steps = 1 + int(abs(stop - start) * 7)
    points = complex(x, y) + radius * np.exp(-1j * (start + (stop - start) / steps * np.arange(steps + 1)))
    return points.view(np.float64).reshape(-1, 2)


_QUARTER_ANGLES = (np.arange(4)[:, None] + np.linspace(0, 1, 8)) * np.pi / 2
_QUARTERS = np.stack([np.cos(_QUARTER_ANGLES), np.sin(_QUARTER_ANGLES)], axis=-1)

Shape = Text | Line | Fill | Dots | Gradient | Formula


@dataclass(frozen=True)
class Picture:
    """Cells, under all shapes: one value for each run of rows and of columns. `box` shows the cells in `view`."""

    values: Array
    box: Box
    rows: Bins
    columns: Bins
    view: Box
    map: str
    limits: tuple[float, float]
    # The box's device pixels, where the cells are too small to be painted as plain rectangles.
    pixels: Array | None = None

    @property
    def extent(self) -> Box:
        """The last run may be shorter, but is taken whole: the axis ends there and cuts it off."""
        rows, columns = self.rows, self.columns
        right, bottom = columns.start + columns.count * columns.step, rows.start + rows.count * rows.step
        return Box(columns.start, rows.start, right, bottom)

    def looks_like(self, other: "Picture") -> bool:
        """Values are not compared: those that stay come from the cache, and are the same array."""
        names = ("box", "rows", "columns", "view", "map", "limits")
        return self.values is other.values and all(getattr(self, name) == getattr(other, name) for name in names)
