"""A regular pattern has a flat local mean, at every ratio of cells to pixels."""

import base64
import io
import re

import numpy as np
import pypdf
import pytest
from driver import pixels
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import peviz
from peviz.drawing.palette import colour_table
from peviz.drawing.raster import pixels_of
from peviz.drawing.shapes import Box, Page, Picture
from peviz.support.bins import Bins


def ripple(line, period):
    """How far the local mean moves along a line of pixels, in grey levels."""
    window = np.hanning(round(6 * max(period, 2)))
    return np.ptp(np.convolve(line, window / window.sum(), "valid"))


def picture_in(path):
    if path.suffix == ".svg":
        data = re.search(r"base64,\s*([^\"]+)", path.read_text("utf-8"))[1]
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(data))).convert("L"), float)
    images = [found.image for found in pypdf.PdfReader(path).pages[0].images]
    return np.asarray(max(images, key=lambda image: image.width).convert("L"), float)


@given(st.integers(30, 300), st.floats(1, 15), st.booleans(), st.sampled_from([1, 1.5, 2]))
def test_a_pixel_is_the_area_weighted_mean_of_its_cells(cells, ratio, down, density):
    values, count = np.random.default_rng(cells).random(cells), round(cells * ratio)
    want = np.repeat(colour_table("viridis")[(values * 256).astype(int)], count, axis=0).reshape(count, cells, 3)
    along, once, size = Bins(0, cells), Bins(0, 1), count / density
    if down:
        picture = Picture(values[:, None], Box(0, 0, 2, size), along, once, Box(0, 0, 1, cells), "viridis", (0, 1))
    else:
        picture = Picture(values[None], Box(0, 0, size, 2), once, along, Box(0, 0, cells, 1), "viridis", (0, 1))
    got = pixels_of(picture, Page(1, 1, 1, density, interactive=False))[..., :3]
    assert np.abs((got[:, 0] if down else got[0]) - want.mean(axis=1)).max() <= 1


@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
@pytest.mark.parametrize("cells", [130, 380, 512, 1100])
def test_a_file_has_no_false_stripes(tmp_path, suffix, cells):
    pattern = np.arange(cells) % 2.0
    for table in (np.tile(pattern, (8, 1)), np.tile(pattern, (8, 1)).T):
        peviz.save(table, tmp_path / f"a{suffix}", size=(170, 170), dpi=100, markers=False, colormap="viridis")
        picture = picture_in(tmp_path / f"a{suffix}")
        line = picture[4] if table.shape[1] == cells else picture[:, 4]
        assert ripple(line, 2 * len(line) / cells) < 2


def test_the_window_has_no_false_stripes(launch):
    app = launch(peviz.load("dim-512", length=1))
    (picture,) = app.view.canvas.drawing.pictures
    shown = pixels(app.view.canvas.grab().toImage())
    left, top, right, bottom = (round(edge * app.window.devicePixelRatio()) for edge in picture.box)
    assert ripple(shown[(top + bottom) // 2, left + 4 : right - 4, 0], 2 * (right - left) / 512) < 2


def test_large_cells_keep_hard_edges(tmp_path):
    peviz.save([[0, 1, 0], [1, 0, 1]], tmp_path / "a.svg", markers=False)
    assert len(np.unique(picture_in(tmp_path / "a.svg"))) == 2


def test_unrelated_columns_keep_their_contrast(tmp_path):
    columns = np.random.default_rng(0).normal(size=4096)
    contrasts = []
    for dim in (64, 4096):
        peviz.save(np.tile(columns[:dim], (4, 1)), tmp_path / "a.svg", dpi=100, markers=False, colormap="grey")
        contrasts.append(picture_in(tmp_path / "a.svg").std())
    assert contrasts[1] > 0.75 * contrasts[0]
