from fractions import Fraction

import av
import numpy as np
import pytest
from av.video.reformatter import ColorRange, Colorspace, ColorTrc
from hypothesis import given
from hypothesis import strategies as st
from video.films import QUADRANTS, film, noise, quadrants, silence

from kinegrade.core.errors import Refusal
from kinegrade.io import video
from kinegrade.io.frame import Frame
from kinegrade.io.video import Video
from kinegrade.io.video_writer import write_video
from kinegrade.report.overlay import still


def first(path):
    return next(Video(path).frames())


def corner_colours(frame):
    picture = frame.picture(1000).astype(int)
    height, width = picture.shape[:2]
    return picture[height // 4 :: height // 2, width // 4 :: width // 2]


@pytest.mark.parametrize(
    ("name", "codec", "pixels", "width"),
    [
        ("a.mp4", "libx264", "yuv420p", 96),
        ("a.mov", "libx265", "yuv420p10le", 96),
        ("a.webm", "libvpx-vp9", "yuv420p", 97),
        ("a.avi", "mjpeg", "yuvj422p", 96),
        ("b.avi", "libx264", "yuv420p", 96),
        ("a.mkv", "ffv1", "bgr0", 95),
        ("12:30 é.mts", "libx264", "yuv420p", 96),
    ],
)
def test_formats_give_every_frame_with_its_time_and_colours(tmp_path, name, codec, pixels, width):
    path = film(tmp_path / name, [quadrants(width)] * 20, codec=codec, pixels=pixels)
    frames = list(Video(path).frames())
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(20) / 30, abs=1e-3)
    assert frames[0].size_px == (width, 64)
    assert corner_colours(frames[0]) == pytest.approx(QUADRANTS, abs=6)


@pytest.mark.parametrize("flip", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_rotation_tags_are_applied(tmp_path, quarters, flip):
    def tag(stream):  # counter-clockwise, then flipped
        stream.set_display_rotation(90 * quarters, hflip=flip)

    frame = first(film(tmp_path / "a.mp4", [quadrants()] * 3, prepare=tag))
    shown = np.rot90(QUADRANTS, quarters)
    assert frame.size_px == ((64, 96) if quarters % 2 else (96, 64))
    assert corner_colours(frame) == pytest.approx(shown[:, ::-1] if flip else shown, abs=6)


def test_a_tag_that_is_not_utf_8_does_no_harm(tmp_path):
    path = film(
        tmp_path / "a.avi", [quadrants()] * 3, prepare=lambda stream: stream.metadata.update(title="cafe")
    )
    path.write_bytes(path.read_bytes().replace(b"cafe", b"caf\xe9", 1))
    assert b"caf\xe9" in path.read_bytes()
    assert first(path).size_px == (96, 64)


def test_pixels_that_are_not_square_are_stretched(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    assert first(film(tmp_path / "a.mp4", [quadrants()] * 3, prepare=widen)).size_px == (128, 64)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_variable_frame_rates_keep_their_times_in_a_span_too(tmp_path, name):
    times_s = np.cumsum(np.random.default_rng(1).choice([0.004, 0.02, 0.05], 300))
    times_s -= times_s[0]
    path = film(tmp_path / name, noise(300), times_s)
    assert [frame.time_s for frame in Video(path).frames()] == pytest.approx(times_s, abs=1e-3)
    inside = times_s[(times_s > 6.501) & (times_s < 7.001)]
    assert [frame.time_s for frame in Video(path, 6.501, 7.001).frames()] == pytest.approx(inside, abs=1e-3)


@given(
    st.tuples(*[st.integers(0, 255)] * 3),
    st.sampled_from([Colorspace.ITU601, Colorspace.ITU709, Colorspace.BT2020]),
    st.sampled_from([ColorRange.MPEG, ColorRange.JPEG]),
    st.sampled_from(["yuv420p", "yuv444p10le"]),
)
def test_colours_invert_ffmpegs_conversion(colour, colorspace, color_range, pixels):
    rgb = av.VideoFrame.from_ndarray(np.full((16, 16, 3), colour, np.uint8), "rgb24")
    stored = rgb.reformat(format=pixels, dst_colorspace=colorspace, dst_color_range=color_range)
    stored.colorspace, stored.color_range = colorspace, color_range
    frame = Frame(0, (16, 16), stored, np.diag([1 / 16, 1 / 16, 1]))
    assert frame.picture(16)[8, 8].astype(int) == pytest.approx(colour, abs=2)


@pytest.mark.parametrize(
    ("transfer", "grey_card", "white"),  # signal levels from ITU-R BT.2408, table 1
    [(ColorTrc.ARIB_STD_B67, 0.38, 0.75), (ColorTrc.SMPTE2084, 0.38, 0.58)],
)
def test_hdr_grey_and_white_look_as_in_ordinary_video(transfer, grey_card, white):
    planes = np.full((16, 16, 3), 512, np.uint16)
    planes[:8, :, 0], planes[8:, :, 0] = 64 + 876 * grey_card, 64 + 876 * white
    stored = av.VideoFrame(16, 16, "yuv444p10le")
    for index, plane in enumerate(stored.planes):
        np.frombuffer(plane, np.uint16).reshape(16, -1)[:, :16] = planes[..., index]
    stored.color_trc, stored.colorspace = transfer, Colorspace.BT2020
    picture = Frame(0, (16, 16), stored, np.diag([1 / 16, 1 / 16, 1])).picture(16) / 255
    assert picture[4, 8] == pytest.approx(0.41, abs=0.03)  # BT.709's level for an 18% card
    assert picture[12, 8] == pytest.approx(0.9, abs=0.03)


def test_written_video_keeps_times_and_colours(tmp_path):
    times_s = [0, 0.01, 0.05, 0.06, 0.2]
    write_video([(time_s, quadrants()) for time_s in times_s], tmp_path / "a.mp4")
    frames = list(Video(tmp_path / "a.mp4").frames())
    assert [frame.time_s for frame in frames] == pytest.approx(times_s)
    assert corner_colours(frames[0]) == pytest.approx(QUADRANTS, abs=6)


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", None), ("a.mp4", {"movflags": "faststart"}), ("a.mkv", None), ("a.avi", None)],
)
def test_a_truncated_file_is_refused(tmp_path, name, options):
    path = film(tmp_path / name, noise(120), options=options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(Refusal, match=f"{name}.*truncated"):
        list(Video(path).frames())


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mp4", b"", "is empty"),
        ("a.mp4", b"Notes on the visit.\n" * 100, "not a video"),
        ("a.mp4", b"ffconcat version 1.0\nfile other.mp4\n", "not a video"),
    ],
)
def test_what_is_not_video_is_refused(tmp_path, name, content, cause):
    film(tmp_path / "other.mp4", noise(3))
    (tmp_path / name).write_bytes(content)
    with pytest.raises(Refusal, match=cause):
        Video(tmp_path / name)


