"""The fast analyses against brute force."""

from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import runs_within, sinusoids

import peviz
from peviz.analysis.closest import closest_pair
from peviz.analysis.wavelengths import scaling_groups
from peviz.document.families import Scoring
from peviz.drawing.figure import Colours
from peviz.drawing.reduce import grain_of, reduce_cells, reduce_series
from peviz.drawing.spans import colour_limits
from peviz.schemes import run_sums
from peviz.schemes.similarity import Matrix, Profile
from peviz.schemes.waves import wave_sum
from peviz.support import work
from peviz.support.bins import Bins, fold
from peviz.support.lazy import Cells, Series

METRICS = st.sampled_from(["cosine", "dot", "distance"])


def brute_matrix(table, metric):
    norms = np.linalg.norm(table, axis=1)
    if metric == "distance":
        return np.linalg.norm(table[:, None] - table, axis=2)
    return table @ table.T / (np.outer(norms, norms) if metric == "cosine" else 1)


@settings(max_examples=200)
@given(sinusoids(st.integers(1, 7) | st.integers(8, 80)), st.integers(2, 800), st.booleans())
def test_the_closest_pair(scheme, length, stored):
    table = scheme.table(length)
    gaps = np.min([np.linalg.norm(table[offset:] - table[:-offset], axis=1).min() for offset in range(1, length)])
    pair = closest_pair((peviz.Learned(table) if stored else scheme).rows(length), length)
    assert 0 <= pair.a < pair.b < pair.searched == length
    assert pair.distance == pytest.approx(gaps, rel=1e-7, abs=1e-11)


def test_the_closest_pair_of_millions_is_a_convergent_of_two_pi():
    pair = closest_pair(peviz.Sinusoidal(2).rows(1), 2_000_000)
    assert pair.b - pair.a == 1_980_127


@given(sinusoids(st.integers(2, 24)), METRICS, st.integers(0, 199), runs_within(200))
def test_bands_hold_the_least_and_greatest_similarity(scheme, metric, position, runs):
    want = brute_matrix(scheme.table(200), metric)[position]
    series = peviz.load(scheme, length=200).encoding.family.profile(position, Scoring(metric))
    parts = [want[start : start + size] for start, size in zip(runs.starts, runs.sizes, strict=True)]
    assert reduce_series(series, runs).values == pytest.approx(
        np.array([[*map(min, parts)], [*map(max, parts)]]), abs=1e-6
    )


def test_a_long_scan_agrees_across_its_chunks():
    profile = Profile(peviz.Sinusoidal(5).rows(1), 400_000, "cosine")
    scanned = np.concatenate([values for _, values in profile.scan(7, 700_000)])
    assert np.abs(scanned - profile.at(np.arange(7, 700_000))).max() < 1e-9


@pytest.mark.parametrize("base", [40, 1e4, 1e9])
@pytest.mark.parametrize("order", [1, -1])
def test_many_slow_waves_are_summed_to_the_last_digits(base, order):
    """Those that are interpolated must be as exact as those that are not, in whatever order they come."""
    frequencies, chance = (base ** -np.linspace(0, 1, 600))[::order], np.random.default_rng(0)
    weights = np.exp(1j * chance.uniform(0, 7, 600)) / 600
    sums = np.concatenate([values for _, values in wave_sum(frequencies, weights, 0, 300_000)])
    places = np.r_[:1100, chance.integers(300_000, size=300), 299_999]
    gaps = np.abs(sums[places] - (np.exp(1j * np.outer(places, frequencies)) @ weights).real)
    assert (gaps[:1100].max() < 1e-13, gaps.max() < 1e-10) == (True, True)


def test_a_long_curve_is_scanned_once_for_every_width():
    values, scans = np.random.default_rng(0).normal(size=600_001), []
    series = Series(len(values), values.__getitem__, "key", lambda *ends: scans.append(1) or iter([(0, values)]))
    for pixels in (300, 457, 2000):
        runs = Bins.covering(0, len(values), len(values), pixels, grain_of(len(values)))
        parts = np.split(values, runs.starts[1:])
        assert reduce_series(series, runs).values.tolist() == [[*map(np.min, parts)], [*map(np.max, parts)]]
        assert 0.89 * pixels < runs.count <= pixels
    assert len(scans) == 1


def test_a_draft_of_a_long_curve_is_close_to_its_means():
    profile, runs = Profile(peviz.Sinusoidal(256).rows(1), 5, "cosine"), Bins(0, 200_000, 500)
    values = np.concatenate([part for _, part in profile.scan(0, 200_000)])
    assert profile.means(runs) == pytest.approx(values.reshape(-1, 500).mean(axis=1), abs=0.01)


@pytest.mark.parametrize("columns", [Bins(0, 400), Bins(0, 100_000, 300)])
def test_a_draft_of_a_costly_picture_is_coarse_but_keeps_its_places(columns):
    rows, is_matrix = Bins(0, 100_000, 300), columns.step > 1
    cells = Cells((100_000, columns.stop), lambda *cell: np.subtract.outer(*cell) / 1, matrix=is_matrix, cost=500)
    with work.running(work.Job(quick=True)):
        draft = reduce_cells(cells, rows, columns)
    assert (draft.draft, draft.sampled, len(np.unique(draft.values[:, 0])) < rows.count / 3) == (True, True, True)
    assert np.abs(draft.values - np.subtract.outer(rows.centres, columns.centres)).max() < 6000


