"""Is a larger base better? Three bases side by side, and reach against separation for all of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from peviz.analysis.sweep import BASES, closest_pairs, has_base, tradeoff, tradeoffs, without_base
from peviz.document.families import Scoring
from peviz.document.naming import common_summary
from peviz.document.state import State
from peviz.drawing.figure import Axis, Chart, Curve, Mark, Panel, Point, Rule
from peviz.drawing.palette import SERIES
from peviz.support import work
from peviz.support.errors import NoMeaningError
from peviz.support.i18n import labelled, mark, tr
from peviz.support.numerals import rounded
from peviz.support.params import specs
from peviz.views.colours import table_colours
from peviz.views.heatmap import table_chart
from peviz.views.several import Shown, everyone, overlay, own_colour, wrapped
from peviz.views.sharing import shared
from peviz.views.view import NamedPanel, Sheet, Stack, View, across, down, flow, never

_USUAL_BASES = (1e2, 1e4, 1e6)


def _with_base(state: State) -> list[Shown]:
    if not has_base(state.encoding):
        message = tr("This view is for sinusoids and RoPE, whose frequencies follow from a base.")
        raise NoMeaningError(message, (tr("Show sinusoids"), lambda state: state.edit(scheme="sinusoidal")))
    return [each for each in everyone(state) if has_base(each.encoding)]


@shared
def _compared(state: State) -> list[Shown]:
    """The pinned encodings if they have other bases. Otherwise this one between two that stay put while it moves."""
    shown, base = _with_base(state), state.value("base")
    if len({each.encoding.value("base") for each in shown}) > 1:
        return shown
    low, middle, high = _USUAL_BASES
    others = (middle if base == low else low, middle if base == high else high)
    spare = (colour for colour in SERIES if colour != own_colour(state))
    name = specs(state.scheme)["base"].phrase
    compared = [Shown(state.encoding.edit(base=other), name(other), next(spare), False) for other in others]
    compared.append(Shown(state.encoding, name(base), own_colour(state), True))
    return sorted(compared, key=lambda each: each.encoding.value("base"))


def _headline(shown: list[Shown]) -> str:
    encodings = sorted((each.encoding for each in shown), key=lambda encoding: encoding.value("base"))
    reach, neighbour = np.array(list(map(tradeoff, encodings))).T
    if np.all(np.diff(reach) > 0) and np.all(np.diff(neighbour) < 0):
        return tr("A larger base reaches further, but neighbours look more alike.")
    return tr("How far each base reaches, and how far apart it keeps neighbours")


def _heatmaps(state: State, aspect: float) -> Panel:
    shown, charts = _compared(state), []
    for each, colours in zip(shown, table_colours(state, [each.encoding for each in shown]), strict=True):
        reach, neighbour = tradeoff(each.encoding)
        footer = (
            tr("longest wave {length}", length=rounded(reach, 3)),
            tr("neighbours {distance} apart", distance=rounded(neighbour, 3)),
        )
        charts.append(replace(table_chart(state, each, shown, replace(colours, bar=False), "base"), footer=footer))
    return Panel(wrapped(charts, aspect, 0.9), headline=_headline(shown))


def _curves(state: State, aspect: float) -> Panel:
    shown = _compared(state)
    traces = overlay(shown, lambda encoding: encoding.family.profile(0, Scoring()))
    offsets = Axis(tr("positions apart"), cells=max(trace.series.count for trace in traces), link="base.offsets")
    return Panel.of(Chart(offsets, Axis(tr("cosine similarity")), traces), headline=_headline(shown))


def _swept(state: State) -> list[Shown]:
    """The current encoding, and each pinned one that differs from it in more than its base."""
    distinct: dict[object, Shown] = {}
    for each in sorted(_with_base(state), key=lambda each: not each.is_current):
        distinct.setdefault(without_base(each.encoding, each.encoding.length), each)
    if state.length < 2:
        raise NoMeaningError(tr("There are too few positions to test this."))
    return [each if len(distinct) > 1 else each._replace(name="") for each in distinct.values()]


def _sweep_chart(state: State, title: str, axis: Axis, marks: Sequence[Mark]) -> Chart:
    base, table = state.value("base"), tradeoffs(state.encoding)

    def nearest(x: float) -> int:
        return int(np.abs(np.log(BASES / x)).argmin())

    return Chart(
        Axis(tr("base"), (1, 1.5e12), log=True),
        axis,
        (*marks, Rule("x", base, "ink", specs(state.scheme)["base"].phrase(base))),
        title,
        describe=lambda x, y: _sentence(BASES[nearest(x)], *table[nearest(x)]),
        click=lambda state, x, y: state.edit(base=BASES[nearest(x)]),
    )


def _reach(state: State, aspect: float) -> Panel:
    marks: list[Mark] = [Curve(BASES, tradeoffs(each.encoding)[:, 0], each.colour, each.name) for each in _swept(state)]
    here = tradeoff(state.encoding)
    marks.append(Rule("y", state.length, "muted", labelled(tr("sequence length"), f"{state.length:,}")))
    marks.append(Point(state.value("base"), here.reach, "ink"))
    chart = _sweep_chart(state, tr("Reach"), Axis(tr("longest wavelength"), log=True), marks)
    return Panel.of(chart, headline=_sentence(state.value("base"), *here))


def _separation(state: State, aspect: float) -> Panel:
    (own, *others), here = _swept(state), tradeoff(state.encoding)
    marks: list[Mark] = [Curve(BASES, tradeoffs(own.encoding)[:, 1], own.colour, tr("neighbours"))]
    found = work.if_quick(lambda: [closest_pairs(each.encoding) for each in (own, *others)])
    caption = ""
    if found:
        marks.append(Curve(BASES, found[0][0], "slate", tr("closest pair"), "circle"))
        for each, (distances, _) in zip(others, found[1:], strict=True):
            marks.append(Curve(BASES, distances, each.colour, labelled(tr("closest pair"), each.name), "dashed"))
        caption = tr("Checked over positions 0 to {last:,}.", last=found[0][1] - 1)
    marks.append(Point(state.value("base"), here.neighbour, "ink"))
    chart = _sweep_chart(state, tr("Separation"), Axis(tr("distance")), marks)
    return Panel.of(chart, headline=_sentence(state.value("base"), *here), caption=caption, draft=not found)


def _sentence(base: float, reach: float, neighbour: float) -> str:
    return tr(
        "With base {base}, the longest wavelength is {reach} and neighbours are {neighbour} apart.",
        base=rounded(base, 7),
        reach=rounded(reach, 3),
        neighbour=rounded(neighbour),
    )


def _arrange(state: State, names: Sequence[str], aspect: float) -> Stack:
    if set(names) != {"heatmaps", "curves"}:
        return flow(names, aspect)
    return across(("heatmaps", 2.1), ("curves", 1)) if aspect > 2.3 else down(("heatmaps", 1.5), ("curves", 1))


VIEW = View(
    "base",
    mark("Bases"),
    (
        NamedPanel("heatmaps", mark("Heatmaps"), _heatmaps),
        NamedPanel("curves", mark("Curves"), _curves),
        NamedPanel("reach", mark("Reach"), _reach),
        NamedPanel("separation", mark("Separation"), _separation),
    ),
    sheets=lambda state: (
        Sheet(mark("Side by side"), ("heatmaps", "curves")),
        Sheet(mark("Every base"), ("reach", "separation")),
    ),
    arrange=_arrange,
    with_comparison=never,
    hint=lambda state: tr("To choose the bases, press the three bars beside Base."),
    subject=lambda state: common_summary([each.encoding for each in _compared(state)]),
    numbers=("reach", "separation"),
)
