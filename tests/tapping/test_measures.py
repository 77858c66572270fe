import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tapping.hand import frames, held_open, lost, outcome, spiked, times_of

from kinegrade.core.skeleton import skeleton_of
from kinegrade.exams.tapping import TAPPING
from kinegrade.exams.tapping.park import park_measures, park_peaks
from kinegrade.simulation.hand import hand, hold, taps

READY = hold(1)
PARK = ("park_amplitude_deg", "park_amplitude_cv", "park_period_s", "park_period_cv")


def test_even_taps_give_their_known_measures():
    findings = outcome(hand(READY, taps(12, 2.0), READY))
    measures = findings.measures
    assert times_of(findings, "opening") == pytest.approx(1.25 + np.arange(12) / 2, abs=0.03)
    assert measures["tap_count"] == len(times_of(findings, "closing")) == 12
    assert measures["tap_rate_hz"] == pytest.approx(2, rel=0.01)
    assert measures["amplitude_palms"] == pytest.approx(1, rel=0.06)
    # A raised cosine takes 0.295 of its period to go from 10% to 90%.
    for speed in ("opening_speed_palms_per_s", "closing_speed_palms_per_s"):
        assert measures[speed] == pytest.approx(0.8 * 2 / 0.295, rel=0.08)
    assert max(measures[name] for name in measures if name.endswith("_cv")) < 0.05
    assert max(abs(measures[name]) for name in measures if "decrement" in name) < 4
    assert measures["hesitation_count"] == measures["halt_count"] == measures["longest_halt_s"] == 0
    assert measures["park_period_s"] == pytest.approx(0.5, abs=0.02)
    assert not findings.remarks
    assert not any(check.advice for check in findings.quality)


def test_slow_opening_and_fast_closing_are_told_apart():
    sawtooth = 10, lambda t: {"gap": 0.1 + np.interp(t % 1, [0, 0.75, 1], [0, 1, 0])}
    measures = outcome(hand(READY, sawtooth, READY)).measures
    assert measures["opening_speed_palms_per_s"] == pytest.approx(1 / 0.75, rel=0.05)
    assert measures["closing_speed_palms_per_s"] == pytest.approx(1 / 0.25, rel=0.08)


def test_decrement_is_measured_down_to_tiny_taps():
    measures = outcome(hand(READY, taps(21, 2.5, 1.0, last=0.1), READY)).measures
    assert measures["tap_count"] == 21
    for name in ("amplitude", "opening_speed", "closing_speed"):
        assert measures[f"{name}_decrement_percent"] == pytest.approx(100 * (1 - 0.235 / 0.865), abs=4)


def test_slowing_is_a_decrement_of_rate_and_not_a_pause():
    measures = outcome(hand(READY, taps(10, 3.0), taps(10, 1.5), READY)).measures
    assert measures["rate_decrement_percent"] == pytest.approx(50, abs=2)
    assert measures["hesitation_count"] == measures["halt_count"] == 0


def test_a_hand_that_recedes_from_the_camera_shows_no_decrement():
    motion = hand(READY, taps(24), READY)
    shrink = np.linspace(1, 0.6, len(motion.times_s))[:, None, None]
    receding = replace(motion, positions=(motion.positions - [400, 500]) * shrink + [400, 500])
    assert abs(outcome(receding).measures["amplitude_decrement_percent"]) < 3


@pytest.mark.parametrize(
    ("pause", "count", "hesitations", "halt_s"),
    [(hold(0.35), 16, 1, 0), (hold(1.2), 16, 0, 1.2), (hold(6), 16, 0, 6), (held_open(3), 17, 0, 3)],
)
def test_pauses_stay_inside_the_bout(pause, count, hesitations, halt_s):
    findings = outcome(hand(READY, taps(8), pause, taps(8), READY))
    measures = findings.measures
    assert (measures["tap_count"], measures["hesitation_count"]) == (count, hesitations)
    assert measures["longest_halt_s"] == pytest.approx(halt_s, abs=0.05)
    assert times_of(findings, "halt") == pytest.approx([5] * bool(halt_s), abs=0.2)
    assert any("counts as a halt" in remark for remark in findings.remarks) == (halt_s > 2)


