"""The shape of a table: its principal components and its row norms."""

from dataclasses import replace

import numpy as np

from peviz.analysis.components import Components, components, covered, rough_components, variance_text
from peviz.document.encoding import Encoding
from peviz.document.state import State
from peviz.drawing.figure import Axis, Chart, Curve, Mark, Panel, Point, Trace
from peviz.drawing.palette import SERIES, shade
from peviz.support import work
from peviz.support.bins import Bins, fold
from peviz.support.errors import NoMeaningError
from peviz.support.i18n import labelled, mark, tr
from peviz.support.lazy import Series
from peviz.views.axes import markers, position_axis
from peviz.views.several import comparable, everyone, overlay, own_colour, own_summary
from peviz.views.sharing import shared
from peviz.views.view import NamedPanel, View, across, down, never

_MAX_POINTS = 1024
_SHADES = 16
# Where components 1, 2 and 3 point on the page.
_PROJECTION = np.array([[0.9, -0.2], [0.42, 0.36], [0.0, 0.85]])


@shared
def _found(state: State) -> tuple[Components, Panel]:
    """The components, and a panel with their headline. A draft has no figures in its headline."""
    rows, length = state.encoding.rows, state.length
    found = work.if_quick(lambda: components(rows, length))
    if found is None:
        rough = rough_components(rows, covered(rows, length))
        if not len(rough.explained):
            raise work.Deferred
        return rough, Panel(headline=tr("Computing…"), draft=True)
    if not len(found.explained):
        raise NoMeaningError(variance_text(state.encoding))
    return found, Panel(headline=variance_text(state.encoding))


def _own(state: State, title: str) -> str:
    return labelled(everyone(state)[state.current].name, title)


def _over_positions(state: State, title: str, traces: tuple[Trace, ...]) -> Chart:
    return Chart(
        position_axis(max(trace.series.count for trace in traces), "components.positions"),
        Axis(),
        (*traces, *markers(state, "x")),
        title,
        click=lambda state, x, y: state.clicked(int(x)),
    )


def _scores(state: State, aspect: float) -> Panel:
    (found, panel), count = _found(state), covered(state.encoding.rows, state.length)

    def series(index: int) -> Series:
        # A draft has fewer scores than there are positions.
        return Series(count, lambda cells: found.scores[cells * len(found.scores) // count, index], cost=3)

    # Beside other encodings, their colours must not stand for components too.
    colours = (own_colour(state), "ink", "muted") if state.pinned else SERIES
    traces = tuple(
        Trace(series(index), colours[index], str(index + 1)) for index in range(min(len(found.explained), 3))
    )
    return replace(panel, grid=((_over_positions(state, _own(state, tr("Components")), traces),),))


def _variance(state: State, aspect: float) -> Panel:
    found, panel = _found(state)
    chart = Chart(
        Axis(tr("component"), cells=len(found.explained), first=1),
        Axis("%"),
        (Trace(Series.of(100 * found.explained), own_colour(state), style="bars"),),
        _own(state, tr("Explained variance")),
        describe=lambda x, y: f"{tr('component')} {x + 1}:  {found.explained[int(x)]:.2%}",
    )
    return replace(panel, grid=((chart,),))


def _norms(state: State, aspect: float) -> Panel:
    def norms(encoding: Encoding) -> Series:
        rows = encoding.rows
        count, cost = covered(rows, encoding.length), rows.dim * rows.cost * 2
        return Series(count, lambda cells: np.linalg.norm(rows.at(cells), axis=1), (rows, "norms"), cost=cost)

    return Panel.of(_over_positions(state, tr("Row norms"), overlay(comparable(state), norms)))


def _path(state: State, aspect: float) -> Panel:
    """The first three components in space, seen from the side."""
    found, panel = _found(state)
    scores = found.scores[:, :3]
    directions = _PROJECTION[: scores.shape[1]]
    points, reach = scores @ directions, float(np.abs(scores).max())
    marks: list[Mark] = []
    for index, (x, y) in enumerate(directions * reach * 1.2):
        marks += [Curve(np.array([-x, x]), np.array([-y, y]), "frame"), Point(x, y, "muted", str(index + 1))]
    runs = Bins.covering(0, len(points), len(points), _MAX_POINTS)
    path = fold(np.add, points, runs.step) / runs.sizes[:, None]
    for index, part in enumerate(np.array_split(path, _SHADES)):
        marks.append(Curve(part[:, 0], part[:, 1], shade(index, "viridis", (-1.5, _SHADES + 1)), style="circle"))
    for name, place in (("a", state.a), ("b", state.b)):
        if place < len(points) and not panel.draft:
            marks.append(Point(points[place, 0], points[place, 1], name, name.upper()))
    limit = 1.15 * max(float(np.abs(points).max()), 1.1 * reach)
    axis = Axis(span=(-limit, limit), ticks=False)

    def click(state: State, x: float, y: float) -> State:
        return state.clicked(int(np.hypot(*(points - (x, y)).T).argmin()))

    title = _own(state, tr("Components 1 to 3 in space"))
    chart = Chart(axis, axis, tuple(marks), title, aspect=1, click=None if panel.draft else click)
    return replace(panel, grid=((chart,),), caption=tr("The path runs from dark (position 0) to light."))


VIEW = View(
    "components",
    mark("Components"),
    (
        NamedPanel("path", mark("Path"), _path),
        NamedPanel("scores", mark("Components"), _scores),
        NamedPanel("variance", mark("Explained variance"), _variance),
        NamedPanel("norms", mark("Row norms"), _norms),
    ),
    arrange=lambda state, names, aspect: down(
        (across(("path", 1), ("scores", 1.3)), 1.7), (across(("variance", 1), ("norms", 1.3)), 1)
    ),
    has_tab=lambda state: state.encoding.is_table,
    with_comparison=never,
    subject=own_summary,
    numbers=("scores", "norms"),
)
