"""Up to six encodings side by side."""

import gc
import itertools
import weakref

import numpy as np
import pytest
from pages import cells, cosines, drawing, figure, paper_table, texts, traces

import peviz
from peviz import InputError
from peviz.cli import main
from peviz.document.naming import names_of
from peviz.drawing.palette import SERIES
from peviz.drawing.shapes import Text
from peviz.drawing.text import text_width
from peviz.export.pages import lay_out
from peviz.views.several import everyone

NOISE = np.random.default_rng(0).normal(size=(40, 16))


def test_varying_a_parameter_gives_one_picture_for_each_value():
    state = peviz.load(vary={"base": [100, 1e4, 1e6]})
    charts = figure(state).charts
    assert [chart.title for chart in charts] == ["base 100", "base 10,000", "base 1,000,000"]
    assert [cells(chart) for chart in charts] == [pytest.approx(paper_table(base=base)) for base in (100, 1e4, 1e6)]
    assert (state.scheme.base, len({(chart.y.link, chart.image.colours) for chart in charts})) == (1e6, 1)


def test_curves_are_overlaid_and_each_gets_its_number():
    options = {"vary": {"base": [100, 1e4]}, "view": "compare"}
    want = [cosines(paper_table(base=base))[3] for base in (100, 1e4)]
    assert traces(figure(**options).charts[-1]) == list(map(pytest.approx, want))
    shown = texts(drawing(**options))
    assert shown[shown.index("base 100") :][:4] == ["base 100", f"{want[0][7]:.3f}", "base 10,000", "0.759"]


def test_a_repeated_reference_shows_both(tmp_path):
    assert main(["export", "--reference", "tiny", "--reference", "dim-512", "-o", str(tmp_path / "all.peviz")]) == 0
    assert [encoding.dim for encoding in peviz.load(tmp_path / "all.peviz").encodings] == [4, 512, 128]


def test_a_seventh_is_refused():
    assert len(peviz.load(reference=["tiny"] * 5).encodings) == 6
    for options in ({"reference": ["tiny"] * 6}, {"reference": "tiny", "vary": {"dim": range(1, 7)}}):
        with pytest.raises(InputError, match="Up to 6 encodings"):
            peviz.load(**options)


def test_names_say_what_sets_each_apart(tmp_path):
    for folder in ("before", "after"):
        (tmp_path / folder).mkdir()
        np.save(tmp_path / folder / "table.npy", NOISE)
    files = peviz.load(tmp_path / "after/table.npy", reference=tmp_path / "before/table.npy")
    assert names_of(files.encodings) == ["before", "after"]
    scalings = peviz.load("llama-2-7b", length=32_768, vary={"scaling": ["none", "yarn"]})
    assert names_of(scalings.encodings) == ["no scaling", "YaRN × 8"]
    assert len(set(names_of(peviz.load().pinning().encodings))) == 2


def test_a_colour_stays_with_its_encoding():
    state = peviz.load(vary={"dim": [2, 4, 6]})
    before = {each.encoding.dim: each.colour for each in everyone(state)}
    after = {each.encoding.dim: each.colour for each in everyone(state.removing(0).choosing(0).pinning().edit(dim=8))}
    assert (after[4], after[6], len(set(after.values()))) == (before[4], before[6], 3)


def test_a_much_smaller_table_gets_its_own_colour_scale():
    large, alike, small = (chart.image.colours for chart in figure(NOISE / 20, reference=[NOISE, NOISE * 0.9]).charts)
    assert large == alike
    assert small.limits[1] == pytest.approx(large.limits[1] / 20)


def test_diff_is_against_the_chosen_one():
    options = {"vary": {"base": [100, 1e4, 1e4]}, "view": "diff"}
    assert "100" in figure(against=1, **options).headline
    assert figure(against=2, **options).headline == "The same."


def test_an_encoding_of_another_kind_is_named_as_left_out():
    assert "ALiBi" in figure(reference=peviz.Alibi()).caption


@pytest.mark.parametrize(
    "view", ["heatmap", "compare", "similarity", "frequencies", "properties", "components", "diff"]
)
def test_a_table_that_nobody_holds_is_released(view):
    state = peviz.load(np.random.default_rng(1).normal(size=(700, 300)), view=view, reference=peviz.Sinusoidal(300))
    table = weakref.ref(state.scheme.stored.values)
    assert drawing(state).regions
    del state
    gc.collect()
    assert table() is None


def test_removing_an_earlier_one_leaves_the_same_encoding_current():
    state = peviz.load(vary={"dim": [2, 4, 6]}).choosing(1)
    assert [state.removing(index).scheme.dim for index in range(3)] == [4, 6, 4]


def test_the_users_labels_are_shown_and_saved(tmp_path):
    peviz.save(NOISE, tmp_path / "mine.png", reference="tiny", label=["Paper", "$Mine$"], dpi=50)
    state = peviz.load(tmp_path / "mine.png")
    assert [chart.title for chart in figure(state).charts] == ["Paper", "$Mine$"]
    assert everyone(state.opening(peviz.load().encoding))[1].name != "$Mine$"
    with pytest.raises(InputError, match="each of the 2 encodings"):
        peviz.load(reference="tiny", label="Mine")


def test_spectra_open_on_a_range_that_holds_every_tables_waves():
    slow, fast = (np.sin(2 * np.pi * cycles * np.arange(512) / 512)[:, None] * [1, 2] for cycles in (2, 103))
    assert 103 < drawing(slow, reference=fast, panel="spectrum").regions[0].x.high < 256
    assert drawing(slow, panel="spectrum", extent="full").regions[0].x.high == 256


def test_tables_with_bars_of_their_own_are_stacked_in_a_narrow_figure_and_keep_their_ticks():
    options = {"reference": [NOISE * 10, NOISE * 100], "markers": False}
    narrow, wide = (drawing(NOISE, size=size, **options).regions for size in (85, (170, 50)))
    assert len({region.box.left for region in narrow}) == len({region.box.top for region in wide}) == 1
    assert all(region.chart.y.ticks for region in wide)


def test_curves_of_unlike_lengths_are_named_in_a_legend():
    for lengths, is_at_ends in (((40, 40), True), ((40, 20), False)):
        drawn = drawing(NOISE[: lengths[0]], reference=2 * NOISE[: lengths[1]], label=["one", "two"], panel="curve")
        (name,) = (shape for shape in drawn.shapes if getattr(shape, "text", "") == "one")
        assert (name.x > drawn.regions[0].box.right) == is_at_ends


@pytest.mark.parametrize("width", range(120, 220, 10))
def test_a_long_title_stays_clear_of_its_neighbours(width):
    state = peviz.load(vary={"base": [1e2, 1e6, 1e4]}, view="similarity", size=(width, 120)).edit(length=4800)
    titles = [
        shape for shape in lay_out(state)[1].shapes if isinstance(shape, Text) and shape.bold and shape.colour in SERIES
    ]
    assert len({title.colour for title in titles}) == 3
    for title, other in itertools.permutations(titles, 2):
        if title.y == other.y and title.x < other.x:
            assert title.x + text_width(title.text, title.size, bold=True) <= other.x
