"""Numbers that came from a file or an array rather than from a formula."""

import hashlib
from collections.abc import Hashable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from peviz.schemes.rows import ALL, Columns, Rows
from peviz.support import work
from peviz.support.bins import Array
from peviz.support.errors import InputError
from peviz.support.i18n import tr

MAX_LENGTH = 1 << 24
MAX_DIM = 1 << 14
MAX_CELLS = 1 << 27
# Squares and their sums must stay finite in float32.
MAX_MAGNITUDE = 1e15
_COPIED_CELLS = 1 << 17


def check_shape(shape: tuple[int, ...]) -> None:
    """Refuse a table by its shape. Readers call this before they read any numbers."""
    shown = " × ".join(f"{size:,}" for size in shape) or "()"
    if len(shape) != 2 or min(shape) < 1:
        raise InputError(tr("A table needs rows and columns, but this has shape {shape}.", shape=shown))
    if shape[0] > MAX_LENGTH or shape[1] > MAX_DIM or shape[0] * shape[1] > MAX_CELLS:
        message = tr(
            "A table of {shape} is too large. The limits are {rows:,} rows, {columns:,} columns and {cells:,} cells.",
            shape=shown,
            rows=MAX_LENGTH,
            columns=MAX_DIM,
            cells=MAX_CELLS,
        )
        raise InputError(message)


def check_numbers(array: Array) -> None:
    if array.dtype.kind not in "iuf" and array.dtype.name != "bfloat16":
        raise InputError(tr("This is not a table of numbers: {reason}", reason=f"dtype {array.dtype.name}"))


def held_type(dtype: str) -> type[np.floating]:
    """The type in which numbers that came in this one are kept."""
    return np.float32 if dtype in ("float32", "float16", "bfloat16") else np.float64


class Stored:
    """A read-only 2-D array of finite numbers. Two are equal when their numbers are."""

    def __init__(self, values: ArrayLike, dtype: str = "", *, beside: Sequence[Array] = ()) -> None:
        """`dtype` names the type that the values first had, if they have been widened since.

        The values are copied. `beside` has further columns for the same rows.
        """
        try:
            array = np.asarray(values)
        except ValueError as error:
            raise InputError(tr("This is not a table of numbers: {reason}", reason=error)) from None
        check_numbers(array)
        check_shape(array.shape)
        parts = [array, *beside]
        check_shape(shape := (len(array), sum(part.shape[1] for part in parts)))
        self.dtype: str = dtype or array.dtype.name
        self.values: Array = np.empty(shape, held_type(self.dtype))
        step = max(_COPIED_CELLS // shape[1], 1)

        def copy(rows: range) -> float:
            extremes = []
            # Block by block, so that each is measured while it is still in the processor's cache.
            for place in (slice(low, min(low + step, rows.stop)) for low in rows[::step]):
                block = np.concatenate([part[place] for part in parts], 1, self.values[place], casting="unsafe")
                extremes += [block.max(), -block.min()]
            return np.max(extremes)

        peaks = work.in_parallel(copy, len(array), self.values.size)
        self.values.setflags(write=False)
        # Stands for these very numbers in a cache key, where their digest would cost more than the result.
        self.identity = object()
        self.peak = float(np.max(peaks))
        if not self.peak <= MAX_MAGNITUDE:
            row, column = divmod(int(np.argmin(np.abs(self.values) <= MAX_MAGNITUDE)), shape[1])
            message = tr(
                "Row {row}, column {column} (counted from 0) holds {value}. Values must be finite and within ±1e15.",
                row=row,
                column=column,
                value=self.values[row, column],
            )
            raise InputError(message)

    @property
    def fingerprint(self) -> tuple[str, str]:
        return self.digest, self.dtype

    @cached_property
    def digest(self) -> str:
        work.spend(self.values.size * 6)
        # Taken in float64, so that a table keeps its digest when it is saved again in a wider type.
        digest = hashlib.sha256(repr(self.values.shape).encode())
        flat = self.values.ravel()
        for start in range(0, flat.size, work.CHUNK_CELLS):
            digest.update(flat[start : start + work.CHUNK_CELLS].astype("<f8").data)
        return digest.hexdigest()

    @cached_property
    def robust_limit(self) -> float:
        """The 99th percentile of the magnitudes, unless the largest is near it anyway."""
        flat = self.values.ravel()
        sample = flat if flat.size <= 1 << 20 else flat[np.random.default_rng(0).integers(flat.size, size=1 << 20)]
        rank = min(int(0.99 * sample.size), sample.size - 1)
        percentile = float(np.partition(np.abs(sample), rank)[rank])
        return float(f"{percentile:.2g}") if 0 < 1.25 * percentile < self.peak else self.peak or 1.0

    @cached_property
    def columns_related(self) -> bool:
        """Whether nearby columns follow one another, as a formula's do and a learned table's do not."""
        rows = np.random.default_rng(0).integers(len(self.values), size=64)
        sample = self.values[rows].astype(np.float64)
        power = float(np.mean(sample**2))
        # Sines and cosines may alternate, so a column's kin can be a few places away.
        lags = range(1, min(5, sample.shape[1]))
        return any(abs(np.mean(sample[:, lag:] * sample[:, :-lag])) > 0.3 * power for lag in lags)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Stored) or self._outline != other._outline:
            return False
        return self is other or np.array_equal(self.values, other.values)

    def __hash__(self) -> int:
        return hash(self._outline)

    @property
    def _outline(self) -> tuple[object, ...]:
        return self.values.shape, self.dtype, self.peak

    def __repr__(self) -> str:
        return f"Stored(shape={self.values.shape}, dtype={self.dtype})"


class StoredRows(Rows):
    cost = 1.5

    def __init__(self, stored: Stored, skip: int) -> None:
        self._stored, self._skip = stored, skip
        self._values = stored.values[skip:]
        self.count, self.dim = self._values.shape

    # These three take a pass over the table, which merely opening it should not cost.
    @cached_property
    def fingerprint(self) -> Hashable:  # type: ignore[override]
        return self._stored.digest, self._skip

    @cached_property
    def limit(self) -> float:  # type: ignore[override]
        return self._stored.robust_limit

    @cached_property
    def clips(self) -> bool:  # type: ignore[override]
        return self.limit < self._stored.peak

    def at(self, positions: Array, columns: Columns = ALL) -> Array:
        return (
            self._values[:, columns][positions].astype(np.float64)
            if isinstance(columns, slice)
            else (self._values[np.ix_(positions, columns)].astype(np.float64))
        )
