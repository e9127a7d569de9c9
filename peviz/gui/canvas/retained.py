"""What one frame shares with the last: only the rest is repainted, and costly shapes that stay are kept as images."""

from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QFont, QImage, QPainter, QTransform

from peviz.drawing.shapes import Dots, Fill, Line, Shape
from peviz.gui.canvas.painter import bounds, paint_shapes

_COSTLY_POINTS, _COSTLY_DOT_SIZE = 40, 20
_APART = 8


class Look(NamedTuple):
    """All that a shape's pixels depend on, besides the shape."""

    font: QFont
    dark: bool
    density: float
    area: QRect


class _Layer(NamedTuple):
    corner: QPointF
    image: QImage
    to_device: QTransform


class _Entry:
    def __init__(self, shape: Shape, look: Look) -> None:
        self.shape, self._look, self.is_kept = shape, look, False

    @cached_property
    def rect(self) -> QRect:
        return bounds(self.shape, self._look.font).toAlignedRect() & self._look.area


class RetainedShapes:
    def __init__(self, look: Look) -> None:
        self.look = look
        self._entries: list[_Entry] = []
        self._by_value: dict[tuple[object, ...], _Entry] = {}
        self._layers: dict[tuple[_Entry, ...], _Layer] = {}

    def replace(self, shapes: Sequence[Shape]) -> list[QRect] | None:
        """Returns where the picture has changed, or None for everywhere."""
        old, known, self._entries, self._by_value = self._entries, self._by_value, [], {}
        for shape in shapes:
            value = _value_of(shape)
            if entry := known.get(value):
                entry.is_kept = entry.is_kept or (_is_costly(shape) and entry.rect.isValid())
            self._entries.append(self._by_value.setdefault(value, entry or _Entry(shape, self.look)))
        common = set(old).intersection(self._entries)
        self._layers = {run: layer for run, layer in self._layers.items() if common.issuperset(run)}
        changed = [entry for entry in old + self._entries if entry not in common]
        in_order = [entry for entry in old if entry in common] == [entry for entry in self._entries if entry in common]
        return [entry.rect for entry in changed] if in_order and len(changed) < len(common) else None

    def paint(self, painter: QPainter, patches: Sequence[QRect] | None) -> None:
        """None is everywhere."""
        runs = [tuple(run) for _, run in groupby(self._entries, lambda entry: entry.is_kept)]
        if patches is None:
            self._paint_runs(painter, runs, None)
        for patch in patches or ():
            # At a fractional scale, Qt may round the patch outwards.
            wider = patch.adjusted(-2, -2, 2, 2)
            painter.save()
            painter.setClipRect(wider)
            self._paint_runs(painter, runs, wider)
            painter.restore()

    def _paint_runs(self, painter: QPainter, runs: Iterable[tuple[_Entry, ...]], patch: QRect | None) -> None:
        for run in runs:
            shown = [entry.shape for entry in run if patch is None or patch.intersects(entry.rect)]
            if shown and run[0].is_kept:
                corner, image, _ = self._layer(run, painter.deviceTransform())
                painter.drawImage(corner, image)
            elif shown:
                paint_shapes(painter, shown, self.look.font, self.look.dark)

    def _layer(self, run: tuple[_Entry, ...], to_device: QTransform) -> _Layer:
        """Its pixels lie on the screen's, also where a fractional scale puts the canvas between those."""
        if run in self._layers and self._layers[run].to_device == to_device:
            return self._layers[run]
        rect = to_device.mapRect(reduce(QRect.united, (entry.rect for entry in run)))
        corner = to_device.inverted()[0].map(QPointF(rect.topLeft()))
        image = QImage(rect.size(), QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(Qt.GlobalColor.transparent)
        image.setDevicePixelRatio(self.look.density)
        with QPainter(image) as painter:
            painter.translate(-corner)
            paint_shapes(painter, [entry.shape for entry in run], self.look.font, self.look.dark)
        self._layers[run] = _Layer(corner, image, to_device)
        return self._layers[run]


def patches(rects: Iterable[QRect]) -> list[QRect]:
    """A few rectangles, well apart, that cover these. Qt paints through a ragged region several times as slowly."""
    merged: list[QRect] = []
    for rect in filter(QRect.isValid, rects):
        while near := list(filter(rect.adjusted(-_APART, -_APART, _APART, _APART).intersects, merged)):
            merged = [other for other in merged if other not in near]
            rect = reduce(QRect.united, near, rect)
        merged.append(rect)
    return merged


def _value_of(shape: Shape) -> tuple[object, ...]:
    if isinstance(shape, Line | Fill | Dots):
        return type(shape), shape.points.shape, shape.points.tobytes(), *shape[1:]
    return shape


def _is_costly(shape: Shape) -> bool:
    is_large_dot = isinstance(shape, Dots) and shape.size > _COSTLY_DOT_SIZE
    return is_large_dot or (isinstance(shape, Line | Fill | Dots) and len(shape.points) > _COSTLY_POINTS)
