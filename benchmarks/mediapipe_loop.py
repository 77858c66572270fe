"""MediaPipe's own Python loop, as its documentation gives it. tracking.py runs this in another environment.

Usage: mediapipe_loop.py VIDEO body|hand OUT.npz
"""

import sys
import time

import cv2
import numpy as np
from mediapipe import solutions

video, part, output = sys.argv[1:]
# Told that there is one hand, it skips its detector on most frames: its fastest setting at full accuracy.
tracker = solutions.pose.Pose() if part == "body" else solutions.hands.Hands(max_num_hands=1)
unseen = np.full((33 if part == "body" else 21, 2), np.nan)
tracker.process(np.zeros((64, 64, 3), np.uint8))  # loading the networks is not timed

started = time.perf_counter()
capture, frames = cv2.VideoCapture(video), []
while (image := capture.read()[1]) is not None:
    result = tracker.process(cv2.cvtColor(image, cv2.COLOR_BGR2RGB))
    found = result.pose_landmarks if part == "body" else (result.multi_hand_landmarks or [None])[0]
    height, width = image.shape[:2]
    frames.append([(point.x * width, point.y * height) for point in found.landmark] if found else unseen)
np.savez(output, seconds=time.perf_counter() - started, positions=frames)
