"""A table of sines and cosines: a sinusoidal encoding, or a RoPE's cache."""

from functools import cached_property

import numpy as np

from peviz.analysis.fitting.layouts import Layout, table_forms
from peviz.analysis.fitting.measure import Measured, measure_columns, measure_turns
from peviz.analysis.fitting.observed import Observed, sample_of
from peviz.analysis.fitting.overlay import Overlay, RowIndex, block_rows, row_numbers
from peviz.analysis.fitting.recipe import Form, Recipe
from peviz.analysis.fitting.sheet import Sheet
from peviz.schemes.waves import phasors
from peviz.support.bins import Array

# Columns without a partner are measured on this many cells at the top of the table.
_HEAD_CELLS = 1 << 17
# A block is computed as this many rows, each joined from several.
_LONG_ROWS = 16


class ObservedTable(Observed):
    unknown = frozenset({"pairing", "head"})

    def __init__(self, sheet: Sheet, labelled: bool = False) -> None:
        self.sheet, self.labelled = sheet, labelled
        self.storage, self.fingerprint = sheet.storage, (sheet.fingerprint, labelled)
        self.length, self.width = sheet.shape
        self.sample = sample_of(self.length)

    def blank_rows(self, form: Form) -> tuple[int, ...]:
        # Position 0 of a table of sines alone is zero by right.
        return tuple(row for row in self.sheet.blank_rows() if row or form.columns.cosines.max() >= 0)

    def readings(self, model: Recipe) -> list[Form]:
        return [form for form in table_forms(model, self.width, self.labelled) if not form.cost]

    def forms(self, model: Recipe) -> list[Form]:
        _, rows = self._filled_sample
        forms = table_forms(model, self.width, self.labelled) if len(rows) else []
        return [form for form in forms if form.columns.misfit(rows) < 0.1]

    def measure(self, form: Form, step: float) -> list[Measured]:
        layout: Layout = form.columns
        columns = np.maximum(layout.cosines, layout.sines)
        if not len(layout.whole):
            lone = self._measure_lone(columns, layout.sines >= 0, step)
            # In all but a tiny table, some wave is plain to see if there are any.
            return [found for found in lone if self.length < 16 or np.min(found.phase_errors) < 0.1]
        positions, rows = self._filled_sample
        errors = self.sheet.error(rows) + 2 * step * np.abs(rows)
        x, y = layout.cosines[layout.whole], layout.sines[layout.whole]
        turns = rows[:, x] + 1j * rows[:, y]
        cos, sin = np.abs(np.cos(np.angle(turns))), np.abs(np.sin(np.angle(turns)))
        along, across = cos * errors[:, x] + sin * errors[:, y], sin * errors[:, x] + cos * errors[:, y]
        results = measure_turns(positions, turns, along, across, step)
        if len(layout.whole) == len(columns):
            return results
        # An odd dim's last column has no partner.
        last = self._measure_lone(columns[-1:], layout.sines[-1:] >= 0, step)[0]
        return [found.followed_by(last) for found in results]

    def overlay(self, recipe: Recipe) -> Overlay:
        layout: Layout = recipe.form.columns
        step = recipe.step(self.storage.precision)
        # A wide type's rounding is within the error of a sine, which saves three passes over every block.
        wide = self.storage.unit <= step and not (self.storage.printed or self.sheet.slack)

        blocks = _Blocks(recipe, step, self.sheet)

        def read(rows: RowIndex) -> tuple[Array, Array, Array]:
            found = self.sheet.read(rows)
            if isinstance(rows, slice) and not recipe.rounding.stages and rows.start + recipe.start >= 0:
                expected, allowed = blocks.rows(rows.start, rows.stop)
            else:
                cos, sin, doubt = (part[:, layout.pair] for part in recipe.turns(row_numbers(rows), step))
                expected, allowed = cos * layout.weight.real - sin * layout.weight.imag, doubt
            if recipe.blank_rows:
                expected[np.isin(row_numbers(rows), recipe.blank_rows)] = 0
            if not wide:
                allowed += self.sheet.error(found)
            return expected, found, allowed

        return Overlay(self.sheet.shape, read, self._key(recipe), 60 if recipe.rounding.stages else 4)

    @cached_property
    def _filled_sample(self) -> tuple[Array, Array]:
        rows = self.sheet.read(self.sample).astype(np.float64)
        filled = rows.any(axis=1)
        return self.sample[filled], rows[filled]

    def _measure_lone(self, columns: Array, is_sine: Array, step: float) -> list[Measured]:
        first = max((row + 1 for row in self.sheet.blank_rows() if row < min(8, self.length - 1)), default=0)
        last = min(self.length, first + min(max(_HEAD_CELLS // self.width, 64), 2048))
        head = self.sheet.read(slice(first, last))[:, columns].astype(np.float64)
        peak = np.array([np.abs(head).max()])
        noise = float((self.sheet.error(peak) + 2 * step * peak)[0]) + 1e-300
        return measure_columns(head, noise, is_sine, first)


class _Blocks:
    """A recipe's rows with their allowance, by the sum of angles: each cell costs two products, and no sine."""

    def __init__(self, recipe: Recipe, step: float, sheet: Sheet) -> None:
        self._recipe, self._dtype, self._floor = recipe, sheet.dtype, recipe.floor(step)
        self._layout: Layout = recipe.form.columns
        self._rates, drift = (part[self._layout.pair] for part in recipe.frequencies(step))
        self._drift = recipe.gain * drift
        self._count = min(block_rows(len(drift)), sheet.shape[0])

    def rows(self, low: int, high: int) -> tuple[Array, Array]:
        recipe, (cos, sin, doubt) = self._recipe, self._first_block
        first = low + recipe.start
        turn = recipe.gain * self._layout.weight * np.exp(1j * recipe.direction * first * self._rates)
        # NumPy is quicker on a few long rows than on many short ones.
        terms = np.empty((3, cos.shape[1] // len(turn), len(turn)), self._dtype)
        terms[0], terms[1], terms[2] = turn.real, turn.imag, first * self._drift
        real, imaginary, drift = terms.reshape(3, -1)
        expected = cos * real
        expected -= sin * imaginary
        return expected.reshape(-1, len(turn))[: high - low], (doubt + drift).reshape(-1, len(turn))[: high - low]

    @cached_property
    def _first_block(self) -> tuple[Array, ...]:
        """Cosines, sines and allowances from position 0, with several rows joined into each."""
        joined = -(-self._count // _LONG_ROWS)
        offsets = np.arange(_LONG_ROWS * joined)
        turns = phasors(self._recipe.direction * self._rates, 0, 1, len(offsets))
        parts = turns.real, turns.imag, np.outer(offsets, self._drift) + self._floor
        return tuple(part.astype(self._dtype).reshape(_LONG_ROWS, -1) for part in parts)
