"""Named points and the edges between them. Left and right are the subject's own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from kinegrade.core.errors import UsageError

Part = Literal["body", "hand"]
Side = Literal["left", "right"]
SIDES: tuple[Side, Side] = ("left", "right")

# What serves for a point that a skeleton lacks or names otherwise, best first.
STAND_INS = {
    "index_finger_tip": ("index_tip",),
    "index_finger_mcp": ("index_mcp",),
    **{f"{side}_heel": (f"{side}_ankle",) for side in SIDES},
    **{f"{side}_toe": (f"{side}_big_toe", f"{side}_foot_index", f"{side}_ankle") for side in SIDES},
}


@dataclass(frozen=True)
class Skeleton:
    name: str
    part: Part
    points: tuple[str, ...]
    edges: tuple[tuple[int, int], ...]

    @property
    def mirror_order(self) -> list[int]:
        """Each point's twin on the other side; a midline point is its own."""
        twins = (_twin(point) for point in self.points)
        return [self.points.index(twin) if twin in self.points else own for own, twin in enumerate(twins)]

    def candidates(self, point: str) -> list[int]:
        """Indices of the point and its stand-ins, best first."""
        names = (point, *STAND_INS.get(point, ()))
        return [self.points.index(name) for name in names if name in self.points]


def _twin(point: str) -> str:
    swap = {"left": "right", "right": "left"}
    return "_".join(swap.get(word, word) for word in point.split("_"))


def _pairs(names: str) -> list[str]:
    return [f"{side}_{name}" for name in names.split() for side in SIDES]


def _limb(side: Side, names: str) -> list[str]:
    return [f"{side}_{name}" for name in names.split()]


_FINGERS = [
    ["thumb_cmc", "thumb_mcp", "thumb_ip", "thumb_tip"],
    *(
        [f"{finger}_{joint}" for joint in ("mcp", "pip", "dip", "tip")]
        for finger in ("index_finger", "middle_finger", "ring_finger", "pinky")
    ),
]
_HAND_POINTS = ["wrist", *(point for finger in _FINGERS for point in finger)]
_SIDED_CHAINS = (
    "wrist elbow shoulder hip knee ankle heel foot_index ankle",
    "heel big_toe ankle",
    "big_toe small_toe",
    "thumb wrist pinky index wrist",
    "ear eye",
)
_CHAINS = [
    *(["wrist", *finger] for finger in _FINGERS),
    [finger[0] for finger in _FINGERS[1:]],
    *(_limb(side, chain) for side in SIDES for chain in _SIDED_CHAINS),
    _pairs("shoulder"),
    _pairs("hip"),
    ["left_eye", "nose", "right_eye"],
    ["mouth_left", "mouth_right"],
    ["pelvis", "spine", "thorax", "neck", "head"],
    ["neck", "nose"],
]


def _skeleton(name: str, points: Sequence[str]) -> Skeleton:
    index = {point: position for position, point in enumerate(points)}
    bones = (bone for chain in _CHAINS for bone in pairwise(chain))
    edges = tuple((index[a], index[b]) for a, b in bones if a in index and b in index)
    return Skeleton(name, "hand" if "thumb_tip" in index else "body", tuple(points), edges)


MEDIAPIPE_HAND = _skeleton("mediapipe-hand", _HAND_POINTS)
MEDIAPIPE_POSE = _skeleton(
    "mediapipe-pose",
    [
        "nose",
        *_limb("left", "eye_inner eye eye_outer"),
        *_limb("right", "eye_inner eye eye_outer"),
        *_pairs("ear"),
        "mouth_left",
        "mouth_right",
        *_pairs("shoulder elbow wrist pinky index thumb hip knee ankle heel foot_index"),
    ],
)
BODY25 = _skeleton(
    "body25",
    [
        "nose",
        "neck",
        *_limb("right", "shoulder elbow wrist"),
        *_limb("left", "shoulder elbow wrist"),
        "pelvis",
        *_limb("right", "hip knee ankle"),
        *_limb("left", "hip knee ankle"),
        *("right_eye", "left_eye", "right_ear", "left_ear"),
        *_limb("left", "big_toe small_toe heel"),
        *_limb("right", "big_toe small_toe heel"),
    ],
)
COCO17 = _skeleton("coco17", ["nose", *_pairs("eye ear shoulder elbow wrist hip knee ankle")])
H36M17 = _skeleton(
    "h36m17",
    [
        "pelvis",
        *_limb("right", "hip knee ankle"),
        *_limb("left", "hip knee ankle"),
        *("spine", "thorax", "neck", "head"),
        *_limb("left", "shoulder elbow wrist"),
        *_limb("right", "shoulder elbow wrist"),
    ],
)
SKELETONS = {skeleton.name: skeleton for skeleton in (BODY25, COCO17, H36M17, MEDIAPIPE_POSE, MEDIAPIPE_HAND)}


def skeleton_named(name: str) -> Skeleton:
    try:
        return SKELETONS[name.strip().lower()]
    except KeyError:
        raise UsageError(f"There is no skeleton {name!r}. Choose from {', '.join(SKELETONS)}.") from None


def skeleton_of(points: Iterable[str]) -> Skeleton:
    """The known skeleton with exactly these points, or else a new one made of them."""
    names = set(points)
    known = (skeleton for skeleton in SKELETONS.values() if set(skeleton.points) == names)
    return next(known, None) or _skeleton("named points", sorted(names))
