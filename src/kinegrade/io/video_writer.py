"""Writing H.264 MP4 that plays in browsers and keeps the source's timestamps."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
from av.video.reformatter import Colorspace

from kinegrade.core.arrays import Pixels
from kinegrade.io.output import whole_file

TICK_S = Fraction(1, 90_000)


def write_video(pictures: Iterable[tuple[float, Pixels]], path: Path) -> None:
    """Write timed RGB pictures of one even size."""
    with (
        whole_file(path) as draft,
        av.open(f"file:{draft}", "w", "mp4", container_options={"movflags": "faststart"}) as container,
    ):
        stream = container.add_stream("libx264", options={"preset": "veryfast"})
        codec = stream.codec_context
        codec.pix_fmt = "yuv420p"
        stream.time_base = codec.time_base = TICK_S
        codec.colorspace = Colorspace.ITU601  # what the conversion from RGB uses
        for index, (time_s, picture) in enumerate(pictures):
            if not index:
                codec.height, codec.width = picture.shape[:2]
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            frame.pts, frame.time_base = round(time_s / TICK_S), TICK_S
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
