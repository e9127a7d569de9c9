"""One module for each view, with `plot(state, aspect) -> Figure`. Aspect is the page's width over its height."""

from importlib import import_module

from peviz.figure import Figure
from peviz.state import State


def plot(state: State, aspect: float) -> Figure:
    """Views are imported on first use, which keeps their analyses out of the launch."""
    figure: Figure = import_module(f"peviz.plots.{state.view.replace('-', '_')}").plot(state, aspect)
    return figure
