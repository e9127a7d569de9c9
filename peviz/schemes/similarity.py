"""Cosine, dot product and distance between many positions at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import DTypeLike

from peviz.schemes.rows import Rows
from peviz.schemes.run_sums import run_means, squares
from peviz.schemes.waves import Waves, fade, spaced_sum
from peviz.support import work
from peviz.support.bins import Array, Bins
from peviz.support.cache import remembered
from peviz.support.work import CHUNK_CELLS


def measure(metric: str, dot: Array, first: Array | float, second: Array | float) -> Array:
    """A metric from dot products and the two sides' squared norms."""
    if metric == "dot":
        return dot
    if metric == "distance":
        return np.sqrt(np.maximum(first + second - 2 * dot, 0))
    norms = np.asarray(first * second)
    norms[norms == 0] = np.nan
    cosines = dot / np.sqrt(norms, out=norms)
    return cosines.clip(-1, 1, out=cosines)


def compare_vectors(rows: Rows, a: int, b: int) -> dict[str, float]:
    """The cosine is NaN where a vector is zero."""
    first, second = rows.at(np.array([a, b]))
    dot, norms = float(first @ second), float(np.linalg.norm(first) * np.linalg.norm(second))
    cosine = float(np.clip(dot / norms, -1, 1)) if norms else np.nan
    return {"cosine": cosine, "dot": dot, "distance": float(np.linalg.norm(first - second))}


def stationary(rows: Rows) -> Waves | None:
    """The rows as waves, if every column has its partner: similarity then depends on the offset alone."""
    return rows if isinstance(rows, Waves) and not len(rows.lone) else None


def nearly_stationary(rows: Rows) -> Waves | None:
    """The rows as waves, if at most one column lacks its partner, as the last of an odd dim does."""
    return rows if isinstance(rows, Waves) and len(rows.paired) and len(rows.lone) <= 1 else None


def _paired_square(waves: Waves) -> float:
    return len(waves.paired) * waves.scale**2


def _row_squares(waves: Waves, first: int, count: int) -> Array | float:
    """The squared norms of consecutive rows. A lone column's square is a wave of twice its frequency."""
    weights = waves.weights[waves.lone]
    steady = _paired_square(waves) + len(weights) * waves.scale**2 / 2
    if not len(weights):
        return steady
    frequencies = 2 * waves.frequencies[waves.pair_of[waves.lone]]
    norms = spaced_sum(np.r_[frequencies, 0], np.r_[weights**2 / 2, steady], first + waves.start, 1, count)
    return norms.clip(0, np.inf, out=norms)


@dataclass(frozen=True)
class Profile:
    """One position against every other."""

    rows: Rows
    position: int
    metric: str

    @cached_property
    def vector(self) -> Array:
        return self.rows.at(np.array([self.position]))[0]

    @property
    def waves(self) -> Waves | None:
        """Set where `scan` and `means` apply. A single column's norm passes through zero, which a scan would miss."""
        rows = self.rows
        return rows if isinstance(rows, Waves) and 2 * len(rows.paired) + len(rows.lone) > 1 else None

    def at(self, positions: Array) -> Array:
        others = self.rows.at(positions)
        if self.metric == "distance":
            return np.sqrt(squares(others - self.vector))
        return measure(self.metric, others @ self.vector, self.vector @ self.vector, squares(others))

    def scan(self, start: int, stop: int) -> Iterator[tuple[int, Array]]:
        if not 2 * start < stop <= CHUNK_CELLS:
            return self._scan(start, stop)
        # Up to a quarter more is computed and kept, which serves the next frames while the length is dragged.
        reach = stop + -stop % (1 << max(int(stop).bit_length() - 3, 0))
        values = remembered((self, reach), lambda: np.concatenate([part for _, part in self._scan(0, reach)]))
        return iter([(start, values[start:stop])])

    def _scan(self, start: int, stop: int) -> Iterator[tuple[int, Array]]:
        assert self.waves
        for low, dots in self.waves.dots(self.vector, start, stop):
            norms = _row_squares(self.waves, low, len(dots))
            values = measure(self.metric, dots, self.vector @ self.vector, norms)
            if 0 <= self.position - low < len(values):
                # Its distance from itself would otherwise be the square root of a rounding error.
                values[self.position - low] = self.at(np.array([self.position]))[0]
            yield low, values

    def means(self, runs: Bins) -> Array:
        """A stand-in until the scan is done: the metric of each run's rough mean dot product."""
        assert self.waves
        own = self.vector @ self.vector
        return measure(self.metric, self.waves.rough_dots(self.vector, runs), own, own)


