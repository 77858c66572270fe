import base64
from dataclasses import replace

import numpy as np
import pytest
from report.samples import FIGURE, figure

from kinegrade.report.animation import LEVELS, SCENE_WIDTH, animation


def unpacked(track):
    """Times, and points in the scene's units, as the page's script reads them."""
    headers = np.frombuffer(base64.b64decode(track["headers"]), "<f4").reshape(-1, 4)
    levels = np.frombuffer(base64.b64decode(track["points"]), np.uint8).reshape(len(headers), -1, 2)
    points = headers[:, None, 1:3] + (levels / LEVELS - 0.5) * headers[:, None, 3:]
    return headers[:, 0], np.where(levels > LEVELS, np.nan, points)


@pytest.mark.parametrize("height_px", [20, 400])
def test_poses_survive_packing_however_small_the_walker(height_px):
    motion = figure(height_px=height_px)
    times_s, points = unpacked(animation([motion], {motion: ["1"]}).to_json()["tracks"][0])
    assert times_s == pytest.approx(motion.times_s, abs=1e-5)
    assert np.abs(points * 1280 / SCENE_WIDTH - motion.positions).max() < height_px / 500


def test_uncertain_points_and_empty_frames_are_left_out():
    motion = figure()
    motion.confidence[:, 9] = 0.1
    motion.positions[:30] = np.nan
    shown = animation([motion], {motion: ["1"]})
    _, points = unpacked(shown.to_json()["tracks"][0])
    assert shown.start_s == 1
    assert np.isnan(points).any(axis=(0, 2)).nonzero()[0].tolist() == [9]


def test_there_is_no_animation_of_nothing():
    motion = figure()
    assert animation([], {}) is None
    assert animation([replace(motion, confidence=0 * motion.confidence)], {}) is None


def test_the_still_is_a_whole_pose_from_the_span_measured():
    motion = figure()
    motion.confidence[120:160, 15] = 0
    ((_, still),) = animation([motion], {motion.between(4, 6): ["1"]}).close_ups
    assert still.time_s == motion.times_s[160]


def test_without_a_frame_the_scene_fits_the_points_despite_a_wild_one():
    motion = replace(figure(start_px=(-5000, 9000)), frame_size_px=None)
    motion.positions[0, 0] = 1e7
    shown = animation([motion], {})
    points = shown.tracks[0].points[1:]
    assert (points > 0).all() and (points < [shown.width, shown.height]).all()
    assert np.ptp(points[:, :, 0]) > 0.9 * shown.width


def test_a_3d_walk_away_from_the_camera_is_seen_from_the_side():
    flat = figure()
    positions = np.zeros((len(flat.times_s), len(FIGURE), 3))
    positions[:, :, :2] = 1.7 * FIGURE
    positions[:, :, 2] = flat.times_s[:, None]
    motion = replace(flat, positions=positions, units="m", frame_size_px=None)
    points = animation([motion], {motion: ["1"]}).tracks[0].points
    travel, height = abs(points[-1, 0, 0] - points[0, 0, 0]), np.ptp(points[0, :, 1])
    assert travel / height == pytest.approx(6 / 1.7)
