"""The gait exam: a walk seen from the side, from the front or in 3D."""

from kinegrade.core.scale import UPDRS
from kinegrade.exams.exam import Exam
from kinegrade.exams.gait.examine import examine
from kinegrade.exams.gait.measures import MEASURES

GAIT = Exam(
    name="gait",
    title="Gait",
    item="MDS-UPDRS 3.10",
    part="body",
    scale=UPDRS,
    measures=MEASURES,
    examine=examine,
    limits="Walking aids and help from another person go undetected, and both bear on a grade. "
    "A halt may be freezing or a chosen stop: the keypoints cannot tell which.",
    filming=(
        "Stand the camera level at about hip height, and keep it still.",
        "Keep the whole body in the picture, feet included, for at least ten steps.",
        "Film at right angles to the path for step length, speed, stance and arm swing.",
        "A walk away from the camera and back gives cadence, turns and halts.",
        "Use good light and close-fitting trousers, and keep helpers from hiding the legs.",
    ),
)
