"""From an array to an encoding: a table of positions, a cos/sin cache, or a vector of inverse frequencies."""

import math
from dataclasses import replace

import numpy as np

from peviz.document.encoding import ASSUMED_LENGTH, Encoding
from peviz.document.origin import Fact, Origin
from peviz.schemes import Learned, RopeCache, RopeDump, Stored
from peviz.schemes.stored import check_numbers, check_shape, held_type
from peviz.support.bins import Array
from peviz.support.errors import InputError
from peviz.support.i18n import tr


def table_shape(shape: tuple[int, ...]) -> tuple[int, ...]:
    """Without batch axes, as in (1, N, D) or (N, 1, D). A vector is one row."""
    sizes = list(shape)
    while len(sizes) > 2 and 1 in sizes:
        sizes.remove(1)
    return (1, *sizes) if len(sizes) == 1 else tuple(sizes)


def holds_turns(shape: tuple[int, ...]) -> bool:
    """Whether this is (N, D/2, 2) apart from batch axes: a cosine and a sine for each pair."""
    sizes = table_shape(shape)
    return len(sizes) == 3 and sizes[-1] == 2


def stored_shape(shape: tuple[int, ...], is_complex: bool = False) -> tuple[int, ...]:
    """The shape in which `array_encoding` would keep an array. It takes only those for which this has two axes."""
    sizes = table_shape(shape)
    if holds_turns(shape) and not is_complex:
        return sizes[0], 2 * sizes[1]
    # A complex cache may be repeated along its batch axes.
    return (math.prod(sizes[:-1]), 2 * sizes[-1]) if is_complex and sizes else sizes


def check_array_shape(shape: tuple[int, ...], is_complex: bool = False) -> None:
    """Refuse an array that `array_encoding` would refuse. Readers call this before they read any numbers."""
    check_shape(stored_shape(shape, is_complex))


def as_stored(array: Array) -> Stored:
    shape = table_shape(array.shape)
    check_shape(shape)
    # Stored refuses what overflows or is NaN, so NumPy need not warn of it first.
    with np.errstate(all="ignore"):
        return Stored(array.reshape(shape))


def array_encoding(array: Array, origin: Origin) -> Encoding:
    """`array` has the shape and the type that it was saved with."""
    if array.dtype.kind == "c":
        return cache_encoding(array.real, array.imag, origin)
    if holds_turns(array.shape):
        turns = array.reshape(table_shape(array.shape))
        return cache_encoding(turns[..., 0], turns[..., 1], origin)
    stored = as_stored(array)
    if array.ndim == 1 or _plainly_frequencies(stored.values):
        scheme = RopeDump(as_stored(array.ravel()))
        facts = (
            Fact("scheme", scheme.name, "derived", shape_text(array.shape)),
            Fact("pairing", scheme.pairing, "assumed"),
            Fact("length", ASSUMED_LENGTH, "assumed"),
        )
        return Encoding(scheme, ASSUMED_LENGTH, replace(origin, facts=facts))
    return table_encoding(stored, (Fact("reserved_rows", 0, "assumed"),), origin)


def cache_encoding(cos: Array, sin: Array, origin: Origin) -> Encoding:
    if cos.shape != sin.shape:
        raise unlike_shapes({"cos": cos, "sin": sin})
    scheme = RopeCache(side_by_side([_without_copies(cos), _without_copies(sin)]))
    facts = (
        Fact("scheme", scheme.name, "derived", "cos, sin"),
        Fact("pairing", scheme.pairing, "assumed"),
        Fact("length", scheme.max_length, "read", shape_text(cos.shape)),
    )
    return Encoding(scheme, scheme.max_length, replace(origin, facts=facts))


def side_by_side(tables: list[Array], labels: Array | None = None) -> Stored:
    """Tables with as many rows as each other, as one. `labels` is a first column, of whole numbers."""
    for table in tables:
        check_numbers(table)
    names = {table.dtype.name for table in tables}
    dtype = names.pop() if len(names) == 1 else np.result_type(*map(held_type, names)).name
    first, *rest = tables if labels is None else [labels[:, None], *tables]
    with np.errstate(all="ignore"):
        return Stored(first, dtype, beside=rest)


def unlike_shapes(arrays: dict[str, Array]) -> InputError:
    shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
    return InputError(tr("These must have the same shape: {shapes}.", shapes=shapes))


def table_encoding(stored: Stored, layout: tuple[Fact, ...], origin: Origin) -> Encoding:
    """The whole table. `layout` gives its reserved rows and grid width."""
    scheme = Learned(stored, **{fact.name: fact.value for fact in layout})
    source = shape_text(stored.values.shape)
    if scheme.reserved_rows:
        length = Fact("length", scheme.max_length, "derived", f"{len(stored.values)} − {scheme.reserved_rows}")
    else:
        length = Fact("length", scheme.max_length, "read", source)
    return Encoding(scheme, scheme.max_length, replace(origin, facts=(*origin.facts, *layout, length)))


def shape_text(shape: tuple[int, ...]) -> str:
    return f"shape = {shape}"


def _without_copies(array: Array) -> Array:
    """Positions by columns. Any other axis must only repeat them, as batch and head axes do."""
    check_numbers(array)
    check_shape(table_shape(array.shape)[-2:])
    array = array.reshape(table_shape(array.shape))
    while array.ndim > 2:
        stacks = (np.moveaxis(array, axis, 0) for axis in range(array.ndim - 1))
        copies = next((stack for stack in stacks if len(stack) and np.all(stack == stack[:1])), None)
        if copies is None:
            message = tr(
                "This cache has shape {shape}, and its batch entries differ. Pass one of them.", shape=array.shape
            )
            raise InputError(message)
        array = copies[0]
    return array


def _plainly_frequencies(table: Array) -> bool:
    """One row or column that falls from at most 1 towards 0."""
    if min(table.shape) > 1 or table.size < 2:
        return False
    values = table.ravel()
    return bool(1 >= values[0] > values[1] > 0 and values[-1] >= 0 and np.all(np.diff(values) <= 0))
