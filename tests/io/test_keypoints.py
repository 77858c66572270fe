import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinegrade.core.errors import UsageError
from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import BODY25, COCO17, MEDIAPIPE_HAND
from kinegrade.io.keypoints import read_keypoints, write_keypoints

NAN = np.nan


@pytest.fixture
def read(tmp_path):
    def read(extra_columns, rows, *options):
        (tmp_path / "k.csv").write_text("\n".join([f"time_s,point,x,y{extra_columns}", *rows.split()]))
        return read_keypoints(tmp_path / "k.csv", *options)

    return read


def hand(frames=6, seed=0):
    random = np.random.default_rng(seed)
    seen = random.random((frames, 21, 1)) > 0.2
    seen[2] = False
    positions, centred_m = np.where(seen, random.random((2, frames, 21, 3)), NAN)
    times_s = random.uniform(0.01, 0.05, frames).cumsum()
    confidence = random.uniform(0.1, 1, (frames, 21)) * seen[..., 0]
    return Motion(
        times_s, 1000 * positions, confidence, MEDIAPIPE_HAND, "px", "2", "left", (1920, 1080), centred_m
    )


def assert_same(read, written, tolerance=0.005):
    for field in ("skeleton", "units", "track", "side", "frame_size_px"):
        assert getattr(read, field) == getattr(written, field)
    for field, atol in {
        "times_s": 1e-6,
        "positions": tolerance,
        "confidence": 5e-4,
        "centred_m": 1e-5,
    }.items():
        if getattr(written, field) is None:
            assert getattr(read, field) is None
        else:
            np.testing.assert_allclose(getattr(read, field), getattr(written, field), atol=atol, rtol=0)


@pytest.mark.parametrize("name", ["k.csv", "k.csv.gz", "k.tsv"])
def test_unlike_motions_round_trip(name, tmp_path):
    full, other = hand(1500), hand(seed=1)
    bare = Motion(
        other.times_s, other.positions[..., :2], other.confidence, MEDIAPIPE_HAND, track='nan, "10%"'
    )
    write_keypoints([bare, full], tmp_path / name)
    for read, written in zip(read_keypoints(tmp_path / name), [full, bare], strict=True):
        assert_same(read, written)
    assert len(pd.read_csv(tmp_path / name, sep="\t" if "tsv" in name else ",")) == 1506 * 21


def test_metres_keep_a_hundredth_of_a_millimetre(tmp_path):
    motion = replace(hand(), positions=hand().positions / 1000, units="m")
    write_keypoints([motion], tmp_path / "k.csv")
    assert_same(*read_keypoints(tmp_path / "k.csv", units="m"), motion, 5e-6)


def test_writing_holds_only_a_piece_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr("kinegrade.io.keypoints.ROWS_PER_PIECE", 200)
    motion = hand(1000)
    tracemalloc.start()
    write_keypoints([motion], tmp_path / "k.csv")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (tmp_path / "k.csv").stat().st_size / 4


@given(st.integers(0, 1000))
def test_row_order_and_identical_repeats_change_nothing(tmp_path_factory, seed):
    path, motions = tmp_path_factory.getbasetemp() / "k.csv", [hand(), replace(hand(seed=seed), track="10")]
    write_keypoints(motions, path)
    header, *rows = path.read_text().splitlines()
    path.write_text("\n".join([header, *np.random.default_rng(seed).permutation(rows + rows[::7])]))
    for read, written in zip(read_keypoints(path), motions, strict=True):
        assert_same(read, written)


def test_names_in_any_case_need_no_skeleton_and_millimetres_become_metres(read):
    [motion] = read(",z", "0,LEFT_HEEL,1,2,3 .1,Left-Heel,4,5,6 .2,left_heel,7,8,", BODY25, "mm")
    np.testing.assert_allclose(motion.point("left_heel") * 1000, [[1, 2, 3], [4, 5, 6], [NAN] * 3])
    assert (motion.units, motion.side, motion.track) == ("m", None, "1")


def test_indices_take_their_names_from_the_skeleton(read):
    [motion] = read("", "0,21,1,2 0,24.0,3,4", BODY25)
    assert (motion.point("left_heel").tolist(), motion.point("right_heel").tolist()) == ([[1, 2]], [[3, 4]])


@pytest.mark.parametrize(
    ("cells", "position", "confidence"),
    [
        (",,0.9", [NAN, NAN], 0),
        ("3,,0.9", [NAN, NAN], 0),
        ("inf,4,0.9", [NAN, NAN], 0),
        ("0,0,0", [NAN, NAN], 0),
        ("0,0,", [NAN, NAN], 0),
        (",,-1", [NAN, NAN], 0),
        ("0,0,0.9", [0, 0], 0.9),
        ("3,4,", [3, 4], 1),
        ("3,4,1.08", [3, 4], 1),
    ],
)
def test_missing_points_and_confidence(read, cells, position, confidence):
    [motion] = read(",confidence", f"0,a,{cells} .1,a,1,2,0.5")
    np.testing.assert_array_equal(motion.positions[:, 0], [position, [1, 2]])
    assert motion.confidence[:, 0].tolist() == [confidence, 0.5]


