import numpy as np
import pytest

from kinegrade.io.downloads import DEMO_WALK, fetch
from kinegrade.io.video import Video
from kinegrade.tracking import body, hand
from kinegrade.tracking.crop import Crop
from kinegrade.tracking.network import Network


@pytest.mark.parametrize(
    ("finder", "file_name", "side_px", "kept"),
    [
        (body.BodyFinder, "pose_landmark_full.tflite", body.INPUT_PX, [0, 1, 3, 4]),
        (hand.HandFinder, "hand_landmark_full.tflite", hand.INPUT_PX, [0, 1, 2, 3]),
    ],
)
def test_a_pruned_network_answers_as_the_published_one(finder, file_name, side_px, kept):
    frame = next(Video(fetch(DEMO_WALK)["demo.mp4"], start_s=3).frames())
    image = frame.cut(Crop(1120 + 720j, 500).matrix(side_px), (side_px, side_px))
    published = Network(file_name)(image)
    for ours, index in zip(finder().network(image), kept, strict=True):
        np.testing.assert_allclose(ours, published[index], atol=0.02)  # pixels, for the points
