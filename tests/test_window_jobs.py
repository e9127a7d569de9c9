"""Threads, files and failures in the real window. Workers are held on locks; nothing sleeps."""

import gc
import json
import threading
import weakref

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

import peviz
from peviz.gui.model import frames
from peviz.gui.settings import remember
from peviz.support import work
from peviz.workspace import saved_form


@pytest.fixture
def drawn(monkeypatch):
    """Records (view, thread) for every figure that is made."""
    calls, plot = [], frames.plot
    monkeypatch.setattr(
        frames,
        "plot",
        lambda state, aspect: calls.append((state.view, threading.current_thread())) or plot(state, aspect),
    )
    return calls


def answer_dialog(monkeypatch, name, path):
    monkeypatch.setattr(QFileDialog, name, lambda *arguments, **options: (str(path), ""))


def test_only_visible_views_compute_and_never_on_the_gui_thread(app, drawn):
    app.edit(view="properties").edit(view="heatmap")
    drawn.clear()
    app.edit(dim=64)
    assert {view for view, _ in drawn} == {"heatmap", "compare"}
    assert threading.main_thread() not in {thread for _, thread in drawn}
    drawn.clear()
    app.edit(title="Only exports show this")
    assert drawn == []


def test_a_running_frame_is_shown_and_waiting_ones_are_replaced(app, monkeypatch):
    entered, release, plot, shown = threading.Event(), threading.Event(), frames.plot, []

    def held(state, aspect):
        entered.set()
        assert release.wait(30)
        return plot(state, aspect)

    monkeypatch.setattr(frames, "plot", held)
    app.view.shown.connect(lambda: shown.append(app.view.frame.request.state.length))
    app["length"].setValue(51)
    assert entered.wait(30)
    for length in range(52, 60):
        app["length"].setValue(length)
    release.set()
    app.settle()
    assert shown == [51, 59]


def test_during_a_drag_the_controls_follow_the_frames_and_end_on_the_last_value(app):
    announced = []
    app.model.state_changed.connect(lambda state: announced.append(state.length))
    for length in range(60, 70):
        app.model.edit("drag", length=length)
    assert (app.state.length, announced) == (69, [])
    assert (app.settle()["length"].value(), announced) == (69, [69])


def test_a_long_scan_does_not_delay_the_heatmap_and_stops_on_a_change(app, monkeypatch):
    entered, stopped, plot = threading.Event(), threading.Event(), frames.plot

    def endless(state, aspect):
        if state.view == "compare" and state.length == 60:
            work.spend(1e12)
            entered.set()
            try:
                while not stopped.wait(0.001):
                    work.progress(0.5)
            finally:
                stopped.set()
        return plot(state, aspect)

    monkeypatch.setattr(frames, "plot", endless)
    app["length"].setValue(60)
    app.qtbot.waitUntil(lambda: entered.is_set() and app["progress"].isVisible())
    app.window.tabs.page.view.pointer.zoom(0.5)
    app.qtbot.waitUntil(lambda: bool(app.view.frame.request.state.zoom))
    assert not stopped.is_set()
    app.edit(length=61)
    assert stopped.is_set()
    assert not app["progress"].isVisible()


@pytest.mark.parametrize("how", ["close", "cancel"])
def test_stopping_an_export_leaves_the_old_file(app, tmp_path, how):
    folder = tmp_path / "out"
    folder.mkdir()
    (folder / "table.csv").write_text("old")
    app.window.files.export(peviz.load(length=2_000_000), folder / "table.csv")
    app.qtbot.waitUntil(lambda: len(list(folder.iterdir())) == 2)
    app.window.guard.force() if how == "close" else app.press("cancel")
    app.qtbot.waitUntil(lambda: len(list(folder.iterdir())) == 1)
    assert (folder / "table.csv").read_text() == "old"


def test_closing_during_a_scan_ends_the_threads(app):
    app.model.edit(length=2**24, dim=4096)
    app.qtbot.waitUntil(app["progress"].isVisible, timeout=30_000)
    app.window.close()
    app.qtbot.waitUntil(lambda: not any(thread.name.startswith("peviz-") for thread in threading.enumerate()))
    assert gc.isenabled()


def test_the_export_dialog_previews_writes_and_remembers(launch, tmp_path, monkeypatch):
    app = launch().press("export")
    app.choose("export_view", "compare").type("export_width", "127").type("export_height", "76.2").type(
        "export_dpi", "200"
    )
    preview = app["preview"].pixmap()
    assert preview.width() / preview.height() == pytest.approx(1000 / 600, rel=0.01)
    answer_dialog(monkeypatch, "getSaveFileName", tmp_path / "figure")
    app.press("export_save")
    with Image.open(tmp_path / "figure.png") as image:
        assert image.size == (1000, 600)
    assert peviz.load(tmp_path / "figure.png").view == "compare"
    assert launch().state.style.width == 127


def test_the_export_dialog_chooses_panels_and_writes_an_animation(app, tmp_path, monkeypatch):
    app.edit(view="similarity", dpi=40).press("export").press("export_panel_curve")
    answer_dialog(monkeypatch, "getSaveFileName", tmp_path / "matrix.svg")
    app.choose("export_format", ".svg").press("export_save")
    assert (peviz.load(tmp_path / "matrix.svg").panels, app.state.panels) == (("matrix",), ())
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    answer_dialog(monkeypatch, "getSaveFileName", tmp_path / "moving")
    app.press("export").choose("export_format", ".gif").choose("export_moving", "dim").type("frames", "4")
    app.press("export_save")
    with Image.open(tmp_path / "moving.gif") as image:
        assert image.n_frames == 4


