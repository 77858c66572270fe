"""The demo: a real walking video, and real finger tapping as keypoints."""

import filecmp
import shutil
from collections.abc import Callable
from pathlib import Path

from kinegrade.core.assessment import Assessment
from kinegrade.core.errors import UsageError
from kinegrade.io.downloads import DEMO_WALK, fetch
from kinegrade.io.output import whole_file
from kinegrade.workflows.assess import assess

TAPPING_KEYPOINTS = Path(__file__).with_name("demo_tapping.csv.gz")  # credited in NOTICE


def demo(folder: Path, progress: Callable[[float], None]) -> list[Assessment]:
    """Copy the two samples into the folder, so that users can try other options on them, and assess them."""
    walk, tapping = folder / "walk.mp4", folder / "tapping.csv.gz"
    for sample, copy in ((fetch(DEMO_WALK)["demo.mp4"], walk), (TAPPING_KEYPOINTS, tapping)):
        if copy.exists() and not filecmp.cmp(sample, copy, shallow=False):
            raise UsageError(
                f"The demo would replace {copy}. Move that file, or choose another folder with -o."
            )
        with whole_file(copy) as draft:
            shutil.copyfile(sample, draft)
    return assess(walk, "gait", output=folder, progress=progress) + assess(tapping, "tapping", output=folder)