def test_a_falter_within_an_opening_is_not_a_tap():
    falter = 0.9, lambda t: {"gap": np.interp(t, [0, 0.2, 0.35, 0.65, 0.9], [0.1, 0.8, 0.65, 1.1, 0.1])}
    measures = outcome(hand(READY, taps(6), falter, taps(6), READY)).measures
    assert (measures["tap_count"], measures["halt_count"]) == (13, 0)


@given(start_s=st.floats(3, 6), length_s=st.floats(0.15, 3))
def test_a_dropout_is_no_pause_and_leaves_the_rate(start_s, length_s):
    measures = outcome(lost(hand(READY, taps(24), READY), start_s, start_s + length_s)).measures
    assert measures["halt_count"] == measures["hesitation_count"] == 0
    assert measures["tap_rate_hz"] == pytest.approx(2, rel=0.02)
    assert measures["period_cv"] < 0.1
    assert 24 - 2 * length_s - 2 <= measures["tap_count"] <= 24


@pytest.mark.parametrize("written_as", ["nan", "zeros", "no confidence"])
def test_a_lost_hand_may_be_written_in_several_ways(written_as):
    motion = hand(READY, taps(20), READY)
    if written_as == "no confidence":
        motion.confidence[120:150] = 0
    else:
        motion.positions[120:150] = np.nan if written_as == "nan" else 0
    findings = outcome(motion)
    assert (findings.measures["tap_count"], findings.measures["halt_count"]) == (18, 0)
    assert [check.label for check in findings.quality if check.advice] == ["Hand lost"]
    assert any("lost for 1.0 s" in remark for remark in findings.remarks)


@pytest.mark.parametrize(("fps", "length"), [(24, 1), (30, 1), (30, 2), (60, 1), (60, 3), (240, 8)])
def test_a_spike_is_not_a_tap(fps, length):
    clean = hand(READY, taps(12, 1.5), READY, fps=fps)
    measures = outcome(spiked(clean, [2.98, 4.98, 6.98], length)).measures
    assert measures["tap_count"] == 12
    assert measures["period_cv"] < 0.05


def test_a_spike_after_every_tap_does_not_double_the_count():
    motion = spiked(hand(READY, taps(12, 1.5), READY), 0.99 + np.arange(1, 12) / 1.5)
    assert outcome(motion).measures["tap_count"] == 12


@pytest.mark.parametrize("length", [1, 2])
def test_a_spike_does_not_hide_a_halt(length):
    measures = outcome(spiked(hand(READY, taps(8), hold(2), taps(8), READY), [6.0], length)).measures
    assert (measures["tap_count"], measures["halt_count"]) == (16, 1)
    assert measures["longest_halt_s"] == pytest.approx(2, abs=0.05)


@given(
    count=st.integers(6, 25),
    rate_hz=st.floats(0.5, 4.5),
    amplitude=st.floats(0.3, 1.3),
    fps=st.sampled_from([15, 24, 30, 60, 240]),
    follow=st.floats(0, 1),
    metric=st.booleans(),
)
def test_count_and_rate_hold_at_any_frame_rate(count, rate_hz, amplitude, fps, follow, metric):
    script = hold(1, follow=follow), taps(count, rate_hz, amplitude, follow=follow), hold(1, follow=follow)
    measures = outcome(hand(*script, fps=fps, uneven=0.3, noise=0.01, metric=metric)).measures
    assert measures["tap_count"] == count
    assert measures["tap_rate_hz"] == pytest.approx(rate_hz, rel=0.03)
    assert measures["halt_count"] == 0


@given(angle=st.floats(0, 2 * np.pi), scale=st.sampled_from([0.001, 0.4, 5]), flip=st.sampled_from([1, -1]))
def test_rotating_scaling_and_mirroring_change_no_measure(angle, scale, flip):
    motion = hand(READY, taps(7, last=0.6), hold(1), taps(7, 3), READY)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    copy = replace(motion, positions=motion.positions @ turn * [flip * scale, scale])
    assert outcome(copy).measures == pytest.approx(outcome(motion).measures)


