"""What an encoding shows: its table, its scores and its curves. Each family of schemes answers for itself."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from peviz.schemes import Bias, Vectors
from peviz.schemes.rows import Rows
from peviz.schemes.run_sums import run_means
from peviz.schemes.similarity import Matrix, Profile, compare_vectors, nearly_stationary, stationary
from peviz.schemes.waves import Waves
from peviz.support.bins import Array, Bins, fold
from peviz.support.cache import remembered
from peviz.support.i18n import mark, sentences, tr
from peviz.support.lazy import Cells, Series
from peviz.support.numerals import fixed, rounded

METRICS = {"cosine": mark("cosine similarity"), "dot": mark("dot product"), "distance": mark("Euclidean distance")}


@dataclass(frozen=True)
class Scoring:
    """How two positions get one number. Vectors go by the metric, and a bias by the head."""

    metric: str = "cosine"
    head: int = 0


@dataclass(frozen=True)
class Wording:
    """What the axes of a family's pictures count."""

    rows: str
    columns: str
    # The first of two positions that are scored, and the way from it to the second.
    queries: str
    offsets: str


def plain_attention(queries: Array, keys: Array) -> Array:
    return queries @ keys.T / np.sqrt(queries.shape[1])


class Family(ABC):
    # Only encodings of one nature can share an axis: "vectors", "bias" or "buckets".
    nature: str
    length: int
    dim: int
    # What the table's values are, where they need a name.
    value_label = ""

    @property
    def limit(self) -> float | None:
        """The largest magnitude worth a colour of its own. None fits the colours to what is visible."""
        return None

    @property
    @abstractmethod
    def wording(self) -> Wording: ...

    @abstractmethod
    def table(self, query: int) -> Cells:
        """A row for each position. A bias gives what this query adds for each key."""

    @abstractmethod
    def table_text(self, query: int) -> str:
        """What that table shows, in a sentence."""

    @abstractmethod
    def cell_text(self, query: int, position: int, column: int) -> str:
        """One cell of that table, with the formula behind it."""

    @abstractmethod
    def cell_formula(self, query: int, position: int, column: int) -> tuple[str, ...]:
        """The same as a line of a typeset formula."""

    @abstractmethod
    def attention(self, queries: Array, keys: Array, head: int) -> Array:
        """The scores of a sentence's words, with the positions in them as far as they act there."""

    @abstractmethod
    def matrix(self, scoring: Scoring) -> Cells:
        """Every position against every other."""

    @abstractmethod
    def profile(self, position: int, scoring: Scoring) -> Series:
        """One position against every other."""

    @abstractmethod
    def score_label(self, scoring: Scoring) -> str: ...

    @abstractmethod
    def compare(self, a: int, b: int) -> dict[str, Any]:
        """Two positions, as a report gives them."""

    @abstractmethod
    def first_selection(self) -> tuple[int, int]: ...

    @property
    def first_offset(self) -> int | None:
        """Where the curve against the offset starts. None where scores depend on more than the offset."""
        return None

    def by_offset(self, first: int, scoring: Scoring) -> Series:
        """The scores from offset `first` on, where `first_offset` says that the offset decides them."""
        return self.profile(-first, scoring)

    def added(self, count: int) -> Array | None:
        """What is added to the first words of a sentence, where anything is."""
        return None

    def score(self, a: int, b: int, scoring: Scoring) -> float:
        return float(self.profile(a, scoring).at(np.array([b]))[0])


