"""A scheme at a length, with where it came from."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from peviz.document.families import BiasFamily, Family, VectorFamily
from peviz.document.origin import Origin
from peviz.schemes import MAX_LENGTH, SCHEMES, Additive, Bias, Scheme, Sinusoidal, Vectors
from peviz.schemes.rounding import STAGES, rounded_rows
from peviz.schemes.rows import Computed, Rows
from peviz.schemes.scheme import LENGTH
from peviz.schemes.waves import Waves
from peviz.support.cache import fingerprint, remembered
from peviz.support.errors import InputError, NoMeaningError
from peviz.support.i18n import listed, mark, tr
from peviz.support.params import Declared, param, specs

# For a source that does not say how long its context is.
ASSUMED_LENGTH = 2048


@dataclass(frozen=True)
class Encoding(Declared):
    scheme: Scheme = field(default_factory=Sinusoidal)
    length: int = field(default=LENGTH.default, metadata={"spec": LENGTH})
    origin: Origin | None = None
    precision: str = param(
        "exact",
        mark("Precision"),
        mark("Simulate a narrower number type."),
        choices={"exact": mark("exact"), "float32": "float32", "float16": "float16", "bfloat16": "bfloat16"},
    )
    round: str = param(
        "positions",
        mark("Rounded"),
        mark("The stage of the computation that is held in that type."),
        choices=STAGES,
        when=("precision", "float32", "float16", "bfloat16"),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.scheme.check_length(self.length)
        if self.precision == "exact":
            return
        if not self.has_vectors:
            raise InputError(tr("Low precision is simulated for vectors, and this scheme has none."))
        if self.round != "values" and not isinstance(self.exact_rows, Waves):
            raise InputError(tr("Only the final values of this table can be rounded."))

    @property
    def family(self) -> Family:
        """Its table, scores and curves."""
        if isinstance(self.scheme, Bias):
            return BiasFamily(self.scheme, self.length)
        exact = self.exact_rows
        return VectorFamily(self.vectors, self.length, exact if self.precision == "exact" else self.rows, exact)

    @property
    def has_vectors(self) -> bool:
        return isinstance(self.scheme, Vectors)

    @property
    def rows(self) -> Rows:
        """The table as shown, simulated rounding included."""
        if self.precision == "exact":
            return self.exact_rows
        return self._kept("rounded", lambda: rounded_rows(self.exact_rows, self.precision, self.round))

    @property
    def exact_rows(self) -> Rows:
        return self._kept("exact", lambda: _exact_rows(self.vectors, self.length))

    @cached_property
    def fingerprint(self) -> Hashable:
        """Its numbers alone, wherever they came from."""
        return fingerprint((self.scheme, self.length, self.precision, self.round))

    @property
    def waves(self) -> Waves | None:
        """The frequencies behind the table, where it has any."""
        if not self.has_vectors:
            return None
        return next((rows for rows in (self.rows, self.exact_rows) if isinstance(rows, Waves)), None)

    @property
    def dim(self) -> int:
        return self.family.dim

    @property
    def nature(self) -> str:
        """What its numbers are. Only encodings of one nature can be compared."""
        return VectorFamily.nature if self.has_vectors else self.family.nature

    @property
    def is_table(self) -> bool:
        """Whether its vectors are stored numbers."""
        return isinstance(self.scheme, Additive) and self.scheme.stored is not None

    @property
    def has_config(self) -> bool:
        """Whether it is a RoPE that came from a model, and so may be written back into that model's config."""
        return self.origin is not None and self.scheme.unseen_pairs(1) is not None

    @property
    def edited(self) -> bool:
        """Whether a parameter no longer has the value that its source gave it."""
        facts = self.origin.facts if self.origin else ()
        return any(fact.name in specs(self.scheme) and fact.value != self.value(fact.name) for fact in facts)

    @property
    def vectors(self) -> Vectors:
        if not isinstance(self.scheme, Vectors):
            raise NoMeaningError(tr("This scheme adds a bias to attention scores, so positions have no vectors."))
        return self.scheme

    @property
    def name(self) -> str:
        """The model's name, or the scheme's."""
        return self.origin.short_title if self.origin else tr(self.scheme.label)

    @property
    def summary(self) -> str:
        """What it is, in one line."""
        return self.described(self.telling_parameters)

    @property
    def telling_parameters(self) -> list[str]:
        """Those that a reader needs beside the name: a scheme's main ones, and whatever was changed."""
        facts = {fact.name: fact.value for fact in self.origin.facts} if self.origin else {}
        names = []
        for name, spec in (specs(self) | specs(self.scheme)).items():
            is_main = spec.basic and name != "scaling" and not self.origin
            if is_main or self.value(name) != facts.get(name, spec.default):
                names.append(name)
        return names

    def described(self, names: Sequence[str], named: bool = True) -> str:
        """Its name and the values of these parameters, as far as it has them."""
        parts = [self.name] if named else []
        parts += [LENGTH.phrase(self.length)] if "length" in names else []
        parts += self.scheme.distinction([name for name in names if name in specs(self.scheme)])
        if self.precision != "exact" and {"precision", "round"} & set(names):
            parts.append(tr("{stage} in {type}", stage=specs(self)["round"].format(self.round), type=self.precision))
        return listed(parts)

    def has(self, name: str, scheme: str | None = None) -> bool:
        """Whether that is one of its parameters, or would be as the scheme named."""
        return name == "scheme" or name in specs(self) or name in specs(SCHEMES.get(scheme or "", type(self.scheme)))

    def value(self, name: str) -> Any:
        if name == "scheme":
            return self.scheme.name
        return getattr(self if name in specs(self) else self.scheme, name, None)

    def edit(self, **changes: Any) -> "Encoding":
        """Change the scheme (by name), any of its parameters, the length or the precision."""
        stated = set(changes)
        encoding = self._as_scheme(changes.pop("scheme", self.scheme.name))
        own = {name: changes.pop(name) for name in specs(self) if name in changes}
        for name in changes.keys() - specs(encoding.scheme).keys():
            message = tr("{scheme} has no parameter “{name}”.", scheme=tr(encoding.scheme.label), name=name)
            raise InputError(message)
        scheme = encoding.scheme.edited(changes, LENGTH.check(own.get("length", encoding.length)))
        # A table that was shown whole stays whole when its size changes.
        whole = encoding.length == encoding.scheme.max_length < MAX_LENGTH
        own.setdefault("length", scheme.max_length if whole else min(encoding.length, scheme.max_length))
        if "precision" in own and isinstance(scheme, Vectors) and not isinstance(scheme.rows(1), Waves):
            own.setdefault("round", "values")
        return replace(encoding, scheme=scheme, origin=encoding.origin and encoding.origin.settling(stated), **own)

    def stretched_to(self, length: int) -> "Encoding":
        """At another length. A factor that was set from the old length follows it, unless the source gave it."""
        longer, scaling = self.edit(length=length), self.value("scaling")
        facts = {fact.name: fact.value for fact in self.origin.facts} if self.origin else {}
        if scaling in (None, "none", facts.get("scaling")):
            return longer

        def derived(encoding: Encoding) -> float:
            factor: float = encoding.edit(scaling="none").edit(scaling=scaling).value("factor")
            return factor

        return longer.edit(factor=derived(longer)) if self.value("factor") == derived(self) else longer

    def _kept(self, name: str, make: Callable[[], Rows]) -> Rows:
        """Rows over a stored table hold it, so they must stay out of the cache. They are cheap to make."""
        return make() if self.scheme.stored else remembered((name, self), make)

    def _as_scheme(self, name: str) -> "Encoding":
        if name == self.scheme.name:
            return self
        kind = SCHEMES.get(name)
        if kind is None:
            raise InputError(tr("Unknown scheme “{name}”. Choose from: {names}.", name=name, names=", ".join(SCHEMES)))
        if kind.needs_file:
            raise InputError(tr("{scheme}: open a file or a model that holds one.", scheme=tr(kind.label)))
        # Dim and base carry over, dim rounded up to what the new scheme needs.
        carried = {key: self.value(key) for key in ("dim", "base") if key in specs(kind) and self.value(key)}
        if "dim" in carried:
            carried["dim"] += -carried["dim"] % specs(kind)["dim"].step
        scheme = kind(**carried)
        return Encoding(scheme, self.length if scheme.max_length == MAX_LENGTH else scheme.max_length)


def _exact_rows(scheme: Vectors, length: int) -> Rows:
    rows = scheme.rows(length)
    if isinstance(rows, Computed):
        rows.fingerprint = fingerprint((scheme, length))
    # Few waves depend on the length. The earlier, equal object has already worked out its columns.
    return remembered(("waves", rows), lambda: rows) if isinstance(rows, Waves) else rows
