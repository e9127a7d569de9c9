"""What several panels of one figure need is computed once. Unlike the cache, this may hold a table: it ends soon."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar

from peviz.document.state import State

T = TypeVar("T")

_figure: ContextVar[tuple[State, dict[object, Any]] | None] = ContextVar("figure", default=None)


@contextmanager
def one_figure(state: State) -> Iterator[None]:
    token = _figure.set((state, {}))
    try:
        yield
    finally:
        _figure.reset(token)


def shared(function: Callable[[State], T]) -> Callable[[State], T]:
    @wraps(function)
    def recall(state: State) -> T:
        plotted, results = _figure.get() or (None, {})
        if state is not plotted:
            return function(state)
        if function not in results:
            results[function] = function(state)
        return results[function]

    return recall
