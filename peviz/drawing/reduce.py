"""Many cells to one pixel: exactly where that is affordable, and from a stated sample where it is not."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from peviz.support import work
from peviz.support.bins import Array, Bins, fold
from peviz.support.cache import remembered
from peviz.support.lazy import Cells, Series

# What one picture or curve may cost in estimated nanoseconds: as a draft, as a final sample, and where it is exact.
_DRAFT_NS, _SAMPLE_NS, _EXACT_NS = 2e6, 1.2e8, work.SLOW_NS / 3
# Picking out a cell and merging it costs this much, however cheap it is to read.
_PICKED_CELL_NS = 12
# A long curve is kept as 2^14 to 2^15 runs, which is many for each pixel.
_GRAIN_BITS = 15
_CACHED_CELLS = 1 << 16


@dataclass(frozen=True)
class Reduced:
    # An image's pixels, or a trace's least and greatest values as two rows.
    values: Array
    sampled: bool = False
    draft: bool = False

    @cached_property
    def extremes(self) -> Array:
        return extremes_of(self.values)


def extremes_of(values: Array) -> Array:
    """The least and the greatest, passing over NaN. Empty where there are no values."""
    return np.array([end.reduce(values, axis=None) for end in (np.fmin, np.fmax) if values.size])


def _final_or_draft(
    key: object, request: object, final: Callable[[], Reduced], draft: Callable[[], Reduced]
) -> Reduced:
    """Moving a marker reuses the picture, and a result from the background is there for the next quick frame."""
    try:
        return final() if key is None else remembered((key, request), final)
    except work.Deferred:
        with work.running(work.Job()):
            return replace(draft(), draft=True)


def reduce_cells(cells: Cells, rows: Bins, columns: Bins) -> Reduced:
    if not rows.count or not columns.count:
        return Reduced(np.empty((rows.count, columns.count)))
    final, draft = partial(_merging, _final, cells, rows, columns), partial(_draft, cells, rows, columns)
    return _final_or_draft(cells.key, (cells.reduce, rows, columns), final, draft)


def _merging(method: Callable[[Cells, Bins, Bins], Reduced], cells: Cells, rows: Bins, columns: Bins) -> Reduced:
    """Unrelated columns are first reduced each by itself."""
    if cells.reduce == "typical" and columns.step > 1:
        return _typical(method(cells, rows, replace(columns, step=1)), columns)
    return method(cells, rows, columns)


def _final(cells: Cells, rows: Bins, columns: Bins) -> Reduced:
    if cells.means:
        return Reduced(cells.means(rows, columns))
    is_exact = cells.may_have_spikes and rows.cells * columns.cells * cells.cost <= _EXACT_NS
    return _by_cells(cells, rows, columns, _EXACT_NS if is_exact else _SAMPLE_NS)


def _draft(cells: Cells, rows: Bins, columns: Bins) -> Reduced:
    if cells.rough_means:
        return Reduced(cells.rough_means(rows, columns))
    # Where even one sample for each run is too much, neighbouring runs share theirs.
    cells = replace(cells, cost=max(cells.cost, _PICKED_CELL_NS))
    excess = cells.cost * rows.count * (columns.count if cells.matrix else columns.cells) / (2 * _DRAFT_NS)
    down = max(round(math.sqrt(excess) if cells.matrix else excess), 1)
    across = down if cells.matrix else 1
    coarse = replace(rows, step=down * rows.step), replace(columns, step=across * columns.step)
    rough = _merging(partial(_by_cells, budget=_DRAFT_NS), cells, *coarse)
    values = rough.values.repeat(across, axis=1)[:, : columns.count].repeat(down, axis=0)[: rows.count]
    return Reduced(values, rough.sampled or down > 1)


def reduce_series(series: Series, runs: Bins) -> Reduced:
    if not runs.count:
        return Reduced(np.empty((2, 0)))

    def final() -> Reduced:
        if series.scan:
            return Reduced(_scanned(series, runs))
        return _by_points(series, runs, _EXACT_NS if runs.cells * series.cost <= _EXACT_NS else _SAMPLE_NS)

    def draft() -> Reduced:
        return Reduced(np.tile(series.means(runs), (2, 1))) if series.means else _by_points(series, runs, _DRAFT_NS)

    return _final_or_draft(series.key, runs, final, draft)


def _typical(each: Reduced, columns: Bins) -> Reduced:
    """The root mean square across a run keeps the size of unrelated values. It takes the sign of the largest."""
    result = np.empty((len(each.values), columns.count))
    # A few rows at a time, so that the several passes find them in the processor's cache.
    for low, high in work.chunks(0, len(result), _CACHED_CELLS // columns.cells):
        values = each.values[low:high]
        least, most = (fold(end, values, columns.step, axis=1) for end in (np.minimum, np.maximum))
        size = np.sqrt(fold(np.add, values**2, columns.step, axis=1) / columns.sizes)
        np.copysign(size, least + most, out=result[low:high])
    return replace(each, values=result)


def _groups(runs: Bins, count: int) -> Iterator[Bins]:
    for low, high in work.chunks(runs.start, runs.stop, max(count, 1) * runs.step):
        yield Bins(low, high, runs.step)


def _by_cells(cells: Cells, rows: Bins, columns: Bins, budget: float) -> Reduced:
    per_pixel = budget / (cells.cost * rows.count * columns.count)
    # A table keeps all its columns: a sample of them would show as false bands.
    across = min(columns.step, max(math.isqrt(int(per_pixel)), 1)) if cells.matrix else columns.step
    down = min(rows.step, max(int(per_pixel / across), 1))
    work.spend(rows.count * down * columns.count * across * cells.cost)
    picked = columns.sample(across)
    parts = []
    for group in _groups(rows, work.CHUNK_CELLS * (4 if cells.matrix else 1) // (down * len(picked))):
        values = cells.at(group.sample(down), picked)
        if cells.reduce == "peak":
            least, most = (fold(end, fold(end, values, down), across, axis=1) for end in (np.fmin, np.fmax))
            parts.append(np.where(most >= -least, most, least))
            continue
        sums = fold(np.add, fold(np.add, values**2 if cells.reduce == "rms" else values, down), across, axis=1)
        sums = sums / (group.sizes[:, None] if down == rows.step else down)
        sums /= columns.sizes if across == columns.step else across
        parts.append(np.sqrt(sums) if cells.reduce == "rms" else sums)
    return Reduced(np.concatenate(parts), sampled=(down, across) != (rows.step, columns.step))


def _by_points(series: Series, runs: Bins, budget: float) -> Reduced:
    each = min(runs.step, max(int(budget / (series.cost * runs.count)), 1))
    work.spend(runs.count * each * series.cost)
    # A point's cost stands for the cells behind it, so this bounds memory too.
    size = max(int(2e6 / series.cost), 1)
    parts = []
    for group in _groups(runs, size // each):
        picked = group.sample(each)
        values = np.concatenate([series.at(picked[low:high]) for low, high in work.chunks(0, len(picked), size)])
        parts.append([fold(np.fmin, values, each), fold(np.fmax, values, each)])
    return Reduced(np.concatenate(parts, axis=1), sampled=each < runs.step)


def grain_of(cells: float) -> int:
    """Runs of a long curve that are multiples of this share one scan, whatever widths a layout or a window tries."""
    return 1 << int(cells).bit_length() - _GRAIN_BITS if cells > work.CHUNK_CELLS else 1


def _scanned(series: Series, runs: Bins) -> Array:
    scan, grains = series.scan, replace(runs, step=math.gcd(runs.step, grain_of(runs.cells)))
    assert scan
    if grains.step == 1 or series.key is None:
        return _envelope(scan(runs.start, runs.stop), runs)
    ends = remembered((series.key, "grains", grains), lambda: _envelope(scan(runs.start, runs.stop), grains))
    return np.array(
        [fold(end, row, runs.step // grains.step) for end, row in zip((np.fmin, np.fmax), ends, strict=True)]
    )


def _envelope(chunks: Iterator[tuple[int, Array]], runs: Bins) -> Array:
    result = np.full((2, runs.count), np.nan)
    for low, values in chunks:
        first, into = divmod(low - runs.start, runs.step)
        cuts = np.maximum(np.arange(-into, len(values), runs.step), 0)
        for row, end in zip(result[:, first : first + len(cuts)], (np.fmin, np.fmax), strict=True):
            end(row, end.reduceat(values, cuts), out=row)
    return result