@given(st.floats(-1e3, 1e3), st.floats(1e-3, 1e6))
def test_a_fitted_colour_scale_holds_the_values_and_little_more(low, width):
    first, last = colour_limits(Colours("viridis"), [np.array([low, np.nan, low + width])])
    assert all(-1e-6 <= spare / width <= 1 / 31 for spare in (low - first, last - low - width))


def test_a_fitted_colour_scale_holds_still_while_its_values_barely_move():
    limits = {colour_limits(Colours("viridis"), [np.array([low, 1.0])]) for low in np.linspace(0.13, 0.14, 20)}
    assert limits == {(0.125, 1)}


@given(sinusoids(st.integers(2, 24)), METRICS, runs_within(90), st.integers(0, 89))
def test_the_zoomed_out_matrix_is_a_true_mean(scheme, metric, down, start):
    power, across = 2 if metric == "distance" else 1, Bins(start, 90, down.step)
    cells = brute_matrix(scheme.table(90), metric)[down.start : down.stop, start:] ** power
    want = fold(np.add, fold(np.add, cells, down.step), down.step, axis=1) / np.outer(down.sizes, across.sizes)
    # Products of several cells' means are taken in float32.
    allowed = 1e-8 if down.step == 1 or power == 2 else 1e-6 * max(np.abs(cells).max(), 1)
    for rows in (scheme.rows(90), peviz.Learned(scheme.table(90)).rows(90)):
        assert Matrix(rows, metric).means(down, across) ** power == pytest.approx(want, abs=allowed)


@given(runs_within(300), st.sampled_from([1 << 22, 700, 90]))
def test_running_totals_give_each_runs_mean(runs, room):
    table = np.random.default_rng(0).normal(size=(300, 5))
    with mock.patch.object(run_sums, "_TOTAL_CELLS", room):
        means = run_sums.run_means(peviz.Learned(table).rows(300), runs)
    want = [table[start : start + size].mean(axis=0) for start, size in zip(runs.starts, runs.sizes, strict=True)]
    assert means[:, :-1] == pytest.approx(np.array(want))


@given(st.integers(1, 30), st.integers(1, 30), st.sampled_from(["mean", "peak"]))
def test_stored_cells_reduce_exactly(down, across, how):
    values = np.random.default_rng(down).normal(size=(61, 47))
    image = Cells(values.shape, lambda rows, columns: values[rows][:, columns], reduce=how)
    blocks = [[values[r : r + down, c : c + across] for c in range(0, 47, across)] for r in range(0, 61, down)]
    want = [[block.mean() if how == "mean" else max(block.flat, key=abs) for block in row] for row in blocks]
    assert reduce_cells(image, Bins(0, 61, down), Bins(0, 47, across)).values == pytest.approx(np.array(want))


def test_a_sample_shows_no_false_wave():
    """Every 710th value of sin(p) is nearly constant, which evenly spaced samples would show."""
    image = Cells((710 * 500, 1), lambda rows, columns: np.cos(rows)[:, None], cost=1e6)
    reduced = reduce_cells(image, Bins(0, 710 * 500, 710), Bins(0, 1))
    assert reduced.sampled
    assert abs(reduced.values.mean()) < 0.1


def test_a_quick_job_gets_a_draft_and_a_slow_one_the_spike():
    series = Series(10**6, lambda cells: 1.0 * (cells == 123_457), key="spike", cost=50)
    runs = Bins(0, 10**6, 10_000)
    with work.running(work.Job(quick=True)):
        assert reduce_series(series, runs).draft
    assert reduce_series(series, runs).values[1].tolist() == [float(run == 12) for run in range(100)]
    with work.running(work.Job(quick=True)):
        assert not reduce_series(series, runs).draft


def test_nested_progress_only_rises_and_can_be_cancelled():
    seen = []
    job = work.Job(on_progress=seen.append)
    with work.running(job):
        assert sum(1 for _ in work.chunks(0, 2, 1) for _ in work.chunks(0, 4, 2)) == 4
        job.stop.set()
        with pytest.raises(work.Cancelled):
            next(work.chunks(0, 2, 1))
    assert seen == [0, 0, 0.25, 0.5, 0.5, 0.75]


@pytest.mark.parametrize("shape", [(40, 12), (12, 40)])
def test_explained_variance_equals_the_svd(shape):
    table = np.random.default_rng(1).normal(size=shape) + 3
    squares = np.linalg.svd(table - table.mean(axis=0), compute_uv=False) ** 2
    assert peviz.report(table)["explained_variance"] == pytest.approx(squares[:10] / squares.sum())


@pytest.mark.parametrize(
    ("preset", "counts"),
    [("llama-3.1-8b", [29, 6, 29]), ("qwen2.5-7b-yarn", [24, 16, 24]), ("deepseek-v3", [11, 12, 9])],
)
def test_pairs_kept_blended_and_scaled(preset, counts):
    scheme = peviz.load(preset).scheme
    assert [chosen.sum() for chosen in scaling_groups(scheme.frequencies(1), scheme.unscaled()).values()] == counts
