import codecs
import csv
import errno
import io
import os
import re
import tracemalloc
import xml.etree.ElementTree as ET
from types import SimpleNamespace

import matplotlib
import numpy as np
import pypdf
import pytest
from pages import cosines, drawing, paper_table, svg_texts, texts, words
from PIL import Image

import peviz
from peviz import InputError
from peviz.document.zoom import POSITIONS
from peviz.drawing.palette import colour_table
from peviz.drawing.shapes import Gradient, Text
from peviz.drawing.text import text_width
from peviz.export.pages import lay_out
from peviz.support import work
from peviz.support.errors import NoMeaningError
from peviz.support.i18n import speaking
from peviz.views import VIEWS

TITLE = "位置编码 <b>&$x_$"
TABLE = np.random.default_rng(0).normal(size=(17, 8)).astype(np.float32)


@pytest.mark.parametrize(
    ("size", "dpi", "pixels"),
    [((127, 76.2), 200, (1000, 600)), ((85, 64), 300, (1004, 756)), ((254, 29), 113, (1130, 129))],
)
def test_sizes_are_exact(tmp_path, size, dpi, pixels):
    with matplotlib.rc_context({"savefig.bbox": "tight", "savefig.dpi": 10}):
        for suffix in ("png", "pdf", "svg"):
            peviz.save(None, tmp_path / f"figure.{suffix}", size=size, dpi=dpi)
    with Image.open(tmp_path / "figure.png") as image:
        assert image.size == pixels
        assert image.info["dpi"] == pytest.approx((dpi, dpi), abs=0.1)
    points = pytest.approx([side / 25.4 * 72 for side in size], abs=0.01)
    assert [float(side) for side in pypdf.PdfReader(tmp_path / "figure.pdf").pages[0].mediabox[2:]] == points
    assert [float(ET.parse(tmp_path / "figure.svg").getroot().get(side)[:-2]) for side in ("width", "height")] == points


@pytest.mark.parametrize("name", ["viridis", "magma", "cividis"])
def test_colour_maps_are_matplotlibs(name):
    assert np.abs(colour_table(name) - matplotlib.colormaps[name](np.arange(256))[:, :3] * 255).max() <= 0.5


@pytest.mark.parametrize("suffix", [".png", ".pdf"])
def test_cells_are_sharp_and_have_their_colours(tmp_path, suffix):
    state, path = peviz.load(length=40, dim=48, markers=False), tmp_path / f"figure{suffix}"
    peviz.save(state, path)
    if suffix == ".pdf":
        image = max((item.image for item in pypdf.PdfReader(path).pages[0].images), key=lambda image: image.width)
        cells = np.array(image.convert("RGB"), int)
    else:
        box = lay_out(state, in_pixels=True)[1].pictures[0].box
        with Image.open(path) as image:
            cells = np.array(image.convert("RGB").crop([round(edge * 300 / 72) for edge in box]), int)
    angles = np.outer(np.arange(40), 1e4 ** (-np.arange(24) / 24))
    want = matplotlib.colormaps["viridis"]((np.dstack([np.sin(angles), np.cos(angles)]).reshape(40, 48) + 1) / 2)[
        ..., :3
    ]
    rows, columns = (
        ((np.arange(count) + 0.5) * size / count).astype(int)
        for count, size in zip((40, 48), cells.shape, strict=False)
    )
    assert np.abs(cells[np.ix_(rows, columns)] - 255 * want).max() <= 3
    inside = {tuple(colour) for colour in np.unique(cells[4:-4, 4:-4].reshape(-1, 3), axis=0)}
    assert inside <= {tuple(colour) for colour in colour_table("viridis")}


def test_text_is_searchable_and_as_typed(tmp_path):
    for suffix in ("svg", "pdf"):
        peviz.save(None, tmp_path / f"figure.{suffix}", title=TITLE, lang="zh")
    assert {TITLE, "维度索引", "位置"} <= set(svg_texts(tmp_path / "figure.svg"))
    text = pypdf.PdfReader(tmp_path / "figure.pdf").pages[0].extract_text().replace(" ", "")
    assert TITLE.replace(" ", "") in text
    assert "维度" in text


def test_an_svg_is_valid_and_clips_nothing_away(tmp_path):
    peviz.save(None, tmp_path / "figure.svg", view="overview", title="a\x00b\x1b")
    assert "a b" in svg_texts(tmp_path / "figure.svg")
    clips = ET.parse(tmp_path / "figure.svg").findall(".//{*}clipPath/{*}rect")
    assert min(float(clip.get("height")) for clip in clips) > 0


