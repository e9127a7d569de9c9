"""The current encoding against one that is pinned."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from peviz.analysis.residual import Residual
from peviz.document.state import MAX_ENCODINGS, State
from peviz.drawing.figure import Axis, Chart, Colours, Image, Panel, Row, Trace
from peviz.support import work
from peviz.support.errors import NoMeaningError
from peviz.support.i18n import mark, tr
from peviz.support.lazy import Cells, Series
from peviz.support.numerals import rounded
from peviz.support.params import Spec
from peviz.views.axes import cell_outline, position_axis
from peviz.views.numbers import Table, table_of
from peviz.views.several import Shown, everyone, wrapped
from peviz.views.sharing import shared
from peviz.views.view import NamedPanel, Option, Stack, View, across, down, never

if TYPE_CHECKING:
    from peviz.analysis.diff import Diff


def _others(state: State) -> list[tuple[int, str]]:
    return [(place, each.name) for place, each in enumerate(everyone(state), start=1) if not each.is_current]


AGAINST = Option(
    "against",
    Spec(
        0, mark("Against"), mark("Which pinned encoding Diff starts from, counted from 1."), low=0, high=MAX_ENCODINGS
    ),
    lambda state: len(state.members) > 2,
    choices=_others,
)


def residual_chart(residual: Residual, link: str) -> Chart:
    cells = residual.cells

    def describe(x: float, y: float) -> str:
        value = rounded(cells.at(np.array([y]), np.array([x]))[0, 0], 6)
        return f"{residual.row_label} {y + residual.first_row:,}, {residual.column_label} {x}:  {value}"

    rows = position_axis(cells.shape[0], f"{link}.rows", residual.row_label)
    if residual.first_row:
        rows = replace(rows, first=residual.first_row, link=f"{link}.offsets")
    worst = [cell_outline(residual.worst[1], residual.worst[0], "ink", tr("worst"))] if residual.worst else []
    return Chart(
        Axis(residual.column_label, cells=cells.shape[1], link=f"{link}.columns"),
        replace(rows, downward=True),
        (Image(cells, Colours("diverging", centred=True)), *worst),
        residual.title,
        describe=describe,
    )


def _sides(state: State) -> tuple[Shown, Shown]:
    if not state.pinned:
        message = tr("Diff compares two encodings. Pin this one, then change something or open another source.")
        raise NoMeaningError(message, (tr("Pin this encoding"), State.pinning))
    shown, places = everyone(state), [place for place, _ in _others(state)]
    place = AGAINST.of(state)
    return shown[(place if place in places else places[0]) - 1], shown[state.current]


@shared
def _result(state: State) -> "Diff | None":
    """None while it is being computed."""
    # Imported here, to keep it out of the launch.
    from peviz.analysis.diff import diff

    first, second = _sides(state)
    return work.if_quick(lambda: diff(first.encoding, second.encoding))


def _verdict(state: State, aspect: float) -> Panel:
    (first, second), result = _sides(state), _result(state)
    rows = [Row(result.names.in_order if result else tr("First → second"), "", f"{first.name} → {second.name}")]
    if result is None:
        return Panel(headline=tr("Comparing…"), rows=tuple(rows), draft=True)
    rows += [Row(label, "", text) for label, text in result.details()]
    return Panel(headline=result.summary, rows=tuple(rows))


def _residuals(state: State, aspect: float) -> Panel:
    result = _result(state)
    charts = [residual_chart(residual, "diff") for residual in (result.residuals() if result else _plain_gaps(state))]
    return Panel(wrapped(charts, aspect, 0.8) if charts else (), draft=result is None)


def _plain_gaps(state: State) -> list[Residual]:
    """Something true to look at until the verdict is in."""
    first, second = (each.encoding for each in _sides(state))
    if not (first.has_vectors and second.has_vectors):
        return []
    one, other, shape = first.rows, second.rows, (min(first.length, second.length), min(first.dim, second.dim))
    cells = Cells(shape, lambda *cell: other.at(*cell) - one.at(*cell), reduce="peak", cost=one.cost + other.cost + 40)
    return [Residual(tr("second − first"), cells, tr("position"), tr("dimension index"))]


def _ratios(state: State, aspect: float) -> Panel:
    result = _result(state)
    if result is None or result.ratios is None:
        return Panel(draft=result is None)
    ratios = result.ratios
    differs = np.isin(np.arange(len(ratios)), result.differing_pairs or [])
    traces = (
        Trace(Series.of(np.where(differs, np.nan, ratios)), "muted", tr("same"), "circle"),
        Trace(Series.of(np.where(differs, ratios, np.nan)), "bad", tr("different"), "square"),
    )
    chart = Chart(
        Axis(tr("pair"), cells=len(ratios), link="diff.pairs"),
        # Rounding alone must not fill the axis.
        Axis(tr("frequency, {second} / {first}", **result.names.by_place), None if differs.any() else (0.9, 1.1)),
        traces,
        describe=lambda x, y: f"{tr('pair')} {x}:  {rounded(ratios[int(x)], 7)}",
    )
    return Panel.of(chart)


def _arrange(state: State, names: Sequence[str], aspect: float) -> Stack:
    pictures = (across if aspect > 1 else down)(("ratios", 1), ("residuals", 1.9))
    return down(("verdict", 1e-6), (pictures, 1))


def _exported(state: State) -> Table | Sequence[Row]:
    figures = (VIEW.figure(state, 2, [name]) for name in ("residuals", "ratios"))
    return next(filter(None, map(table_of, figures)), None) or _verdict(state, 1).rows


VIEW: View = View(
    "diff",
    mark("Diff"),
    (
        NamedPanel("verdict", mark("Verdict"), _verdict),
        NamedPanel("ratios", mark("Frequencies"), _ratios),
        NamedPanel("residuals", mark("Difference"), _residuals),
    ),
    (AGAINST,),
    arrange=_arrange,
    has_tab=lambda state: state.pinned,
    with_comparison=never,
    numbers=_exported,
)
