"""What a view shows, as plain data that knows nothing of pixels.

A Figure is a tree of Panels. A Panel holds a grid of Charts, or a diagram. Images and traces are lazy: `drawing` asks
only for the cells that are visible. Colours are roles, such as "a" or "muted", which the palette resolves.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import filterfalse
from typing import Any, Literal, NamedTuple

from peviz.drawing.shapes import Box, Shape
from peviz.support.bins import Array
from peviz.support.i18n import sentences
from peviz.support.lazy import Cells, Series

# From a state to the next. Drawing only hands these on, and so knows nothing of states.
Update = Callable[[Any], Any]
# The same for a click at (x, y). Both are cell numbers on an axis of cells.
Action = Callable[[Any, float, float], Any]
Span = tuple[float, float]
DotStyle = Literal["circle", "square", "cross"]


@dataclass(frozen=True)
class Axis:
    label: str = ""
    # None fits the range to the marks.
    span: Span | None = None
    log: bool = False
    # Where set, the axis counts this many cells, and its ticks are whole numbers.
    cells: int = 0
    # The number of cell 0, and names for the first cells.
    first: int = 0
    names: tuple[str, ...] = ()
    # Ticks of its own, as (value, label), and the colour of their labels.
    places: tuple[tuple[float, str], ...] = ()
    colour: str = "muted"
    downward: bool = False
    ticks: bool = True
    # Axes with the same link zoom together; one without does not zoom.
    link: str = ""


@dataclass(frozen=True)
class Colours:
    """Images with equal `Colours` share one scale and one bar."""

    map: str
    label: str = ""
    # None fits the limits to the visible values, around 0 if `centred`.
    limits: Span | None = None
    centred: bool = False
    # Fitted limits reach at least this value, which averaging could otherwise hide.
    reaches: float | None = None
    clips: bool = False
    bar: bool = True
    # Sets apart scales that are otherwise alike.
    group: int = 0


@dataclass(frozen=True)
class Image:
    cells: Cells
    colours: Colours


@dataclass(frozen=True)
class Trace:
    """One value for each cell of the x axis. Where a pixel covers several, it is a band from least to greatest."""

    series: Series
    colour: str
    label: str = ""
    style: Literal["line", "dashed", "bars"] | DotStyle = "line"
    # The series has values between its cells too. Given room, it is a smooth line with a dot on each cell.
    smooth: bool = False


@dataclass(frozen=True)
class Curve:
    x: Array
    y: Array
    colour: str
    label: str = ""
    style: Literal["line", "dashed"] | DotStyle = "line"


@dataclass(frozen=True)
class Rule:
    """A line across the chart. One in the colour of marker "a" or "b" has a tag."""

    axis: Literal["x", "y"]
    value: float
    colour: str
    label: str = ""
    draggable: bool = False


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    colour: str
    label: str = ""


@dataclass(frozen=True)
class Area:
    """An outline or a tint over a range of each axis. None is all of an axis."""

    x: Span | None
    y: Span | None
    colour: str
    label: str = ""
    tinted: bool = False


Mark = Image | Trace | Curve | Rule | Point | Area


def is_marker(mark: Mark) -> bool:
    return isinstance(mark, Rule | Point | Area) and mark.colour in ("a", "b")


@dataclass(frozen=True)
class Chart:
    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    title: str = ""
    colour: str = "ink"
    # Lines of small text under it.
    footer: tuple[str, ...] = ()
    # Width over height of the plot area, where that is fixed.
    aspect: float | None = None
    describe: Callable[[float, float], str] | None = None
    click: Action | None = None
    # What the pointer at (x, y) picks out for the other views.
    point: Callable[[float, float], Any] | None = None
    # Its marks are the panel's exported numbers; by default the first chart's are.
    primary: bool = False

    @cached_property
    def image(self) -> Image | None:
        return next((mark for mark in self.marks if isinstance(mark, Image)), None)


class Spot(NamedTuple):
    """A part of a diagram that answers the pointer."""

    box: Box
    text: str = ""
    click: Update | None = None
    pointed: Any = None


class Offer(NamedTuple):
    """A button. Only the window shows it."""

    label: str
    update: Update


@dataclass(frozen=True)
class Row:
    """A line of a table of text."""

    name: str
    value: str
    detail: str = ""
    colour: str = "ink"


@dataclass(frozen=True)
class Panel:
    """What has a name in a view, and can be shown alone."""

    # Rows of charts. None keeps a place empty.
    grid: tuple[tuple[Chart | None, ...], ...] = ()
    # Relative heights of those rows; equal if empty.
    heights: tuple[float, ...] = ()
    # In place of charts: from a box and the size of ordinary text, to what is drawn there.
    diagram: Callable[[Box, float], Iterable[Shape | Spot]] | None = None
    heading: str = ""
    colour: str = "ink"
    subheading: str = ""
    # Small text under it.
    footnote: str = ""
    card: bool = False
    offer: Offer | None = None
    # Its height in ems when it stands above or below others. 0 takes a share of the room.
    ems: float = 0
    # What it adds to the figure around it. The first headline of the panels that are shown is the figure's.
    headline: str = ""
    caption: str = ""
    rows: tuple[Row, ...] = ()
    # It stands in for a result that takes longer.
    draft: bool = False
    name: str = ""

    @classmethod
    def of(cls, chart: Chart, **rest: Any) -> "Panel":
        return cls(((chart,),), **rest)

    @property
    def charts(self) -> list[Chart]:
        return [chart for row in self.grid for chart in row if chart]

    @property
    def is_drawn(self) -> bool:
        return bool(self.grid or self.diagram or self.heading)


@dataclass(frozen=True)
class Split:
    """Parts side by side, or under one another, sharing the room by their weights."""

    across: bool
    parts: tuple["Panel | Split", ...]
    weights: tuple[float, ...]


Block = Panel | Split


def panels_in(block: Block) -> Iterator[Panel]:
    if isinstance(block, Panel):
        yield block
    else:
        for part in block.parts:
            yield from panels_in(part)


def each_panel(block: Block, change: Callable[[Panel], Panel]) -> Block:
    if isinstance(block, Panel):
        return change(block)
    return replace(block, parts=tuple(each_panel(part, change) for part in block.parts))


@dataclass(frozen=True)
class Figure:
    body: Block = field(default_factory=Panel)

    @property
    def panels(self) -> list[Panel]:
        return list(panels_in(self.body))

    @property
    def charts(self) -> list[Chart]:
        return [chart for panel in self.panels for chart in panel.charts]

    @property
    def headline(self) -> str:
        return next((panel.headline for panel in self.panels if panel.headline), "")

    @property
    def caption(self) -> str:
        return sentences(*dict.fromkeys(panel.caption for panel in self.panels))

    @property
    def rows(self) -> tuple[Row, ...]:
        return tuple(row for panel in self.panels for row in panel.rows)

    @property
    def is_drawn(self) -> bool:
        """False where it is all text."""
        return any(panel.is_drawn for panel in self.panels)

    def without_markers(self) -> "Figure":
        return self._each_chart(lambda chart: replace(chart, marks=tuple(filterfalse(is_marker, chart.marks))))

    def in_full(self) -> "Figure":
        """Axes that open zoomed in show all their cells."""

        def whole(axis: Axis) -> Axis:
            return replace(axis, span=None) if axis.cells and axis.link else axis

        return self._each_chart(lambda chart: replace(chart, x=whole(chart.x), y=whole(chart.y)))

    def with_plain_titles(self) -> "Figure":
        """A title's colour leads to a curve. Without any curves it says nothing."""
        if any(isinstance(mark, Trace | Curve) for chart in self.charts for mark in chart.marks):
            return self
        return self._each_chart(lambda chart: replace(chart, colour="ink"))

    def _each_chart(self, change: Callable[[Chart], Chart]) -> "Figure":
        def changed(panel: Panel) -> Panel:
            return replace(panel, grid=tuple(tuple(chart and change(chart) for chart in row) for row in panel.grid))

        return Figure(each_panel(self.body, changed))
