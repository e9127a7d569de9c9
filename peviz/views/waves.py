"""Chosen dimensions as waves, one above the other."""

from dataclasses import replace

import numpy as np

from peviz.document.encoding import Encoding
from peviz.document.state import State
from peviz.drawing.figure import Axis, Chart, Mark, Panel, Trace
from peviz.schemes import MAX_DIM
from peviz.schemes.waves import Waves
from peviz.support.errors import NoMeaningError
from peviz.support.i18n import mark, sentences, tr
from peviz.support.lazy import Series
from peviz.support.params import Spec
from peviz.views.axes import markers, point_on, position_axis
from peviz.views.several import comparable, left_out
from peviz.views.view import Option

MAX_WAVES = 8
_FIRST_SPAN = 64
# How far a wave swings from the middle of its lane, whose height is 1.
_SWING = 0.4


def _spread(state: State) -> tuple[int, ...]:
    """A few columns, from fast to slow."""
    waves = state.encoding.waves
    columns = np.where(waves.sines >= 0, waves.sines, waves.cosines) if waves else np.arange(state.encoding.dim)
    return tuple(columns[:: max(len(columns) // 8, 1)][: 5 if waves else 4].tolist())


WAVES = Option(
    "waves",
    Spec(
        (),
        mark("Dimensions"),
        mark("The dimensions drawn as waves, such as 0, 1, 16. Empty picks a few."),
        low=0,
        high=MAX_DIM - 1,
        whole_items=True,
    ),
    fallback=_spread,
)


def column_series(encoding: Encoding, column: int, count: int = 0) -> Series:
    rows = encoding.rows
    series = Series(
        count or encoding.length, lambda cells: rows.at(cells, np.array([column]))[:, 0], (rows, column), cost=40
    )
    if not isinstance(rows, Waves):
        return series
    pick = (np.arange(rows.dim) == column).astype(float)
    return replace(
        series, scan=lambda start, stop: rows.dots(pick, start, stop), means=lambda runs: rows.rough_dots(pick, runs)
    )


def drawn_columns(state: State) -> list[int]:
    columns = [column for column in dict.fromkeys(WAVES.of(state)) if column < state.encoding.dim][:MAX_WAVES]
    if not columns:
        raise NoMeaningError(_limits_text(state), (tr("Pick a few"), lambda state: WAVES.set(state, ())))
    return columns


def stacked_waves(state: State, aspect: float) -> Panel:
    encoding, shown, columns = state.encoding, comparable(state), drawn_columns(state)
    marks: list[Mark] = [*markers(state, "x")]
    for lane, column in enumerate(columns):
        for each in (each for each in shown if column < each.encoding.dim):
            placed = _in_lane(each.encoding, column, lane)
            is_smooth = isinstance(each.encoding.rows, Waves)
            marks.append(Trace(placed, each.colour, each.name if column == columns[-1] else "", smooth=is_smooth))
            if each.is_current:
                marks += [point_on(placed, state.a, "a"), point_on(placed, state.b, "b")]

    def describe(x: float, y: float) -> str:
        return encoding.family.cell_text(state.a, int(x), columns[min(max(round(-y), 0), len(columns) - 1)])

    span = (0, min(state.length, _FIRST_SPAN)) if encoding.waves else None
    lanes = tuple((-lane, str(column)) for lane, column in enumerate(columns))
    chart = Chart(
        replace(position_axis(state.length, "frequencies.positions"), span=span),
        Axis(tr("dimension index"), (0.45 - len(columns), 0.55), places=lanes),
        tuple(marks),
        describe=describe,
        click=lambda state, x, y: state.clicked(int(x)),
    )
    headline = tr("Each dimension is a wave. Fast ones tell neighbours apart, slow ones far from near.")
    notes = [_limits_text(state) if len(columns) < len(set(WAVES.of(state))) else "", left_out(state, shown)]
    if not encoding.waves:
        headline = tr("Some of the table's dimensions, along the positions")
        notes.append(tr("Each is scaled to fill its lane.") if encoding.is_table else "")
    return Panel.of(chart, headline=headline, caption=sentences(*notes))


def _in_lane(encoding: Encoding, column: int, lane: int) -> Series:
    series, swing = column_series(encoding, column), encoding.rows.limit
    if encoding.is_table:
        # A learned table's columns differ a hundredfold in size.
        swing = float(np.abs(series.at(np.arange(min(series.count, 1 << 16)))).max()) or 1
    return series.linear(_SWING / swing, -lane)


def _limits_text(state: State) -> str:
    return tr("Up to {count} dimensions below {dim:,} are drawn.", count=MAX_WAVES, dim=state.encoding.dim)
