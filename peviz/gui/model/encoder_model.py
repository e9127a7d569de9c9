"""EncoderModel: views send it edits and draw what it emits. Its methods run on the GUI thread."""

import time
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from peviz.document.state import Pointed, State
from peviz.drawing.shapes import Page
from peviz.gui.model.collector import Collector
from peviz.gui.model.frames import Frame, Request, draw
from peviz.gui.model.history import History
from peviz.gui.model.worker import Task, Worker
from peviz.support import work
from peviz.support.errors import InputError
from peviz.views import edited

_SCAN_DELAY = 0.06
_PROGRESS_INTERVAL = 0.05
_SIDE_INTERVAL = 0.1
_CLOSE_SECONDS = 0.3


class EncoderModel(QObject):
    state_changed = Signal(object)
    # An edit that is a step of undo is about to be made, with its gesture; or one is about to be undone.
    stepped = Signal(object)
    drawn = Signal(object)
    # A file has been written, or has failed to be.
    written = Signal(object)
    # (label, fraction or None) of a long job, or None when it is over. A scan has an empty label.
    busy = Signal(object)
    # An InputError, to be shown as a message.
    refused = Signal(object)
    # Any other exception.
    failed = Signal(object)
    _finished = Signal(object)
    _progressed = Signal(object, object)

    def __init__(self, state: State, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.state, self.history = state, History()
        self._watched: dict[str, tuple[Page, object]] = {}
        self._requests: dict[str, Request] = {}
        self._scanning: dict[str, Request] = {}
        self._labels: dict[int, tuple[Task, str]] = {}
        self._others_due, self._controls_lag = 0.0, False
        self._pending, self._writes, self._closed = 0, 0, False
        self._collector = Collector(self)
        self._finished.connect(self._on_finished)
        self._progressed.connect(self._on_progress)
        # Frames never wait for a scan, and neither waits for a file.
        self._quick, self._scans, self._files = (
            Worker(name, self._finished.emit) for name in ("frames", "scans", "files")
        )

    @property
    def idle(self) -> bool:
        return not self._pending

    @property
    def writing(self) -> bool:
        return bool(self._writes)

    def edit(self, gesture: Hashable = None, /, **changes: Any) -> None:
        self.change(lambda state: edited(state, **changes), gesture)

    def adjust(self, **changes: Any) -> None:
        """An edit that is no step of its own for undo, such as a zoom."""
        self.change(lambda state: edited(state, **changes), undoable=False)

    def point(self, pointed: Pointed | None) -> None:
        self.change(lambda state: replace(state, pointed=pointed), undoable=False)

    def change(self, update: Callable[[State], State], gesture: Hashable = None, undoable: bool = True) -> None:
        if undoable:
            self.stepped.emit(gesture)
        try:
            state = update(self.state)
        except InputError as error:
            self.refuse(error)
            return
        if state != self.state:
            if undoable:
                self.history.record(self.state.at_rest, gesture)
            self._show(state, is_moving=gesture is not None)

    def refuse(self, error: InputError) -> None:
        """Put the controls back to the last good state, and say why."""
        self.state_changed.emit(self.state)
        self.refused.emit(error)

    def undo(self) -> None:
        self._step(back=True)

    def redo(self) -> None:
        self._step(back=False)

    def refresh(self) -> None:
        """After the language has changed."""
        self._show(self.state)

    def watch(self, view: str, page: Page, watcher: object) -> None:
        """Keep a view drawn for this page. A view has one watcher at a time, the latest."""
        if not self._is_watcher(view, watcher):
            self._requests.pop(view, None)
        self._watched[view] = page, watcher
        self._request(view)

    def unwatch(self, view: str, watcher: object) -> None:
        if not self._is_watcher(view, watcher):
            return
        self._watched.pop(view, None)
        self._requests.pop(view, None)
        self._stop_scan(view)

    def ask(self, key: str, question: Callable[[], Any], answer: Callable[[Any], None], slow: bool = False) -> None:
        """Compute something off the GUI thread. An InputError is the answer where one is raised."""

        def done(task: Task) -> None:
            if isinstance(task.error, InputError) or self._succeeded(task):
                answer(task.error or task.result)

        worker = self._scans if slow else self._quick
        worker.cancel(key)
        self._submit(worker, Task(key, question, done, delay=_SCAN_DELAY * slow))

    def dismiss(self, key: str) -> None:
        """Drop a slow question."""
        self._scans.cancel(key)

    def start(self, label: str, run: Callable[[], Any], then: Callable[[Any], None], key: Hashable) -> None:
        """A long job, with progress and cancel. A task replaces an earlier one with the same key."""

        def done(task: Task) -> None:
            if self._succeeded(task) and not task.job.stop.is_set():
                then(task.result)

        task = Task(key, run, done)
        self._files.cancel(task.key)
        self._submit(self._files, task, label)

    def write(self, label: str, run: Callable[[], Any], then: Callable[[Any], None]) -> None:
        """`start`, for a file. `written` then says whether it was."""

        def done(task: Task) -> None:
            self._writes -= 1
            if self._succeeded(task):
                then(task.result)
            self.written.emit(task.error is None)

        self._writes += 1
        self._submit(self._files, Task(object(), run, done), label)

    def cancel(self) -> None:
        for task, label in self._labels.values():
            if label:
                task.job.stop.set()

    def close(self) -> None:
        """Waits briefly, so that an export can remove its partial file."""
        self._closed, deadline = True, time.monotonic() + _CLOSE_SECONDS
        workers = (self._files, self._scans, self._quick)
        for worker in workers:
            worker.stop()
        for worker in workers:
            worker.join(deadline)
        self._collector.resume()

    def _step(self, back: bool) -> None:
        self.stepped.emit(None)
        self._show(replace(self.history.step(self.state.at_rest, back), style=self.state.style))

    def _is_watcher(self, view: str, watcher: object) -> bool:
        return view in self._watched and self._watched[view][1] is watcher

    def _show(self, state: State, is_moving: bool = False) -> None:
        before, self.state = self.state, state
        # A moved marker shows most in the comparison beside the main view, and any other change in the main view.
        is_selection = state.members is before.members and (state.a, state.b) != (before.a, before.b)
        beside = [view for view in self._watched if view != state.view]
        leading = beside[0] if is_selection and beside else state.view
        # The worker starts on that one while the controls catch up. The others follow its frame.
        started = leading in self._watched and self._request(leading)
        # A mouse reports faster than frames are shown, so during a drag the controls follow the frames.
        self._controls_lag = is_moving and started
        if not self._controls_lag:
            self.state_changed.emit(state)
        if not started:
            self._request_all()

    def _is_hurried(self, frame: Frame | None) -> bool:
        """While the main view lags behind a changing encoding, the views beside it get fewer turns."""
        lags = frame is not None and frame.request.state.members is not self.state.members
        return lags and self.state.view in self._requests and time.monotonic() < self._others_due

    def _request_all(self) -> None:
        self._others_due = time.monotonic() + _SIDE_INTERVAL
        for view in list(self._watched):
            self._request(view)

    def _request(self, view: str) -> bool:
        """Whether the view needed a new frame."""
        request = Request.of(self.state, view, self._watched[view][0])
        if request == self._requests.get(view):
            return False
        self._requests[view] = request
        if view in self._scanning and not self._scanning[view].needs_same_scan(request):
            self._stop_scan(view)
        self._draw_quickly(view, request)
        return True

    def _draw_quickly(self, view: str, request: Request) -> None:
        self._submit(
            self._quick, Task(view, partial(draw, request), partial(self._on_frame, view), work.Job(quick=True))
        )

    def _stop_scan(self, view: str) -> None:
        if self._scanning.pop(view, None):
            self._scans.cancel(view)

    def _on_frame(self, view: str, task: Task) -> None:
        """A frame that is no longer the newest is still shown: dropping those would show none during a drag."""
        if self._controls_lag:
            self._controls_lag = False
            self.state_changed.emit(self.state)
        frame: Frame | None = task.result if self._succeeded(task) and view in self._requests else None
        if frame:
            self.drawn.emit(frame)
        if not self._is_hurried(frame):
            self._request_all()
        if frame and frame.request is self._requests.get(view) and not frame.final and view not in self._scanning:
            self._scanning[view] = frame.request
            done = partial(self._on_scan, view, frame.request)
            self._submit(self._scans, Task(view, partial(draw, frame.request), done, delay=_SCAN_DELAY), "")

    def _on_scan(self, view: str, request: Request, task: Task) -> None:
        if self._scanning.get(view) is not request:
            return
        del self._scanning[view]
        if not self._succeeded(task):
            return
        if request is self._requests[view]:
            self.drawn.emit(task.result)
        else:
            # What the scan found is cached, so the newer request is now quick.
            self._draw_quickly(view, self._requests[view])

    def _succeeded(self, task: Task) -> bool:
        if isinstance(task.error, InputError):
            self.refuse(task.error)
        elif task.error and not isinstance(task.error, work.Cancelled):
            self.failed.emit(task.error)
        return task.error is None

    def _submit(self, worker: Worker, task: Task, label: str | None = None) -> None:
        """A label, even an empty one, shows the task's progress; one with words also offers to cancel it."""
        if self._closed:
            return
        if not self._pending:
            self._collector.pause()
        if label is not None:
            self._labels[id(task)] = task, label
            task.job.on_progress = _Reporter(partial(self._progressed.emit, id(task)))
        if label:
            self.busy.emit((label, None))
        if replaced := worker.submit(task):
            self._labels.pop(id(replaced), None)
        else:
            self._pending += 1

    def _on_finished(self, task: Task) -> None:
        self._pending -= 1
        if self._closed:
            return
        if self._labels.pop(id(task), None) and not any(label for _, label in self._labels.values()):
            self.busy.emit(None)
        task.done(task)
        if not self._pending:
            self._collector.resume()

    def _on_progress(self, identity: int, fraction: float) -> None:
        if not self._closed and identity in self._labels:
            label = self._labels[identity][1]
            if label or not any(other for _, other in self._labels.values()):
                self.busy.emit((label, fraction))


class _Reporter:
    """Passes progress on a few times a second, and not at all for a short job. It is called on a worker."""

    def __init__(self, emit: Callable[[float], None]) -> None:
        self._emit, self._due = emit, time.monotonic() + 4 * _PROGRESS_INTERVAL

    def __call__(self, fraction: float) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due = now + _PROGRESS_INTERVAL
            self._emit(fraction)