def test_the_origin_is_a_place_in_centred_or_metric_tables(read):
    assert read("", "0,a,0,0 0,b,-5,2")[0].positions[0, 0].tolist() == [0, 0]
    assert read("", "0,a,0,0 0,b,5,2", None, "m")[0].positions[0, 0].tolist() == [0, 0]


def test_confidence_in_percent(read):
    assert read(",confidence", "0,a,1,2,90 0,b,1,2,1 0,c,1,2,75")[0].confidence.tolist() == [
        [0.9, 0.01, 0.75]
    ]


def test_sides_tell_hands_apart_where_there_is_no_track(read):
    motions = read(",side", "0,a,1,2,R 0,a,3,4,Left")
    assert [(each.side, each.positions[0, 0, 0]) for each in motions] == [("left", 3), ("right", 1)]


def test_tracks_without_a_position_are_left_out(read):
    motions = read(",track", "0,a,1,2,1.0 0,a,,,1 .1,a,1,2,1 0,a,,,2 .2,a,,,")
    assert [(each.track, each.seen.tolist()) for each in motions] == [("1", [True, True])]


def test_no_positions_give_no_motions(read, tmp_path):
    assert read(",confidence", "0,0,,,0 0,1,0,0,0") == []
    write_keypoints([], tmp_path / "none.csv")
    assert read_keypoints(tmp_path / "none.csv") == []


def each(count, row):
    return " ".join(row.format(number) for number in range(count))


ERRORS = [
    ("", each(17, "0,{},1,2"), (), "--skeleton. Those that fit: coco17, h36m17.$"),
    ("", "0,1,1,2 0,25,1,2", (BODY25,), "row 3: body25 has points 0 to 24.*must start at 0"),
    ("", "0,-1,1,2", (COCO17,), "row 2: coco17 has points 0 to 16"),
    ("", "0,0,1,2 0,nose,1,2 0,1,1,2", (COCO17,), "row 3: point mixes names"),
    ("", "0,,1,2", (), "row 2: point is blank"),
    ("", "0,a,1,2 ,a,1,2", (), "row 3: time_s is blank"),
    ("", "0,a,1,2 0,b,1,2 0,a,5,2", (), "row 4: row 2 puts point 'a' elsewhere.*track column"),
    ("", each(9, "{},a,1,2"), (), "steps of 1,.*frame rate"),
    ("", "0,a,1,2 33,a,1,2 67,a,1,2", (), "steps of 33.5,.*milliseconds"),
    ("", "0,a,1,2 .1,a,1,2 .2,a,1,2 1e300,a,1,2", (), "more than 4 hours"),
    ("", "0,a,1e300,2", (), "row 2: a coordinate is too large"),
    ("", "0,a,1,2", (None, "cm"), "no units 'cm'"),
    (",confidence", "0,a,1,2,1 0,b,1,2,2", (), "row 3: confidence must run from 0 to 1"),
    (",confidence", "0,a,1,2,1 0,b,1,2,1 0,c,1,2,80", (), "row 4: confidence must run"),
    (",confidence", "0,a,1,2,0", (), "confidence 0 for every point"),
    (",side", "0,a,1,2,up", (), "row 2: side 'up' is not a side"),
    (",side,track", "0,a,1,2,left,1 .1,a,1,2,right,1", (), "both sides"),
    (",track", "0,a,1,2,1 .1,a,1,2,", (), "row 3: track is blank"),
    (",frame_width_px,frame_height_px", "0,a,1,2,0,inf", (), "row 2: no frame is 0 by inf"),
    (",track", each(5001, "0,a,1,2,{}"), (), "more than 5,000 tracks"),
    (",track", each(9, "0,a,1,2,{0} .1,a,1,2,{0} .2,a,1,2,{0} 14000,a,1,2,{0}"), (), "24 hours of tracks"),
    ("", each(1001, "0,p{},1,2"), (), "more than 1,000 different points"),
    ("", each(1000, "{0}e-2,p{0},1,2"), (), "few of its 1000 points at each time"),
]


@pytest.mark.parametrize(("columns", "rows", "options", "message"), ERRORS, ids=[case[-1] for case in ERRORS])
def test_bad_tables_name_the_cause(read, columns, rows, options, message):
    with pytest.raises(UsageError, match=message):
        read(columns, rows, *options)


def test_a_real_openpose_table(data):
    path = data / "gait/side_view/walks/001_NM_01.csv.gz"
    [motion] = read_keypoints(path, BODY25)
    np.testing.assert_array_equal(motion.positions.reshape(-1, 2), pd.read_csv(path)[["x", "y"]])
