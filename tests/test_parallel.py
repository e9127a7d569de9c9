"""Large tables are shared out among threads. That must change no result."""

import threading

import numpy as np
import pytest

import peviz
from peviz.analysis.fitting.overlay import Cell, Overlay, scan
from peviz.schemes import Stored
from peviz.support import work

ROWS, COLUMNS = 40_001, 64


@pytest.fixture(autouse=True, params=[1, 3])
def cores(request, monkeypatch):
    monkeypatch.setattr(work.os, "cpu_count", lambda: request.param)
    return request.param


def test_a_scan_finds_the_first_and_the_worst_cell_in_any_share():
    first, second = np.zeros((2, ROWS, COLUMNS))
    second[[9, 15_000, 20_000, 40_000], [1, 2, 3, 2]] = 0.05, 0.5, 3, 1
    gaps = scan(Overlay(first.shape, lambda rows: (first[rows], second[rows], 0.1), "test"))
    assert (gaps.first, gaps.worst) == (Cell(15_000, 2, 0, 0.5), Cell(20_000, 3, 0, 3))
    assert (gaps.counts[:4].tolist(), gaps.peaks[:4].tolist()) == ([0, 0, 2, 1], [0, 0.05, 1, 3])
    assert gaps.rows == (15_000, 20_000, 40_000)


@pytest.mark.parametrize("wrong", [None, 0, 20_000, ROWS - 1])
def test_one_wrong_cell_in_a_large_cache(wrong):
    angles = np.tile(np.outer(np.arange(ROWS), 1e4 ** (-np.arange(0, COLUMNS, 2) / COLUMNS)), 2)
    cos, sin = np.cos(angles), np.sin(angles)
    if wrong is not None:
        sin[wrong, 40] += 1e-3
    assert peviz.diff(peviz.Rope(COLUMNS), (cos, sin)).same == (wrong is None)


def test_columns_beside_a_table_are_copied_whole_and_checked_to_the_last():
    left, right = np.random.default_rng(0).normal(size=(2, ROWS, COLUMNS // 2)).astype(np.float32)
    right[30_000, 3] = -50
    stored = Stored(left, beside=[right])
    assert (np.array_equal(stored.values, np.hstack([left, right])), stored.peak) == (True, 50)
    right[-1, -1] = np.nan
    with pytest.raises(peviz.InputError, match="Row 40000, column 63"):
        Stored(left, beside=[right])


def test_a_cancel_stops_every_share(cores):
    job, all_running, finished = work.Job(), threading.Barrier(cores), []

    def run(share):
        all_running.wait(30)
        job.stop.set()
        work.progress(0)
        finished.append(share)

    with work.running(job), pytest.raises(work.Cancelled):
        work.in_parallel(run, 100, 1 << 30)
    assert finished == []
