"""The numbers that each view draws, against a calculation written out here."""

import numpy as np
import pytest
from pages import cells, cosines, drawing, figure, marks, paper_table, texts, traces, words

import peviz
from peviz.analysis.word_order import projections, stand_in
from peviz.drawing.figure import Area, Curve, Point, Rule
from peviz.drawing.shapes import Box, Fill, Line, Text
from peviz.drawing.text import text_width
from peviz.views.dials import dials

PAPER = paper_table()
TABLE = np.random.default_rng(0).normal(size=(12, 6))
approx = pytest.approx


def test_the_heatmap():
    (chart,) = figure().charts
    assert cells(chart) == approx(PAPER)
    assert (chart.y.downward, chart.image.colours.limits) == (True, (-1, 1))
    assert [rule.value for rule in marks(chart, Rule)] == [3, 7]


def test_the_heatmap_sets_reserved_rows_apart():
    reserved, table = figure(peviz.Learned(TABLE, 2)).charts
    assert (cells(reserved).tolist(), cells(table).tolist()) == (TABLE[:2].tolist(), TABLE[2:].tolist())


def test_a_doubled_exponent_follows_the_column_number_in_either_layout():
    angles = 1e4 ** (-2 * np.arange(4) / 4)
    for layout, is_sine in (("interleaved", [1, 0, 1, 0]), ("split", [1, 1, 0, 0])):
        row = cells(figure("tiny", spacing="doubled", layout=layout).charts[0])[1]
        assert row == approx(np.where(is_sine, np.sin(angles), np.cos(angles)))


@pytest.mark.parametrize(("multiplier", "head"), [(1, 0), (0.25, 1)])
def test_alibis_matrix_has_a_row_for_each_query(multiplier, head):
    matrix, curve = figure(peviz.Alibi(2, multiplier=multiplier), length=6, view="similarity", head=head).charts
    query, key = np.indices((6, 6))
    slope = multiplier * [2**-4, 2**-8][head]
    assert cells(matrix) == approx(np.where(key <= query, -slope * (query - key), np.nan), nan_ok=True)
    assert (curve.x.first, traces(curve)[0][:6]) == (-5, approx(slope * np.arange(-5, 1)))


def test_t5s_matrix_looks_up_the_bucket_of_key_minus_query():
    weights = np.arange(32.0)[:, None] * [1, -1]
    matrix = figure(peviz.T5(weights=peviz.schemes.Stored(weights)), length=8, panel="matrix", head=1).charts[0]
    query, key = np.indices((8, 8))
    assert cells(matrix) == approx(-(np.abs(key - query) + 16 * (key > query)))


@pytest.mark.parametrize(
    ("metric", "want"),
    [
        ("cosine", cosines(TABLE)),
        ("dot", TABLE @ TABLE.T),
        ("distance", np.linalg.norm(TABLE[:, None] - TABLE, axis=2)),
    ],
)
def test_a_tables_similarity(metric, want):
    matrix, curve = figure(TABLE, view="similarity", metric=metric).charts
    assert cells(matrix) == approx(want, abs=1e-7)
    assert (curve.x.first, traces(curve)[0]) == (-3, approx(want[3], abs=1e-7))


def test_a_formulas_curve_is_against_the_offset():
    (curve,) = figure(view="similarity", panel="curve", select=(27, 23)).charts
    assert traces(curve)[0] == approx(cosines(PAPER)[0])
    assert marks(curve, Rule)[0].value == 4


def test_the_comparison():
    first, second, gap, curve = figure(view="compare").charts
    assert np.vstack([cells(first), cells(second), cells(gap)]) == approx(
        np.array([PAPER[3], PAPER[7], PAPER[3] - PAPER[7]])
    )
    assert traces(curve)[0] == approx(cosines(PAPER)[3])
    assert [(point.x, point.y) for point in marks(curve, Point)] == [(3, approx(1)), (7, approx(0.759157))]
    assert {"0.759", "distance 5.552 · dot 48.59"} <= set(texts(drawing(view="compare")))


def test_the_differences_scale_stays_put():
    near, far = (figure(panel="vectors", select=(3, b)).charts[2].image.colours.limits for b in (4, 49))
    assert near == far == (-2, 2)