class VectorFamily(Family):
    """Each position has a vector, which is added to the word's or turns it."""

    nature = "vectors"

    def __init__(self, scheme: Vectors, length: int, rows: Rows, exact_rows: Rows) -> None:
        self._scheme, self._rows, self._exact_rows = scheme, rows, exact_rows
        self.length, self.dim = length, rows.dim

    @property
    def limit(self) -> float:
        return self._rows.limit

    @property
    def wording(self) -> Wording:
        return Wording(tr("position"), tr("dimension index"), tr("position"), tr("offset"))

    @property
    def first_offset(self) -> int | None:
        return 0 if stationary(self._rows) else None

    def table(self, query: int) -> Cells:
        rows, stored = self._rows, self._scheme.stored
        cells = Cells((self.length, self.dim), rows.at, rows, block=rows.block, group=2, cost=rows.cost)
        if isinstance(rows, Waves):
            return replace(cells, means=rows.means)
        if stored and not stored.columns_related:
            # The mean of unrelated columns is near zero, which would wash the picture out.
            cells = replace(cells, reduce="typical", group=1)
        return replace(cells, means=self._stored_means) if rows.count else cells

    def table_text(self, query: int) -> str:
        return self._scheme.table_text()

    def cell_text(self, query: int, position: int, column: int) -> str:
        waves = self._exact_rows
        place = tr("position {position:,}, dimension {column}", position=position, column=column)
        if isinstance(waves, Waves) and waves.weights[column]:
            function = "cos" if waves.weights[column].real else "sin"
            place += tr(" (pair {pair}, {function})", pair=waves.pair_of[column], function=function)
        cell = np.array([position]), np.array([column])
        terms = [self._scheme.explain(self.length, position, column), fixed(self._exact_rows.at(*cell)[0, 0], 6)]
        text = f"{place}:  {' = '.join(filter(None, terms))}"
        return text if self._rows is self._exact_rows else f"{text}  →  {fixed(self._rows.at(*cell)[0, 0], 6)}"

    def cell_formula(self, query: int, position: int, column: int) -> tuple[str, ...]:
        *parts, last = self._scheme.cell_formula(self.length, position, column)
        value = self._exact_rows.at(np.array([position]), np.array([column]))[0, 0]
        return *parts, f"{last} = {fixed(value, 3)}"

    def added(self, count: int) -> Array | None:
        return self._scheme.added(self._rows.block(0, count))

    def attention(self, queries: Array, keys: Array, head: int) -> Array:
        turns = self._rows.block(0, len(queries))
        return plain_attention(self._scheme.turn(queries, turns), self._scheme.turn(keys, turns))

    def matrix(self, scoring: Scoring) -> Cells:
        matrix = Matrix(self._rows, scoring.metric)
        return Cells(
            (self.length, self.length),
            matrix.cells,
            key=matrix,
            means=matrix.means if matrix.has_means(self.length) else None,
            rough_means=matrix.wave_means if nearly_stationary(self._rows) else None,
            reduce="rms" if scoring.metric == "distance" else "mean",
            matrix=True,
            cost=10 + self.dim * (0.2 if self._rows.count else 0.5),
        )

    def profile(self, position: int, scoring: Scoring) -> Series:
        profile = Profile(self._rows, position, scoring.metric)
        series = Series(
            self.length, profile.at, profile, cost=self.dim * (self._rows.cost + 2 if self._rows.count else 30)
        )
        return replace(series, scan=profile.scan, means=profile.means) if profile.waves else series

    def score_label(self, scoring: Scoring) -> str:
        return tr(METRICS[scoring.metric])

    def compare(self, a: int, b: int) -> dict[str, Any]:
        found = remembered((self._rows, a, b), lambda: compare_vectors(self._rows, a, b))
        return {"a": a, "b": b, "offset": b - a, **found}

    def first_selection(self) -> tuple[int, int]:
        return self._scheme.first_selection(self.length)

    def _stored_means(self, rows: Bins, columns: Bins) -> Array:
        means = self._rows.block(rows.start, rows.stop) if rows.step == 1 else run_means(self._rows, rows)
        means = means[:, columns.start : columns.stop]
        return means if columns.step == 1 else fold(np.add, means, columns.step, axis=1) / columns.sizes


