"""The cheapest recipe that gives the observed numbers, starting from a model.

Candidates are estimated from the numbers, tried on a sample of rows, and believed only after every cell was looked at.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from peviz.analysis.fitting.laws import UNNAMED, computed_narrow, digits, likely_laws, round_numbers
from peviz.analysis.fitting.measure import Measured, wrapped
from peviz.analysis.fitting.observed import Observed
from peviz.analysis.fitting.overlay import scan
from peviz.analysis.fitting.recipe import EXACT, SINGLE, Form, Law, Recipe, Rounding
from peviz.schemes import Rope
from peviz.schemes.rope import yarn_gain
from peviz.support import work
from peviz.support.bins import Array
from peviz.support.cache import cached

MAX_START = 1 << 17
# A candidate that passes the sample and still fails adds rows to it. This bounds the passes over the whole table.
_MAX_SCANS = 6
# Measured frequencies that leave an angle open by more than this, in radians, would explain almost anything.
_MAX_DOUBT = 0.1
_WHOLE = ("positions", "frequencies", "angles")
# The stages that code is known to hold in a narrow type, the likeliest first.
_STAGE_SETS = (
    ("frequencies",),
    ("positions",),
    ("values",),
    ("sines",),
    ("frequencies", "values"),
    _WHOLE,
    ("angles",),
    ("positions", "frequencies"),
    (*_WHOLE, "values"),
    (*_WHOLE, "sines"),
    ("positions", "values"),
)


@dataclass(frozen=True)
class Explanation:
    recipe: Recipe
    # Whether it gives every cell. If not, it is the one that came closest.
    whole: bool


@cached
def plain_reading(model: Recipe, observed: Observed) -> Recipe | None:
    """The model as it is, in the form that suits the numbers best; None if their shape rules it out."""

    closest, least = None, math.inf
    for recipe in (replace(model, form=form) for form in observed.readings(model)):
        overlay = observed.overlay(recipe)
        # A scan always follows, so a frame that cannot afford one need not start on this.
        work.spend(overlay.scan_cost)
        expected, found, allowed = overlay.read(observed.sample)
        gaps = np.abs(found - expected)
        if np.all(gaps <= allowed):
            return recipe
        # The first rows tell the layout, even where the frequencies are wrong.
        distance = float(np.fmin(gaps[:4], 0.5 * model.gain).sum())
        if distance < least:
            closest, least = recipe, distance
    return closest


@cached
def explain(model: Recipe, observed: Observed, formulas_only: bool = False) -> Explanation | None:
    """None if no sines and cosines of this model's kind are laid out like these numbers."""
    plain = plain_reading(model, observed)
    if plain and passes(plain, observed):
        return Explanation(plain, True)
    work.spend(1e8)
    trials = _Trials(model, observed, plain)
    for form in sorted(observed.forms(model), key=lambda form: form.cost):
        if form.cost >= trials.cost:
            break
        for measured in observed.measure(form, model.step(observed.storage.precision)):
            candidates = _candidates(model, observed, form, measured, formulas_only)
            for cost, recipe in sorted(candidates, key=lambda candidate: candidate[0]):
                work.progress(0)
                if cost < trials.cost:
                    trials.attempt(cost, recipe)
    return trials.result()


def passes(recipe: Recipe, observed: Observed) -> bool:
    overlay = observed.overlay(recipe)
    return not overlay.misses(observed.sample) and not scan(overlay).differing


class _Trials:
    """The cheapest recipe so far that gives every cell, and those that come close."""

    def __init__(self, model: Recipe, observed: Observed, plain: Recipe | None) -> None:
        self._model = model.law.scheme
        self._observed, self._rows, self._scans = observed, observed.sample, 0
        self._whole: Recipe | None = None
        self._partial: list[tuple[float, int, Recipe]] = []
        self._glances: list[tuple[float, int]] = []
        self.cost = math.inf
        # Wider arithmetic explains nothing unless most of the table needs it.
        self._widespread = not plain or observed.overlay(plain).misses(self._rows) > len(self._rows) / 2

    def attempt(self, cost: float, recipe: Recipe) -> None:
        if recipe.rounding == SINGLE and not self._widespread:
            return
        overlay = self._observed.overlay(recipe)
        # Most candidates miss on a few rows about as often as a cheaper one did, which ends their trial early.
        glance = overlay.misses(self._observed.sample[::-12])
        if glance and any(price <= cost and 2 * glance > other for price, other in self._glances):
            return
        if glance:
            self._glances.append((cost, glance))
        misses = overlay.misses(self._rows)
        if not misses and self._scans < _MAX_SCANS:
            self._scans += 1
            gaps = scan(overlay)
            if not gaps.differing:
                if not self._only_widens(recipe):
                    self._whole, self.cost = recipe, cost
                return
            self._rows = np.union1d(self._rows, gaps.rows)
            misses = overlay.misses(self._rows)
        if cost < UNNAMED and self._is_round(recipe.law) and not self._only_widens(recipe):
            self._partial.append((cost, misses, recipe))

    def _is_round(self, law: Law) -> bool:
        """Values of many digits come close by being fitted, so they are believed only if they give every cell."""
        values = ((getattr(law.scheme, name, 1), getattr(self._model, name, 1)) for name in ("base", "factor"))
        return not np.any(law.doubt) and all(found == own or digits(found) <= 3 for found, own in values)

    def _only_widens(self, recipe: Recipe) -> bool:
        """In a float64 table, a narrow type also brings float32's allowance, which may be all that helps."""
        if self._observed.storage.precision != "float64" or not recipe.rounding.stages:
            return False
        narrow, single = (self._observed.overlay(each) for each in (recipe, replace(recipe, rounding=SINGLE)))
        return single.misses(self._rows) <= narrow.misses(self._rows)

    def result(self) -> Explanation | None:
        if self._whole:
            return Explanation(self._whole, True)
        best, fewest = None, math.inf
        for _, misses, recipe in sorted(self._partial, key=lambda trial: trial[0]):
            # A dearer recipe must earn its cost.
            if misses + 8 < fewest / 2:
                best, fewest = recipe, misses
        return Explanation(best, False) if best else None