def test_each_dial_has_its_hands_at_position_times_frequency():
    drawn = drawing(panel="dials")
    pairs = np.array([int(text[4:]) for text in texts(drawn) if text.startswith("i = ")])
    assert pairs.tolist() == [0, 4, 8, 12, 16, 24, 32, 48]
    for marker, position in (("a", 3), ("b", 7)):
        (hands,) = (shape.points for shape in drawn.shapes if isinstance(shape, Line) and shape.colour == marker)
        right, down = np.diff(hands, axis=1)[:, 0].T
        assert (right - 1j * down) / np.hypot(right, down) == approx(np.exp(1j * position * 1e4 ** (-pairs / 64)))


def test_a_table_gets_a_scatter_and_a_bias_its_heads():
    dots = figure(TABLE, panel="scatter").charts[0].marks[0]
    assert (dots.x, dots.y) == (approx(TABLE[3]), approx(TABLE[7]))
    heads = figure(peviz.Alibi(2), panel="heads", select=(7, 3)).charts[0]
    assert traces(heads)[0] == approx([-4 / 16, -4 / 256])


def test_near_against_far_says_so_only_where_it_is_so():
    shown = words(panel="near-far", select=(5, 45))
    assert all(part in shown for part in ("far ones differ more", "0.970", f"{cosines(PAPER)[5, 45]:.3f}"))
    assert "no more different" in figure(panel="near-far", dim=2, select=(0, 44)).headline


def test_the_same_offset_is_as_alike_only_where_it_is_so():
    shown = texts(drawing(panel="same-offset"))
    assert (shown.count("0.759"), "Positions 42 and 46 (4 apart)" in shown) == (2, True)
    assert "just as alike" in figure(panel="same-offset").headline
    assert "more than the offset matters" in figure(panel="same-offset", dim=3).headline
    assert "No other two" in figure(panel="same-offset", select=(0, 49)).headline


def test_the_stacked_waves():
    (chart,) = figure(view="frequencies", waves=(1, 16)).charts
    assert traces(chart) == [approx(0.4 * PAPER[:, 1]), approx(0.4 * PAPER[:, 16] - 1)]
    assert chart.marks[2].series.at(np.array([2.5])) == approx(0.4 * np.cos(2.5))


def test_the_wavelengths():
    shown = figure(panel="wavelengths")
    want = 2 * np.pi * 1e4 ** (np.arange(64) / 64)
    assert traces(shown.charts[0])[0] == approx(want)
    assert shown.headline.startswith(f"{np.sum(want > 50)} of 64 pairs never finish a turn in 50 positions")


STRETCH = {"scheme": "rope", "dim": 64, "base": 1e5, "trained_length": 8192, "length": 65_536}


def test_unseen_pairs_are_counted_and_marked():
    shown = figure(view="frequencies", **STRETCH)
    assert "12 of 32 pairs reach angles unseen" in shown.headline
    assert [area.x for area in marks(shown.charts[0], Area)] == [(19.5, 31.5)]
    assert peviz.report(**STRETCH)["unseen_pairs"] == list(range(20, 32))
    scaled = figure(view="frequencies", scaling="yarn", **STRETCH)
    assert ("none of the 32" in scaled.headline, marks(scaled.charts[0], Area)) == (True, [])


def test_what_each_scaling_gains_and_costs():
    vary = {"scaling": ["none", "linear", "dynamic", "yarn", "llama3"]}
    assert (
        "no scaling 12 1.000 linear × 8 0 0.128 dynamic NTK × 8 0 0.904 YaRN × 8 0 1.000 Llama 3 × 8 0 1.000"
        in words(panel="stretch", vary=vary, **STRETCH)
    )


def test_a_scaling_takes_its_factor_from_the_lengths_unless_one_is_given():
    assert peviz.load(scaling="yarn", **STRETCH).scheme.factor == 8
    assert peviz.load(scaling="yarn", factor=2, **STRETCH).scheme.factor == 2


def test_the_score_curve_is_the_score_of_rotated_ones():
    state = peviz.load(scheme="rope", dim=12, rotary_dim=8, scaling="yarn", factor=4, panel="score")
    keys = state.scheme.rotate(np.ones((50, 12)), np.arange(50))
    assert traces(figure(state).charts[0])[0] == approx(keys @ keys[0] / np.sqrt(12))


def test_the_spectrum_shares_out_the_variance():
    turns = 2 * np.pi * np.arange(64) / 64
    table = np.c_[3 * np.sin(2 * turns) + 7, np.cos(9 * turns), np.cos(32 * turns)]
    shown, want = figure(table, view="frequencies"), np.zeros(32)
    want[[1, 8, 31]] = 100 * table.var(axis=0) / table.var(axis=0).sum()
    assert traces(shown.charts[0])[0] == approx(want, abs=1e-9)
    assert shown.headline.startswith("75.0% of the power is in waves of up to 5 cycles")


