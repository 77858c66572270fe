"""One-person clips at a phone's sizes and bit rates, made from the reference videos."""

import os
from itertools import cycle, islice
from pathlib import Path

import av
import cv2

DATA = Path(os.environ.get("KINEGRADE_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
FOLDER = Path(__file__).parents[1] / "build/benchmarks"
RATE_HZ = 30
BITS_PER_S = {720: 8_000_000, 1080: 16_000_000}
# The video, its frames, and the rows and columns that show one subject alone.
SOURCES = {
    "body": ("walk.mp4", slice(80, 150), (slice(476, 994), slice(440, 1360))),
    "hand": ("tapping.mp4", slice(0, None, 2), (slice(None), slice(None))),
}


def clip(part, short_side_px, seconds=20):
    """The subject's frames, played forwards and backwards for as long as asked."""
    path = FOLDER / f"{part}_{short_side_px}p_{seconds}s.mp4"
    if path.exists():
        return path
    name, span, region = SOURCES[part]
    with av.open(DATA / "videos" / name) as source:
        frames = islice(source.decode(video=0), span.start, span.stop, span.step)
        pictures = [frame.to_ndarray(format="rgb24")[region].copy() for frame in frames]
    size = (short_side_px * 16 // 9, short_side_px)[:: 1 if part == "body" else -1]
    FOLDER.mkdir(parents=True, exist_ok=True)
    draft = path.with_name("draft.mp4")
    with av.open(draft, "w") as container:
        stream = container.add_stream("libx264", RATE_HZ, {"preset": "superfast"})
        (stream.width, stream.height), stream.bit_rate = size, BITS_PER_S[short_side_px]
        for picture in islice(cycle(pictures + pictures[-2:0:-1]), seconds * RATE_HZ):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(cv2.resize(picture, size), "rgb24")))
        container.mux(stream.encode())
    return draft.rename(path)