def _candidates(
    model: Recipe, observed: Observed, form: Form, measured: Measured, formulas_only: bool
) -> Iterator[tuple[float, Recipe]]:
    gain, gain_doubt = _gain(model, measured)
    if not gain > 0 or (formulas_only and measured.direction < 0):
        return
    blank = observed.blank_rows(form)
    direction = model.direction if measured.phases is None else measured.direction
    outline = Recipe(model.law, form, gain, gain_doubt, model.start, direction, model.rounding, blank)
    fixed = form.cost + (gain != model.gain) + (direction != model.direction)
    starts = _Starts(measured, model.start)
    for price, law in likely_laws(model.law, form.scheme, measured, model.step(observed.storage.precision)):
        vague = price > 0 and np.max(law.doubt) * observed.length > _MAX_DOUBT
        if vague or (formulas_only and law.measured):
            continue
        for start in starts.of(law):
            cost, recipe = fixed + price + (start != model.start), replace(outline, law=law, start=start)
            yield cost, recipe
            if not formulas_only and not law.measured and _is_near(law, measured):
                yield from ((cost + extra, other) for extra, other in _roundings(recipe, observed, measured))


def _gain(model: Recipe, measured: Measured) -> tuple[float, float]:
    """The gain and its doubt."""
    low, high = measured.gains
    if low - model.gain_doubt <= model.gain <= high + model.gain_doubt:
        return model.gain, model.gain_doubt
    scheme = model.law.scheme
    known = [1.0, model.gain**2, *([yarn_gain(scheme.factor)] if isinstance(scheme, Rope) else [])]
    exact = next((gain for gain in known if low <= gain <= high), None)
    return (exact, 0.0) if exact else (round_numbers(low, high)[0], measured.gain_doubt)


def _is_near(law: Law, measured: Measured) -> bool:
    """Whether a narrow type could account for what is left between them."""
    gaps = np.abs(law.frequencies - measured.frequencies)
    return bool(
        np.isfinite(measured.errors).any() and np.mean(gaps <= 0.05 * law.frequencies + 4 * measured.errors) > 0.8
    )


def _roundings(recipe: Recipe, observed: Observed, measured: Measured) -> Iterator[tuple[float, Recipe]]:
    if recipe.rounding != EXACT:
        yield 1.0, replace(recipe, rounding=EXACT)
    if observed.storage.precision == "float64":
        yield 1.05, replace(recipe, rounding=SINGLE)
    for precision in ("bfloat16", "float16"):
        computed = computed_narrow(recipe.law, measured, precision)
        for rank, stages in enumerate(_STAGE_SETS):
            if set(stages) <= set(observed.stages) and ("sines" not in stages or recipe.gain != 1):
                cost, rounding = 1.1 + 0.005 * rank, Rounding(precision, stages)
                yield cost, replace(recipe, rounding=rounding)
                if computed and "frequencies" in stages:
                    yield cost + 1.5, replace(recipe, law=computed, rounding=rounding)


class _Starts:
    """The whole numbers that could have been added to every position."""

    def __init__(self, measured: Measured, usual: int) -> None:
        self._usual, self._origin = usual, measured.origin
        errors = np.broadcast_to(measured.phase_errors, measured.frequencies.shape)
        self._known = np.flatnonzero(errors < 0.3) if measured.phases is not None else np.zeros(0, np.int64)
        self._phases = np.zeros(0) if measured.phases is None else measured.phases[self._known]
        self._errors = errors[self._known]
        self._by_rate: dict[float, Array] = {}

    def of(self, law: Law) -> list[int]:
        if not len(self._known):
            return [self._usual]
        rates = law.frequencies[self._known]
        usual = self._misses(rates, np.array([self._usual]))[0]
        if np.mean(usual <= 4 * self._errors + 1e-6 * rates * abs(self._origin + self._usual)) > 0.9:
            return [self._usual]
        starts = self._matching(float(rates[0]))
        misfits = self._misses(rates, starts).mean(axis=1)
        best = int(starts[np.argmax(misfits <= 1.5 * misfits.min() + self._errors.mean())])
        # Frequencies in a narrow type put the phases off a little at a far first position.
        likely = {self._usual: usual.mean(), best: misfits.min()}
        return [start for start, misfit in likely.items() if misfit < 0.3]

    def _misses(self, rates: Array, starts: Array) -> Array:
        return np.abs(wrapped(np.outer(starts + self._origin, rates) - self._phases))

    def _matching(self, rate: float) -> Array:
        """Small starts, and those that suit the fastest pair best. Many do: 710 radians is nearly 113 turns."""
        if rate not in self._by_rate:
            starts = np.arange(-MAX_START, MAX_START)
            misses = np.abs(wrapped((starts + self._origin) * rate - self._phases[0]))
            chosen = np.union1d(starts[np.argpartition(misses, 512)[:512]], np.arange(-32, 33))
            self._by_rate[rate] = chosen[np.argsort(np.abs(chosen - 0.25))]
        return self._by_rate[rate]
