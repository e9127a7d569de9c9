"""Where each chart of a panel goes."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np

from peviz.drawing import furniture
from peviz.drawing.figure import Chart, Colours, Panel, Rule, Span, is_marker
from peviz.drawing.result import Region
from peviz.drawing.rules import TAG
from peviz.drawing.scale import Scale
from peviz.drawing.shapes import Box, Dots, Line, Page, Shape, Text
from peviz.drawing.text import SMALL

_GAP = 0.5
ChartRow = tuple[Chart | None, ...]


@dataclass(frozen=True)
class Bar:
    """A colour bar, which runs beside these charts."""

    colours: Colours
    charts: tuple[Chart, ...]


def bars_of(panel: Panel) -> list[Bar]:
    """Each scale's bar follows the last chart of a row that uses it. Rows that end alike share one."""
    ends: dict[tuple[Colours, int], list[Chart]] = defaultdict(list)
    scales = {chart.image.colours for chart in panel.charts if chart.image}
    for row in panel.grid:
        last = {chart.image.colours: (index, chart) for index, chart in enumerate(row) if chart and chart.image}
        for colours, (index, chart) in last.items():
            is_short_row = len(scales) == 1 and row[-1] is None
            if colours.bar and not is_short_row:
                ends[colours, index].append(chart)
    return [Bar(colours, tuple(charts)) for (colours, _), charts in ends.items()]


def tag_room(chart: Chart, axis: str, em: float) -> float:
    marked = any(isinstance(mark, Rule) and mark.axis == axis and is_marker(mark) for mark in chart.marks)
    return (1.1 if axis == "y" else 0.9) * TAG * em if marked else 0


