"""Paints a Drawing's shapes with Qt."""

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import starmap

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPainterPath, QPen, QTransform

from peviz.drawing.palette import colour, colour_table
from peviz.drawing.shapes import BASELINE, DASHES, Box, Dots, Face, Fill, Formula, Gradient, Line, Shape, Text
from peviz.drawing.typeset import typeset
from peviz.support.bins import Array

# Qt's rasteriser misbehaves far outside the window.
_FAR = 1e4
_ANYWHERE = Box(-_FAR, -_FAR, _FAR, _FAR)
# How far antialiasing, and rounding to whole pixels, can carry paint past a shape's edge.
_SPILL = 3
# Beyond this many, a shape's points are handed to Qt as an array, and drawn in ways that cost less for each.
_FEW_POINTS = 80
_SERIF = ("STIX Two Text", "Cambria", "Times New Roman", "Liberation Serif", "DejaVu Serif", "serif")


def rectangle(box: Box) -> QRectF:
    return QRectF(box.left, box.top, box.width, box.height)


def paint_shapes(painter: QPainter, shapes: Iterable[Shape], font: QFont, dark: bool) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    families, clip = tuple(font.families()), None
    painter.save()
    for shape in shapes:
        if (wanted := getattr(shape, "clip", None)) != clip:
            painter.restore()
            painter.save()
            if clip := wanted:
                painter.setClipRect(rectangle(clip), Qt.ClipOperation.IntersectClip)
        match shape:
            case Text():
                _text(painter, shape, families, dark)
            case Line():
                _line(painter, shape, dark)
            case Dots():
                _dots(painter, shape, dark)
            case Fill(points, role, opacity, Box() as box, is_band=True) if len(points) > _FEW_POINTS:
                _band(painter, points, box, _colour(role, dark), opacity)
            case Fill(points, role, opacity):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(_colour(role, dark, opacity))
                painter.drawPolygon(_points(points))
            case Formula():
                paint_shapes(painter, typeset(shape, _formula_width), font, dark)
            case Gradient(box, name):
                painter.drawImage(rectangle(box), _gradient(name))
    painter.restore()


def bounds(shape: Shape, font: QFont) -> QRectF:
    """Painting the shape changes nothing outside this."""
    match shape:
        case Text():
            size = _pixel_size(shape)
            ink = _ink(shape.text, tuple(font.families()), size, shape.bold, shape.face)
            ink = ink.translated(_text_start(shape, tuple(font.families())), BASELINE * size)
            ink = QTransform().rotate(-90).mapRect(ink) if shape.upright else ink
            return ink.translated(shape.x, shape.y).adjusted(-_SPILL, -_SPILL, _SPILL, _SPILL)
        case Gradient():
            return rectangle(shape.box.inset(-_SPILL))
        case Formula():
            return rectangle(_ANYWHERE)
    points = shape.points.reshape(-1, 2)
    if shape.clip and len(points) > _FEW_POINTS:
        return rectangle(shape.clip.inset(-_SPILL))
    reach = shape.width if isinstance(shape, Line) else shape.size / 2 if isinstance(shape, Dots) else 0
    least, most = np.fmin.reduce(points, initial=_FAR).tolist(), np.fmax.reduce(points, initial=-_FAR).tolist()
    clip = (shape.clip or _ANYWHERE).inset(-_SPILL)
    left, top, right, bottom = Box(*least, *most).inset(-reach - _SPILL)
    box = Box(max(left, clip.left), max(top, clip.top), min(right, clip.right), min(bottom, clip.bottom))
    return rectangle(box) if min(box.width, box.height) > 0 else QRectF()