@pytest.mark.parametrize(
    ("script", "count"),
    [
        ([taps(1, 1)], 1),
        ([taps(3, 0.3, 0.5)], 3),
        ([taps(3, 1, 0.15)], 3),
        ([taps(12, 1.5, 0.1)], 12),
        ([taps(20, 4.5, 0.2)], 20),
        ([taps(2), hold(4), taps(2, 1, 0.3)], 4),
    ],
)
def test_a_hand_that_barely_taps_is_a_finding(script, count):
    findings = outcome(hand(hold(2), *script, hold(2)))
    assert findings.measures["tap_count"] == count
    assert list(findings.measures) == [measure.name for measure in TAPPING.measures]
    assert {type(value) for value in findings.measures.values()} <= {int, float, type(None)}
    json.dumps(findings.measures, allow_nan=False)
    assert findings.remarks
    assert all(findings.measures[name] is None for name in PARK) == (count < 5)
    assert any("those measures are missing" in remark for remark in findings.remarks) == (count < 5)


@pytest.mark.parametrize("amplitude", [0.12, 0.4])
def test_taps_that_do_not_close_are_not_credited_with_a_wide_angle(amplitude):
    apart = outcome(hand(hold(1, gap=0.6), taps(12, 1.5, amplitude, closed=0.6), hold(1, gap=0.6)))
    closing = outcome(hand(READY, taps(12, 1.5, amplitude), READY))
    assert apart.measures["tap_count"] == 12
    assert apart.measures["park_amplitude_deg"] == pytest.approx(
        closing.measures["park_amplitude_deg"], abs=3
    )
    assert any("taken off the angle" in remark for remark in apart.remarks)


def test_park_rule_on_a_worked_example():
    heights = [25, 30, 8, 40, 36, 50, 34, 22]  # the third is under the floor
    dips = [2, 2, 2, 2, 15, 2, 2, 2]  # the fingers do not close before the fifth
    angle = np.array(
        [value for dip, top in zip(dips, heights, strict=True) for value in [dip] * 5 + [top]] + [2.0]
    )
    peaks = park_peaks(angle)
    assert angle[peaks].tolist() == [25, 30, 40, 50, 34, 22]
    kept, periods_s = np.array([30, 40, 50, 34]), np.array([0.4, 0.4, 0.2])
    expected = 37, kept.std() / kept.mean(), 0.4, periods_s.std() / periods_s.mean()
    assert park_measures(angle, peaks) == pytest.approx(dict(zip(PARK, expected, strict=True)))
    assert park_measures(angle, peaks[:4]) == {}


def test_park_amplitude_is_the_angle_at_the_wrist():
    motion = hand(READY, taps(10, 1.5), READY, noise=0)
    thumb, index = (
        np.angle((motion.positions[:, tip] - motion.positions[:, 0]) @ [1, 1j], deg=True) for tip in (4, 8)
    )
    assert outcome(motion).measures["park_amplitude_deg"] == pytest.approx(abs(thumb - index).max(), rel=0.01)


def test_three_points_are_enough():
    motion = hand(READY, taps(10), READY)
    skeleton = skeleton_of(["index_tip", "thumb_tip", "wrist"])
    three = replace(
        motion,
        positions=motion.positions[:, [8, 4, 0]],
        confidence=motion.confidence[:, :3],
        skeleton=skeleton,
    )
    findings = outcome(three)
    assert findings.measures["tap_count"] == 10
    assert any("cannot be told" in remark for remark in findings.remarks)


def test_quality_checks_advise_only_where_filming_fell_short():
    def advised(motion):
        return [check.label for check in outcome(motion).quality if check.advice]

    motion = hand(READY, taps(12, 1.5), READY)
    assert advised(frames(motion, slice(None, None, 2))) == ["Frame rate"]
    assert advised(replace(motion, positions=motion.positions / 4)) == ["Hand size"]
    assert advised(replace(motion, positions=motion.positions / [1280, 720])) == ["Hand size"]
    assert advised(replace(motion, frame_size_px=(490, 720))) == ["Fingertips outside the picture"]
    assert advised(spiked(hand(READY, taps(12, 1), READY), np.arange(2, 13, 0.7))) == ["Tracking jumps"]


def test_fractions_of_a_frame_of_known_size_measure_as_pixels_do():
    pixels = replace(hand(READY, taps(12), READY), frame_size_px=(1920, 1080))
    fractions = replace(pixels, positions=pixels.positions[..., :2] / (1920, 1080))
    assert outcome(fractions).measures == pytest.approx(outcome(pixels).measures)
