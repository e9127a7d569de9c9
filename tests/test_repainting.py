"""A canvas repaints only what changed. What is then on the screen must be what a fresh canvas would paint."""

import random

import numpy as np
import pytest
from driver import pixels, run_at_scale
from PySide6.QtCore import QEvent, QObject, QPoint, QRect
from PySide6.QtGui import QImage, QPainter

import peviz
from peviz.document.state import Pointed
from peviz.drawing.shapes import Box, Dots, Fill, Line, Text, corners
from peviz.gui.canvas.painter import bounds, paint_shapes
from peviz.gui.canvas.retained import Look, RetainedShapes, patches

THREE = {"vary": {"base": [1e2, 1e6, 1e4]}}
STATES = {
    "heatmap": {},
    "large cells": {"length": 32, "dim": 12},
    "bands": {"view": "similarity", "length": 3000, **THREE},
    "heatmaps": {"length": 3000, "dim": 300, **THREE},
    "compare": {"view": "compare"},
    "properties": {"view": "properties"},
}


class Repainted(QObject):
    def __init__(self, widget):
        super().__init__(widget)
        self.area = 0
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.area += sum(rect.width() * rect.height() for rect in event.region())
        return False


def on_screen(window):
    """`grab` would paint everything anew."""
    return pixels(window.backingStore().paintDevice()).astype(int)


@pytest.mark.parametrize("name", STATES)
def test_no_edit_leaves_a_stale_pixel(launch, name):
    app, chance = launch(peviz.load(**STATES[name])), random.Random(name)
    edits = (
        lambda: app.model.edit(a=chance.randrange(20)),
        lambda: app.model.edit(b=chance.randrange(app.state.length)),
        lambda: app.model.edit(base=chance.uniform(5e3, 2e4)),
        lambda: app.model.edit(length=app.state.length + chance.choice([-1, 3])),
        lambda: app.model.point(Pointed(chance.randrange(12), chance.randrange(20))),
    )
    for _ in range(4):
        for edit in chance.choices(edits, k=4):
            edit()
            app.settle()
        patched = on_screen(app.window)
        for canvas in (app.view.canvas, app.comparison.canvas):
            canvas._shapes = None
            canvas.viewport().repaint()
        # A kept image is rounded once more than shapes that are painted directly.
        assert np.abs(patched - on_screen(app.window)).max() <= 6


def test_nor_at_a_fractional_scale():
    printed = run_at_scale(1.75, __file__, "stale and bands")
    assert "1 passed" in printed, printed


def test_a_moved_marker_repaints_little_of_the_heatmap_and_a_new_base_most(app):
    viewport = app.view.canvas.viewport()
    repainted, whole = Repainted(viewport), viewport.width() * viewport.height()
    app.edit(b=20)
    assert 0 < repainted.area < 0.2 * whole
    app.edit(base=100)
    assert repainted.area > 0.6 * whole


@pytest.mark.parametrize(
    "shape",
    [
        Text(100, 100, "Ågj 位置 Z\u0351\u036b\u0343\u036a", 22, anchor=0.5, bold=True),
        Text(100, 100, "position", 13, anchor=1, upright=True),
        Text(60, 100, "f j", 40, face="italic"),
        Line(np.array([(20.0, 30), (90, 150), (np.nan, np.nan), (150, 20), (170, 60)]), "ink", 9),
        Line(corners(Box(40, 40, 120, 90)), "ink", 6, dashed=True),
        Dots(np.array([(50.0, 60), (120, 130)]), "ink", 30, round=False),
        Fill(corners(Box(-500, 40, 900, 90)), "ink", clip=Box(30, 30, 100, 100)),
    ],
)
def test_a_shape_stays_within_its_bounds(qapp, shape):
    image = QImage(200, 200, QImage.Format.Format_RGB32)
    image.fill("white")
    with QPainter(image) as painter:
        paint_shapes(painter, [shape], qapp.font(), dark=False)
    ys, xs = np.nonzero(pixels(image).min(axis=2) < 255)
    painted = QRect(QPoint(xs.min(), ys.min()), QPoint(xs.max(), ys.max()))
    assert bounds(shape, qapp.font()).toAlignedRect().contains(painted)


def test_shapes_that_only_change_places_in_the_order_are_repainted(qapp):
    shapes = [Fill(corners(Box(0, 0, 9, 9)), colour) for colour in ("a", "b")]
    retained = RetainedShapes(Look(qapp.font(), False, 1, QRect(0, 0, 99, 99)))
    retained.replace(shapes)
    assert retained.replace(shapes) == []
    assert retained.replace(shapes[::-1]) is None


def test_patches_cover_their_rectangles_and_do_not_touch():
    chance = random.Random(0)
    rects = [QRect(*(chance.randrange(top) for top in (900, 900, 60, 60))) for _ in range(60)]
    found = patches(rects)
    assert len(found) > 5
    assert all(any(patch.contains(rect) for patch in found) for rect in rects if rect.isValid())
    assert all(sum(patch.adjusted(-4, -4, 4, 4).intersects(other) for other in found) == 1 for patch in found)
