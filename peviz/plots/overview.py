"""The heatmap with the comparison beside it."""

from dataclasses import replace

from peviz.figure import Figure
from peviz.plots import compare, heatmap
from peviz.state import State


def plot(state: State, aspect: float) -> Figure:
    comparison = compare.plot(state, 0.5)
    # The circle follows the pointer, which a figure does not have.
    beside = Figure(comparison.panels[:3], comparison.heights[:3])
    return replace(heatmap.plot(state, aspect), stats=comparison.stats, beside=beside)
