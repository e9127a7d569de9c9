"""Progress, cancelling, and the line between quick and slow work.

Long loops go through `chunks` and announce their cost with `spend`. Outside a job both just run.
"""

import os
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from typing import TypeVar

# What one step of an interactive frame may cost. Costs are estimates in nanoseconds, so no result depends on a clock.
QUICK_NS = 8e6
# What a scan without a closed form may cost. Past this it covers less, and says what it covered.
SLOW_NS = 3e9
# Cells that a long loop holds at a time.
CHUNK_CELLS = 1 << 18
_MOST_THREADS, _PARALLEL_CELLS = 4, 1 << 21


T = TypeVar("T")


class Cancelled(Exception):
    """The job's result is no longer wanted."""


class Deferred(Exception):
    """Too slow for an interactive job: run it again in the background."""


@dataclass
class Job:
    quick: bool = False
    on_progress: Callable[[float], None] = lambda fraction: None
    stop: threading.Event = field(default_factory=threading.Event)
    # The start and width of the share of the whole that the innermost loop stands for.
    share: tuple[float, float] = (0.0, 1.0)
    # The keys of what has proved too slow for this job.
    deferred: set[Hashable] = field(default_factory=set)


@dataclass
class Meter:
    # Whether some step was too slow for an interactive frame.
    slow: bool = False


_job: ContextVar[Job | None] = ContextVar("job", default=None)
_meters: ContextVar[tuple[Meter, ...]] = ContextVar("meters", default=())


@contextmanager
def running(job: Job) -> Iterator[None]:
    token = _job.set(job)
    try:
        yield
    finally:
        _job.reset(token)


@contextmanager
def metered() -> Iterator[Meter]:
    meter = Meter()
    token = _meters.set((*_meters.get(), meter))
    try:
        yield meter
    finally:
        _meters.reset(token)


def spend(nanoseconds: float) -> None:
    if nanoseconds <= QUICK_NS:
        return
    if (job := _job.get()) and job.quick:
        raise Deferred
    for meter in _meters.get():
        meter.slow = True


def deferring_once(key: Hashable, compute: Callable[[], T]) -> T:
    """Several panels may ask for one result. Only the first pays to find out that it is too slow."""
    job = _job.get()
    if not (job and job.quick):
        return compute()
    if key in job.deferred:
        raise Deferred
    try:
        return compute()
    except Deferred:
        job.deferred.add(key)
        raise


def if_quick(compute: Callable[[], T]) -> T | None:
    """The result, or None where it is too slow for this frame. The caller then shows a draft, and says so."""
    try:
        return compute()
    except Deferred:
        return None


def progress(fraction: float) -> None:
    """Report how far the work is, and stop here if it was cancelled."""
    if job := _job.get():
        if job.stop.is_set():
            raise Cancelled
        job.on_progress(job.share[0] + fraction * job.share[1])


@contextmanager
def part(start: float, stop: float) -> Iterator[None]:
    """Progress inside counts as this share of the work around it."""
    job = _job.get() or Job()
    first, width = outer = job.share
    job.share = first + width * start, width * (stop - start)
    try:
        yield
    finally:
        job.share = outer


def chunks(start: int, stop: int, step: int) -> Iterator[tuple[int, int]]:
    """Ranges of at most `step`. A loop inside this one reports its progress within the current range."""
    for low in range(start, stop, max(step, 1)):
        high = min(low + max(step, 1), stop)
        with part((low - start) / (stop - start), (high - start) / (stop - start)):
            progress(0)
            yield low, high


def in_parallel(run: Callable[[range], T], count: int, cells: int) -> list[T]:
    """Shares out `range(count)` among a few threads, where `run` is NumPy on that many cells in all.

    Every share can be cancelled, and the first one's progress stands for all.
    """
    threads = min(os.cpu_count() or 1, _MOST_THREADS, count) if cells >= _PARALLEL_CELLS else 1
    if threads <= 1:
        return [run(range(count))]
    from concurrent.futures import ThreadPoolExecutor

    job = _job.get() or Job()

    def run_quietly(share: range) -> T:
        with running(Job(job.quick, stop=job.stop)):
            return run(share)

    first, *rest = (range(count * index // threads, count * (index + 1) // threads) for index in range(threads))
    with ThreadPoolExecutor(threads - 1) as pool:
        others = [pool.submit(copy_context().run, run_quietly, share) for share in rest]
        return [run(first), *(other.result() for other in others)]
