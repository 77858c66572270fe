"""Files taken from their makers' own wheels: the only thing kinegrade ever fetches.

pip does the fetching, so a site's package mirror, proxy and certificates apply. A wheel is read as an
archive and never installed.
"""

import hashlib
import logging
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import platformdirs

from kinegrade.core.errors import KinegradeError
from kinegrade.io.output import whole_file

log = logging.getLogger(__name__)

FOLDER_VARIABLE = "KINEGRADE_WEIGHTS"
# The same wheel whatever this machine's Python and platform are.
PIP_DOWNLOAD = "download --no-input --no-deps --only-binary :all: --python-version 3.11"
PLATFORM = "manylinux_2_28_x86_64"


@dataclass(frozen=True)
class Wheel:
    requirement: str
    sha256_by_member: Mapping[str, str]


NETWORKS = Wheel(
    "mediapipe==0.10.21",
    {
        "mediapipe/modules/pose_detection/pose_detection.tflite": (
            "9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c"
        ),
        "mediapipe/modules/pose_landmark/pose_landmark_full.tflite": (
            "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f"
        ),
        "mediapipe/modules/palm_detection/palm_detection_full.tflite": (
            "1b14e9422c6ad006cde6581a46c8b90dd573c07ab7f3934b5589e7cea3f89a54"
        ),
        "mediapipe/modules/hand_landmark/hand_landmark_full.tflite": (
            "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3"
        ),
    },
)
DEMO_WALK = Wheel(
    "sports2d==0.8.34",
    {"Sports2D/Demo/demo.mp4": "d9a66417185647b112304b57093f0c180f37a768e6a14daca75ca541f3b78039"},
)


def fetch(wheel: Wheel, into: Path | None = None) -> dict[str, Path]:
    """The wheel's files by name, checked, and downloaded if need be. With `into`, they end up there."""
    cache = platformdirs.user_cache_path("kinegrade")
    prepared = os.environ.get(FOLDER_VARIABLE)
    folders = [into] if into else [Path(prepared), cache] if prepared else [cache]
    found = _find(wheel, folders)
    if len(found) < len(wheel.sha256_by_member):
        _download(wheel, folders[-1])
        found = _find(wheel, folders)
    return found


def _find(wheel: Wheel, folders: list[Path]) -> dict[str, Path]:
    paths = (
        (folder / PurePosixPath(member).name, sha256)
        for folder in reversed(folders)  # so that the first folder wins
        for member, sha256 in wheel.sha256_by_member.items()
    )
    return {
        path.name: path for path, sha256 in paths if path.is_file() and _sha256(path.read_bytes()) == sha256
    }


def _download(wheel: Wheel, folder: Path) -> None:
    log.info("Downloading %s, once, into %s", wheel.requirement, folder)
    with tempfile.TemporaryDirectory() as scratch:
        pip = [sys.executable, "-I", "-m", "pip", *PIP_DOWNLOAD.split(), "--platform", PLATFORM]
        run = subprocess.run(
            [*pip, "--disable-pip-version-check", "--dest", scratch, wheel.requirement],
            capture_output=True,
            text=True,
            errors="replace",
        )
        if run.returncode:
            pip_said = run.stderr.strip().rpartition("\n")[2]
            raise KinegradeError(
                f"Could not download {wheel.requirement} ({pip_said}). Check that pip reaches a package "
                "index, or run `kinegrade weights fetch -o FOLDER` on a machine that does, copy the folder "
                f"here and set {FOLDER_VARIABLE} to it."
            )
        _unpack(wheel, next(Path(scratch).glob("*.whl")), folder)


def _unpack(wheel: Wheel, archive_path: Path, folder: Path) -> None:
    damaged = KinegradeError(
        f"The download of {wheel.requirement} is not the file its makers published, so it was not used. "
        "Run `pip cache purge` and try again; if that fails, tell whoever runs your package mirror."
    )
    try:
        with zipfile.ZipFile(archive_path) as archive:
            contents = {member: archive.read(member) for member in wheel.sha256_by_member}
    except (zipfile.BadZipFile, KeyError):
        raise damaged from None
    if {member: _sha256(content) for member, content in contents.items()} != wheel.sha256_by_member:
        raise damaged
    for member, content in contents.items():
        with whole_file(folder / PurePosixPath(member).name) as draft:
            draft.write_bytes(content)


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
