"""A scheme's formula, typeset, with one cell's numbers put into it."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from peviz.drawing import shapes
from peviz.drawing.palette import colour
from peviz.drawing.typeset import line_heights, plain_text
from peviz.gui.appearance import Appearance
from peviz.gui.canvas.painter import paint_shapes
from peviz.gui.controls.texts import named
from peviz.gui.model.encoder_model import EncoderModel
from peviz.support.i18n import mark

_MARGIN = 7
# Painting it takes a good part of a frame's time, so it lets the picture go first.
_DELAY_MS = 50


class Formula(QWidget):
    def __init__(self, model: EncoderModel, appearance: Appearance) -> None:
        super().__init__()
        named(self, "formula", mark("Formula"))
        self._model, self._appearance = model, appearance
        self._lines: tuple[tuple[str, ...], ...] = ()
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self._refresh)
        model.state_changed.connect(self._schedule)
        appearance.changed.connect(self._refresh)
        self._refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        dark, box = self._appearance.dark, shapes.Box(0, 0, self.width(), self.height()).inset(_MARGIN)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colour("grid", dark)))
            painter.setBrush(QColor(colour("paper", dark)))
            painter.drawRoundedRect(self.rect().toRectF().adjusted(0.5, 0.5, -0.5, -0.5), _MARGIN, _MARGIN)
            paint_shapes(painter, [shapes.Formula(box, self._lines, self._size, "accent")], self.font(), dark)

    @property
    def _size(self) -> float:
        return self._appearance.text_size + 2

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _refresh(self) -> None:
        """Until a cell is pointed at, the numbers are those of the first cell of A, or for a bias of B."""
        state = self._model.state
        encoding, pointed = state.encoding, state.pointed
        position = state.a if encoding.has_vectors else state.b
        if pointed and pointed.position is not None:
            position = min(pointed.position, state.length - 1)
        column = min(pointed.column, encoding.dim - 1) if pointed else 0
        lines = (*state.scheme.formula(), encoding.family.cell_formula(state.a, position, column))
        self.setFixedHeight(round(self._size * sum(line_heights(lines))) + 2 * _MARGIN)
        if lines != self._lines:
            self._lines = lines
            self.setAccessibleDescription(plain_text(lines))
            self.update()
