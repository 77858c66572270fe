"""Small videos with known contents, written by FFmpeg's own encoders."""

from fractions import Fraction

import av
import numpy as np

QUADRANTS = np.array([[[200, 40, 40], [40, 200, 40]], [[40, 40, 200], [200, 200, 40]]], np.uint8)
TICK_S = Fraction(1, 6000)


def quadrants(width=96, height=64):
    return QUADRANTS[
        (np.arange(height) >= height / 2)[:, None].astype(int), (np.arange(width) >= width / 2) * 1
    ]


def film(path, pictures, times_s=None, *, codec="libx264", pixels="yuv420p", prepare=None, options=None):
    """Write RGB pictures, at 30 fps unless times are given. `prepare` may set tags on the stream."""
    pictures = list(pictures)
    tick_s = Fraction(1, 30) if times_s is None else TICK_S
    times_s = np.arange(len(pictures)) / 30 if times_s is None else times_s
    with av.open(f"file:{path}", "w", container_options=options) as container:
        quiet = {"x265-params": "log-level=none"} if codec == "libx265" else {}
        stream = container.add_stream(codec, 30, quiet)
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        stream.codec_context.pix_fmt = pixels
        stream.time_base = stream.codec_context.time_base = tick_s
        if codec != "libx264":
            stream.codec_context.bit_rate = 2_000_000
        if prepare:
            prepare(stream)
        for time_s, picture in zip(times_s, pictures, strict=True):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts, frame.time_base = round(time_s / tick_s), tick_s
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def pictures_of(path, step=1):
    with av.open(path) as container:
        return [
            frame.to_ndarray(format="rgb24")
            for n, frame in enumerate(container.decode(video=0))
            if not n % step
        ]


def noise(count):
    return np.random.default_rng(0).integers(0, 255, (count, 64, 96, 3), np.uint8)


def silence(path):
    with av.open(path, "w") as container:
        stream = container.add_stream("aac", 8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        frame.sample_rate = 8000
        container.mux(stream.encode(frame) + stream.encode())
    return path
