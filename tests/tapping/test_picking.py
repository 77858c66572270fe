import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tapping.hand import examine, fists, frames, gestures, lowered, outcome, tremor, turns

from kinegrade.core.errors import Refusal
from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import COCO17, skeleton_of
from kinegrade.simulation.hand import hand, hold, taps

READY = hold(1)


def both_hands(right=None, left=None, second=None):
    """The first taps 12 times and the second, by default, 15 times. Each is lowered while the other taps."""
    return (
        hand(READY, taps(12), READY, lowered(9), side=right, track="1"),
        hand(
            lowered(8), READY, second or taps(15, 2.5), hold(2), side=left, track="2", at=(9, 5), mirror=True
        ),
    )


def summary(*motions, **given):
    return [(found.side, found.measures["tap_count"]) for found in examine(*motions, **given).outcomes]


def refusal(*motions, **given):
    refused = outcome(*motions, **given)
    assert isinstance(refused, Refusal)
    return str(refused)


def test_both_hands_in_turn_give_two_outcomes():
    assert summary(*both_hands("right", "left")) == [("right", 12), ("left", 15)]
    assert summary(*both_hands()) == [(None, 12), (None, 15)]


def test_a_second_hand_that_barely_taps_is_still_reported():
    assert summary(*both_hands(second=taps(3, 0.5, 0.2))) == [(None, 12), (None, 3)]


def test_a_resting_hand_gives_no_outcome_even_if_it_stirs():
    tapping = hand(READY, taps(12), hold(8))
    mirroring = hand(READY, taps(12, amplitude=0.12), hold(8), at=(9, 5), mirror=True)
    fidgeting = hand(hold(10), taps(2), hold(4), at=(9, 9), mirror=True)
    for other in (hand(hold(15), at=(9, 5)), mirroring, fidgeting):
        examination = examine(other, tapping)
        assert [found.measures["amplitude_palms"] > 0.9 for found in examination.outcomes] == [True]
        assert [(bout.activity, bout.measured) for bout in examination.bouts] == [("tapping", True)]


@given(seed=st.integers(0, 1000))
def test_tracks_that_swap_between_frames_change_nothing(seed):
    one, other = both_hands()
    swap = np.random.default_rng(seed).random(len(one.times_s))[:, None, None] < 0.3
    swapped = [
        replace(a, positions=np.where(swap, b.positions, a.positions))
        for a, b in ((one, other), (other, one))
    ]
    assert [o.measures for o in examine(*swapped).outcomes] == [
        o.measures for o in examine(one, other).outcomes
    ]


@pytest.mark.parametrize(("at", "away_s"), [((9, 5), 0), ((9, 5), 2), ((4, 5), 2)])
def test_one_track_may_hold_one_hand_and_then_the_other(at, away_s):
    first, second = hand(READY, taps(12), READY), hand(READY, taps(15, 2.5), READY, at=at, mirror=True)
    track = Motion(
        np.concatenate([first.times_s, second.times_s + 8 + away_s]),
        np.concatenate([first.positions, second.positions]),
        np.concatenate([first.confidence, second.confidence]),
        first.skeleton,
    )
    assert summary(track) == [(None, 12), (None, 15)]


@pytest.mark.parametrize("sides", [(None, None), ("left", "left"), ("left", None)])
@pytest.mark.parametrize(("found_at", "count"), [(150, 20), (180, 20), (240, 16)])
def test_a_hand_on_several_tracks_is_one_hand(sides, found_at, count):
    motion = hand(READY, taps(20), READY)
    tracks = (
        frames(motion, slice(180), side=sides[0]),
        frames(motion, slice(found_at, None), side=sides[1], track="2"),
    )
    assert summary(*tracks) == [(sides[0], count)]


def test_a_brief_track_with_the_wrong_side_is_outvoted():
    motion = hand(READY, taps(20), READY)
    tracks = (
        frames(motion, slice(270), side="left"),
        frames(motion, slice(270, None), side="right", track="2"),
    )
    assert summary(*tracks) == [("left", 20)]


def test_the_given_side_picks_or_labels():
    assert summary(*both_hands("right", "left"), side="left") == [("left", 15)]
    assert summary(hand(READY, taps(12), READY), side="left") == [("left", 12)]
    overruled = outcome(hand(READY, taps(12), READY, side="right"), side="left")
    assert {event.side for event in overruled.events} == {overruled.side} == {"left"}
    assert "as you asked" in overruled.remarks[0]
    assert "--track" in refusal(*both_hands(), side="left")


def test_hands_that_tap_together_are_both_measured_with_a_remark():
    motions = [hand(READY, taps(12), READY, at=(x, 5), side="left") for x in (4, 9, 14)]
    outcomes = examine(*motions[:2]).outcomes
    assert [(found.side, "same time" in found.remarks[0]) for found in outcomes] == [(None, True)] * 2
    assert "3 hands tap" in refusal(*motions)


