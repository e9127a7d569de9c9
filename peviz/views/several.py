"""Several encodings in one view: pictures wrap into a grid, and curves are overlaid."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from peviz.document.encoding import Encoding
from peviz.document.naming import names_of
from peviz.document.state import State
from peviz.drawing.figure import Axis, Chart, Trace
from peviz.drawing.palette import SERIES
from peviz.support.i18n import listed, tr
from peviz.support.lazy import Series
from peviz.views.axes import position_axis
from peviz.views.sharing import shared


class Shown(NamedTuple):
    encoding: Encoding
    # Empty where it is the only one, unless the user has named it.
    name: str
    colour: str
    is_current: bool


@shared
def everyone(state: State) -> list[Shown]:
    names = names_of(state.encodings) if len(state.members) > 1 else [""]
    return [
        Shown(member.encoding, member.label or name, SERIES[member.colour], index == state.current)
        for index, (member, name) in enumerate(zip(state.members, names, strict=True))
    ]


def comparable(state: State) -> list[Shown]:
    """Those whose values can share an axis with the current one's."""
    nature = state.encoding.nature
    return [each for each in everyone(state) if each.encoding.nature == nature]


def own_colour(state: State) -> str:
    return SERIES[state.members[state.current].colour]


def own_summary(state: State) -> str:
    """For a view that shows the current encoding alone."""
    return state.encoding.summary


def left_out(state: State, shown: Sequence[Shown]) -> str:
    """A note for the caption."""
    if len(shown) == len(state.members):
        return ""
    colours = {each.colour for each in shown}
    missing = [each.name for each in everyone(state) if each.colour not in colours]
    return tr("Not shown, being of another kind: {names}.", names=listed(missing))


def overlay(shown: Sequence[Shown], series_of: Callable[[Encoding], Series | None]) -> tuple[Trace, ...]:
    found = ((each, series_of(each.encoding)) for each in shown)
    return tuple(Trace(series, each.colour, each.name) for each, series in found if series)


def shared_positions(state: State, shown: Sequence[Shown], encoding: Encoding, label: str, link: str) -> Axis:
    """Stored tables each fill their own axis. Beside a formula, which goes on, they show where they end."""
    if all(each.encoding.is_table for each in shown):
        return position_axis(encoding.length, link, label)
    length = max(each.encoding.length for each in shown)
    # A far longer encoding would leave the current one a sliver, so the view starts zoomed in on that.
    span = (0, 2 * state.length) if length > 8 * state.length else None
    return replace(position_axis(length, link, label), span=span)


def wrapped(charts: Sequence[Chart], aspect: float, each_aspect: float) -> tuple[tuple[Chart | None, ...], ...]:
    """In the grid that makes them largest. An axis that repeats its neighbour's is not written again."""
    own_bars = len({chart.image.colours for chart in charts if chart.image and chart.image.colours.bar}) > 1
    stretches = own_bars and not any(chart.aspect for chart in charts)

    def size(columns: int) -> float:
        # Each row also spends height on titles and ticks, and each colour bar spends width.
        width, height = aspect / columns, 1 / math.ceil(len(charts) / columns) - 0.12
        room = (width - 0.25) * height if stretches else min(width / each_aspect, height)
        # A last row that is not full looks untidy.
        return room * (0.8 if len(charts) % columns else 1)

    columns = max(range(len(charts), 0, -1), key=size)
    plain: list[Chart | None] = []
    for index, chart in enumerate(charts):
        if index % columns:
            # Without ticks of its own, a picture would seem to have those of its neighbour's colour bar.
            is_new = own_bars or chart.y != charts[index - 1].y
            chart = replace(chart, y=replace(chart.y, label="", ticks=chart.y.ticks and is_new))
        if index + columns < len(charts):
            is_new = chart.x != charts[index + columns].x
            chart = replace(chart, x=replace(chart.x, label="", ticks=chart.x.ticks and is_new))
        plain.append(chart)
    plain += [None] * (-len(plain) % columns)
    return tuple(tuple(plain[start : start + columns]) for start in range(0, len(plain), columns))


def size_groups(sizes: Sequence[float], ratio: float) -> list[int]:
    """A number for each size. Those within `ratio` of their group's largest get the same, which is that one's place."""
    groups, leader = [0] * len(sizes), None
    for index in sorted(range(len(sizes)), key=lambda index: -sizes[index]):
        if leader is None or sizes[index] * ratio < sizes[leader]:
            leader = index
        groups[index] = leader
    return groups
