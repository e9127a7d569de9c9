"""The kernel behind every sinusoid and every RoPE: sines and cosines of position × frequency.

All of it rests on e^{i(a+b)w} = e^{iaw}·e^{ibw}: a few coarse rows times a few fine rows give every row between.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from peviz.schemes.rows import ALL, Columns, Rows
from peviz.support import work
from peviz.support.bins import Array, Bins

# Complex numbers in one block of fine rows: small enough to stay in the processor's cache.
_FINE_CELLS = 1 << 16
_LONGEST_ROW = 512
# A draft leaves out a wave of which less than this share is left.
_FAINT = 0.03
# A wave that turns through this many radians is given by this many of its values, to the last digit of a float64.
_SMOOTH_ANGLE, _NODES = 32, 46


def phasors(frequencies: Array, start: float, step: float, count: int, weights: Array | complex = 1) -> Array:
    """weight·e^{i(start + k·step)w} for k < count, by doubling."""
    result = np.empty((count, len(frequencies)), np.complex128)
    result[0] = weights * np.exp(1j * (start * frequencies)) if start else weights
    factor = result[0]
    for level in range((count - 1).bit_length()):
        done = 1 << level
        # Squaring is far cheaper than an exponential, but doubles the error, so it is done only twice in a row.
        factor = factor * factor if level % 3 else np.exp(1j * (step * done * frequencies))
        target = result[done : 2 * done]
        np.multiply(result[: len(target)], factor, out=target)
    return result


def wave_sum(frequencies: Array, weights: Array, start: int, stop: int) -> Iterator[tuple[int, Array]]:
    """(first p, values) of Re Σ weight·e^{ipw} at every p from start to stop, as matrix products."""
    count, pairs = stop - start, max(len(frequencies), 1)
    if count <= 0:
        return
    work.spend(count * (4 + pairs * 0.07) + math.isqrt(count) * pairs * 8)
    side, along_rows = _row_sums(frequencies, count)
    for low, high in work.chunks(start, stop, side * min(side, max((1 << 18) // pairs, 64))):
        coarse = phasors(frequencies, low, side, -((low - high) // side), weights)
        yield low, along_rows(coarse).ravel()[: high - low]


def _row_sums(frequencies: Array, count: int) -> tuple[int, Callable[[Array], Array]]:
    """How many of `count` positions make a row, and what takes each row's weights to its sums of waves.

    Along one row slow waves are smooth. Many of them are summed only at Chebyshev nodes, and interpolated.
    """
    turns = np.maximum.accumulate(np.abs(frequencies[::-1])) * _LONGEST_ROW
    slow = int(turns.searchsorted(_SMOOTH_ANGLE))
    slow = slow if slow > 2 * _NODES and count > 32 * _LONGEST_ROW else 0
    fast, side = len(frequencies) - slow, _LONGEST_ROW if slow else min(math.isqrt(count - 1) + 1, _LONGEST_ROW)
    fine = phasors(-frequencies[:fast], 0, 1, side).view(np.float64).T
    if not slow:
        return side, lambda weights: weights.view(np.float64) @ fine
    angles = (np.arange(_NODES) + 0.5) * np.pi / _NODES
    nodes = (side - 1) / 2 * (1 + np.cos(angles))
    barycentric = ((-1) ** np.arange(_NODES) * np.sin(angles))[:, None] / (np.arange(side) - nodes[:, None])
    fine = np.vstack([fine, barycentric / barycentric.sum(axis=0)])
    at_nodes = np.exp(np.outer(nodes, -1j * frequencies[fast:])).view(np.float64).T

    def interpolated(weights: Array) -> Array:
        parts = weights.view(np.float64)
        return np.hstack([parts[:, : 2 * fast], parts[:, 2 * fast :] @ at_nodes]) @ fine

    return side, interpolated


def spaced_sum(frequencies: Array, weights: Array, first: float, step: int, count: int) -> Array:
    """Re Σ weight·e^{ipw} at p = first, first + step, ..."""
    sums = wave_sum(frequencies * step, weights * np.exp(1j * first * frequencies), 0, count)
    parts = [values for _, values in sums]
    return np.concatenate(parts) if len(parts) > 1 else parts[0]


def fade(frequencies: Array, count: int) -> Array:
    """The mean of `count` consecutive samples of a wave, as a fraction of its value at their centre."""
    half = np.sin(frequencies / 2)
    return np.divide(np.sin(count * frequencies / 2), count * half, out=np.ones_like(half), where=half != 0)


@dataclass(frozen=True, eq=False)
class Waves(Rows):
    """Column sines[i] holds scale·sin((p + start)·frequencies[i]), and cosines[i] the cosine.

    -1 stands for a wave that has no column. A column that neither names is zero.
    """

    dim: int
    frequencies: Array
    sines: Array
    cosines: Array
    start: int = 0
    scale: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "limit", abs(self.scale))
        object.__setattr__(self, "cost", 3.0)
        arrays = (self.frequencies.tobytes(), self.sines.tobytes(), self.cosines.tobytes())
        object.__setattr__(self, "fingerprint", (self.dim, self.start, self.scale, *arrays))

    @cached_property
    def pair_of(self) -> Array:
        """Each column's index into `frequencies`; 0 for a zero column."""
        return self._by_column(np.arange(len(self.frequencies)), np.arange(len(self.frequencies)))

    @cached_property
    def weights(self) -> Array:
        """Column j is Re(weights[j]·e^{iθ})."""
        ones = np.full(len(self.frequencies), self.scale, np.complex128)
        return self._by_column(-1j * ones, ones)

    @cached_property
    def paired(self) -> Array:
        """The frequencies that have both their columns."""
        return self.frequencies[(self.sines >= 0) & (self.cosines >= 0)]

    @cached_property
    def lone(self) -> Array:
        """Columns without a partner. Any of these makes similarity depend on more than the offset."""
        return np.maximum(self.sines, self.cosines)[(self.sines < 0) | (self.cosines < 0)]

    def angles(self, positions: Array, columns: Columns = ALL) -> Array:
        return np.outer(positions + self.start, self.frequencies[self.pair_of[columns]])

    def of_angles(self, angles: Array, columns: Columns = ALL) -> Array:
        weights = self.weights[columns]
        values = np.zeros_like(angles)
        for function, used in ((np.sin, weights.imag != 0), (np.cos, weights.real != 0)):
            values[:, used] = function(angles[:, used])
        return values * self.scale

    def at(self, positions: Array, columns: Columns = ALL) -> Array:
        return self.of_angles(self.angles(positions, columns), columns)

    def block(self, start: int, stop: int, dtype: DTypeLike = np.float64) -> Array:
        table = np.empty((stop - start, self.dim), dtype)
        real = np.dtype(np.float32 if table.dtype == np.float32 else np.float64)
        complex_type = np.result_type(real, 1j)
        pairs = len(self.frequencies)
        if not table.size:
            return table
        # The block's size does not depend on the length, so neither do the last bits of a row.
        side = min(1 << max((_FINE_CELLS // pairs).bit_length() - 1, 4), len(table))
        # i·e^{-iθ} = sin θ + i·cos θ, which lies in memory as the paper's layout.
        fine = phasors(-self.frequencies, 0, 1, side).astype(complex_type)
        coarse = phasors(-self.frequencies, start + self.start, side, -(-len(table) // side))
        coarse = (coarse * (1j * self.scale)).astype(complex_type)
        source = 2 * self.pair_of + (self.weights.real != 0)
        direct = table.dtype == real and np.array_equal(source, np.arange(2 * pairs))
        bound = real.type(self.limit)

        def fill(indices: range) -> None:
            buffer = np.empty((side, 2 * pairs), real)
            for index in indices:
                target = table[index * side : (index + 1) * side]
                values = target if direct else buffer[: len(target)]
                np.multiply(fine[: len(target)], coarse[index], out=values.view(complex_type))
                # Rounding can carry a product one unit past ±1.
                values.clip(-bound, bound, out=values)
                if not direct:
                    target[:] = values.take(source, axis=1)

        work.in_parallel(fill, len(coarse), table.size)
        if not self.weights.all():
            table[:, self.weights == 0] = 0
        return table

    def means(self, rows: Bins, columns: Bins) -> Array:
        """The true mean of every rectangle of cells, at a cost that does not depend on how many rows each holds."""
        if not (rows.count and columns.count):
            return np.zeros((rows.count, columns.count))
        result = self._even_means(rows, columns)
        place, last = rows.even_parts()[-1]
        if last.step < rows.step:
            result[place] = self._even_means(last, columns)
        return result

    def _even_means(self, rows: Bins, columns: Bins) -> Array:
        """As if the last run of rows were as long as the others."""
        start, step, count = rows.start, rows.step, rows.count
        padded = np.arange(columns.start, columns.start + columns.count * columns.step)
        chosen = np.minimum(padded, columns.stop - 1)
        frequencies = self.frequencies[self.pair_of[chosen]]
        weights = self.weights[chosen] * (padded < columns.stop) / np.repeat(columns.sizes, columns.step)
        if columns.step % 2 == 0 and np.array_equal(frequencies[::2], frequencies[1::2]):
            # A sine and its cosine in one run add up to one wave.
            frequencies, weights = frequencies[::2], weights[::2] + weights[1::2]
        side = math.isqrt(count - 1) + 1
        centre = start + self.start + (step - 1) / 2
        coarse = phasors(frequencies, centre, step * side, -(-count // side), weights * fade(frequencies, step))
        fine = phasors(-frequencies, 0, step, side)
        # One small matrix product for each run of columns forms the rows and sums the run at once.
        left = coarse.view(np.float64).reshape(len(coarse), columns.count, -1).transpose(1, 0, 2)
        right = fine.view(np.float64).reshape(side, columns.count, -1).transpose(1, 2, 0)
        return (left @ right).reshape(columns.count, -1)[:, :count].T

    def dots(self, vector: Array, start: int, stop: int) -> Iterator[tuple[int, Array]]:
        """The dot product of `vector` with every row from start to stop."""
        for low, values in wave_sum(*self._mixture(vector), start + self.start, stop + self.start):
            yield low - self.start, values

    def rough_dots(self, vector: Array, runs: Bins) -> Array:
        """For a draft: the mean of `dots` over each run, without the waves that all but cancel within one."""
        frequencies, weights = self._mixture(vector)
        left = fade(frequencies, runs.step)
        kept, centre = np.abs(left) > _FAINT, runs.start + self.start + (runs.step - 1) / 2
        return spaced_sum(frequencies[kept], (weights * left)[kept], centre, runs.step, runs.count)

    def _mixture(self, vector: Array) -> tuple[Array, Array]:
        """The frequencies and weights of the waves that `vector` picks out."""
        weights = np.zeros(len(self.frequencies), np.complex128)
        np.add.at(weights, self.pair_of, self.weights * vector)
        used = weights != 0
        return self.frequencies[used], weights[used]

    def _by_column(self, for_sines: Array, for_cosines: Array) -> Array:
        # The spare last entry takes the writes to column -1.
        result = np.zeros(self.dim + 1, for_sines.dtype)
        result[self.sines], result[self.cosines] = for_sines, for_cosines
        return result[:-1]
