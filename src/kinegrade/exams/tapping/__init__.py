"""Finger tapping (MDS-UPDRS item 3.4). docs/tapping.md gives the method."""

from pathlib import Path

from kinegrade.core.scale import UPDRS
from kinegrade.exams.exam import Exam
from kinegrade.exams.tapping.examine import examine
from kinegrade.exams.tapping.measures import MEASURES

TAPPING = Exam(
    name="tapping",
    title="Finger tapping",
    item="MDS-UPDRS 3.4",
    part="hand",
    scale=UPDRS,
    measures=MEASURES,
    examine=examine,
    limits=(
        "One camera misses movement towards it, so amplitudes and speeds read low if the fingers point at "
        "the lens. The video does not show why a patient paused, or whether pain or a joint limits the hand."
    ),
    filming=(
        "Have the hand held up in one place, with the gap between thumb and index finger facing the camera.",
        "Keep the wrist and all fingers in the picture, with the hand a fifth of its height or more.",
        "Film from a stand in bright, even light, at 30 frames a second or more.",
        "Record at least ten taps, one hand at a time, and have the hand lowered when it is done.",
        "Keep the examiner's hands out of the picture.",
    ),
    starter_model=Path(__file__).with_name("starter.kgmodel"),
)