def test_closing_finishes_the_writes_first(app, tmp_path):
    app.window.files.export(peviz.load(length=20_000), tmp_path / "table.npy")
    app.window.files.export(app.state, tmp_path / "saved.peviz")
    assert not app.window.close()
    app.qtbot.waitUntil(app.window.isHidden, timeout=30_000)
    assert (np.load(tmp_path / "table.npy").shape, peviz.load(tmp_path / "saved.peviz")) == ((20_000, 128), app.state)


@pytest.mark.parametrize(
    ("answer", "dim", "closes"), [("Save", 8, True), ("Discard", 128, True), ("Cancel", 128, False)]
)
def test_closing_asks_about_changes_to_a_workspace(app, tmp_path, answer, dim, closes):
    peviz.save(None, tmp_path / "saved.peviz")
    assert not app.open(tmp_path / "saved.peviz").edit(dim=8).window.close()
    app["unsaved"].button(getattr(QMessageBox.StandardButton, answer)).click()
    app.qtbot.waitUntil(lambda: not app.model.writing)
    assert (peviz.load(tmp_path / "saved.peviz").scheme.dim, app.window.isHidden()) == (dim, closes)


def test_a_write_that_fails_keeps_the_window_open_to_say_so(app, tmp_path):
    app.window.files.export(app.state, tmp_path / "no such folder" / "saved.peviz")
    app.window.close()
    assert "Cannot write" in app.settle().error


def test_someone_who_was_only_looking_is_not_asked(launch, tmp_path):
    peviz.save(None, tmp_path / "saved.peviz")
    assert launch().edit(dim=8).window.close()
    assert launch().open(tmp_path / "saved.peviz").click(9, 9).wheel(9, 9, 2).edit(view="base").window.close()


def test_garbage_is_collected_while_the_window_idles(app):
    class Cycle:
        def __init__(self):
            self.itself = self

    app.edit(dim=8)
    cycles = [weakref.ref(Cycle()) for _ in range(50_000)]
    assert sum(cycle() is not None for cycle in cycles) < 5000


def test_a_key_that_was_not_read_can_be_settled_in_the_window(app, tmp_path):
    keys = {"dim": 256, "n_heads": 4, "n_layers": 1, "rope_theta": 5e5, "use_scaled_rope": True}
    (tmp_path / "params.json").write_text(json.dumps(keys))
    assert "use_scaled_rope" in app.open(tmp_path / "params.json").error
    app.press("error_action").type("stated_factor", "32")
    assert (app.settle().state.scheme.scaling, app.state.scheme.factor) == ("llama3", 32)


def test_no_verdict_is_shown_from_a_draft(app):
    headlines = []
    app.model.drawn.connect(lambda frame: frame.final or headlines.append(frame.figure.headline))
    app.edit(view="properties", dim=129, length=20_000)
    assert set(headlines) == {"Testing…"}
    assert "properties" in app.view.headline.text()


def test_ctrl_c_copies_the_figure(app):
    app["length"].setFocus()
    app["length"].lineEdit().deselect()
    app.edit(dpi=100).key(Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QGuiApplication.clipboard().image().width() == 669
    QGuiApplication.clipboard().clear()


def test_a_dropped_table_its_workspace_and_finding_it_again(app, tmp_path, monkeypatch):
    monkeypatch.setattr(saved_form, "_TABLE_BYTES", 10)
    np.save(tmp_path / "表.npy", peviz.Sinusoidal(16, layout="split").table(30))
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / "表.npy")])
    app.window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    )
    assert app.settle().press("pin_fitted").view.headline.text() == "The same."
    assert len(app.press("unpin").press("pin_fixed").view.canvas.drawing.pictures) == 2
    assert "480 parameters" in app.view.canvas.drawing.caption
    answer_dialog(monkeypatch, "getSaveFileName", tmp_path / "saved.peviz")
    saved = app.wheel(3, 3, 3).press("save").state
    assert app.window.files.recent == [str(tmp_path / "saved.peviz"), str(tmp_path / "表.npy")]
    answer_dialog(monkeypatch, "getOpenFileName", (tmp_path / "表.npy").rename(tmp_path / "moved.npy"))
    assert "has moved" in app.press("reset").open(tmp_path / "saved.peviz").error
    found = app.press("error_action").state
    assert (found.scheme, found.zoom, found.pinned, app.error) == (saved.scheme, saved.zoom, saved.pinned, "")


def test_a_bad_file_is_explained_and_the_work_stays(app, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "llama", "rope_scaling": {"type": "<b>odd"}}))
    before = app.edit(dim=32).state
    assert "<b>odd" in app.open(tmp_path / "config.json").error
    assert app.state == before


def test_an_unexpected_error_is_shown_and_the_work_stays(app, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(frames, "plot", lambda state, aspect: 1 / 0)
        app.edit(dim=32)
    assert "ZeroDivisionError" in app["failure"].detailedText()
    app["failure"].close()
    app.failures.clear()
    assert app.edit(length=9).view.canvas.drawing.pictures[0].values.shape == (9, 32)


@pytest.mark.parametrize("junk", [None, 7, "zz", [[], 3], {"dpi": -1}, {"a": 1}, True, 13.0])
def test_damaged_settings_do_not_stop_the_app(launch, junk):
    for key in (
        "geometry",
        "language",
        "theme",
        "text_size",
        "style",
        "recent",
        "folder",
        "format",
        "mirror",
        "invited",
    ):
        remember(key, junk)
    app = launch().press("export")
    assert (app.state, app.window.files.recent) == (peviz.load(), [])


def test_help_lists_the_shortcuts(app):
    assert "Ctrl+E" in app.press("show_shortcuts")["shortcuts"].text()
    assert peviz.__version__ in app.press("show_about")["about"].text()
