import numpy as np

from kinegrade.report.plot import SHADES, Interval, Series, chart, forest, heat_map


def test_a_heat_map_shades_by_the_share_of_each_row():
    drawn = heat_map([[3, 3, 0], [0, 0, 0], [np.nan, 0, 5]], "abc", "xyz")
    assert [[cell.shade for cell in cells] for _, cells in drawn.rows] == [
        [3, 3, 0],
        [0, 0, 0],
        [0, 0, SHADES],
    ]
    assert [cell.text for cell in drawn.rows[2][1]] == ["", "0", "5"]


def test_a_chart_joins_points_in_their_order_and_shares_pens_by_label():
    series = [
        Series("a", [1, 0, np.nan, 1], [0, 1, 0, 1], points=True),
        Series("b", [], []),
        Series("a", [0], [0]),
    ]
    drawn = chart(series, "x", "y", x_range=(0, 1), y_range=(0, 1))
    assert drawn.strokes[0].path == "M2000 2000l-2000-2000M2000 0l0 0"
    assert drawn.strokes[0].marks == [(100, 100), (0, 0), (100, 0)]
    assert [stroke.pen for stroke in drawn.strokes] == [0, 1, 0]
    assert len(drawn.legend) == 2


def test_a_forest_has_room_for_every_limit_and_the_reference():
    axis = forest([Interval("a", 3, 2, 5), Interval("b", np.nan)], "", reference=0).axis
    assert 0 < axis.place(0) < axis.place(5) < 100
