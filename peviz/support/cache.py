"""The one cache of results: keyed by value, bounded in bytes, and shared by all threads.

It never keeps a stored table alive. Keys hold a table's digest, and a result must not hold the table either.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import fields, is_dataclass
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from peviz.support import work

MAX_BYTES = 256 << 20
# What a frame computed in passing is cheap to compute again, so a drag must not push out the results of long scans.
QUICK_BYTES = 24 << 20
_ENTRY_BYTES = 2048
_PLAIN = (int, float, str, bytes, type)

P = ParamSpec("P")
T = TypeVar("T")


class _Shelf:
    """Results with their sizes, the least recently used first."""

    def __init__(self, room: int) -> None:
        self.room, self.used = room, 0
        self.entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()

    def put(self, key: Hashable, value: object, size: int) -> None:
        if size > self.room or key in self.entries:
            return
        self.entries[key] = value, size
        self.used += size
        while self.used > self.room:
            _, (_, freed) = self.entries.popitem(last=False)
            self.used -= freed


_lock = threading.Lock()
_quick, _slow = _Shelf(QUICK_BYTES), _Shelf(MAX_BYTES - QUICK_BYTES)


def remembered(key: object, compute: Callable[[], T]) -> T:
    """The result for this key, computed if it is not at hand."""
    known = fingerprint(key)
    with _lock:
        for shelf in (_quick, _slow):
            if known in shelf.entries:
                shelf.entries.move_to_end(known)
                result: T = shelf.entries[known][0]
                return result
    with work.metered() as meter:
        result = work.deferring_once(known, compute)
    size = _ENTRY_BYTES + _size(result) + _size(known)
    with _lock:
        (_slow if meter.slow else _quick).put(known, result, size)
    return result


def cached(function: Callable[P, T]) -> Callable[P, T]:
    """`remembered`, for a pure function of its arguments."""

    @wraps(function)
    def recall(*arguments: P.args, **named: P.kwargs) -> T:
        return remembered((function, arguments, tuple(named.items())), lambda: function(*arguments, **named))

    return recall


def fingerprint(value: object) -> Hashable:
    """What stands for a value in a key. A class can give its own, as a `fingerprint` attribute."""
    if isinstance(value, _PLAIN):
        return value
    if isinstance(value, tuple):
        return tuple(map(fingerprint, value))
    if hasattr(value, "fingerprint"):
        return value.fingerprint
    parts = _parts(value)
    return value if parts is None else (type(value), *map(fingerprint, parts))


def bytes_used() -> int:
    return _quick.used + _slow.used


def clear() -> None:
    with _lock:
        for shelf in (_quick, _slow):
            shelf.entries.clear()
            shelf.used = 0


def _parts(value: object) -> list[object] | None:
    """The values of a dataclass's fields."""
    names = _field_names(type(value))  # type: ignore[arg-type]
    return None if names is None else [getattr(value, name) for name in names]


@cache
def _field_names(kind: type) -> list[str] | None:
    return [field.name for field in fields(kind)] if is_dataclass(kind) else None


def _size(value: object) -> int:
    if isinstance(value, _PLAIN):
        return len(value) if isinstance(value, bytes | str) else 0
    if isinstance(value, np.ndarray):
        # A view keeps all of its base alive, and a sliding window has far fewer numbers than it shows.
        base = value.base
        while getattr(base, "base", None) is not None:
            base = base.base  # type: ignore[union-attr]
        return int((base if isinstance(base, np.ndarray) else value).nbytes)
    if isinstance(value, tuple | list):
        return 32 * len(value) + sum(map(_size, value))
    return _size(list(value.values())) if isinstance(value, Mapping) else sum(map(_size, _parts(value) or ()))
