"""Drives the real window as a user would."""

import os
import subprocess
import sys
import time

import numpy as np
from pages import texts
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import peviz
from peviz.gui.window.main_window import MainWindow

LEFT, NO_BUTTON, NO_KEYS = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)[..., :3]


def run_at_scale(scale, path, chosen, **variables):
    """What pytest prints for the chosen tests, in a process of their own: Qt reads the scale only as it starts."""
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", path, "-k", chosen]
    environment = os.environ | {"QT_SCALE_FACTOR": str(scale), **variables}
    return subprocess.run(
        command, env=environment, capture_output=True, encoding="utf-8", errors="replace", check=False
    ).stdout


class Driver:
    def __init__(self, qtbot, state=None, language=None):
        self.qtbot, self.failures = qtbot, []
        self.window = MainWindow(state, language)
        self.model = self.window.model
        self.model.failed.connect(self.failures.append)
        self.window.resize(1280, 720)
        with qtbot.waitActive(self.window):
            self.window.show()
            self.window.activateWindow()
        self.settle()

    def __getitem__(self, name):
        found = self.window.findChild(QObject, name)
        assert found is not None, name
        return found

    def has(self, name):
        return self.window.findChild(QObject, name) is not None

    @property
    def state(self):
        return self.model.state

    @property
    def view(self):
        return self.window.tabs.page.view

    @property
    def comparison(self):
        return self.window.tabs.comparison.view

    @property
    def error(self):
        return self.window.error.label.text() if self.window.error.isVisible() else ""

    def settle(self):
        """A frame can change the layout, which asks for another frame."""
        quiet = 0
        for _ in range(60_000):
            QApplication.processEvents()
            quiet = quiet + 1 if self.model.idle else 0
            if quiet == 3:
                return self
            if not quiet:
                # QTest would keep the interpreter lock from the workers.
                time.sleep(0.001)
        raise TimeoutError("The model never became idle.")

    def edit(self, **changes):
        self.model.edit(**changes)
        return self.settle()

    def open(self, source):
        self.window.files.open(str(source))
        return self.settle()

    def open_table(self, table):
        self.model.change(lambda state: peviz.load(table))
        return self.settle()

    def type(self, name, text):
        control = self[name]
        control.setFocus()
        control.selectAll()
        editor = control.lineEdit() if hasattr(control, "lineEdit") else control
        if text.isascii():
            QTest.keyClicks(control, text)
        else:
            editor.insert(text)
        QTest.keyClick(control, Qt.Key.Key_Return)
        return self.settle()

    def press(self, name):
        control = self[name]
        control.trigger() if hasattr(control, "trigger") else control.click()
        return self.settle()

    def choose(self, name, value):
        control = self[name]
        index = control.findData(value)
        assert index >= 0, value
        control.setCurrentIndex(index)
        return self.settle()

    def key(self, key, modifiers=NO_KEYS):
        QTest.keyClick(QApplication.focusWidget(), key, modifiers)
        return self.settle()

    def point(self, x, y, panel=0):
        region = self.view.canvas.drawing.regions[panel]
        return QPoint(int(region.x.to_page(x)), int(region.y.to_page(y)))

    def click(self, x, y, panel=0):
        QTest.mouseClick(self.view.canvas.viewport(), LEFT, NO_KEYS, self.point(x, y, panel))
        return self.settle()

    def hover(self, x, y, panel=0):
        self.move(self.view.canvas, self.point(x, y, panel))
        return self.settle()["status"].text()

    def drag(self, start, end, modifiers=NO_KEYS):
        viewport, first, last = self.view.canvas.viewport(), self.point(*start), self.point(*end)
        QTest.mousePress(viewport, LEFT, modifiers, first)
        for place in ((first + last) / 2, last):
            self.move(self.view.canvas, place, LEFT, modifiers)
        QTest.mouseRelease(viewport, LEFT, modifiers, last)
        return self.settle()

    def wheel(self, x, y, turns):
        self.turn_wheel(self.view.canvas, self.point(x, y), turns)
        return self.settle()

    def turn_wheel(self, canvas, place, turns):
        where, delta = QPointF(place), QPoint(0, 120 if turns > 0 else -120)
        for _ in range(abs(turns)):
            event = QWheelEvent(where, where, QPoint(), delta, NO_BUTTON, NO_KEYS, Qt.ScrollPhase.NoScrollPhase, False)
            QApplication.sendEvent(canvas.viewport(), event)

    def colour_at(self, x, y, panel=0):
        place = self.point(x, y, panel) * self.window.devicePixelRatio()
        return pixels(self.view.canvas.grab().toImage())[place.y(), place.x()]

    def texts(self, view=None):
        return texts((view or self.view).canvas.drawing)

    def double_click(self, panel):
        box = dict(self.view.canvas.drawing.panels)[panel]
        place = QPoint(*map(int, box.middle))
        QTest.mouseClick(self.view.canvas.viewport(), LEFT, NO_KEYS, place)
        QTest.mouseDClick(self.view.canvas.viewport(), LEFT, NO_KEYS, place)
        return self.settle()

    def dispose(self):
        self.window.guard.force()
        self.window.deleteLater()

    def move(self, canvas, place, buttons=NO_BUTTON, modifiers=NO_KEYS):
        where = QPointF(place)
        QApplication.sendEvent(
            canvas.viewport(), QMouseEvent(QEvent.Type.MouseMove, where, where, NO_BUTTON, buttons, modifiers)
        )