def test_the_layout_does_not_depend_on_the_dpi():
    low, high = ([shape for shape in drawing(dpi=dpi).shapes if isinstance(shape, Text)] for dpi in (100, 600))
    assert [(text.text, text.size) for text in low] == [(text.text, text.size) for text in high]


def test_zoom_or_full(tmp_path):
    state = peviz.load("million").zoomed({POSITIONS: (999_990, 1_000_000)})
    peviz.save(state, tmp_path / "zoom.svg")
    peviz.save(state, tmp_path / "full.svg", extent="full")
    assert "999,995" in svg_texts(tmp_path / "zoom.svg")
    assert any("the mean of" in text for text in svg_texts(tmp_path / "full.svg"))


SOURCES = {
    "sinusoidal": lambda: peviz.load(reference=peviz.Sinusoidal(base=100), precision="bfloat16"),
    "rope": lambda: peviz.load("llama-3.1-8b", length=5000, reference="llama-2-7b"),
    "alibi": lambda: peviz.load("bloom-176b"),
    "t5": lambda: peviz.load(peviz.T5(16, 40, weights=peviz.schemes.Stored(TABLE[:16]))),
    "2-d": lambda: peviz.load("vit-mae-base"),
    "table": lambda: peviz.load(peviz.Learned(TABLE, 1, 4), reference="tiny"),
    "one cell": lambda: peviz.load(length=1, dim=1, reference=np.zeros((2, 2))),
}


# Every other view must be drawn.
WITHOUT_MEANING = {
    "sinusoidal": "patches",
    "rope": "patches precision",
    "alibi": "frequencies base components patches diff precision",
    "t5": "frequencies base components patches diff precision",
    "2-d": "base diff precision",
    "table": "base precision",
    "one cell": "components patches precision",
}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("source", SOURCES)
def test_every_sheet_of_every_view_fits_a_page(source, view):
    state = SOURCES[source]().edit(view=view)
    if view in WITHOUT_MEANING[source].split():
        with pytest.raises(NoMeaningError):
            lay_out(state)
        return
    for sheet in VIEWS[view].offered_sheets(state):
        if (source, sheet.panels) in (
            ("rope", ("sum",)),
            ("alibi", ("sum",)),
            ("t5", ("sum",)),
            ("one cell", ("reach", "separation")),
        ):
            continue
        with speaking("zh" if len(view) % 2 else "en"):
            page, drawn = lay_out(state.with_panels(sheet.panels))
        assert drawn.panels or texts(drawn)
        for text in (shape for shape in drawn.shapes if isinstance(shape, Text) and not shape.upright):
            left = text.x - text.anchor * text_width(text.text, text.size)
            assert 0 <= left <= left + text_width(text.text, text.size) <= page.width, text
            assert 0 < text.y < page.height, text


def test_a_panel_alone_fills_the_figure():
    drawn = drawing(panel="matrix", size=(85, 50), captions=False)
    assert [name for name, _ in drawn.panels] == ["matrix"]
    assert drawn.pictures[0].box.width / 72 * 25.4 > 33
    with pytest.raises(InputError, match="Choose from: matrix, curve"):
        peviz.load(view="similarity", panel="sum")


def test_a_width_alone_gets_the_height_that_the_pictures_need(tmp_path):
    options = {"vary": {"base": [1e2, 1e4, 1e6]}, "panel": "matrix", "dpi": 100}
    peviz.save(None, tmp_path / "row.png", size=85, **options)
    with Image.open(tmp_path / "row.png") as image:
        assert (image.width, image.height < 200) == (335, True)
    trimmed, roomy = (drawing(size=size, **options).pictures[0].box.width for size in (85, (85, 64)))
    assert trimmed == pytest.approx(roomy, abs=1)


def test_a_narrow_axis_still_has_two_numbers():
    options = {"vary": {"base": [1e2, 1e3, 1e4]}, "length": 1024, "panel": "matrix", "captions": False}
    shapes = drawing(size=85, type_size=8, markers=False, **options).shapes
    assert [shape.text for shape in shapes if isinstance(shape, Text) and not shape.bold].count("1,000") == 4


def test_a_curve_of_a_thousand_points_is_a_line_even_in_a_small_figure():
    assert "Bands" not in words(length=1000, panel="curve", size=60)
    assert "Bands" in words(length=10_000, panel="curve", size=60)


def test_a_type_size_that_is_given_is_kept_or_refused():
    assert min(
        shape.size for shape in drawing(type_size=9, markers=False).shapes if isinstance(shape, Text)
    ) == pytest.approx(9)
    with pytest.raises(InputError, match=r"too small.* pt needs"):
        drawing(type_size=30, size=(40, 30))