def _line(painter: QPainter, line: Line, dark: bool) -> None:
    pen = QPen(_colour(line.colour, dark), max(line.width, 1), Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if line.dashed:
        pen.setDashPattern(DASHES)
        painter.setPen(pen)
        painter.drawPath(_path(line.points))
        return
    if line.points.ndim == 2 and len(line.points) > _FEW_POINTS:
        _long_line(painter, _path(line.points), pen)
        return
    points = _near(line.points)
    if points.ndim == 2:
        # Separate segments: stroking one wide, antialiased path is a hundred times slower.
        segments = np.concatenate([points[:-1], points[1:]], axis=1)
        pen.setCapStyle(Qt.PenCapStyle.SquareCap)
    elif line.width <= 1.25:
        # Hairlines are sharp only through the middle of a pixel.
        segments = np.floor(points).reshape(-1, 4) + 0.5
        pen.setWidthF(1)
    else:
        segments = points.reshape(-1, 4)
    painter.setPen(pen)
    painter.drawLines([QLineF(*ends) for ends in segments.tolist() if not math.isnan(sum(ends))])


def _long_line(painter: QPainter, path: QPainterPath, pen: QPen) -> None:
    """Qt is quick only with a pen of one device pixel, so a wider line is several of those, side by side."""
    density = painter.device().devicePixelRatioF()
    spare = pen.widthF() * density - 1
    pen.setWidth(0)
    painter.setPen(pen)
    count = 1 if spare < 0.25 else 2 + math.ceil(spare)
    for index in range(count):
        angle = math.tau * index / count + 0.5
        shift = QPointF(math.cos(angle), math.sin(angle)) * (0.4 * spare / density)
        painter.drawPath(path.translated(shift))


def _band(painter: QPainter, outline: Array, box: Box, shade: QColor, opacity: float) -> None:
    """As an image, a column at a time. Qt takes ten times as long to fill so jagged a polygon."""
    density = painter.device().devicePixelRatioF()
    upper, lower = (_near(outline) * density).reshape(2, -1, 2)
    left, right = round(max(upper[0, 0], box.left * density)), round(min(upper[-1, 0], box.right * density))
    if right <= left:
        return
    middles, ends = np.arange(left, right) + 0.5, (box.top * density, box.bottom * density)
    tops, bottoms = (np.interp(middles, *edge.T).clip(*ends).round().astype(np.int16) for edge in (upper, lower[::-1]))
    rows = np.arange(tops.min(), bottoms.max(), dtype=np.int16)[:, None]
    pixels = ((rows >= tops) & (rows < bottoms)).view(np.uint8).astype(np.uint32)
    pixels *= shade.rgba()
    image = QImage(pixels.data, right - left, len(rows), QImage.Format.Format_ARGB32_Premultiplied)
    painter.setOpacity(opacity)
    painter.drawImage(QRectF(*(np.array([left, tops.min(), right - left, len(rows)]) / density)), image)
    painter.setOpacity(1)


def _dots(painter: QPainter, dots: Dots, dark: bool) -> None:
    if len(dots.points) <= 2 * _FEW_POINTS:
        cap = Qt.PenCapStyle.RoundCap if dots.round else Qt.PenCapStyle.SquareCap
        painter.setPen(QPen(_colour(dots.colour, dark), dots.size, Qt.PenStyle.SolidLine, cap))
        painter.drawPoints(_points(dots.points))
        return
    density = painter.device().devicePixelRatioF()
    stamp = _dot_stamp(dots.colour, dots.size, dots.round, dark, density)
    for corner in _points(np.round(dots.points * density - stamp.width() / 2) / density):
        painter.drawImage(corner, stamp)


@lru_cache(maxsize=32)
def _dot_stamp(role: str, size: float, is_round: bool, dark: bool, density: float) -> QImage:
    side = math.ceil(size * density) + 1
    stamp = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    stamp.fill(0)
    stamp.setDevicePixelRatio(density)
    with QPainter(stamp) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _dots(painter, Dots(np.full((1, 2), side / 2 / density), role, size, is_round), dark)
    return stamp


def _text(painter: QPainter, text: Text, families: tuple[str, ...], dark: bool) -> None:
    size, along = _pixel_size(text), _text_start(text, families)
    painter.setFont(_font(families, size, text.bold, text.face))
    painter.setPen(_colour(text.colour, dark))
    if text.upright:
        painter.save()
        painter.translate(round(text.x), round(text.y))
        painter.rotate(-90)
        painter.drawText(round(along), round(BASELINE * size), text.text)
        painter.restore()
    else:
        painter.drawText(QPointF(text.x + along, round(text.y + BASELINE * size)), text.text)


def _pixel_size(text: Text) -> int:
    return max(round(text.size), 6)


def _text_start(text: Text, families: tuple[str, ...]) -> float:
    return -text.anchor * _width(text.text, families, _pixel_size(text), text.bold, text.face) if text.anchor else 0


@lru_cache(maxsize=128)
def _font(families: tuple[str, ...], size: int, bold: bool, face: Face) -> QFont:
    font = QFont(list(families if face == "sans" else _SERIF))
    font.setPixelSize(size)
    font.setBold(bold)
    font.setItalic(face == "italic")
    return font


@lru_cache(maxsize=2048)
def _width(text: str, families: tuple[str, ...], size: int, bold: bool, face: Face) -> float:
    return QFontMetricsF(_font(families, size, bold, face)).horizontalAdvance(text)


@lru_cache(maxsize=2048)
def _ink(text: str, families: tuple[str, ...], size: int, bold: bool, face: Face) -> QRectF:
    return QFontMetricsF(_font(families, size, bold, face)).boundingRect(text)


def _formula_width(text: str, face: Face) -> float:
    """With a little to spare, since sizes are rounded to whole pixels."""
    return 1.04 * _width(text, _SERIF, 100, False, face) / 100


@lru_cache(maxsize=128)
def _colour(role: str, dark: bool, opacity: float = 1.0) -> QColor:
    result = QColor(colour(role, dark))
    result.setAlphaF(opacity)
    return result


@lru_cache(maxsize=8)
def _gradient(name: str) -> QImage:
    return QImage(colour_table(name)[::-1].tobytes(), 1, 256, 3, QImage.Format.Format_RGB888).copy()


def _points(points: Array) -> list[QPointF]:
    return list(starmap(QPointF, _near(points).tolist()))


def _path(points: Array) -> QPainterPath:
    """It is broken where a point is undefined."""
    path: QPainterPath = pg.arrayToQPath(*_near(points).T, connect="finite")
    return path


def _near(points: Array) -> Array:
    return np.maximum(np.minimum(points, _FAR), -_FAR)
