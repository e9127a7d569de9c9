"""Shows a Drawing: its cells as pyqtgraph images, and its shapes over them."""

from functools import reduce

import pyqtgraph as pg
from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QImage, QPainter, QPaintEvent, QRegion, QResizeEvent
from PySide6.QtWidgets import QFrame, QGraphicsScene, QGraphicsView

from peviz.drawing.marks import label_shapes
from peviz.drawing.palette import colour, colour_table
from peviz.drawing.result import Drawing
from peviz.drawing.shapes import Page, Picture
from peviz.drawing.text import text_width
from peviz.gui.appearance import Appearance
from peviz.gui.canvas.painter import paint_shapes, rectangle
from peviz.gui.canvas.retained import Look, RetainedShapes, patches
from peviz.support.i18n import tr

_OPAQUE = QImage.Format.Format_RGB32


class _Image(pg.ImageItem):  # type: ignore[misc]
    """It holds the cells' values. Where the worker has made their pixels, it paints those, one for one."""

    pixels: QImage | None = None
    place = QRectF()

    def paint(self, painter: QPainter, *arguments: object) -> None:
        if self.pixels is None:
            super().paint(painter, *arguments)
            return
        painter.setWorldMatrixEnabled(False)
        painter.drawImage(self.place, self.pixels)
        painter.setWorldMatrixEnabled(True)


class _Cells:
    """An image in a box that shows a range of it. Both are reused from frame to frame."""

    def __init__(self, scene: QGraphicsScene) -> None:
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False, invertY=True, defaultPadding=0)
        self.box.disableAutoRange()
        self.image = _Image(axisOrder="row-major")
        self.box.addItem(self.image, ignoreBounds=True)
        scene.addItem(self.box)
        self._shown: Picture | None = None

    def show(self, picture: Picture | None) -> None:
        old, visible = self._shown, picture is not None and picture.values.size > 0
        self.box.setVisible(visible)
        if picture is None or not visible:
            return
        # The QImage borrows the array, which this keeps alive.
        self._shown, pixels = picture, picture.pixels
        self.image.place = rectangle(picture.box)
        self.image.pixels = None if pixels is None else QImage(pixels.data, pixels.shape[1], len(pixels), _OPAQUE)
        if not old or picture.values is not old.values or (picture.map, picture.limits) != (old.map, old.limits):
            self.image.setImage(picture.values, autoLevels=False, levels=picture.limits, lut=colour_table(picture.map))
        if not old or (picture.extent, picture.values.shape) != (old.extent, old.values.shape):
            self.image.setRect(rectangle(picture.extent))
        if not old or picture.box != old.box:
            self.box.setGeometry(rectangle(picture.box))
        if not old or picture.view != old.view:
            self.box.setRange(rectangle(picture.view), padding=0)


class Canvas(pg.GraphicsView):  # type: ignore[misc]
    resized = Signal()

    def __init__(self, appearance: Appearance) -> None:
        super().__init__(background=None)
        self._appearance, self._cells = appearance, [_Cells(self.scene())]
        self._cells[0].show(None)
        self.drawing, self._message, self._veiled = Drawing(), "", False
        self._shapes: RetainedShapes | None = None
        # What is being repainted, unless that is everything.
        self._patches: list[QRect] | None = None
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().setAutoFillBackground(False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        # Each frame is repainted once; the scene would ask for it a second time.
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.NoViewportUpdate)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        # Files that are dropped here go to the window.
        self.setAcceptDrops(False)
        self.setMinimumSize(120, 60)

    @property
    def page(self) -> Page:
        look = self._appearance
        return Page(self.width(), self.height(), look.text_size, self.devicePixelRatioF(), dark=look.dark)

    def show_drawing(self, drawing: Drawing, message: str = "") -> None:
        self._patches = self._changes(drawing, message)
        self.drawing, self._message, self._veiled = drawing, message, False
        while len(self._cells) < len(drawing.pictures):
            self._cells.append(_Cells(self.scene()))
        for index, cells in enumerate(self._cells):
            cells.show(drawing.pictures[index] if index < len(drawing.pictures) else None)
        spoken = [spot.text for spot in drawing.spots[:1]]
        self.setAccessibleDescription(message or " ".join([*spoken, drawing.caption]))
        # At once, before the worker takes the interpreter lock for the next view.
        self.viewport().repaint(self._region())
        self._patches = None

    def veil(self, message: str) -> None:
        """Dim a picture that is out of date until its successor is computed."""
        self._message, self._veiled = message, True
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:
            self.resized.emit()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    focusOutEvent = focusInEvent

    def paintEvent(self, event: QPaintEvent) -> None:
        if event.region() != self._region():
            self._patches = None
        super().paintEvent(event)

    def drawBackground(self, painter: QPainter, area: QRectF) -> None:
        painter.fillRect(area, QColor(colour("paper", self._appearance.dark)))

    def drawForeground(self, painter: QPainter, area: QRectF) -> None:
        dark, whole = self._appearance.dark, QRectF(self.rect())
        self._retained().paint(painter, self._patches)
        if self._veiled:
            veil = QColor(colour("paper", dark))
            veil.setAlphaF(0.8)
            painter.fillRect(whole, veil)
        if self._message:
            painter.setFont(self.font())
            painter.setPen(QColor(colour("ink", dark)))
            # It ends at the middle, where its buttons start.
            place = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap
            painter.drawText(whole.adjusted(30, 0, -30, -whole.height() / 2), place, self._message)
        elif self.drawing.draft:
            em, words = self._appearance.text_size, tr("draft")
            badge = label_shapes(whole.width() - text_width(words, em) - 0.5 * em, 0.7 * em, words, "gold", em)
            paint_shapes(painter, badge, self.font(), dark)
        if self.hasFocus() and self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange):
            painter.setPen(QColor(colour("accent", dark)))
            painter.drawRect(whole.adjusted(0.5, 0.5, -0.5, -0.5))

    def _retained(self) -> RetainedShapes:
        look = Look(self.font(), self._appearance.dark, self.devicePixelRatioF(), self.viewport().rect())
        if self._shapes is None or self._shapes.look != look:
            self._shapes = RetainedShapes(look)
            self._shapes.replace(self.drawing.shapes)
        return self._shapes

    def _changes(self, new: Drawing, message: str) -> list[QRect] | None:
        old, whole = self.drawing, self.viewport().rect()
        rects = self._retained().replace(new.shapes)
        is_alike = (old.draft, len(old.pictures), self._message) == (new.draft, len(new.pictures), message)
        if rects is None or self._veiled or not is_alike:
            return None
        for pair in zip(old.pictures, new.pictures, strict=True):
            if not pair[0].looks_like(pair[1]):
                rects += [rectangle(picture.box.inset(-1)).toAlignedRect() for picture in pair]
        return patches(rect & whole for rect in rects)

    def _region(self) -> QRegion:
        return reduce(QRegion.united, [self.viewport().rect()] if self._patches is None else self._patches, QRegion())
