"""From video to `Motion`: our own tracker over MediaPipe's networks."""
