"""Two tables laid over each other, with the gap that is allowed in each cell."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from peviz.support import work
from peviz.support.bins import Array
from peviz.support.cache import cached

RowIndex = Array | slice
# Small enough that every pass over a block finds it in the processor's cache.
BLOCK_CELLS = 1 << 17
_KEPT_ROWS = 16


@dataclass(frozen=True)
class Overlay:
    shape: tuple[int, int]
    # Rows to (the first table's values, the second's, the gap that is allowed). A slice is at most one block.
    read: Callable[[RowIndex], tuple[Array, Array, Array | float]]
    fingerprint: Hashable
    # Estimated nanoseconds for a cell.
    cost: float = 4.0
    # The number of row 0, which is negative where rows are offsets.
    first_row: int = 0
    # Each row's position, in order, where rows and positions do not go one to one.
    positions: Array | None = None

    @property
    def scan_cost(self) -> float:
        return self.shape[0] * self.shape[1] * self.cost

    def reversed(self) -> "Overlay":
        def read(rows: RowIndex) -> tuple[Array, Array, Array | float]:
            first, second, allowed = self.read(rows)
            return second, first, allowed

        return replace(self, read=read, fingerprint=(self.fingerprint, "reversed"))

    def misses(self, rows: Array) -> int:
        """How many cells of these rows differ."""
        first, second, allowed = self.read(rows)
        return int(np.count_nonzero(_defined(np.abs(second - first), first, second) > allowed))

    def label(self, row: int) -> int:
        return row + self.first_row if self.positions is None else int(self.positions[row])


@dataclass(frozen=True)
class Cell:
    row: int
    column: int
    first: float
    second: float


@dataclass(frozen=True)
class Gaps:
    """What a pass over every cell of an overlay found."""

    # For each column: how many cells differ, and the largest gap, whether it is allowed or not.
    counts: Array
    peaks: Array
    first: Cell | None
    worst: Cell | None
    # A row with a differing cell from each of the first blocks that have one, and from the last.
    rows: tuple[int, ...]

    @property
    def differing(self) -> int:
        return int(self.counts.sum())

    @property
    def largest(self) -> float:
        return float(self.peaks.max())


def block_rows(dim: int) -> int:
    return max(BLOCK_CELLS // dim, 1)


def row_numbers(rows: RowIndex) -> Array:
    return np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows


@cached
def scan(overlay: Overlay) -> Gaps:
    count, dim = overlay.shape
    work.spend(overlay.scan_cost)
    shares = work.in_parallel(partial(_scan_blocks, overlay), -(-count // block_rows(dim)), count * dim)
    differing = [(gap, share) for gap, share in shares if share.first]
    rows = [row for _, share in differing for row in share.rows]
    return Gaps(
        np.sum([share.counts for _, share in shares], axis=0),
        np.max([share.peaks for _, share in shares], axis=0),
        differing[0][1].first if differing else None,
        max(differing, key=lambda found: found[0])[1].worst if differing else None,
        (*rows[:-1][:_KEPT_ROWS], *rows[-1:]),
    )


def _scan_blocks(overlay: Overlay, blocks: range) -> tuple[float, Gaps]:
    """With the gap of the worst cell."""
    count, dim = overlay.shape
    counts, step = np.zeros(dim, np.int64), block_rows(dim)
    earliest = worst = None
    worst_gap, peaks = 0.0, np.zeros(0)
    rows: list[int] = []
    for low, high in work.chunks(blocks.start * step, min(blocks.stop * step, count), step):
        first, second, allowed = overlay.read(slice(low, high))
        gaps = second - first
        agrees = bool((np.abs(gaps, out=gaps) <= allowed).all())
        gaps = gaps if agrees else _defined(gaps, first, second)
        # Cell by cell, since a maximum down short columns is several times slower.
        peaks = peaks if peaks.size else gaps.copy()
        np.maximum(peaks[: high - low], gaps, out=peaks[: high - low])
        if agrees or not (differs := gaps > allowed).any():
            continue
        counts += differs.sum(axis=0)
        places = [divmod(int(index), dim) for index in (differs.argmax(), np.where(differs, gaps, 0).argmax())]
        cells = [Cell(overlay.label(low + r), c, float(first[r, c]), float(second[r, c])) for r, c in places]
        rows.append(low + places[0][0])
        earliest = earliest or cells[0]
        if gaps[places[1]] > worst_gap:
            worst, worst_gap = cells[1], float(gaps[places[1]])
    return worst_gap, Gaps(counts, np.asarray(peaks.max(axis=0)), earliest, worst, tuple(rows))


def _defined(gaps: Array, first: Array, second: Array) -> Array:
    """Two undefined cells agree; one is infinitely far from any number."""
    if not np.isnan(gaps.max()):
        return gaps
    return np.where(np.isnan(first) != np.isnan(second), np.inf, np.nan_to_num(gaps))
