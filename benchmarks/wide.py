"""Every view and scheme through the window, the command line and Python: wide.py [window] [large] [commands]."""

import contextlib
import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication
from repaint import rest

import peviz
from peviz.cli import main as command_line
from peviz.document.state import State
from peviz.gui.window.main_window import MainWindow

DRAG_SECONDS = 0.6


def table(rows: int, dim: int) -> np.ndarray:
    return np.random.default_rng(0).normal(size=(rows, dim)).astype(np.float32).cumsum(axis=0)


CASES: dict[str, tuple[Callable[[], State], tuple[str, ...]]] = {
    "sinusoidal 50 × 128": (peviz.load, ("heatmap", "compare", "similarity", "base", "properties", "word-order")),
    "sinusoidal 300,007 × 771": (lambda: peviz.load(length=300_007, dim=771), ("heatmap", "similarity", "properties")),
    "sinusoidal 16,777,216 × 4,096": (
        lambda: peviz.load(length=2**24, dim=4096),
        ("heatmap", "similarity", "frequencies", "base", "properties"),
    ),
    "Llama 3.1, Llama 2 pinned": (
        lambda: peviz.load("llama-3.1-8b", reference="llama-2-7b"),
        ("heatmap", "frequencies", "diff"),
    ),
    "table 4,096 × 512, its formula pinned": (
        lambda: peviz.load(peviz.Sinusoidal(512, 2e4).table(4096, np.float32), reference="dim-512"),
        ("diff",),
    ),
    "sinusoidal 4,000,000 × 2,048, two bases": (
        lambda: peviz.load(length=4_000_000, dim=2048, vary={"base": [1e4, 5e4]}),
        ("diff",),
    ),
    "Llama 3.1 in bfloat16": (
        lambda: peviz.load("llama-3.1-8b", precision="bfloat16"),
        ("heatmap", "similarity", "precision"),
    ),
    "ALiBi 1,000,000 × 112": (lambda: peviz.load("bloom-176b", length=10**6), ("heatmap", "similarity")),
    "T5 buckets 512": (lambda: peviz.load("t5-small"), ("heatmap", "similarity")),
    "2-D sinusoids 196 × 768": (lambda: peviz.load("vit-mae-base"), ("heatmap", "patches")),
    "table 1,024 × 768": (lambda: peviz.load(table(1024, 768)), ("heatmap", "similarity", "components")),
    "table 10,240 × 768": (lambda: peviz.load(table(10_240, 768)), ("heatmap", "similarity", "components")),
    "table 10,240 × 1,536": (lambda: peviz.load(table(10_240, 1536)), ("heatmap", "similarity")),
}


class Stopwatch:
    """Counts a view's frames, and finds the longest time for which the GUI thread did not answer."""

    def __init__(self, window: MainWindow) -> None:
        self.window, self.frames, self.stall, self.beat = window, 0, 0.0, time.perf_counter()
        self.heart = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        self.heart.timeout.connect(self.pulse)
        self.heart.start()
        window.model.drawn.connect(self.count)

    def pulse(self) -> None:
        now = time.perf_counter()
        self.stall, self.beat = max(self.stall, now - self.beat), now

    def count(self, frame: object) -> None:
        self.frames += frame.request.state.view == self.window.model.state.view and not frame.deferred

    def until(self, done: Callable[[], bool]) -> float:
        start = time.perf_counter()
        while not done():
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        return 1000 * (time.perf_counter() - start)

    def settle(self) -> float:
        return self.until(lambda: self.window.model.idle)

    def rate(self, step: Callable[[int], object]) -> float:
        """Frames a second while a mouse reports 125 times a second."""
        mouse, steps = QTimer(interval=8, timerType=Qt.TimerType.PreciseTimer), iter(range(1, 10**6))
        mouse.timeout.connect(lambda: step(next(steps)))
        self.frames, end = 0, time.perf_counter() + DRAG_SECONDS
        mouse.start()
        self.until(lambda: time.perf_counter() > end)
        mouse.stop()
        return self.frames / DRAG_SECONDS


