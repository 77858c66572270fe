"""The tracker's logic, on coloured squares whose paths are known. No network is involved."""

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinegrade.core.skeleton import skeleton_of
from kinegrade.io.frame import Frame
from kinegrade.tracking.crop import Crop
from kinegrade.tracking.finder import Sighting, point_rows
from kinegrade.tracking.tracker import follow

RED, GREEN = (255, 0, 0), (0, 255, 0)
SIZE_PX, SQUARE_PX, INPUT_PX = (640, 360), 24, 48
ROOM = cv2.resize(np.random.default_rng(0).integers(0, 100, (36, 64, 3), np.uint8), SIZE_PX)


class SquareFinder:
    """As the networks do, it misses what is small in its window and reports the largest thing in a crop."""

    skeleton = skeleton_of(["nose"])
    window_shares = (1, 0.5, 0.25)
    detections = 0

    def squares(self, frame, crop):
        image = frame.cut(crop.matrix(INPUT_PX), (INPUT_PX, INPUT_PX), repeat_edges=False)
        for channel in (0, 1):
            rows, columns = np.nonzero(image[..., channel] > 0.6)
            if len(rows) >= 20:
                centre = crop.to_frame(np.mean(columns + 1j * rows), INPUT_PX)
                yield len(rows), channel, Crop(centre, 3 * SQUARE_PX)

    def detect(self, frame, window):
        self.detections += 1
        return [crop for _, _, crop in self.squares(frame, window)]

    def locate(self, frame, crop):
        _, channel, found = max(self.squares(frame, crop), default=(0, 0, None))
        return found and Sighting(
            point_rows(frame, crop, np.array([found.centre]), np.zeros(1), np.ones(1), np.zeros((1, 3))),
            presence=1,
            crop=found,
            look=np.eye(2)[channel],
        )

    def side(self, look):
        return None


def frames(seconds, squares_at, rate_hz=30):
    for index in range(round(seconds * rate_hz)):
        picture = ROOM.copy()
        for colour, x, y in squares_at(index / rate_hz):
            cv2.rectangle(
                picture, (round(x) - SQUARE_PX // 2, y - SQUARE_PX // 2, SQUARE_PX, SQUARE_PX), colour, -1
            )
        stored = av.VideoFrame.from_ndarray(picture, "rgb24").reformat(format="yuv444p")
        yield Frame(index / rate_hz, SIZE_PX, stored, np.diag([1 / SIZE_PX[0], 1 / SIZE_PX[1], 1]))


def x_px(motion):
    return motion.positions[:, 0, 0]


@pytest.mark.parametrize("rate_hz", [10, 30, 120])
def test_a_small_subject_is_followed_on_every_frame(rate_hz):
    (motion,) = follow(frames(2, lambda t: [(RED, 100 + 100 * t, 300)], rate_hz), SquareFinder())
    assert motion.times_s == pytest.approx(np.arange(2 * rate_hz) / rate_hz)
    assert x_px(motion) == pytest.approx(100 + 100 * motion.times_s, abs=1.5)
    assert motion.frame_size_px == SIZE_PX


def test_subjects_who_cross_keep_their_identities():
    motions = follow(
        frames(4, lambda t: [(RED, 120 + 100 * t, 180), (GREEN, 520 - 100 * t, 180)]), SquareFinder()
    )
    rightward, leftward = sorted(motions, key=lambda motion: x_px(motion)[0])
    for motion, start_px, speed in ((rightward, 120, 100), (leftward, 520, -100)):
        assert motion.seen.mean() > 0.8
        assert np.nanmax(np.abs(x_px(motion) - start_px - speed * motion.times_s)) < SQUARE_PX / 2


def test_a_newcomer_is_traced_back_to_their_first_frame():
    def squares(t):
        return [(RED, 100, 100)] + [(GREEN, 600 - 60 * t, 300)] * (t > 2.05)

    _, newcomer = follow(frames(5, squares), SquareFinder())
    assert newcomer.times_s[0] == pytest.approx(62 / 30)
    assert newcomer.seen.all()


@pytest.mark.parametrize(("returning", "subjects"), [(RED, 1), (GREEN, 2)])
def test_whoever_returns_is_the_same_subject_only_if_they_look_it(returning, subjects):
    def squares(t):
        return [(RED, 250 + 50 * t, 180)] if t < 1 else [(returning, 460 - 50 * t, 180)] if t >= 3 else []

    motions = follow(frames(4, squares), SquareFinder())
    assert [motion.track for motion in motions] == ["1", "2"][:subjects]
    assert sum(motion.seen.sum() for motion in motions) == 60  # the absence is not filled in


def test_the_detector_runs_twice_a_second_while_someone_is_followed():
    finder = SquareFinder()
    follow(frames(6, lambda t: [(RED, 100 + 50 * t, 180)]), finder)
    assert finder.detections <= 16


def test_a_still_subject_is_found_in_the_end():
    (motion,) = follow(frames(8, lambda t: [(RED, 500, 200)]), SquareFinder())
    assert np.median(x_px(motion)) == pytest.approx(500, abs=1.5)


def test_an_empty_scene_has_no_subjects():
    assert follow(frames(1, lambda t: []), SquareFinder()) == []


@given(st.complex_numbers(max_magnitude=1e3), st.floats(-np.pi, np.pi), st.floats(10, 1e3))
def test_a_crop_is_centred_upright_and_agrees_with_its_matrix(centre, angle, side_px):
    up = np.exp(1j * angle)
    crop = Crop.upright(centre, up, side_px)
    assert crop.to_frame(np.array([49.5 + 49.5j, 49.5 - 0.5j]), 100) == pytest.approx(
        [centre, centre + up * side_px / 2], abs=1e-6
    )
    x, y, _ = crop.matrix(100) @ [20, 70, 1]
    assert complex(x, y) == pytest.approx(crop.to_frame(19.5 + 69.5j, 100), abs=1e-6)
