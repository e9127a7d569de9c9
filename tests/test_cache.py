import gc
import importlib
import weakref

import numpy as np
import pytest

import peviz
from peviz.support import cache, work
from peviz.views import plot


def test_equal_values_share_a_result():
    calls = []

    @cache.cached
    def measured(encoding):
        calls.append(encoding.dim)

    table = np.arange(12.0).reshape(4, 3)
    for values in (table, table.copy(), table + 1):
        measured(peviz.load(values).encoding)
    assert len(calls) == 2


def test_the_cache_is_bounded_in_bytes():
    def slow():
        work.spend(1e9)
        return np.empty(10 << 20, np.uint8)

    for number in range(40):
        cache.remembered(number, slow)
    assert 200 << 20 < cache.bytes_used() <= 256 << 20


def test_quick_results_do_not_push_out_a_slow_one():
    cache.remembered("scan", lambda: work.spend(1e9) or "found")
    for number in range(400):
        cache.remembered(number, lambda: np.empty(1 << 20, np.uint8))
    assert cache.remembered("scan", lambda: "computed again") == "found"


@pytest.mark.parametrize("view", ["heatmap", "similarity", "components", "properties", "source", "overview"])
def test_a_table_that_nobody_holds_is_released(view, tmp_path):
    state = peviz.load(np.random.default_rng(0).normal(size=(300, 40)), precision="float16")
    values = weakref.ref(state.scheme.stored.values)
    peviz.report(state)
    peviz.save(state, tmp_path / "figure.png", view=view, dpi=60)
    del state
    gc.collect()
    assert values() is None


def test_a_frame_finds_out_only_once_that_a_result_is_too_slow():
    tries = []

    def ask():
        return cache.remembered("slow", lambda: tries.append(1) or work.spend(1e9) or "found")

    with work.running(work.Job(quick=True)):
        assert [work.if_quick(ask), work.if_quick(ask), len(tries)] == [None, None, 1]
    assert ask() == "found"


def test_the_panels_of_a_figure_share_one_diff(monkeypatch):
    package, calls = importlib.import_module("peviz.analysis.diff"), []
    diff = package.diff
    monkeypatch.setattr(package, "diff", lambda *sides: calls.append(sides) or diff(*sides))
    same, other = (peviz.load("classic", reference="classic", view="diff", base=base) for base in (1e4, 100))
    headlines = [plot(state, 1.6).headline for state in (same, other)]
    assert (len(calls), ["same" in headline for headline in headlines]) == (2, [True, False])