class GridLayout:
    def __init__(self, panel: Panel, area: Box, page: Page, limits: Mapping[Colours, Span]) -> None:
        """`limits` has those of the fitted colour scales that are known by now."""
        self._panel, self._area, self._page, self._em, self._limits = panel, area, page, page.em, limits
        self.bars, self.spare_height = bars_of(panel), 0.0
        self._end_rooms: dict[int, float] = {}
        self._headers: dict[int, tuple[list[Text | Line | Dots], float, float]] = {}
        for row in panel.grid:
            room = area.width / len(row) - (len(row) > 1) * page.em
            for chart in filter(None, row):
                self._end_rooms[id(chart)] = furniture.end_room(chart, room, page.em)
                self._flow_header(chart, room)

    def names_at_ends(self, chart: Chart) -> float:
        return self._end_rooms[id(chart)]

    def header(self, region: Region) -> list[Shape]:
        """It starts over the plot area's left edge, or further left where it needs the room."""
        shapes, width, height = self._header(region.chart)
        left = max(min(region.box.left, region.slot.right - width), region.slot.left)
        row = next(row for row in self._panel.grid if any(chart is region.chart for chart in row))
        top = region.box.top - height - self._header_gap(row)
        return [
            shape._replace(x=shape.x + left, y=shape.y + top)
            if isinstance(shape, Text)
            else shape._replace(points=np.add(shape.points, (left, top)))
            for shape in shapes
        ]

    def place(self, spans: Mapping[int, tuple[Span, Span]]) -> list[Region] | None:
        """`spans` has each chart's visible ranges by its id. None where the area is too small."""
        grid, area, em = self._panel.grid, self._area, self._em
        tops = [self._header_gap(row) + max(self._header(chart)[2] for chart in row if chart) for row in grid]
        bottoms = [max(furniture.bottom_margin(chart, em) for chart in row if chart) for row in grid]
        weights = self._panel.heights or (1,) * len(grid)
        free = area.height - sum(tops) - sum(bottoms) - _GAP * em * (len(grid) - 1)
        heights = [free * weight / sum(weights) for weight in weights]
        if max(heights) < 0.8 * em:
            return None
        margins = self._side_margins(spans, heights)
        widths = [(area.width - sum(map(sum, row))) / len(row) for row in margins]
        if min(widths) < 2 * em:
            return None
        if self._narrow_headers(margins, widths):
            return self.place(spans)
        heights, spare = self._fitted_heights(widths, heights)
        self.spare_height = spare
        regions, top = [], area.top + spare / 2
        for index, row in enumerate(grid):
            top += tops[index]
            regions += self._place_row(row, margins[index], Box(0, top, widths[index], top + heights[index]), spans)
            top += heights[index] + bottoms[index] + _GAP * em
        return regions

    def _place_row(
        self, row: ChartRow, margins: list[tuple[float, float]], room: Box, spans: Mapping[int, tuple[Span, Span]]
    ) -> list[Region]:
        """`room` is what one plot area may take. Those of fixed proportions draw together in the middle."""
        width = room.width
        if all(chart.aspect for chart in row if chart):
            charts = self._panel.charts
            words = max(self._header(chart)[1] for chart in charts) + self._em - min(map(sum, margins))
            width = min(width, max(words, *(room.height * (chart.aspect or 0) for chart in charts)))
        regions, left = [], self._area.left + (room.width - width) * len(row) / 2
        for chart, (before, after) in zip(row, margins, strict=True):
            slot = Box(left, room.top, left + before + width + after, room.bottom)
            if chart:
                box = slot._replace(left=left + before, right=slot.right - after)
                words_end = self._area.right if chart is row[-1] else slot.right - _GAP * self._em
                slot = slot._replace(left=self._area.left if chart is row[0] else left, right=words_end)
                regions.append(region_at(chart, spans[id(chart)], _shaped(box, chart.aspect), slot, self._page))
            left += before + width + after
        return regions

    def _side_margins(
        self, spans: Mapping[int, tuple[Span, Span]], heights: list[float]
    ) -> list[list[tuple[float, float]]]:
        """Charts that stand in one column share their margins, so that their edges line up."""
        em, grid = self._em, self._panel.grid
        bars = {
            id(chart): furniture.bar_width(bar.colours, self._limits.get(bar.colours), em)
            for bar in self.bars
            for chart in bar.charts
        }
        lefts: dict[Hashable, float] = defaultdict(float)
        rights: dict[Hashable, float] = defaultdict(float)
        for row, height in zip(grid, heights, strict=True):
            for index, chart in enumerate(row):
                if chart:
                    column = len(row), index
                    ticks = Scale(chart.y, *spans[id(chart)][1], 0, height).ticks(SMALL * em, horizontal=False)
                    right = tag_room(chart, "y", em) + bars.get(id(chart), self.names_at_ends(chart) or 0.3 * em)
                    lefts[column] = max(lefts[column], furniture.left_margin(chart, ticks, em))
                    rights[column] = max(rights[column], right + (_GAP * em if index + 1 < len(row) else 0))
        return [[(lefts[len(row), index], rights[len(row), index]) for index in range(len(row))] for row in grid]

    def _fitted_heights(self, widths: list[float], heights: list[float]) -> tuple[list[float], float]:
        """A row of fixed proportions hands the height that it cannot use to the other rows, or leaves it spare."""
        aspects = [min(chart.aspect or 0 for chart in row if chart) for row in self._panel.grid]
        needed = [
            min(height, width / aspect) if aspect else height
            for aspect, width, height in zip(aspects, widths, heights, strict=True)
        ]
        spare, takers = sum(heights) - sum(needed), aspects.count(0)
        if not takers:
            return needed, spare
        return [height + (0 if aspect else spare / takers) for height, aspect in zip(needed, aspects, strict=True)], 0

    def _flow_header(self, chart: Chart, room: float) -> None:
        self._headers[id(chart)] = furniture.header(chart, room, self._em, legend=not self.names_at_ends(chart))

    def _narrow_headers(self, margins: list[list[tuple[float, float]]], widths: list[float]) -> bool:
        """A chart with small margins gets less than an equal share of its row. Whether a header had to give way."""
        narrowed = False
        for row, sides, width in zip(self._panel.grid, margins, widths, strict=True):
            for chart, (before, after) in zip(row[:-1], sides, strict=False):
                room, used = before + width + after - _GAP * self._em, self._header(chart)[1] if chart else 0
                if chart and used > room:
                    self._flow_header(chart, room)
                    narrowed |= self._header(chart)[1] < used
        return narrowed

    def _header(self, chart: Chart) -> tuple[list[Text | Line | Dots], float, float]:
        return self._headers[id(chart)]

    def _header_gap(self, row: ChartRow) -> float:
        """One for the row, so that its titles line up."""
        gaps = []
        for chart in filter(None, row):
            # The top tick's label stands half above the plot area.
            overhang = 0.45 if chart.y.ticks and not chart.y.places else 0.3 if self._header(chart)[2] else 0
            gaps.append(max(tag_room(chart, "x", self._em), overhang * self._em))
        return max(gaps)


def _shaped(box: Box, aspect: float | None) -> Box:
    if not aspect:
        return box
    width = min(box.width, box.height * aspect)
    left = box.middle[0] - width / 2
    return Box(left, box.top, left + width, box.top + width / aspect)


def region_at(chart: Chart, spans: tuple[Span, Span], box: Box, slot: Box, page: Page) -> Region:
    # Whole device pixels keep the cells sharp.
    left, top, right, bottom = (round(edge * page.density) / page.density for edge in box)
    box = Box(left, top, max(right, left + 1 / page.density), max(bottom, top + 1 / page.density))
    ends = (box.top, box.bottom) if chart.y.downward else (box.bottom, box.top)
    return Region(chart, box, Scale(chart.x, *spans[0], box.left, box.right), Scale(chart.y, *spans[1], *ends), slot)