def test_each_label_of_the_colour_bar_stands_beside_its_colour(tmp_path):
    state = peviz.load(markers=False, dpi=144)
    peviz.save(state, tmp_path / "figure.png")
    shapes = lay_out(state, in_pixels=True)[1].shapes
    bar = next(shape.box for shape in shapes if isinstance(shape, Gradient))
    labels = {shape.text: shape.y for shape in shapes if isinstance(shape, Text) and shape.x > bar.right}
    with Image.open(tmp_path / "figure.png") as image:
        for text, share in (("0.5", 0.75), ("−0.5", 0.25)):
            shown = image.getpixel((round(2 * bar.middle[0]), round(2 * labels[text])))
            assert shown == pytest.approx(255 * np.array(matplotlib.colormaps["viridis"](share)[:3]), abs=5)


def test_a_diverging_map_is_white_at_zero_and_cosines_reach_one():
    assert drawing("dim-512", panel="matrix", colormap="diverging", dpi=40).pictures[0].limits == (-1, 1)
    assert drawing("dim-512", panel="matrix", dpi=40).pictures[0].limits[1] == 1


def test_a_figure_says_what_it_shows_unless_told_otherwise():
    subject = "Sinusoidal, length 50, dim 128, base 10,000"
    assert subject in words(view="similarity")
    assert "Llama 3.1 8B" in words("llama-3.1-8b", view="frequencies")
    assert subject not in words(title="Mine") + words(captions=False)


def test_a_figure_says_what_was_assumed_even_without_captions():
    config = {"model_type": "unheard-of", "hidden_size": 64, "num_attention_heads": 2, "rope_theta": 1e4}
    assert "ssumed" in words(config, captions=False)
    assert "ssumed" not in words(config | {"model_type": "llama", "max_position_embeddings": 64})


def test_a_title_belongs_to_its_view():
    state = peviz.load(title="Mine")
    assert ("Mine" in words(state), "Mine" in words(state, view="similarity")) == (True, False)


def test_the_formula_goes_on_a_figure_or_stands_alone(tmp_path):
    for options, is_there in (({}, False), ({"formula": True}, True), ({"view": "formula"}, True)):
        peviz.save(None, tmp_path / "figure.svg", base=777, captions=False, **options)
        assert ("777" in svg_texts(tmp_path / "figure.svg")) == is_there


@pytest.mark.parametrize("view", ["heatmap", "overview", "similarity", "frequencies", "components", "patches"])
def test_without_markers_nothing_mentions_a_or_b(view):
    def mentions(markers):
        return re.findall(r"\b[AB]\b", words(peviz.Learned(TABLE, 1, 4), view=view, markers=markers))

    assert not mentions(False)
    assert mentions(True) or view in ("frequencies", "patches")


def test_a_file_object_gets_the_same_bytes(tmp_path):
    peviz.save("tiny", tmp_path / "figure.svg")
    peviz.save("tiny", svg := io.BytesIO(), format="svg")
    peviz.save("tiny", png := io.BytesIO(), dpi=50)
    assert svg.getvalue() == (tmp_path / "figure.svg").read_bytes()
    assert Image.open(png).size == (335, 197)
    with pytest.raises(InputError, match="writing bytes"):
        peviz.save("tiny", io.StringIO())


def test_a_config_is_written_with_the_new_scaling(tmp_path):
    peviz.save("llama-2-7b", tmp_path / "new.json", scaling="yarn", length=32_768)
    written = peviz.load(tmp_path / "new.json").scheme
    assert (written.scaling, written.factor, written.trained_length) == ("yarn", 8, 4096)
    with pytest.raises(InputError, match="A scaling by 1 changes nothing"):
        peviz.save("llama-2-7b", tmp_path / "new.json", scaling="yarn")


@pytest.mark.parametrize("suffix", [".npy", ".CSV"])
def test_numbers_are_the_whole_table(tmp_path, suffix):
    path = tmp_path / f"table{suffix}"
    peviz.save(peviz.load(length=3000, dim=33).zoomed({POSITIONS: (5, 9)}), path)
    got = np.load(path) if suffix == ".npy" else np.loadtxt(path, delimiter=",")
    assert np.abs(got[:, ::2] - np.sin(np.outer(np.arange(3000), 1e4 ** (-np.arange(17) * 2 / 33)))).max() < 1e-11
    assert peviz.diff(path, peviz.load(length=3000, dim=33)).same