def test_three_bases():
    *heatmaps, curves = (shown := figure(view="base")).charts
    tables = [paper_table(base=base) for base in (1e2, 1e4, 1e6)]
    assert [cells(chart) for chart in heatmaps] == list(map(approx, tables))
    assert traces(curves) == [approx(cosines(table)[0]) for table in tables]
    assert heatmaps[2].footer == ("longest wave 5,063,256", "neighbours 1.65 apart")
    assert shown.headline.startswith("A larger base reaches further")
    assert figure(view="base", dim=2).headline.startswith("How far each base reaches")


def test_the_other_two_bases_stay_put_while_this_one_moves():
    for base in (150, 9e5):
        low, _, high, _ = figure(view="base", base=base).charts
        assert [(chart.title, chart.colour) for chart in (low, high)] == [
            ("base 100", "gold"),
            ("base 1,000,000", "rose"),
        ]


def test_the_sweep_of_bases():
    reach, separation = (marks(chart, Curve) for chart in figure(panel=["reach", "separation"], dim=4).charts)
    for base, longest, neighbour, closest in zip(reach[0].x, reach[0].y, separation[0].y, separation[1].y, strict=True):
        gaps = np.linalg.norm(paper_table(50, 4, base)[1:] - paper_table(1, 4, base), axis=1)
        assert (longest, neighbour, closest) == approx((2 * np.pi * base**0.5, gaps[0], gaps.min()))


def test_the_evidence_for_four_properties():
    unique, steps, _, short, long = (shown := figure(view="properties")).charts
    assert cells(unique) == approx(np.linalg.norm(PAPER[:, None] - PAPER, axis=2), abs=1e-6)
    assert traces(steps)[0] == approx(np.full(49, 1.952596))
    assert (cells(short)[0], cells(long)[0]) == (approx(PAPER[3]), approx(PAPER[3]))
    assert ([panel.heading[0] for panel in shown.panels], shown.headline) == (
        ["✓"] * 4,
        "This encoding has all 4 properties.",
    )


def test_properties_that_fail_or_cannot_be_tested_are_not_claimed():
    shown = figure(np.vstack([TABLE, TABLE[:1]]), view="properties")
    assert [panel.heading[0] for panel in shown.panels][:2] == ["△", "△"]
    assert "has all" not in shown.headline + figure(view="properties", length=1).headline


def test_the_counterexamples_to_the_overclaims():
    rising, moving, repeating = (shown := figure(panel=["monotonic", "every-dimension", "no-repeats"])).charts
    assert [panel.heading[0] for panel in shown.panels] == ["≈", "△", "△"]
    assert [(point.x, point.y) for point in marks(rising, Point)] == [(47, approx(8.174419)), (49, approx(7.780736))]
    assert np.isfinite(traces(moving)[1]).tolist() == (np.ptp(PAPER, axis=0) < 0.1).tolist()
    first, second = marks(repeating, Point)
    assert abs(first.y - second.y) < 0.002 < abs(first.x - second.x)


def test_only_the_offset_matters_for_a_formula_and_not_for_noise():
    assert traces(figure(panel="offset-only").charts[1])[0] == approx(np.full(46, 48.586030))
    assert figure(TABLE, panel="offset-only").panels[0].heading[0] == "△"


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("scheme", ["sinusoidal", "rope", "alibi"])
def test_attention_is_a_softmax_of_scaled_scores(scheme, causal):
    state = peviz.load(scheme=scheme, panel="attention", causal=causal, **{} if scheme == "alibi" else {"dim": 32})
    vectors, (query, key) = np.array([stand_in(word, 32) for word in ("dog", "bites", "man")]), np.indices((3, 3))

    def weights(inputs, turn=lambda rows: rows, bias=0):
        queries, keys, _ = projections(inputs)
        scores = np.exp(turn(queries) @ turn(keys).T / np.sqrt(32) + bias) * ((key <= query) | (not causal))
        return scores / scores.sum(axis=1, keepdims=True)

    def turned(rows):
        hands = (rows[:, :16] + 1j * rows[:, 16:]) * np.exp(1j * np.outer(range(3), 1e4 ** (-np.arange(16) / 16)))
        return np.c_[hands.real, hands.imag]

    placed = {
        "sinusoidal": weights(vectors + paper_table(3, 32)),
        "rope": weights(vectors, turned),
        "alibi": weights(vectors, bias=-np.abs(key - query) / 2),
    }
    charts = figure(state).charts
    assert (cells(charts[0]), cells(charts[2])) == (approx(weights(vectors)), approx(placed[scheme]))