def move_mouse(window: MainWindow, step: int, buttons: Qt.MouseButton) -> None:
    """To and fro over the first panel, clear of the markers. With a button, the first step presses it."""
    canvas = window.tabs.page.view.canvas
    if canvas.drawing.regions:
        box, share = canvas.drawing.regions[0].box, 0.4 + abs(step % 60 - 30) / 100
        place = QPointF(box.left + share * box.width, box.top + share * box.height)
        kind = QEvent.Type.MouseButtonPress if buttons and step == 1 else QEvent.Type.MouseMove
        kind = QEvent.Type.MouseButtonRelease if step == 0 else kind
        event = QMouseEvent(kind, place, place, Qt.MouseButton.LeftButton, buttons, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(canvas.viewport(), event)


def rates(watch: Stopwatch, state: State) -> list[float | None]:
    window, model = watch.window, watch.window.model
    view, zoom, pan, hover = window.tabs.page.view, None, None, None
    if view.canvas.drawing.regions:
        # Hovering redraws only the status line and the comparison, so its answers are counted.
        answers = []
        link = window.tabs.described.connect(answers.append)
        watch.rate(lambda step: move_mouse(window, step, Qt.MouseButton.NoButton))
        hover = len(answers) / DRAG_SECONDS
        window.tabs.disconnect(link)
    if view.pointer.can_zoom:
        # In the middle, no edge stops the pan.
        model.edit(a=state.length // 2, b=state.length // 2)
        zoom = watch.rate(lambda step: view.pointer.zoom(0.97))
        first = view.canvas.drawing.regions[0].chart
        if {first.x.link, first.y.link} & {link for link, *_ in model.state.zoom}:
            pan = watch.rate(lambda step: move_mouse(window, step, Qt.MouseButton.LeftButton)) or None
            move_mouse(window, 0, Qt.MouseButton.NoButton)
    model.change(lambda _: state)
    watch.settle()
    marker = watch.rate(lambda step: model.edit("drag", a=step % state.length))
    return [length_drag(watch, state), marker, zoom, pan, hover]


def length_drag(watch: Stopwatch, state: State) -> float:
    """In strides as large as a slider's, which change every picture's runs. A short curve's values are reused."""
    stride, reach = state.length // 301 + 1, state.length // 3
    return watch.rate(lambda step: watch.window.model.edit("drag", length=state.length - step * stride % reach))


def opened(width: int, height: int) -> Stopwatch:
    window = MainWindow(peviz.load("tiny"))
    window.resize(width, height)
    window.show()
    watch = Stopwatch(window)
    watch.settle()
    return watch


def large_rows() -> None:
    """At 1920 × 1080 pixels. Qt reads the scale only as it starts, so each scale has a process of its own."""
    print(
        "| Scale | Encodings | View | Play B | Play base | Length drag | Stall (ms) |\n|---|---|---|--:|--:|--:|--:|",
        flush=True,
    )
    for scale in ("1", "2"):
        subprocess.run([sys.executable, __file__, "play"], env=os.environ | {"QT_SCALE_FACTOR": scale}, check=True)
    print()


def play_rows() -> None:
    application = QApplication([])
    scale = int(application.devicePixelRatio())
    watch = opened(1920 // scale, 1080 // scale)
    model, player, six = watch.window.model, watch.window.player, {"base": [1e2, 1e3, 1e5, 1e6, 1e7, 1e4]}
    for name, options, views in (
        ("one, 50 × 128", {}, ("heatmap", "compare", "base")),
        ("one, 40,000 × 640", {"length": 40_000, "dim": 640}, ("heatmap",)),
        ("six, 50 × 128", {"vary": six}, ("heatmap", "similarity")),
        ("six, 2,500 × 384", {"vary": six, "length": 2500, "dim": 384}, ("base", "properties")),
        ("six, 40,000 × 640", {"vary": six, "length": 40_000, "dim": 640}, ("heatmap", "similarity")),
    ):
        for state in (peviz.load(view=view, **options) for view in views):
            found, stall = [], 0.0
            for moving in ("b", "base", "length"):
                model.change(lambda _, state=state: state)
                watch.settle()
                watch.stall = 0
                if moving == "length":
                    found.append(length_drag(watch, state))
                else:
                    player.toggle(moving)
                    found.append(watch.rate(lambda step: None))
                    player.stop()
                stall = max(stall, watch.stall)
            shown = " | ".join(f"{rate:.0f}" for rate in found)
            print(f"| {scale} | {name} | {state.view} | {shown} | {1000 * stall:.0f} |", flush=True)
    watch.window.close()


def window_rows() -> None:
    application, watch = QApplication([]), opened(1280, 720)
    window, model = watch.window, watch.window.model
    print("| Encoding | View | Complete (ms) | Length drag | Marker drag | Zoom | Pan | Hover | Stall (ms) |")
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, (make, views) in CASES.items():
        for state in (make().edit(view=view) for view in views):
            watch.stall, watch.beat = 0, time.perf_counter()
            model.change(lambda _, state=state: state)
            complete = watch.settle()
            shown = " | ".join("–" if rate is None else f"{rate:.0f}" for rate in rates(watch, state))
            print(f"| {name} | {state.view} | {complete:,.0f} | {shown} | {1000 * watch.stall:.0f} |", flush=True)
    model.change(lambda _: peviz.load())
    watch.settle()
    watch.heart.stop()
    rest(1500)
    used = time.process_time()
    rest(3000)
    print(f"\nProcessor time in three idle seconds: {1000 * (time.process_time() - used):.1f} ms\n")
    window.close()
    application.quit()


def command_rows() -> None:
    print("| Command | Whole command (ms) | From Python (ms) |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "learned.npy"), table(1024, 768))
        np.save(Path(folder, "waves.npy"), peviz.Sinusoidal(768, layout="split").table(10_240, np.float16))
        commands = [
            "report",
            "report --length 16777216 --dim 4096",
            "report llama-3.1-8b --precision bfloat16 --round angles",
            "report {}/learned.npy",
            "report {}/waves.npy",
            "diff llama-3.1-8b llama-2-7b",
            "diff dim-768 {}/waves.npy --length 10240",
            *(
                f"export --length {length} -o {{}}/out.{kind}"
                for kind in ("png", "svg", "pdf")
                for length in (50, 1_000_000)
            ),
            "export --length 1000000 --view overview -o {}/out.pdf",
            "export --vary base=1e2,1e3,1e4,1e5,1e6,1e7 --length 1000000 -o {}/out.pdf",
            "export {}/learned.npy --panel spectrum -o {}/out.pdf",
            "export {}/waves.npy --panel spectrum -o {}/out.pdf",
            "export {}/learned.npy --tour -o {}/out.pdf",
            *(f"export --animate base=100:1e6 --frames {frames} -o {{}}/out.gif" for frames in (60, 600)),
            "export --animate b=0:49 --length 1000000 --view overview -o {}/out.gif",
            "export llama-2-7b --length 65536 --scaling yarn -o {}/out.json",
            *(f"export {{}}/{name}.npy -o {{}}/out.peviz" for name in ("learned", "waves")),
            "export --length 1000000 -o {}/out.npy",
            "export --length 8192 --dim 512 -o {}/out.csv",
        ]
        for command in commands:
            words, times = [word.format(folder) for word in command.split()], [time.perf_counter()]
            subprocess.run([sys.executable, "-m", "peviz", *words], capture_output=True, check=False)
            times.append(time.perf_counter())
            with contextlib.redirect_stdout(io.StringIO()):
                assert command_line(words) < 2
            whole, inside = 1000 * np.diff([*times, time.perf_counter()])
            print(f"| `{command.replace('{}/', '')}` | {whole:,.0f} | {inside:,.0f} |", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("window", "large", "commands"):
        {"window": window_rows, "large": large_rows, "play": play_rows, "commands": command_rows}[part]()
