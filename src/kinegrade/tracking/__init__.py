"""From video to `Motion`: our own tracker over MediaPipe's networks."""

VERSION = 1  # raise it with any change that moves keypoints, so that those kept from before are not reused