class BiasFamily(Family):
    """A number for each head is added to the attention score. The first of two positions is the query."""

    def __init__(self, scheme: Bias, length: int) -> None:
        self._scheme, self.length, self.dim, self.value_label = scheme, length, scheme.columns, scheme.value_label
        self.nature = "bias" if scheme.is_bias else "buckets"

    @property
    def wording(self) -> Wording:
        columns = tr("head") if self._scheme.is_bias else ""
        return Wording(tr("key position"), columns, tr("query position"), tr("offset (key − query)"))

    @property
    def first_offset(self) -> int:
        return 1 - self.length

    def table(self, query: int) -> Cells:
        scheme = self._scheme

        def cells(keys: Array, heads: Array) -> Array:
            return scheme.visible(keys - query)[:, heads]

        def means(keys: Bins, heads: Bins) -> Array:
            offsets = keys.starts - query
            values = scheme.run_means(offsets, offsets + keys.sizes)[:, heads.start : heads.stop]
            return fold(np.add, values, heads.step, axis=1) / heads.sizes

        return Cells((self.length, self.dim), cells, (scheme, query), means if self._closed_form else None, cost=12)

    def table_text(self, query: int) -> str:
        scheme = self._scheme
        if not scheme.is_bias:
            return tr("The bucket of each key, for the query at {query:,}. Far keys share one.", query=query)
        text = tr("What each head adds to a key's score, for the query at {query:,}.", query=query)
        return sentences(text, tr("Keys after it are masked.") if scheme.causal else "")

    def cell_text(self, query: int, position: int, column: int) -> str:
        value, scheme = self.score(query, position, Scoring(head=column)), self._scheme
        place = tr("query {query:,}, key {key:,}", query=query, key=position)
        if np.isnan(value):
            return f"{place}:  {tr('masked')}"
        if not scheme.is_bias:
            return f"{place}:  {scheme.value_label} = {int(value)}"
        return f"{place}{tr(', head {head}', head=column)}:  {scheme.value_label} = {fixed(value, 6)}"

    def cell_formula(self, query: int, position: int, column: int) -> tuple[str, ...]:
        value = self.score(query, position, Scoring(head=column))
        head = f", <i>h</i> = {column}" if self._scheme.is_bias else ""
        return (f"({query}, {position}{head}) ↦ {'−∞' if np.isnan(value) else rounded(value)}",)

    def attention(self, queries: Array, keys: Array, head: int) -> Array:
        count, head = len(queries), self._head(Scoring(head=head))
        offsets = np.arange(count) - np.arange(count)[:, None]
        # The mask is not part of the bias. Without it, a causal bias is mirrored for the keys ahead.
        seen = -np.abs(offsets) if self._scheme.causal else offsets
        bias = self._scheme.values(seen.ravel(), slice(head, head + 1))
        return plain_attention(queries, keys) + bias.reshape(count, count)

    def matrix(self, scoring: Scoring) -> Cells:
        scheme, head = self._scheme, self._head(scoring)

        def cells(queries: Array, keys: Array) -> Array:
            offsets = keys - queries[:, None]
            return scheme.visible(offsets.ravel(), slice(head, head + 1)).reshape(offsets.shape)

        def means(queries: Bins, keys: Bins) -> Array:
            return scheme.block_means(queries, keys, head)

        shape, key = (self.length, self.length), (scheme, head, "matrix")
        return Cells(shape, cells, key, means if self._closed_form else None, matrix=True, cost=60)

    def profile(self, position: int, scoring: Scoring) -> Series:
        return replace(self.by_offset(-position, scoring), count=self.length)

    def by_offset(self, first: int, scoring: Scoring) -> Series:
        scheme, head = self._scheme, self._head(scoring)
        last = 0 if scheme.causal else self.length - 1

        def at(cells: Array) -> Array:
            return scheme.visible(cells + first, slice(head, head + 1))[:, 0]

        return Series(last - first + 1, at, (scheme, head, first), cost=40)

    def score_label(self, scoring: Scoring) -> str:
        return tr("bias of head {head}", head=self._head(scoring)) if self._scheme.is_bias else self._scheme.value_label

    def compare(self, a: int, b: int) -> dict[str, Any]:
        scheme, offset = self._scheme, b - a
        # Adding zero turns −0.0 into 0.0.
        bias = (scheme.values(np.array([offset]))[0] + 0.0).tolist() if scheme.is_bias else None
        masked = scheme.causal and offset > 0
        return {"a": a, "b": b, "offset": offset, "bias": bias, "masked": masked, **scheme.pair_facts(offset)}

    def first_selection(self) -> tuple[int, int]:
        """The query stands where it sees the most."""
        query = self.length - 1 if self._scheme.causal else (self.length - 1) // 2
        return query, max(query - 4, 0)

    @property
    def _closed_form(self) -> bool:
        return self._scheme.near_reach is not None

    def _head(self, scoring: Scoring) -> int:
        """The chosen head, or the last of an encoding that has fewer."""
        return min(scoring.head, self.dim - 1)
