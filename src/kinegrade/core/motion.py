"""One person or hand over time."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from kinegrade.core.arrays import Bools, Floats
from kinegrade.core.skeleton import Side, Skeleton

Units = Literal["px", "m"]


@dataclass(frozen=True, eq=False)
class Motion:
    """Keypoints on camera axes: x right, y down, z away. Missing is NaN.

    Frames need not be evenly spaced, and a gap may show as NaN or as absent frames.
    """

    times_s: Floats  # (frames,), increasing, from the start of the recording
    positions: Floats  # (frames, points, 2 or 3)
    confidence: Floats  # (frames, points), 0 to 1; 1 where the source gives none
    skeleton: Skeleton
    units: Units = "px"
    track: str = "1"
    side: Side | None = None  # which hand
    frame_size_px: tuple[int, int] | None = None  # width, height
    centred_m: Floats | None = None  # (frames, points, 3), a network's estimate about the hips or the palm

    @property
    def is_3d(self) -> bool:
        """Whether z is measured. Beside pixels it is only a network's guess at relative depth."""
        return self.units == "m" and self.positions.shape[2] == 3

    @property
    def source(self) -> str:
        """The kind of instrument, as models record it: they transfer badly from one kind to another."""
        return "video" if self.units == "px" else "motion capture"

    @property
    def seen(self) -> Bools:
        """For each frame, whether any point is there."""
        return np.isfinite(self.positions[:, :, 0]).sum(axis=1) > 0

    def point(self, name: str, min_confidence: float = 0.0) -> Floats:
        """The path of a point or of its stand-in: (frames, 3) if `is_3d`, else (frames, 2).

        It is NaN where confidence is at or below `min_confidence`, and throughout if there is no such point.
        """
        axes = 3 if self.is_3d else 2
        for index in self.skeleton.candidates(name):
            path = self.positions[:, index, :axes].astype(float)
            if np.isfinite(path).any():
                return np.where(self.confidence[:, index, None] > min_confidence, path, np.nan)
        return np.full((len(self.times_s), axes), np.nan)

    def between(self, start_s: float, end_s: float) -> Self:
        keep = slice(np.searchsorted(self.times_s, start_s), np.searchsorted(self.times_s, end_s, "right"))
        return replace(
            self,
            times_s=self.times_s[keep],
            positions=self.positions[keep],
            confidence=self.confidence[keep],
            centred_m=None if self.centred_m is None else self.centred_m[keep],
        )