@dataclass(frozen=True)
class Matrix:
    """Every position against every other."""

    rows: Rows
    metric: str

    def cells(self, down: Array, across: Array) -> Array:
        first = self.rows.at(down)
        result = np.empty((len(down), len(across)))
        for low, high in work.chunks(0, len(across), 4 * CHUNK_CELLS // self.rows.dim):
            second = self.rows.at(across[low:high])
            result[:, low:high] = measure(self.metric, first @ second.T, squares(first)[:, None], squares(second))
        if self.metric == "distance":
            result[(down[:, None] == across) & ~np.isnan(result)] = 0
        return result

    def has_means(self, length: int) -> bool:
        return self._closed_form or 2 * length * self.rows.dim * (self.rows.cost + 2) <= work.SLOW_NS / (
            1 if self.rows.count else 3
        )

    def means(self, down: Bins, across: Bins) -> Array:
        """The mean over each block; for distances, the root mean square. Both axes have the same step."""
        if self._closed_form:
            return self.wave_means(down, across)
        work.spend((down.count * across.count * 0.025 + (down.count + across.count) * 8) * self.rows.dim)
        first = run_means(self.rows, down, self.metric == "cosine")
        second = first if across == down else run_means(self.rows, across, self.metric == "cosine")
        # Blocks of several cells are only seen as colours. Distances cancel, and so need every digit.
        kind: DTypeLike = np.float32 if down.step > 1 and self.metric != "distance" else np.float64
        left = first[:, :-1].astype(kind)
        dots = left @ (left if second is first else second[:, :-1].astype(kind)).T
        result = dots if self.metric == "cosine" else measure(self.metric, dots, first[:, -1:], second[:, -1])
        return self._zero_diagonal(result, down, across)

    def wave_means(self, down: Bins, across: Bins) -> Array:
        """`means` for waves with at most one lone column. With one, a block's cosine is only close to its mean."""
        waves = self.rows
        assert isinstance(waves, Waves)
        result = np.empty((down.count, across.count))
        for row_place, rows in down.even_parts():
            for column_place, columns in across.even_parts():
                result[row_place, column_place] = self._diagonals(waves, rows, columns, down.step)
        if not len(waves.lone):
            return result
        (first, first_squares), (second, second_squares) = (_lone_moments(waves, runs) for runs in (down, across))
        result += np.outer(first, second)
        norm = _paired_square(waves)
        result = measure(self.metric, result, norm + first_squares[:, None], norm + second_squares)
        return self._zero_diagonal(result, down, across)

    @property
    def _closed_form(self) -> bool:
        return bool(stationary(self.rows) or (nearly_stationary(self.rows) and self.metric != "cosine"))

    def _zero_diagonal(self, result: Array, down: Bins, across: Bins) -> Array:
        if self.metric == "distance" and down.step == 1:
            result[(down.starts[:, None] == across.starts) & ~np.isnan(result)] = 0
        return result

    def _diagonals(self, waves: Waves, rows: Bins, columns: Bins, step: int) -> Array:
        """A block's mean depends only on its diagonal, so one value for each diagonal fills the matrix.

        With a lone column this gives the pairs' dot products, for the caller to finish.
        """
        frequencies, norm = waves.paired, _paired_square(waves)
        weights = waves.scale**2 * fade(frequencies, rows.step) * fade(frequencies, columns.step)
        first = rows.centres[0] - columns.centres[-1]
        dots = spaced_sum(frequencies, weights, first, step, rows.count + columns.count - 1)
        if step == 1 and 0 <= -first < len(dots):
            dots[int(-first)] = norm
        values = dots if len(waves.lone) else measure(self.metric, dots, norm, norm)
        return sliding_window_view(values, columns.count)[:, ::-1]


def _lone_moments(waves: Waves, runs: Bins) -> tuple[Array, Array]:
    """The lone column's mean and mean square over each run."""
    column = waves.lone[0]
    frequency, weight = waves.frequencies[waves.pair_of[[column]]], waves.weights[column]
    turned = weight * np.exp(1j * frequency * (runs.centres + waves.start))
    means, doubled = np.empty((2, runs.count))
    for place, part in runs.even_parts():
        means[place] = turned[place].real * fade(frequency, part.step)
        doubled[place] = (turned[place] ** 2).real * fade(2 * frequency, part.step)
    return means, (abs(weight) ** 2 + doubled) / 2