def test_the_components():
    _, scores, variance, norms = figure(TABLE, view="components").charts
    left, sizes, _ = np.linalg.svd(TABLE - TABLE.mean(axis=0), full_matrices=False)
    assert np.abs(traces(scores)) == approx(np.abs(left * sizes).T[:3])
    assert traces(variance)[0] == approx(100 * sizes**2 / np.sum(sizes**2))
    assert traces(norms)[0] == approx(np.linalg.norm(TABLE, axis=1))


def test_each_tile_of_the_mosaic_is_one_patch_against_all():
    mosaic, patch = map(cells, figure(peviz.Learned(TABLE, 0, 4), view="patches", select=(6, 0)).charts)
    for index, (row, column) in enumerate(np.ndindex(3, 4)):
        assert mosaic[4 * row :, 5 * column :][:3, :4] == approx(cosines(TABLE)[index].reshape(3, 4))
    assert patch == approx(cosines(TABLE)[6].reshape(3, 4))


def test_diff_draws_the_second_less_the_first():
    ratios, gaps = figure(base=100, reference="classic", view="diff").charts
    assert cells(gaps) == approx(paper_table(base=100) - PAPER)
    assert np.nanmax(traces(ratios), axis=0) == approx(100 ** (np.arange(64) / 64))
    assert cells(figure(TABLE + 0.5 * (TABLE > 1), reference=TABLE, view="diff").charts[0]) == approx(0.5 * (TABLE > 1))


def test_the_error_of_a_narrow_type():
    (chart,) = figure(view="precision", precision="float16", round="values").charts
    assert cells(chart) == approx(PAPER.astype(np.float16) - PAPER, abs=1e-12)


def test_the_source_lists_how_each_value_was_resolved():
    rows = {row.name: (row.value, row.detail) for row in figure("llama-3.1-8b", view="source").rows}
    assert rows["Base"][0] == "500,000"
    assert "rope_theta" in rows["Base"][1]


def test_a_wedge_takes_the_shorter_way_round():
    drawn = drawing(panel="dials", select=(0, 5))
    centre, *rim = next(shape.points for shape in drawn.shapes if isinstance(shape, Fill))
    right, down = np.subtract(rim, centre).T
    assert np.unwrap(np.arctan2(-down, right))[[0, -1]] == approx([0, 5 - 2 * np.pi])


def test_long_score_curves_get_a_plot_each_on_one_scale():
    charts = figure(panel="score", vary={"scaling": ["none", "yarn"]}, **STRETCH).charts
    assert [traces(chart)[0][0] for chart in charts] == approx([8, 8 * (1 + 0.1 * np.log(8)) ** 2])
    assert charts[0].y.span == charts[1].y.span


def test_a_very_long_band_says_whether_it_covers_every_value():
    assert "cover all 600,000 values" in words(view="similarity", length=600_000, dim=8)
    rounded = words(view="similarity", length=600_000, precision="bfloat16")
    assert ("Bands are sampled" in rounded, "cover all" in rounded) == (True, False)


def test_narrow_bars_are_one_outline_with_each_bars_height():
    table = np.random.default_rng(0).normal(size=(400, 8))
    drawn = drawing(table, view="properties", panel="evenly-spaced")
    (bars,), (region,) = [shape for shape in drawn.shapes if isinstance(shape, Fill) and shape.is_band], drawn.regions
    tops, bottoms = np.split(bars.points[:, 1], 2)
    steps = np.linalg.norm(np.diff(table, axis=0), axis=1)
    assert [region.y.coordinate(top) for top in tops] == approx(steps.repeat(2))
    assert bottoms == approx(region.y.to_page(0))


@pytest.mark.parametrize("dim", [128, 4096])
def test_dials_in_one_tight_row_keep_their_labels_apart(dim):
    drawn = dials(peviz.load(dim=dim), 1).diagram(Box(0, 0, 283, 55), 13)
    labels = [shape for shape in drawn if isinstance(shape, Text)]
    assert (len(labels), len({label.y for label in labels})) == (8, 1)
    assert max(text_width(label.text, label.size) for label in labels) < labels[1].x - labels[0].x - 4