def test_a_views_numbers(tmp_path):
    peviz.save(None, tmp_path / "matrix.npy", view="similarity", metric="distance")
    assert np.load(tmp_path / "matrix.npy")[23, 27] == pytest.approx(5.552291)
    peviz.save(None, tmp_path / "curve.npy", panel="curve")
    assert np.load(tmp_path / "curve.npy") == pytest.approx(np.c_[range(50), cosines(paper_table())[0]])
    peviz.save(None, tmp_path / "wavelengths.npy", view="frequencies", dim=4)
    assert np.load(tmp_path / "wavelengths.npy") == pytest.approx(np.array([[0, 2 * np.pi], [1, 200 * np.pi]]))
    peviz.save("tiny", tmp_path / "components.npy", view="components", reference="classic")
    assert np.load(tmp_path / "components.npy")[0, 4:] == pytest.approx([8, 2**0.5])
    peviz.save("tiny", tmp_path / "compare.csv", view="compare", select=(0, 1))
    with (tmp_path / "compare.csv").open(encoding="utf-8-sig") as stream:
        header, *rows = csv.reader(stream)
    # Without this mark, Excel would misread the minus sign and any Chinese.
    assert (tmp_path / "compare.csv").read_bytes().startswith(codecs.BOM_UTF8)
    assert header == ["dimension", "Both vectors: A = 0", "Both vectors: B = 1", "Difference, A − B"]
    assert [float(cell) for cell in rows[0]] == pytest.approx([0, 0, 0.841471, -0.841471])


def test_users_text_is_no_formula_in_a_spreadsheet(tmp_path):
    np.savez(tmp_path / "table.npz", **{"=HYPERLINK(1)": TABLE})
    peviz.save(tmp_path / "table.npz", tmp_path / "source.csv", view="source")
    assert ",'=HYPERLINK(1)" in (tmp_path / "source.csv").read_text(encoding="utf-8-sig")


def test_numbers_stream(tmp_path):
    tracemalloc.start()
    peviz.save(None, tmp_path / "table.npy", length=100_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (tmp_path / "table.npy").stat().st_size / 3


def test_what_will_not_fit_is_refused_with_its_size(tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda folder: SimpleNamespace(free=10**9))
    with pytest.raises(InputError, match="about 550 GB, but the disk has only 1 GB"):
        peviz.save(None, tmp_path / "table.npy", length=2**24, dim=4096)
    with pytest.raises(InputError, match="pixels is too large"):
        peviz.save(None, tmp_path / "figure.png", size=(2000, 2000))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("suffix", [".pdf", ".npy", ".csv", ".peviz"])
def test_a_full_disk_or_a_cancel_leaves_the_old_file(tmp_path, monkeypatch, suffix):
    path = tmp_path / f"old{suffix}"
    path.write_text("old")
    job = work.Job()
    job.on_progress = lambda fraction: job.stop.set()
    job.stop.set() if suffix == ".peviz" else None
    with work.running(job), pytest.raises(work.Cancelled):
        peviz.save(None, path, length=20_000)

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space"):
        peviz.save(None, path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_the_source_is_never_overwritten(tmp_path):
    source = tmp_path / "table.npy"
    np.save(source, TABLE)
    # Windows lets only administrators make symbolic links.
    (os.link if os.name == "nt" else os.symlink)(source, tmp_path / "link.npy")
    peviz.save(source, tmp_path / "saved.peviz")
    for opened, options, target in (
        (source, {}, "link.npy"),
        (None, {"reference": source}, "table.npy"),
        (tmp_path / "saved.peviz", {}, "table.npy"),
        (source, {"scheme": "rope"}, "table.npy"),
    ):
        with pytest.raises(InputError, match="read from"):
            peviz.save(opened, tmp_path / target, **options)
    assert np.array_equal(np.load(source), TABLE)


def test_chinese_is_embedded_as_a_real_font(tmp_path):
    peviz.save(None, tmp_path / "figure.pdf", title="位置编码", lang="zh")
    fonts = pypdf.PdfReader(tmp_path / "figure.pdf").pages[0]["/Resources"]["/Font"].values()
    assert {font["/Subtype"] for font in fonts} == {"/Type0"}


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf"])
def test_an_export_neither_changes_nor_follows_matplotlibs_settings(tmp_path, monkeypatch, suffix):
    peviz.save(None, tmp_path / f"plain{suffix}", view="overview", dpi=80)
    odd = {"font.family": "serif", "lines.linewidth": 9, "text.usetex": True, "path.sketch": (5, 50, 2)}
    with matplotlib.rc_context(odd), monkeypatch.context() as patch:
        for name in ("__setitem__", "_set", "_update_raw"):
            patch.setattr(matplotlib.RcParams, name, lambda *arguments: pytest.fail("A setting was changed."))
        peviz.save(None, tmp_path / f"odd{suffix}", view="overview", dpi=80)
    assert (tmp_path / f"odd{suffix}").read_bytes() == (tmp_path / f"plain{suffix}").read_bytes()
