"""The mean of every run of rows of a table that has no closed form, from running totals."""

import numpy as np

from peviz.schemes.rows import Rows
from peviz.support import work
from peviz.support.bins import Array, Bins
from peviz.support.cache import cached

# Totals are kept for every few rows, so that they come to about this many numbers.
_TOTAL_CELLS = 1 << 22


def squares(vectors: Array) -> Array:
    return np.einsum("ij,ij->i", vectors, vectors)


def run_means(rows: Rows, runs: Bins, unit: bool = False) -> Array:
    """Each run's mean vector, then its mean squared norm in a last column. `unit` scales rows to length 1 first."""
    stride = -(-(rows.count or 0) * rows.dim // _TOTAL_CELLS)
    if rows.count and runs.step > stride:
        sums = np.diff(_totals_before(rows, np.r_[runs.starts, runs.stop], stride, unit), axis=0)
    else:
        sums = _run_sums(rows, runs, unit)
    means = sums[:, :-1] * (1 / runs.sizes[:, None])
    # A zero row has no direction, which leaves its run's mean undefined.
    means[sums[:, -1] > 0.5, :-1] = np.nan
    return means


def _terms(block: Array, unit: bool) -> Array:
    """What is added up: each row, its squared norm, and 1 if it has no direction although it needs one."""
    norms = squares(block)
    terms = np.empty((len(block), block.shape[1] + 2))
    terms[:, -2], terms[:, -1] = norms, unit & (norms == 0)
    np.multiply(block, 1 / np.sqrt(np.where(norms > 0, norms, 1))[:, None] if unit else 1, out=terms[:, :-2])
    return terms


@cached
def _run_sums(rows: Rows, runs: Bins, unit: bool) -> Array:
    work.spend(runs.cells * rows.dim * (rows.cost + 6))
    sums = np.zeros((runs.count, rows.dim + 2))
    for low, block in rows.blocks(runs.start, runs.stop):
        which, cuts = np.unique((np.arange(len(block)) + low - runs.start) // runs.step, return_index=True)
        sums[which] += np.add.reduceat(_terms(block, unit), cuts) if runs.step > 1 else _terms(block, unit)
    return sums


@cached
def _totals(rows: Rows, stride: int, unit: bool) -> Array:
    """Entry k is the sum over the first k × stride rows."""
    assert rows.count
    sums = _run_sums.__wrapped__(rows, Bins(0, rows.count, stride), unit)  # type: ignore[attr-defined]
    return np.concatenate([np.zeros_like(sums[:1]), np.cumsum(sums, axis=0, out=sums)])


def _totals_before(rows: Rows, positions: Array, stride: int, unit: bool) -> Array:
    whole, rest = np.divmod(positions, stride)
    work.spend((8 * len(positions) + 4 * int(rest.sum())) * rows.dim)
    totals = _totals(rows, stride, unit)[whole]
    for shift in range(int(rest.max())):
        short = np.flatnonzero(rest > shift)
        totals[short] += _terms(rows.at(whole[short] * stride + shift), unit)
    return totals
