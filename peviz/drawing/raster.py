"""Cells to device pixels. A pixel that two cells share takes each one's colour by its share of the area.

Giving it to one of them would make some cells wider than others, which shows as stripes that the numbers do not have.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Final, NamedTuple

import numpy as np

from peviz.drawing.palette import colour_levels, colour_table, rgb
from peviz.drawing.shapes import Box, Page, Picture
from peviz.support.bins import Array, Bins

# From this many pixels a cell, one more or less cannot be seen, and edges are left hard.
_HARD_EDGES = 16
# Rows of pixels that are blended at a time, which bounds the memory that a large figure takes.
_BAND = 128
# NumPy's quickest way to take, for indices that are known to be valid.
_UNCHECKED: Final = "wrap"


class _Footprint(NamedTuple):
    """For each pixel along one axis: the first run under it, the next, and the next's share out of 256."""

    first: Array
    second: Array
    share: Array


def needs_blending(picture: Picture, page: Page) -> bool:
    box, view = picture.box, picture.view
    widths = picture.columns.step * box.width / view.width, picture.rows.step * box.height / view.height
    return min(widths) * page.density < _HARD_EDGES


def pixels_of(picture: Picture, page: Page) -> Array:
    """Four bytes for every device pixel of the picture's box. Where no cell is, it is paper.

    For a file they are red, green, blue and an opaque alpha. For a screen they are in its own order, 0xffrrggbb.
    """
    box, values, palette = picture.box, picture.values, _palette(picture.map, page.dark, page.interactive)

    def colours_of(rows: slice) -> Array:
        levels, part = np.full((rows.stop - rows.start, values.shape[1] + 1), 256, np.intp), values[rows]
        levels[: len(part), :-1] = colour_levels(part, picture.limits)
        return palette.take(levels, mode=_UNCHECKED)

    size = max(round(box.height * page.density), 1), max(round(box.width * page.density), 1)
    return blended(colours_of, picture.rows, picture.columns, picture.view, size)


def blended(colours_of: Callable[[slice], Array], rows: Bins, columns: Bins, view: Box, size: tuple[int, int]) -> Array:
    """`colours_of` gives the packed colours of some runs of rows, with one more row and column for where no cell is."""
    height, width = size
    down = _footprint(rows, view.top, view.bottom, height)
    widen = _widener(columns, view.left, view.right, width)
    # The axis that grows less goes first, which leaves the other less to blend.
    rows_first = height * columns.count < width * rows.count
    result = np.empty((height, width), np.uint32)
    for band in (slice(top, top + _BAND) for top in range(0, height, _BAND)):
        first, second, share = (part[band] for part in down)
        low, high = first.min(), second.max() + 1
        colours, footprint = colours_of(slice(low, high)), _Footprint(first - low, second - low, share)
        if rows_first:
            widen(_heightened(colours, footprint, None), result[band])
        else:
            _heightened(widen(colours, None), footprint, result[band])
    return result.view(np.uint8).reshape(height, width, 4)


def _heightened(colours: Array, footprint: _Footprint, out: Array | None) -> Array:
    """From runs of rows to pixels. Only the pixels that two runs share are mixed; the rest are copied."""
    result, shared = colours.take(footprint.first, 0, out, _UNCHECKED), footprint.share.nonzero()[0]
    if len(shared):
        result[shared] = _mixed(result[shared], colours[footprint.second[shared]], footprint.share[shared, None])
    return result


@lru_cache(maxsize=16)
def _widener(runs: Bins, low: float, high: float, pixels: int) -> Callable[[Array, Array | None], Array]:
    """The same for columns. Scattering those is slow, so the mixed ones are put last and all are then gathered."""
    footprint = _footprint(runs, low, high, pixels)
    shared = footprint.share.nonzero()[0]
    first, second, share = (part[shared] for part in footprint)
    sources, share = footprint.first.copy(), np.repeat(share, 4)
    sources[shared] = runs.count + 1 + np.arange(len(shared))

    def widen(colours: Array, out: Array | None) -> Array:
        mixed = _mixed(colours.take(first, 1, mode=_UNCHECKED), colours.take(second, 1, mode=_UNCHECKED), share)
        return np.concatenate([colours, mixed], 1).take(sources, 1, out, _UNCHECKED)

    return widen


def _mixed(first: Array, second: Array, share: Array) -> Array:
    """Packed colours, mixed channel by channel."""
    mixed = first.view(np.uint8).astype(np.uint16)
    mixed *= 256 - share
    other = second.view(np.uint8).astype(np.uint16)
    other *= share
    mixed += other
    mixed += 128
    mixed >>= 8
    return mixed.astype(np.uint8).view(np.uint32)


@lru_cache(maxsize=16)
def _footprint(runs: Bins, low: float, high: float, pixels: int) -> _Footprint:
    size = (high - low) / pixels / runs.step
    starts = (low - runs.start) / runs.step + size * np.arange(pixels)
    hard = size * _HARD_EDGES <= 1
    first = np.floor(starts + (size / 2 if hard else 1e-9)).astype(np.intp).clip(0, runs.count)
    share = np.zeros(pixels) if hard else ((starts + size - first - 1) / size).clip(0, 1)
    second = np.minimum(first + 1, max(runs.count - 1, 0))
    middles = starts + size / 2
    beyond = (middles < 0) | (middles >= runs.cells / runs.step)
    first[beyond] = second[beyond] = runs.count
    return _Footprint(first, second, np.rint(256 * share).astype(np.uint16))


@cache
def _palette(name: str, dark: bool, for_screen: bool) -> Array:
    """A colour map's 256 levels and then the paper, packed."""
    colours = np.vstack([colour_table(name), rgb("paper", dark)]).astype(np.uint8)
    if for_screen:
        return (0xFF << 24 | colours @ np.array([1 << 16, 1 << 8, 1])).astype(np.uint32)
    return np.pad(colours, ((0, 0), (0, 1)), constant_values=255).view(np.uint32).ravel()
