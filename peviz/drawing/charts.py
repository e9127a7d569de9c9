"""Draws a figure's charts, computing only what is visible."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from peviz.document.zoom import Zoom
from peviz.drawing import furniture, marks
from peviz.drawing.cell_numbers import cell_numbers
from peviz.drawing.figure import Area, Chart, Colours, Curve, Panel, Point, Rule, Span, Trace
from peviz.drawing.layout import GridLayout, region_at, tag_room
from peviz.drawing.raster import needs_blending, pixels_of
from peviz.drawing.reduce import Reduced, reduce_cells
from peviz.drawing.result import Drawing, Hold, Region
from peviz.drawing.rules import rule_shapes
from peviz.drawing.shapes import Box, Line, Page, Picture
from peviz.drawing.spans import WHOLE_CURVE, Traces, colour_limits, fit_chart, runs_for
from peviz.support.bins import Array, Bins
from peviz.support.cache import remembered
from peviz.support.i18n import sentences, tr
from peviz.support.lazy import Cells

# On a fine screen, a large picture would otherwise take several frames' time.
_MOST_ON_SCREEN = 500_000
_LONG_CURVE = 500_000


class ChartDrawer:
    """`place` may be tried with several areas. `draw` then draws the charts where they were last placed."""

    def __init__(self, charts: list[Chart], zoom: Zoom, page: Page, hold: Hold | None) -> None:
        self._zoom, self._page, self._hold = zoom, page, hold
        self._order = {id(chart): index for index, chart in enumerate(charts)}
        self._spans: dict[int, tuple[Span, Span]] = {}
        self._traces: Traces = {}
        # By the id of their chart.
        self._images: dict[int, tuple[Bins, Bins, Reduced]] = {}
        self._placed: list[tuple[GridLayout, list[Region]]] = []
        self._pictured: list[tuple[Region, Cells, tuple[Bins, Bins]]] = []

    @property
    def regions(self) -> list[Region]:
        return [region for _, regions in self._placed for region in regions]

    @property
    def spare_height(self) -> float:
        return min((layout.spare_height for layout, _ in self._placed), default=0)

    @property
    def draft(self) -> bool:
        results = [reduced for _, reduced in self._traces.values()] + [reduced for *_, reduced in self._images.values()]
        return any(reduced.draft for reduced in results)

    def place(self, areas: list[tuple[Panel, Box]]) -> bool:
        """Whether there was room."""
        known, self._placed = self._limits() if self._images else {}, []
        for panel, area in areas:
            self._fit(panel, area)
            layout = GridLayout(panel, area, self._page, known)
            regions = layout.place(self._spans)
            if regions is None:
                return False
            self._placed.append((layout, [self._held(region) for region in regions]))
        pictured = [(region, region.chart.image.cells) for region in self.regions if region.chart.image]
        self._pictured = [(region, cells, self._runs(region, cells, len(pictured))) for region, cells in pictured]
        return True

    def reduce(self) -> None:
        for region, cells, (rows, columns) in self._pictured:
            if self._images.get(id(region.chart), ())[:2] != (rows, columns):
                self._images[id(region.chart)] = rows, columns, reduce_cells(cells, rows, columns)

    def notes(self) -> str:
        """What a pixel stands for, where that is more than one cell."""
        steps: dict[str, set[tuple[int, int]]] = defaultdict(set)
        for _, cells, (rows, columns) in self._pictured:
            # Columns that are not merged have no typical size to speak of.
            steps["mean" if cells.reduce == "typical" and columns.step == 1 else cells.reduce].add(
                (rows.step, columns.step)
            )
        sampled = any(reduced.sampled for *_, reduced in self._images.values())
        notes = [_image_note(kind, sizes, sampled) for kind, sizes in steps.items() if max(map(max, sizes)) > 1]
        bands = [(runs, reduced) for runs, reduced in self._traces.values() if runs.step > 1]
        return sentences(*notes, _band_note(bands) if bands else "")

    def draw(self, drawing: Drawing) -> None:
        limits = self._limits()
        for layout, regions in self._placed:
            for region in regions:
                self._draw_chart(drawing, layout, region, limits)
            boxes = {id(region.chart): region.box for region in regions}
            for bar in layout.bars:
                first, last = boxes[id(bar.charts[0])], boxes[id(bar.charts[-1])]
                left = last.right + tag_room(bar.charts[-1], "y", self._page.em)
                beside = last._replace(top=first.top)
                drawing.shapes += furniture.colour_bar(bar.colours, limits[bar.colours], left, beside, self._page.em)
        drawing.regions += self.regions

    def _fit(self, panel: Panel, area: Box) -> None:
        page = self._page
        for row in panel.grid:
            pixels = (area.width / len(row) - 3 * page.em) * (1 if page.interactive else min(page.density, 2))
            for chart in row:
                if chart and id(chart) not in self._spans:
                    held = self._hold.spans[self._order[id(chart)]] if self._hold else None
                    is_whole = not page.interactive and chart.x.cells <= WHOLE_CURVE
                    spans, traces = fit_chart(
                        chart, self._zoom, WHOLE_CURVE + 2 if is_whole else pixels, held and held[0]
                    )
                    self._spans[id(chart)] = held or spans
                    self._traces |= traces

    def _held(self, region: Region) -> Region:
        if not (self._hold and self._hold.boxes):
            return region
        box = self._hold.boxes[self._order[id(region.chart)]]
        return region_at(region.chart, self._spans[id(region.chart)], box, region.slot, self._page)

    def _runs(self, region: Region, cells: Cells, pictures: int) -> tuple[Bins, Bins]:
        def at(density: float) -> tuple[Bins, Bins]:
            return runs_for(region.view, region.box.width * density, region.box.height * density, cells)

        density = self._page.density
        rows, columns = at(density)
        excess = rows.count * columns.count * pictures / _MOST_ON_SCREEN
        if self._page.interactive and excess > 1 and density > 1:
            return at(max(density / excess**0.5, 1))
        return rows, columns

    def _limits(self) -> dict[Colours, Span]:
        scales = [(chart, chart.image.colours) for chart in (region.chart for region in self.regions) if chart.image]
        if self._hold and self._hold.limits:
            return {colours: limits for (_, colours), limits in zip(scales, self._hold.limits, strict=True)}
        return {
            colours: colour_limits(
                colours, (self._images[id(chart)][2].extremes for chart, own in scales if own == colours)
            )
            for colours in {colours for _, colours in scales}
        }

    def _draw_chart(self, drawing: Drawing, layout: GridLayout, region: Region, limits: dict[Colours, Span]) -> None:
        chart, em, shapes = region.chart, self._page.em, drawing.shapes
        areas = [mark for mark in chart.marks if isinstance(mark, Area)]
        furnishings = [shape for area in areas if area.tinted for shape in marks.area_shapes(region, area, em)]
        furnishings += furniture.axes(region, em, self._page.width)
        furnishings += rule_shapes(region, [mark for mark in chart.marks if isinstance(mark, Rule)], em)
        # Lines go under the curves, where they cannot hide a spike. Images lie under all shapes anyway.
        shapes += [shape for shape in furnishings if isinstance(shape, Line)]
        if chart.image:
            drawing.pictures.append(self._picture(region, limits[chart.image.colours]))
            shapes += cell_numbers(region, drawing.pictures[-1], em)
        ends: list[tuple[Trace | Curve, float]] = []
        for mark in chart.marks:
            if isinstance(mark, Trace):
                runs, reduced = self._traces[id(mark)]
                shapes += marks.trace_shapes(region, mark, runs, reduced.values, em)
                ends += _end_of(mark, reduced.values.mean(axis=0))
            elif isinstance(mark, Curve):
                shapes.append(marks.curve_shape(region, mark, em))
                ends += _end_of(mark, mark.y)
        shapes += [shape for shape in furnishings if not isinstance(shape, Line)]
        shapes += [shape for area in areas if not area.tinted for shape in marks.area_shapes(region, area, em)]
        shapes += marks.point_shapes(region, [mark for mark in chart.marks if isinstance(mark, Point)], em)
        shapes += furniture.end_labels(region, ends, em) if layout.names_at_ends(chart) else ()
        shapes += [*layout.header(region), *furniture.footer(region, em)]

    def _picture(self, region: Region, limits: Span) -> Picture:
        image, page, box = region.chart.image, self._page, region.box
        assert image
        rows, columns, reduced = self._images[id(region.chart)]
        view = region.view
        picture = Picture(reduced.values, box, rows, columns, view, image.colours.map, limits)
        if not (page.interactive and needs_blending(picture, page)):
            return picture
        if image.cells.key is None or reduced.draft:
            return replace(picture, pixels=pixels_of(picture, page))
        key = (
            image.cells.key,
            image.cells.reduce,
            rows,
            columns,
            box,
            view,
            picture.map,
            limits,
            page.density,
            page.dark,
        )
        return replace(picture, pixels=remembered(key, lambda: pixels_of(picture, page)))


def _end_of(mark: Trace | Curve, values: Array) -> list[tuple[Trace | Curve, float]]:
    defined = values[np.isfinite(values)]
    return [(mark, float(defined[-1]))] if mark.label and len(defined) else []


def _band_note(bands: list[tuple[Bins, Reduced]]) -> str:
    if any(reduced.sampled or reduced.draft for _, reduced in bands):
        return tr("Bands are sampled.")
    # Of so long a curve, a reader would take it for granted that it was sampled.
    if (count := max(runs.cells for runs, _ in bands)) > _LONG_CURVE:
        return tr("Bands span least to greatest, and cover all {count:,} values.", count=count)
    return tr("Bands span least to greatest.")


def _image_note(kind: str, sizes: set[tuple[int, int]], sampled: bool) -> str:
    rows, columns = map(max, zip(*sizes, strict=True))
    cells = tr("{rows:,} rows", rows=rows) if columns == 1 else tr("{columns:,} columns", columns=columns)
    if min(rows, columns) > 1:
        cells = tr("{rows:,} rows × {columns:,} columns", rows=rows, columns=columns)
    cells = tr("up to {cells}", cells=cells) if len(sizes) > 1 else cells
    if sampled:
        return tr("Sampled: each pixel stands for {cells}, of which it shows a random sample.", cells=cells)
    if kind == "peak":
        return tr("Each pixel shows the value farthest from zero among {cells}.", cells=cells)
    if kind == "rms":
        return tr("Each pixel shows the root mean square of {cells}.", cells=cells)
    if kind == "typical":
        return tr("Each pixel stands for {cells}. Columns merge by their root mean square.", cells=cells)
    return tr("Each pixel shows the mean of {cells}.", cells=cells)
