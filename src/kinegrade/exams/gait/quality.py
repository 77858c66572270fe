"""How good the recording is: checks on a measured walk, and the cause where there is none."""

from collections.abc import Sequence

import numpy as np

from kinegrade.core.arrays import Floats
from kinegrade.core.errors import Refusal
from kinegrade.core.findings import Check
from kinegrade.exams.gait.body import RATE_HZ, Body, frame_rate_hz
from kinegrade.exams.gait.passes import CLEAR_TRAVEL_LEGS, Pass
from kinegrade.exams.gait.route import find_stretches

MIN_CLIP_S = 2.5  # four steps
GOOD_RATE_HZ = 23.5
GOOD_LEG_PX = 100
GOOD_TRACKED = 0.9
GOOD_SWAPPED = 0.1
GOOD_STEPS = 10

VIEW_ADVICE = {
    "frontal": "For step length, speed, stance and arm swing, also film a walk from the side.",
    "oblique": "For step length, speed and arm swing, point the camera at right angles to the path.",
}


def checks(passes: Sequence[Pass], view: str) -> tuple[Check, ...]:
    def pooled(name: str) -> Floats:
        return np.concatenate([getattr(walk.body, name)[walk.frames] for walk in passes])

    def check(label: str, result: str, good: bool, advice: str) -> Check:
        return Check(label, result, None if good else advice)

    body = passes[0].body
    steps = sum(walk.step_count for walk in passes)
    tracked, leg = float(pooled("upright").mean()), float(np.median(pooled("leg")))
    rate_hz = frame_rate_hz(body.motion)
    swaps = sum(np.ptp(np.searchsorted(walk.body.swapped_s, [walk.start_s, walk.end_s])) for walk in passes)
    samples = sum(np.ptp(np.searchsorted(walk.body.samples_s, [walk.start_s, walk.end_s])) for walk in passes)
    swapped = swaps / max(samples, 1)
    found = [
        Check("View", view, VIEW_ADVICE.get(view)),
        check("Steps seen", str(steps), steps >= GOOD_STEPS, "Film more passes: a few steps say little."),
        check(
            "Legs tracked",
            f"{tracked:.0%} of the walk",
            tracked >= GOOD_TRACKED,
            "Keep both feet in the picture and in good light, with nobody in front of them.",
        ),
        check(
            "Left and right legs confused",
            f"{swapped:.0%} of frames, corrected",
            swapped <= GOOD_SWAPPED,
            "Check the events against the video. Close-fitting trousers and a helper who stands clear help.",
        ),
        check("Frame rate", f"{rate_hz:.0f} fps", rate_hz >= GOOD_RATE_HZ, "Film at 30 fps or more."),
    ]
    if not body.square:
        advice = "For lengths and angles, give the keypoints in pixels."
        found.append(Check("Coordinates", "fractions of a frame of unknown shape", advice))
    elif body.motion.units == "px":
        found.append(check("Leg length", f"{leg:.0f} px", leg >= GOOD_LEG_PX, "Film from nearer."))
    if view == "side":
        still = bool(pooled("camera_moves").mean() < 0.25)
        advice = "Lengths come from the distance between the feet. They are surer from a camera on a stand."
        found.append(check("Camera", "still" if still else "moves with the walker", still, advice))
    return tuple(found)


def why_no_walk(bodies: Sequence[Body], someone_runs: bool) -> Refusal:
    if someone_runs:
        return Refusal("The person runs, and nobody walks.", "Film a walk at the usual pace.")
    body = max(bodies, key=lambda body: (body.tracked.sum(), body.cut_off.sum()))
    seen_s = max(len(each.times_s) for each in bodies) / RATE_HZ
    if seen_s < MIN_CLIP_S:
        return too_short(seen_s)
    lasting = [each for each in bodies if each is body or len(each.times_s) >= MIN_CLIP_S * RATE_HZ]
    if footless := [each for each in lasting if each.cut_off.mean() > 0.5]:
        hidden = max(footless, key=lambda each: each.cut_off.sum())
        whose = "The" if body in footless else f"Nobody in full view walks, and track {hidden.motion.track}'s"
        return Refusal(
            f"{whose} feet are out of frame or hidden for {hidden.cut_off.mean():.0%} of the time.",
            "Film from further back, with the whole body in the picture.",
        )
    if body.tracked.mean() < 0.5:
        return Refusal(
            f"Tracking is too poor: the legs were found for only {body.tracked.mean():.0%} of the time.",
            "Film in good light, with the whole body in the picture and nobody in front of it.",
        )
    if any(stretch.travel_legs >= CLEAR_TRAVEL_LEGS for each in bodies for stretch in find_stretches(each)):
        return Refusal(
            "Nobody is seen to take four walking steps in a row: any walk is too short or poorly tracked.",
            "Check that this is the gait recording. "
            "Film at least ten steps, in good light and with both feet in the picture.",
        )
    stands = body.upright.sum() > body.tracked.sum() / 2
    if body.motion.is_3d and not stands:
        return Refusal(
            "Nobody walks: the person seen best is not upright, or the table's y does not point down.",
            "Give 3D keypoints on camera axes. If z is up, write -z as y, and y as z.",
        )
    return Refusal(
        f"Nobody walks: the person seen best {'stands in one place' if stands else 'is not upright'}.",
        "Check that this is the gait recording. If the person does step but barely advances, "
        "film from the side with a still camera.",
    )


def too_short(seen_s: float) -> Refusal:
    return Refusal(
        f"The recording is too short: nobody is seen for more than {seen_s:.1f} s.",
        "Film at least ten steps.",
    )
