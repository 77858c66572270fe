"""Reading video as phones and cameras save it: real timestamps, rotation tags, any depth and size."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer

from kinegrade.core.arrays import Floats
from kinegrade.core.errors import Refusal
from kinegrade.io.frame import BITS_BY_FORMAT, Frame

# FFmpeg also opens playlists, which name other files and hosts; these containers cannot.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,asf"
# PyAV 18, the last for Python 3.11, fails on tags that are not UTF-8 unless told not to. 19 lacks the option.
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
MAX_SIDE_PX = 8192
MAX_FRAMES = 500_000  # over two hours at 60 fps
MAX_SHORTFALL_S = 0.5  # a whole file's streams may end this much before its stated length
COPY_AGAIN = "Copy it again from the phone or camera, and check that it plays to the end."


class Video:
    """A video file, or a span of it, checked when made. Times count from its first frame."""

    def __init__(self, path: Path, start_s: float = 0.0, end_s: float = math.inf) -> None:
        self.path = path
        self.start_s = start_s
        with self._open() as (container, stream):
            if max(stream.codec_context.width, stream.codec_context.height) > MAX_SIDE_PX:
                raise Refusal(
                    f"{path.name} is over {MAX_SIDE_PX} pixels wide or high.", "Export a smaller copy."
                )
            self._origin_s = float((stream.start_time or 0) * (stream.time_base or 0))
            self.end_s = min(end_s, self._checked_length_s(container, stream, end_s))

    def frames(self) -> Iterator[Frame]:
        """The frames in order. FFmpeg's threads decode ahead while the caller works."""
        with self._open() as (container, stream):
            stream.codec_context.thread_type = "AUTO"
            layout, last_s = None, -math.inf
            for time_s, stored in self._timed(container, stream):
                if time_s > self.end_s:
                    return
                # Of the first frame only, so that a video whose size changes midway keeps one set of axes.
                layout = layout or _upright_layout(stored, float(stream.sample_aspect_ratio or 1))
                if time_s >= self.start_s and time_s > last_s:
                    last_s = time_s
                    if stored.format.name not in BITS_BY_FORMAT:
                        stored = stored.reformat(format="yuv444p")
                    yield Frame(time_s, layout[0], stored, layout[1])

    def _timed(
        self, container: InputContainer, stream: av.VideoStream
    ) -> Iterator[tuple[float, av.VideoFrame]]:
        # AVI keeps no presentation times, and FFmpeg's guess is wrong where frames are reordered:
        # there the nth picture belongs to the nth packet's slot.
        slotted = container.format.name == "avi"
        slots: deque[int] = deque()
        tick_s = stream.time_base or Fraction(0)
        if self.start_s > 0 and container.format.name.startswith(("mov", "matroska")):  # these seek exactly
            container.seek(int((self._origin_s + self.start_s) / tick_s), stream=stream)
        for packet in container.demux(stream):
            if slotted and packet.dts is not None:
                slots.append(packet.dts)
            for stored in self._decoded(packet):
                ticks = slots.popleft() if slots else stored.best_effort_timestamp
                if ticks is not None:
                    yield round(float(ticks * tick_s) - self._origin_s, 6), stored

    def _decoded(self, packet: "av.Packet[av.VideoStream]") -> list[av.VideoFrame]:
        try:
            return packet.decode()
        except av.InvalidDataError:
            if packet.dts is None:
                raise
            at_s = max(0, float(packet.dts * packet.time_base) - self._origin_s)
            cause = f"{self.path.name} is damaged at about {at_s:.1f} s."
            raise Refusal(cause, f"{COPY_AGAIN} Or stop well before that time with --end.") from None

    def _checked_length_s(self, container: InputContainer, stream: av.VideoStream, wanted_s: float) -> float:
        """Read the packets without decoding, so that a cut-off file is refused before any long work."""
        held_s, shown_s, count = 0.0, 0.0, 0  # the sound may outlast the pictures
        for packet in container.demux():
            ticks = packet.dts if packet.pts is None else packet.pts
            if ticks is not None:
                ends_s = float((ticks + (packet.duration or 0)) * packet.time_base)
                held_s = max(held_s, ends_s)
                if packet.stream is stream:
                    shown_s, count = max(shown_s, ends_s), count + 1
            if count > MAX_FRAMES:
                raise Refusal(f"{self.path.name} has over {MAX_FRAMES:,} frames.", "Trim it to the exam.")
        stated_s = (container.duration or 0) / av.time_base
        if container.format.name == "avi":  # FFmpeg shortens a cut-off AVI's duration, but not its count
            stated_s = float(stream.frames * (stream.time_base or 0))
        if not count or held_s < min(stated_s - MAX_SHORTFALL_S, self._origin_s + wanted_s):
            cause = f"{self.path.name} is truncated: it holds {held_s:.1f} s of its {stated_s:.1f} s."
            raise Refusal(cause, COPY_AGAIN)
        length_s = shown_s - self._origin_s
        if self.start_s >= length_s:
            cause = f"{self.path.name} ends at {length_s:.1f} s, before the start at {self.start_s:g} s."
            raise Refusal(cause, "Give an earlier --start.")
        return length_s

    @contextmanager
    def _open(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        name = self.path.name
        try:
            if not self.path.stat().st_size:
                raise Refusal(f"{name} is empty.", COPY_AGAIN)
            options = {"format_whitelist": CONTAINERS + ",wav,mp3,aac,ogg,flac"}  # sound, to say that it is
            with av.open(f"file:{self.path}", container_options=options, **LENIENT_TAGS) as container:
                cover_art = av.stream.Disposition.attached_pic
                streams = [stream for stream in container.streams.video if not stream.disposition & cover_art]
                if not streams and container.streams.audio:
                    raise Refusal(f"{name} holds audio only, and no video.", "Give the video recording.")
                if not streams or streams[0].codec_context is None:
                    raise Refusal(f"{name} holds no video that can be decoded.", "Export it as H.264 MP4.")
                yield container, streams[0]
        except (FileNotFoundError, PermissionError) as error:
            raise Refusal(
                f"{name} cannot be read: {error.strerror}.", "Check its path and permissions."
            ) from None
        except av.FFmpegError:
            cause = f"{name} is not a video, or is truncated or damaged."
            raise Refusal(cause, f"Give an MP4, MOV, WebM, MKV or AVI file. {COPY_AGAIN}") from None


def _upright_layout(stored: av.VideoFrame, pixel_aspect: float) -> tuple[tuple[int, int], Floats]:
    """The size that a player shows, and the map from its pixels to fractions of the stored picture."""
    turn = np.eye(2)  # from stored to upright axes: quarter turns and flips
    if tag := stored.side_data.get("DISPLAYMATRIX"):
        tagged = np.frombuffer(tag, np.int32).reshape(3, 3)[:2, :2].T.astype(float)
        rounded = np.round(tagged / np.maximum(np.hypot(*tagged), 1))
        if np.array_equal(rounded @ rounded.T, turn):
            turn = rounded
    size_px = np.abs(turn @ [round(stored.width * pixel_aspect), stored.height])
    to_stored = np.eye(3)
    to_stored[:2] = np.column_stack([turn.T / size_px, 0.5 - turn.T @ [0.5, 0.5]])
    return (int(size_px[0]), int(size_px[1])), to_stored
