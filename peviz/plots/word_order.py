"""Word vector + position vector = input, and what attention makes of two sentences."""

from peviz.analysis.word_order import Reading, word_order
from peviz.bins import Array
from peviz.figure import Axis, Colours, Figure, Image, Panel
from peviz.i18n import sentences, tr
from peviz.numerals import fixed, rounded
from peviz.plots.common import colour_map, sequential_map
from peviz.schemes import Bias, Rotary
from peviz.state import State


def plot(state: State, aspect: float) -> Figure:
    result = word_order(state)
    first, second = result.readings
    stats = [
        (tr("apart without positions"), rounded(result.without)),
        (tr("apart with positions"), rounded(result.with_positions)),
        (tr("apart in a recurrent network"), rounded(result.recurrent)),
    ]
    weights = Colours(sequential_map(state), tr("attention"), (0, 1))
    maps = tuple(
        _attention(reading, attention, f"{number}: {label}", weights)
        for number, reading in enumerate(result.readings, start=1)
        for attention, label in (
            (reading.attention_without, tr("without positions")),
            (reading.attention_with, tr("with positions")),
        )
    )
    colours = Colours(colour_map(state), centred=True)
    strips = tuple(zip(_strips(first, colours), _strips(second, colours), strict=True))
    caption = sentences(
        tr("Weights, and word vectors that you did not type, are seeded stand-ins: nothing is trained."), _how(state)
    )
    heights = (1,) * len(strips) + (2,)
    return Figure((*strips, maps), heights, result.verdict, tuple(stats), caption=caption)


def _how(state: State) -> str:
    if isinstance(state.scheme, Rotary):
        return tr("Nothing is added to the words: queries and keys are turned.")
    if isinstance(state.scheme, Bias):
        mirrored = (
            tr("Without the mask, it is mirrored for later keys.") if state.scheme.causal and not state.causal else ""
        )
        return sentences(tr("Nothing is added to the words: the bias is added to the scores."), mirrored)
    return ""


def _strips(reading: Reading, colours: Colours) -> list[Panel]:
    tables = [(tr("word vector"), reading.words)]
    if reading.positions is not None:
        tables += [(tr("+ position vector"), reading.positions), (tr("= input"), reading.words + reading.positions)]

    def describe(x: float, y: float) -> str:
        terms = [fixed(table[int(y), int(x)], 6) for _, table in tables]
        place = tr("position {position:,}, dimension {column}", position=y, column=x)
        return f"{reading.tokens[int(y)]}, {place}:  " + (
            terms[0] if len(terms) == 1 else "{} + {} = {}".format(*terms)
        )

    panels = []
    for index, (title, table) in enumerate(tables):
        last = index == len(tables) - 1
        across = Axis(tr("dimension") if last else "", cells=table.shape[1], ticks=last, link="word-order.columns")
        down = Axis(cells=len(table), names=() if index == 1 else reading.tokens, downward=True)
        panels.append(Panel(across, down, (Image.of(table, colours),), title, describe=describe, primary=last))
    return panels


def _attention(reading: Reading, attention: Array, title: str, colours: Colours) -> Panel:
    words = reading.tokens
    return Panel(
        Axis(tr("key"), cells=len(words), names=words),
        Axis(tr("query"), cells=len(words), names=words, downward=True),
        (Image.of(attention, colours),),
        title,
        describe=lambda x, y: f"{words[int(y)]} → {words[int(x)]}:  {fixed(attention[int(y), int(x)])}",
    )
