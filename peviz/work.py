"""Progress, cancelling, and the line between quick and slow work.

Long loops go through `chunks` and announce their cost with `spend`. Outside a job, as on the command line, both just run.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

# What one step of an interactive frame may cost. Costs are estimates in nanoseconds, so no result depends on a clock.
QUICK_NS = 8e6


class Cancelled(Exception):
    """The job's result is no longer wanted."""


class Deferred(Exception):
    """Too slow for an interactive job: run it again in the background."""


@dataclass
class Job:
    quick: bool = False
    on_progress: Callable[[float], None] = lambda fraction: None
    stop: threading.Event = field(default_factory=threading.Event)


_job: ContextVar[Job | None] = ContextVar("job", default=None)


@contextmanager
def running(job: Job) -> Iterator[None]:
    token = _job.set(job)
    try:
        yield
    finally:
        _job.reset(token)


def spend(nanoseconds: float) -> None:
    job = _job.get()
    if job and job.quick and nanoseconds > QUICK_NS:
        raise Deferred


def progress(fraction: float) -> None:
    """Report how far the work is, and stop here if it was cancelled."""
    if job := _job.get():
        if job.stop.is_set():
            raise Cancelled
        job.on_progress(fraction)


def chunks(start: int, stop: int, step: int) -> Iterator[tuple[int, int]]:
    step = max(step, 1)
    for low in range(start, stop, step):
        progress((low - start) / (stop - start))
        yield low, min(low + step, stop)
