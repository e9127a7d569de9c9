"""An axis on the page: its visible range, its mapping and its ticks."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from peviz.document.zoom import Zoom, range_of
from peviz.drawing.figure import Axis
from peviz.drawing.text import shortened, text_width
from peviz.support.numerals import rounded

Tick = tuple[float, str]


def visible_cells(axis: Axis, zoom: Zoom) -> tuple[float, float]:
    """Cell i spans i to i + 1. A zoom that no longer fits the axis slides back onto it."""
    low, high = range_of(zoom, axis.link) or axis.span or (0, axis.cells)
    size = min(max(high - low, 1), axis.cells)
    low = min(max(low, 0), axis.cells - size)
    return low, low + size


@dataclass(frozen=True)
class Scale:
    axis: Axis
    low: float
    high: float
    # Where low and high are on the page.
    start: float
    end: float

    @property
    def length(self) -> float:
        return abs(self.end - self.start)

    @property
    def cell_size(self) -> float:
        return self.length / (self.high - self.low)

    def to_page(self, values: Any) -> Any:
        """On an axis of cells, a cell's number maps to its middle."""
        if self.axis.log:
            share = np.log(values / self.low) / math.log(self.high / self.low)
        else:
            share = (values + (0.5 if self.axis.cells else 0) - self.low) / (self.high - self.low)
        return self.start + share * (self.end - self.start)

    def coordinate(self, place: float) -> float:
        share = (place - self.start) / (self.end - self.start)
        return (
            self.low * (self.high / self.low) ** share if self.axis.log else self.low + share * (self.high - self.low)
        )

    def value_at(self, place: float) -> float:
        """The inverse of `to_page`: a whole number on an axis of cells."""
        value = self.coordinate(place)
        return min(max(math.floor(value), 0), self.axis.cells - 1) if self.axis.cells else value

    def shows(self, value: float) -> bool:
        return self.low - 1 < value < self.high if self.axis.cells else self.low <= value <= self.high

    @lru_cache(maxsize=64)  # noqa: B019 (a Scale is a small value)
    def ticks(self, em: float, horizontal: bool) -> list[Tick]:
        if not self.axis.ticks:
            return []
        if self.axis.places:
            return [(value, label) for value, label in self.axis.places if self.shows(value)]
        if self.axis.cells:
            return self._cell_ticks(em, horizontal)
        room = self.length / (em * (3.6 if horizontal else 2.2))
        return (
            _log_ticks(self.low, self.high, room, horizontal)
            if self.axis.log
            else linear_ticks(self.low, self.high, room)
        )

    def _cell_ticks(self, em: float, horizontal: bool) -> list[Tick]:
        first, names = self.axis.first, self.axis.names
        low, high = math.ceil(self.low - 0.5) + first, math.floor(self.high - 0.5) + first
        widest = max((text_width(name, em) for name in names), default=0)
        if names and self.cell_size >= (min(widest + 0.2 * em, 2.4 * em) if horizontal else 0.9 * em):
            room = self.cell_size if horizontal else 8 * em
            return [
                (cell, shortened(names[cell], em, room) if cell < len(names) else f"{cell:,}")
                for cell in range(low, high + 1)
            ]
        gap = max(text_width(f"{low:,}", em), text_width(f"{high:,}", em)) + 1.8 * em if horizontal else 2 * em
        every_row_fits = not horizontal and self.cell_size >= (0.9 if self.axis.cells < 10 else 1.3) * em
        step = 1 if every_row_fits else max(int(_round_step(gap / self.cell_size)), 1)
        numbers = range(low + -low % step, high + 1, step)
        if len(numbers) < 2 and high > low:
            # One number alone gives no scale. Of those that are a little too close, the outermost have the most room.
            while len(numbers) < 2:
                step = max(int(_finer_step(step)), 1)
                numbers = range(low + -low % step, high + 1, step)
            numbers = numbers[:: len(numbers) - 1]
            numbers = numbers if numbers.step * self.cell_size >= em else numbers[:1]
        return [(number - first, rounded(number)) for number in numbers]


def linear_ticks(low: float, high: float, room: float) -> list[Tick]:
    """At least two round values, and about `room` of them."""
    step = _round_step((high - low) / max(room, 2))
    while math.floor(high / step + 1e-9) - math.ceil(low / step - 1e-9) < 1:
        step = _finer_step(step)
    digits = max(math.ceil(math.log10(max(abs(low), abs(high)) / step)) + 1, 4)
    numbers = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    if len(numbers) > max(room, 1) + 1:
        numbers = numbers[:: len(numbers) - 1]
    return [(number * step, rounded(number * step, digits)) for number in numbers]


def _log_ticks(low: float, high: float, room: float, horizontal: bool) -> list[Tick]:
    first, last = math.ceil(math.log10(low)), math.floor(math.log10(high))
    if last <= first:
        return linear_ticks(low, high, min(room, 4))
    step = math.ceil((last - first) / max(room, 1))
    powers = range(first + -first % step, last + 1, step)
    # Superscript digits come from different fonts on some systems, and then differ in size.
    plain = first >= -3 and last <= (3 if horizontal else 7)
    return [(10.0**power, rounded(10.0**power) if plain else f"1e{power}".replace("-", "−")) for power in powers]


def _finer_step(step: float) -> float:
    """The round step just below this one: 5 gives 2, 2 gives 1, and 1 gives 0.5."""
    return _round_step(step * 0.39)


def _round_step(least: float) -> float:
    decade = 10.0 ** math.floor(math.log10(least))
    return next(decade * digit for digit in (1, 2, 5, 10) if decade * digit >= least * (1 - 1e-9))