@pytest.mark.parametrize("between", [lowered(3), hold(12), fists(6)])
def test_comparable_bouts_of_one_hand_are_ambiguous(between):
    motion = hand(READY, taps(12), between, taps(10), READY)
    assert re.search(r"2 separate bouts: 1.0 to (6.9|7.0) s, 1", refusal(motion))
    assert "--start and --end" in refusal(motion)
    assert outcome(motion, span=True).measures["tap_count"] >= 12


def test_a_chosen_span_keeps_a_very_long_halt():
    measures = outcome(hand(READY, taps(6), hold(12), taps(6), READY), span=True).measures
    assert (measures["tap_count"], round(measures["longest_halt_s"])) == (12, 12)


def test_a_practice_run_is_listed_and_not_measured():
    examination = examine(hand(READY, taps(5), lowered(3), READY, taps(14), READY))
    assert [bout.measured for bout in examination.bouts] == [False, True]
    assert examination.outcomes[0].measures["tap_count"] == 14
    assert "also taps" in examination.outcomes[0].remarks[0]


def test_a_bout_that_was_cut_off_by_the_frame_yields_to_its_repeat():
    too_high = 6, lambda t: taps(12)[1](t) | {"y": -3.8}
    assert summary(hand(hold(1, y=-3.8), too_high, hold(2), taps(11), READY)) == [(None, 11)]


@pytest.mark.parametrize("metric", [False, True])
def test_a_whole_exam_is_split_into_its_items(metric):
    wide = hold(1.5, gap=1.1)
    script = READY, taps(12), READY, lowered(2), wide, fists(9), wide, turns(9), hold(2, gap=0.6), tremor(4)
    examination = examine(hand(*script, metric=metric))
    expected = {
        "tapping": (1, 7),
        "hand opening": (11.5, 17.5),
        "pronation-supination": (19, 25),
        "tremor": (27, 31),
    }
    assert [bout.activity for bout in examination.bouts] == list(expected)
    for bout in examination.bouts:
        assert (bout.start_s, bout.end_s) == pytest.approx(expected[bout.activity], abs=0.7)
        assert bout.measured == (bout.activity == "tapping")
    assert examination.outcomes[0].measures["tap_count"] == 12


def test_tremor_in_a_halt_is_not_tapping():
    measures = outcome(hand(READY, taps(8), hold(0.2), tremor(3, 0.1, 0.1, 0.3), taps(8), READY)).measures
    assert (measures["tap_count"], measures["halt_count"]) == (16, 1)


@pytest.mark.parametrize("metric", [False, True])
@pytest.mark.parametrize(
    ("act", "named"),
    [
        (hold(10), "rests"),
        (hold(10, gap=0.7), "rests"),
        (fists(10), "hand opening"),
        (fists(10, 3), "hand opening"),
        (fists(6, 0.6, depth=0.45), "hand opening"),
        (turns(10), "pronation-supination"),
        (tremor(8), "tremor"),
        (tremor(8, fingers=0, wrist=0.3), "tremor"),
        (tremor(8, gap=0.1, wrist=0.3), "tremor"),
        (gestures(10), "gesturing or signing"),
        (taps(3), "too short"),
    ],
)
def test_other_activities_are_refused_by_name(act, named, metric):
    assert named in refusal(hand(act, metric=metric))


@given(
    noise=st.floats(0, 0.03),
    fps=st.sampled_from([15, 30, 120]),
    gap=st.floats(0.1, 1),
    seed=st.integers(0, 99),
)
def test_noise_in_a_still_hand_is_not_tapping(noise, fps, gap, seed):
    assert "rests" in refusal(hand(hold(15, gap=gap), noise=noise, fps=fps, seed=seed))


def test_poor_tracking_is_refused_as_such():
    motion = hand(READY, taps(30), READY)
    assert "too poor" in refusal(frames(motion, motion.times_s % 2 < 0.7))
    assert "too poor" in refusal(hand(READY, taps(30), READY, noise=0.2))
    assert "too poor" in refusal(replace(motion, positions=motion.positions * np.nan))


def test_keypoints_that_cannot_show_tapping_are_refused():
    motion = hand(READY, taps(12), READY)
    assert "body" in refusal(replace(motion, skeleton=COCO17))
    assert "lack wrist" in refusal(replace(motion, skeleton=skeleton_of(["thumb_tip", "index_tip"])))
    assert "in seconds" in refusal(replace(motion, times_s=motion.times_s * 1000))
    for count in (1, 2, 12):
        assert "too short" in refusal(frames(motion, slice(count)))
