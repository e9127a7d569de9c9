"""A bank of dials. Each pair of columns is a hand, which turns a fixed angle from one position to the next."""

import math
from collections.abc import Iterator

import numpy as np

from peviz.document.encoding import Encoding
from peviz.document.state import Pointed, State
from peviz.drawing.figure import Panel, Spot
from peviz.drawing.shapes import Box, Dots, Fill, Line, Shape, Text, arc
from peviz.drawing.text import SMALL, text_width
from peviz.schemes import MAX_DIM
from peviz.schemes.waves import Waves
from peviz.support.bins import Array
from peviz.support.i18n import listed, mark, tr
from peviz.support.numerals import rounded
from peviz.support.params import Spec
from peviz.views.axes import gliding
from peviz.views.view import Option, never

COLUMN = Option(
    "column", Spec(0, mark("Column"), mark("A column whose pair is among the dials."), low=0, high=MAX_DIM), never
)
# Where the dials are among the pairs. The fast ones have more to show.
_SHARES = np.array([0, 1, 2, 3, 4, 6, 8, 12]) / 16
_LABEL_EMS = 1.7


def dials(state: State, aspect: float, most: int = len(_SHARES)) -> Panel:
    waves = state.encoding.waves
    assert waves
    lit = _pair_of(waves, state.pointed.column) if state.pointed else None
    pairs = chosen_pairs(len(waves.frequencies), _pair_of(waves, COLUMN.of(state)) if lit is None else lit, most)
    first, second = (hand_angles(state.encoding, gliding(state, name), pairs) for name in "ab")

    def draw(box: Box, em: float) -> Iterator[Shape | Spot]:
        places = _places(box, len(pairs), em)
        yield from _faces(places, first, second, [pair == lit for pair in pairs], em)
        prefix = _label_prefix(max(pairs), places[0].width, em)
        for index, (pair, place) in enumerate(zip(pairs, places, strict=True)):
            colour = "ink" if pair == lit else "muted"
            yield Text(
                place.middle[0], place.bottom - 0.7 * em, f"{prefix}{pair}", SMALL * em, colour, 0.5, pair == lit
            )
            columns = sorted(int(column) for column in (waves.sines[pair], waves.cosines[pair]) if column >= 0)
            text = tr(
                "Pair {pair} (dimensions {columns}) turns {step}° a position. The hands are {angle}° apart.",
                pair=pair,
                columns=listed(map(str, columns)),
                step=rounded(math.degrees(waves.frequencies[pair])),
                angle=rounded(abs(math.degrees(_between(first[index], second[index])))),
            )
            yield Spot(place, text, pointed=Pointed(columns[0]))

    return Panel(
        diagram=draw,
        heading=tr("Each sin/cos pair is a dial"),
        subheading=tr("A hand for each position. Fast to slow; narrow wedges mean alike."),
    )


def chosen_pairs(count: int, wanted: int | None, most: int) -> list[int]:
    """From fast to slow. The wanted one takes the place of its nearest."""
    pairs: list[int] = []
    for share in _SHARES[: min(count, most)]:
        pairs.append(max(int(share * count), pairs[-1] + 1 if pairs else 0))
    if wanted is not None:
        pairs[int(np.abs(np.subtract(pairs, wanted)).argmin())] = wanted
    return pairs


def hand_angles(encoding: Encoding, position: float, pairs: list[int]) -> Array:
    """A simulated rounding shows in the hands, wherever a pair has both its columns."""
    waves = encoding.waves
    assert waves
    if isinstance(encoding.rows, Waves) or len(waves.lone):
        return (position + waves.start) * waves.frequencies[pairs]
    vector = encoding.rows.at(np.array([round(position)]))[0]
    return np.arctan2(vector[waves.sines[pairs]], vector[waves.cosines[pairs]])


def _label_prefix(last_pair: int, room: float, em: float) -> str:
    """The longest that keeps neighbouring labels apart."""
    fitting = (start for start in ("i = ", "i=") if text_width(f"{start}{last_pair}", SMALL * em) <= room - 0.4 * em)
    return next(fitting, "")


def _pair_of(waves: Waves, column: int) -> int | None:
    return int(waves.pair_of[column]) if column < waves.dim and waves.weights[column] else None


def _between(first: float, second: float) -> float:
    """The shorter way round."""
    return (second - first + math.pi) % math.tau - math.pi


def _places(box: Box, count: int, em: float) -> list[Box]:
    def diameter(columns: int) -> float:
        return min(0.86 * box.width / columns, box.height / math.ceil(count / columns) - _LABEL_EMS * em)

    columns = max(range(1, count + 1), key=lambda columns: diameter(columns) * (1 if count % columns else 1.3))
    rows, width = math.ceil(count / columns), box.width / columns
    height = max(diameter(columns), em) + _LABEL_EMS * em
    top = box.top + max(box.height - rows * height, 0) / 2
    corners = ((box.left + index % columns * width, top + index // columns * height) for index in range(count))
    return [Box(left, upper, left + width, upper + height) for left, upper in corners]


def _faces(places: list[Box], first: Array, second: Array, lit: list[bool], em: float) -> Iterator[Shape]:
    """The dials without their labels. Like parts of them all are one shape, which is quicker to paint."""
    radius = (places[0].height - _LABEL_EMS * em) / 2
    centres = np.array([(place.middle[0], place.top + radius + 0.2 * em) for place in places])
    yield Dots(centres, "frame", 2 * radius + 0.15 * em)
    yield Dots(centres[lit], "ink", 2 * radius + 0.35 * em)
    yield Dots(centres, "panel", 2 * radius)
    for (x, y), start, stop in zip(centres.tolist(), first.tolist(), second.tolist(), strict=True):
        if not math.isnan(start + stop):
            rim = arc(x, y, radius, start, start + _between(start, stop))
            yield Fill(np.concatenate([[(x, y)], rim]), "accent", 0.28)
    # A's hand is the wider, so that it still shows under B's.
    weight = max(0.05 * radius, 0.16 * em)
    for marker, angles, width in (("a", first, 1.45 * weight), ("b", second, 0.85 * weight)):
        tips = centres + radius * np.column_stack([np.cos(angles), -np.sin(angles)])
        yield Line(np.stack([centres, tips], axis=1)[~np.isnan(angles)], marker, width)
