"""How a view declares itself. From this alone it gets its tab, controls, options, exports and saved form."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from peviz.document.naming import common_summary
from peviz.document.state import State, with_pair
from peviz.drawing.figure import Block, Figure, Row, Split, each_panel
from peviz.support.errors import InputError
from peviz.support.i18n import tr
from peviz.support.params import Spec
from peviz.views.numbers import Table, table_of
from peviz.views.sharing import one_figure

Condition = Callable[[State], object]
# The proportions that a panel looks best in.
_USUAL_ASPECT = 1.4


def always(state: State) -> bool:
    return True


def never(state: State) -> bool:
    return False


@dataclass(frozen=True, eq=False)
class Option:
    """A choice about how a view is drawn. Views that list an option of the same name share its value."""

    name: str
    spec: Spec
    # The window shows its control only where this holds.
    relevant: Condition = always
    # In the window, a list of (value, text) in place of a number box.
    choices: Callable[[State], list[tuple[Any, str]]] | None = None
    # What the default stands for, where that depends on the language or the state.
    fallback: Callable[[State], Any] | None = None

    def of(self, state: State) -> Any:
        value = dict(state.options).get(self.name)
        if value is not None:
            return value
        return self.fallback(state) if self.fallback else self.spec.default

    def set(self, state: State, value: Any) -> State:
        value = self.spec.check(value)
        return replace(
            state, options=with_pair(state.options, self.name, None if value == self.spec.default else value)
        )


@dataclass(frozen=True)
class NamedPanel:
    name: str
    label: str
    # From the state and the room's width over its height.
    plot: Callable[[State, float], Block]
    offered: Condition = always


class Sheet(NamedTuple):
    """Panels that are shown together. The window has a button for each of a view's sheets."""

    label: str
    panels: tuple[str, ...]


class Stack(NamedTuple):
    """Panels, by name, side by side or under one another. Each has a weight, for its share of the room."""

    across: bool
    parts: tuple[tuple["str | Stack", float], ...]


def across(*parts: tuple["str | Stack", float]) -> Stack:
    return Stack(True, parts)


def down(*parts: tuple["str | Stack", float]) -> Stack:
    return Stack(False, parts)


def flow(names: Sequence[str], aspect: float) -> Stack:
    """In the number of columns that gives the panels the best proportions."""

    def misfit(columns: int) -> float:
        rows = math.ceil(len(names) / columns)
        return abs(math.log(aspect * rows / columns / _USUAL_ASPECT)) + 0.8 * (rows * columns - len(names))

    columns = min(range(1, len(names) + 1), key=misfit)
    rows = (names[start : start + columns] for start in range(0, len(names), columns))
    return down(*((across(*((name, 1) for name in row)), 1) for row in rows))


@dataclass(frozen=True)
class View:
    name: str
    label: str
    panels: tuple[NamedPanel, ...]
    options: tuple[Option, ...] = ()
    # The first sheet is what the view opens on. Without any, it shows all its panels.
    sheets: Callable[[State], Sequence[Sheet]] = lambda state: ()
    # From the state, the names of the panels shown and the page's aspect. Names that are not shown are passed over.
    arrange: Callable[[State, Sequence[str], float], Stack] = lambda state, names, aspect: flow(names, aspect)
    # Where it has a tab, and where the export dialog lists it although it has none.
    has_tab: Condition = always
    exports: Condition = never
    with_comparison: Condition = always
    # What the window's status line suggests doing there.
    hint: Callable[[State], str] = lambda state: ""
    # Ready-made values for its options, each with a name.
    examples: Callable[[State], Sequence[tuple[str, Mapping[str, Any]]]] = lambda state: ()
    # What an exported figure says that it is of, where its charts' own labels do not.
    subject: Callable[[State], str] = lambda state: common_summary(state.encodings)
    # What it reads beyond the encodings, its options and the selection. That decides when it is drawn again.
    follows_pointer: bool = False
    scans_from_a: bool = False
    # What is exported as .npy or .csv: the numbers of these panels, or what a function gives. By default, the first's.
    numbers: tuple[str, ...] | Callable[[State], Table | Sequence[Row]] = ()

    def offered(self, state: State) -> list[str]:
        """The names of the panels that have a meaning here."""
        return [panel.name for panel in self.panels if panel.offered(state)]

    def offered_sheets(self, state: State) -> list[Sheet]:
        offered = self.offered(state)
        sheets = [Sheet(label, _among(names, offered)) for label, names in self.sheets(state)]
        return [sheet for sheet in sheets if sheet.panels] or [Sheet(self.label, tuple(offered))]

    def shown(self, state: State) -> tuple[str, ...]:
        chosen = dict(state.chosen_panels).get(self.name, ())
        return _among(chosen, self.offered(state)) or self.offered_sheets(state)[0].panels

    def is_on_a_sheet(self, state: State) -> bool:
        return any(set(sheet.panels) == set(self.shown(state)) for sheet in self.offered_sheets(state))

    def back_to_its_sheet(self, state: State) -> State:
        """From a panel that is shown alone."""
        sheets, name = self.offered_sheets(state), self.shown(state)[0]
        return self.on_sheet(state, next((sheet for sheet in sheets if name in sheet.panels), sheets[0]))

    def on_sheet(self, state: State, sheet: Sheet) -> State:
        return self.choosing(state, () if sheet == self.offered_sheets(state)[0] else sheet.panels)

    def choosing(self, state: State, names: Sequence[str]) -> State:
        """This view, with these panels alone."""
        state, offered = state.edit(view=self.name), self.offered(state)
        for name in names:
            if name not in offered:
                message = tr(
                    "The view “{view}” has no panel “{name}” here. Choose from: {names}.",
                    view=self.name,
                    name=name,
                    names=", ".join(offered),
                )
                raise InputError(message)
        return state.with_panels(dict.fromkeys(names))

    def figure(self, state: State, aspect: float, names: Sequence[str] = ()) -> Figure:
        names = names or self.shown(state)
        plots = {panel.name: panel.plot for panel in self.panels}

        def build(part: str | Stack, aspect: float) -> Block:
            if isinstance(part, str):
                return each_panel(plots[part](state, aspect), lambda panel: replace(panel, name=part))
            kept = [(inner, weight) for inner, weight in part.parts if _holds_any(inner, names)]
            total = sum(weight for _, weight in kept)
            blocks = [
                build(inner, aspect * (weight / total if part.across else total / weight)) for inner, weight in kept
            ]
            return blocks[0] if len(blocks) == 1 else Split(part.across, tuple(blocks), tuple(w for _, w in kept))

        with one_figure(state):
            figure = Figure(build(self.arrange(state, names, aspect), aspect))
        figure = figure.in_full() if state.style.extent == "full" else figure
        return figure if state.style.markers else figure.without_markers()

    def numbers_of(self, state: State) -> Table | Sequence[Row]:
        """A panel that was chosen alone gives its own numbers, if it has any."""
        shown, offered = self.shown(state), self.offered(state)
        if state.panels and len(shown) == 1 and (table := table_of(self.figure(state, 2, shown))):
            return table
        if callable(self.numbers):
            return self.numbers(state)
        figure = self.figure(state, 2, _among(self.numbers, offered) or offered[:1])
        return table_of(figure) or figure.rows


def _among(names: Sequence[str], offered: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for name in names if name in offered)


def _holds_any(part: str | Stack, names: Sequence[str]) -> bool:
    return part in names if isinstance(part, str) else any(_holds_any(inner, names) for inner, _ in part.parts)
