"""The tour, and presenting it."""

import os
from types import SimpleNamespace

import numpy as np
import pytest
from driver import run_at_scale
from local_hub import GPT2, TABLE, hub  # noqa: F401 (a fixture)
from PySide6.QtCore import QSize, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog
from safetensors.numpy import save

from peviz.drawing.shapes import Text
from peviz.sources.hub.mirror import mirror
from peviz.support.i18n import tr
from peviz.tour import STEPS

Key = Qt.Key
LEARNED_STEP = next(index for index, step in enumerate(STEPS) if step.needs_table)
# For each step, texts in its picture and controls that its words point at.
POINTED_AT = [
    (["RNN", "= the same", "≠ told apart"], []),
    (["word vector", "0.84", "+", "="], []),
    (["0.8415", "0.5403"], ["formula"]),
    (["position", "dimension index"], ["length", "dim", "position_a"]),
    (["A", "B", "dimension index"], []),
    (["0.970", "0.509", "i = 0", "i = 16"], []),
    (["By construction."], ["show_me_0"]),
    (["0.759", "3", "46", "cosine similarity", "i = 4"], ["play"]),
    (["47", "49", "hardly moves"], []),
    (["cosine similarity"], ["play_base"]),
    (["cosine similarity"], []),
    (["≠ told apart", "sees only earlier words"], []),
]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_all_that_a_step_points_at_is_on_screen(launch, language):
    app, size = (
        launch(None, language).open_table(TABLE),
        QSize(*map(int, os.environ.get("PEVIZ_SCREEN", "1366 768").split())),
    )
    # The text grows with the screen, and the offscreen platform's is small.
    app.window.screen = lambda: SimpleNamespace(size=lambda: size, availableSize=lambda: size)
    app.press("present").window.showNormal()
    app.window.resize(size)
    assert app.settle().window.font().pixelSize() * app.window.devicePixelRatio() >= 20
    for step, (texts, controls) in zip(STEPS, POINTED_AT, strict=True):
        assert app.window.tour.step is step
        assert app.view.frame.final and not app.view.frame.message
        canvas = app.view.canvas
        shown = [shape for shape in canvas.drawing.shapes if isinstance(shape, Text)]
        assert {tr(text) for text in texts} <= {shape.text for shape in shown}, step.title
        assert all(0 < shape.y < canvas.height() and 0 <= shape.x <= canvas.width() for shape in shown)
        assert all(not app[name].visibleRegion().isEmpty() for name in controls), step.title
        assert app["tour_text"].height() >= app["tour_text"].heightForWidth(app["tour_text"].width())
        assert app.window.size() == size
        app.key(Key.Key_PageDown)


def test_that_holds_at_scale_2_too():
    """1920 × 1080 pixels are 960 × 540 points there."""
    printed = run_at_scale(2, __file__, "on_screen", PEVIZ_SCREEN="960 540")
    assert "2 passed" in printed, printed


def test_presenting_hides_the_controls_and_esc_leaves_one_thing_at_a_time(app):
    own = app.edit(dim=32, a=9).state
    app.press("present")
    assert (app.window.isFullScreen(), app["preset"].isVisible(), app["views"].isVisible()) == (True, False, False)
    assert app.key(Key.Key_PageDown).key(Key.Key_PageDown).key(Key.Key_PageUp).window.tour.step is STEPS[1]
    app.key(Key.Key_Escape)
    assert (app.window.isFullScreen(), app["preset"].isVisible(), app.window.tour.step) == (False, True, STEPS[1])
    assert (app.key(Key.Key_Escape).window.tour.step, app.state) == (None, own)


def test_the_tour_keeps_the_users_sentences_and_resumes_where_it_was_left(app):
    app.edit(sentence_a="猫追狗", sentence_b="狗追猫").press("present").key(Key.Key_PageDown)
    assert "猫" in app.texts()
    assert not app["status"].isVisible()
    assert app.key(Key.Key_Escape).key(Key.Key_Escape).press("present").window.tour.step is STEPS[1]


@pytest.mark.parametrize("key", [Key.Key_Period, Key.Key_B])
def test_a_clickers_spare_key_plays_the_steps_that_move(app, key):
    app.press("present")
    for index, moving in ((7, "b"), (9, "base"), (8, None)):
        app.choose("tour_steps", index)
        QTest.keyClick(QApplication.focusWidget(), key)
        assert getattr(app.window.player.motion, "name", None) == moving
        assert app.key(key).window.player.motion is None


def test_next_stays_under_the_pointer_to_the_end(app):
    app.press("start_tour")
    assert len({app.choose("tour_steps", index)["tour_next"].x() for index in (9, 11)}) == 1


def test_the_end_lets_one_explore_from_there(app):
    there = app.press("start_tour").choose("tour_steps", len(STEPS) - 1).state
    assert (app.press("tour_stay").state, app["tour"].isVisible()) == (there, False)


def test_a_model_that_is_opened_in_the_tour_is_kept(app, tmp_path):
    np.save(tmp_path / "mine.npy", TABLE)
    app.press("start_tour").open(tmp_path / "mine.npy").press("tour_next").press("tour_leave")
    assert np.array_equal(app.state.table(), TABLE)


def test_the_first_screen_invites_once(launch):
    app = launch()
    assert app.press("invitation").window.tour.step is STEPS[0]
    assert not app["invitation"].isVisible()
    assert not launch().has("invitation")


def test_without_the_hub_the_learned_step_offers_a_mirror_and_remembers_it(launch, hub, monkeypatch):  # noqa: F811
    hub.failure = 503, ""
    with type(hub)() as other:
        other.files = {"config.json": GPT2, "model.safetensors": save({"wpe.weight": TABLE})}
        monkeypatch.setattr(QInputDialog, "getText", lambda *arguments, **options: (other.url, True))
        app = launch().press("start_tour").choose("tour_steps", LEARNED_STEP)
        assert [app[name].text() for name in ("error_action", "error_action_2")] == ["Use a mirror…", "Open a folder…"]
        assert np.array_equal(app.press("error_action").state.table(), TABLE)
        assert len(app.view.canvas.drawing.pictures) == 2
        launch()
        assert mirror() == other.url
