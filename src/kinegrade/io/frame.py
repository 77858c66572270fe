"""A decoded video frame, from which pictures are cut before any colour conversion.

Coordinates are those of the upright picture as a player shows it, with (0, 0) at its top left corner.
"""

from dataclasses import dataclass
from functools import cache

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, ColorTrc

from kinegrade.core.arrays import Floats, Pixels

BITS_BY_FORMAT = {
    **{f"{kind}{chroma}p": 8 for kind in ("yuv", "yuvj") for chroma in (420, 422, 444)},
    **{f"yuv{chroma}p10le": 10 for chroma in (420, 422, 444)},
}
# The shares of red and blue in luma. Untagged video is read as BT.601, as FFmpeg reads it.
LUMA_SHARES: dict[int, tuple[float, float]] = {
    Colorspace.ITU709: (0.2126, 0.0722),
    Colorspace.BT2020: (0.2627, 0.0593),
}
BT601_SHARES = (0.299, 0.114)
BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)
HDR_TRANSFERS = (ColorTrc.ARIB_STD_B67, ColorTrc.SMPTE2084)
HDR_WHITE_NITS = 203  # BT.2408's reference white
# OpenCV puts (0, 0) at the centre of the first pixel.
TO_CORNER = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])


@dataclass(frozen=True, eq=False)
class Frame:
    time_s: float
    size_px: tuple[int, int]  # width, height
    stored: av.VideoFrame  # in one of BITS_BY_FORMAT
    to_stored: Floats  # 3 x 3, from upright pixels to fractions of the stored picture

    def cut(self, to_upright: Floats, size_px: tuple[int, int], *, repeat_edges: bool = True) -> Floats:
        """An RGB picture from 0 to 1. `to_upright` (3 x 3) maps its pixels to the frame's."""
        stored = self.stored
        bits = BITS_BY_FORMAT[stored.format.name]
        border = cv2.BORDER_REPLICATE if repeat_edges else cv2.BORDER_CONSTANT
        grey = 1 << bits - 1
        planes = [self._warp(n, to_upright, size_px, border, grey if n else 0) for n in range(3)]
        full_range = stored.color_range == ColorRange.JPEG or stored.format.name.startswith("yuvj")
        rgb = cv2.transform(
            cv2.merge(planes).astype(np.float32), _to_rgb(stored.colorspace, full_range, bits)
        )
        np.clip(rgb, 0, 1, out=rgb)
        return _to_standard_range(rgb, stored.color_trc) if stored.color_trc in HDR_TRANSFERS else rgb

    def picture(self, max_side_px: int) -> Pixels:
        """The whole frame as RGB, shrunk to fit, with even sides as video encoders need."""
        size_px = self._fit(max_side_px)
        return cv2.convertScaleAbs(self.cut(self._stretch(size_px), size_px), alpha=255)

    def thumbnail(self, max_side_px: int) -> Floats:
        """The whole frame's brightness from 0 to 1, small and with its noise averaged away."""
        width, height = self._fit(max_side_px)
        fine_px = (4 * width, 4 * height)
        luma = self._warp(0, self._stretch(fine_px), fine_px, cv2.BORDER_REPLICATE, 0)
        small = cv2.resize(luma, (width, height), interpolation=cv2.INTER_AREA)
        return small.astype(np.float32) / (1 << BITS_BY_FORMAT[self.stored.format.name])

    def _fit(self, max_side_px: int) -> tuple[int, int]:
        shrink = min(1, max_side_px / max(self.size_px))
        width, height = (max(2, 2 * round(side * shrink / 2)) for side in self.size_px)
        return width, height

    def _stretch(self, size_px: tuple[int, int]) -> Floats:
        return np.diag([*np.divide(self.size_px, size_px), 1])

    def _warp(
        self, index: int, to_upright: Floats, size_px: tuple[int, int], border: int, fill: int
    ) -> Pixels:
        plane = self.stored.planes[index]
        depth = np.uint8 if BITS_BY_FORMAT[self.stored.format.name] == 8 else np.uint16
        samples = np.frombuffer(plane, depth).reshape(plane.height, -1)[:, : plane.width]  # type: ignore[call-overload, unused-ignore]
        to_plane = (self.to_stored @ to_upright @ TO_CORNER)[:2] * [[plane.width], [plane.height]]
        to_plane[:, 2] -= 0.5
        # Colour is taken from the nearest sample, as FFmpeg's own conversion takes it.
        flags = (cv2.INTER_NEAREST if index else cv2.INTER_LINEAR) | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(samples, to_plane, size_px, flags=flags, borderMode=border, borderValue=fill)


@cache
def _to_rgb(colorspace: int, full_range: bool, bits: int) -> Floats:
    """The 3 x 4 matrix from stored Y, U, V to R, G, B."""
    red, blue = LUMA_SHARES.get(colorspace, BT601_SHARES)
    luma = np.array([red, 1 - red - blue, blue])
    from_rgb = np.array([luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)])
    step = 1 << bits - 8
    span = np.full(3, (1 << bits) - 1) if full_range else np.array([219, 224, 224]) * step
    zero = np.array([0 if full_range else 16, 128, 128]) * step
    linear = np.linalg.inv(from_rgb) / span
    return np.column_stack([linear, -linear @ zero])


def _to_standard_range(rgb: Floats, transfer: int) -> Floats:
    """HDR as an ordinary screen should show it, which is what the networks were trained on."""
    light = cv2.transform(_light_table(transfer)[(rgb * 1023).astype(np.uint16)], BT2020_TO_BT709)
    return cv2.pow(np.clip(light, 0, 1), 1 / 2.4)


@cache
def _light_table(transfer: int) -> Floats:
    """Screen light from 0 to 1 for each 10-bit level, by BT.2100, with highlights rolled off."""
    level = np.linspace(0, 1, 1024)
    if transfer == ColorTrc.SMPTE2084:
        root = level ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (
            1 / 0.1593017578125
        )
    else:
        scene = np.where(
            level <= 0.5, level**2 / 3, (np.exp((level - 0.55991073) / 0.17883277) + 0.28466892) / 12
        )
        nits = 1000 * scene**1.2
    return np.tanh(nits / HDR_WHITE_NITS).astype(np.float32)