def test_sound_alone_a_missing_file_and_a_late_start_are_refused(tmp_path):
    with pytest.raises(Refusal, match="audio only"):
        Video(silence(tmp_path / "sound.mp4"))
    with pytest.raises(Refusal, match=r"gone\.mp4 cannot be read"):
        Video(tmp_path / "gone.mp4")
    with pytest.raises(Refusal, match=r"ends at 1\.0 s"):
        Video(film(tmp_path / "a.mp4", noise(30)), start_s=5)


@pytest.mark.parametrize(("limit", "cause"), [("MAX_FRAMES", "frames"), ("MAX_SIDE_PX", "pixels")])
def test_a_video_past_a_limit_is_refused(tmp_path, monkeypatch, limit, cause):
    monkeypatch.setattr(video, limit, 10)
    with pytest.raises(Refusal, match=f"over 10 {cause}"):
        Video(film(tmp_path / "a.mp4", noise(11)))


def test_damage_midway_is_named_with_its_time_and_spares_what_comes_before(tmp_path):
    path = film(tmp_path / "a.mp4", noise(180))
    content = path.read_bytes()
    middle, lost = len(content) // 2, len(content) // 20
    path.write_bytes(content[:middle] + bytes(lost) + content[middle + lost :])
    with pytest.raises(Refusal, match=r"damaged at about [23]\.\d s.*--end"):
        list(Video(path).frames())
    assert len(list(Video(path, 0, 1).frames())) == 31


def test_sound_that_outlasts_the_pictures_does_not_lengthen_a_video(tmp_path):
    def add_sound(stream):
        sound = stream.container.add_stream("aac", 8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 80_000), np.float32), "fltp", "mono")
        frame.sample_rate = 8000
        stream.container.mux(sound.encode(frame) + sound.encode())

    assert Video(film(tmp_path / "a.mp4", noise(30), prepare=add_sound)).end_s == pytest.approx(1)


def test_a_truncated_file_gives_a_span_and_a_still_only_before_the_cut(tmp_path):
    path = film(tmp_path / "a.mkv", noise(120), 100 + np.arange(120) / 30)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert still(path, 1.0, [], []).startswith(b"\xff\xd8")
    with pytest.raises(Refusal, match="truncated"):
        Video(path, 0, 3)
