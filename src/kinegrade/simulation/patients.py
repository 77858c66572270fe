"""How severity shows in each exam. The numbers are plausible, and are fitted to no patients."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kinegrade.core.motion import Motion
from kinegrade.core.skeleton import SIDES, Side
from kinegrade.simulation.hand import hand, hold, taps
from kinegrade.simulation.walker import HEIGHT_M, Walker, film

STEPS_EACH_WAY = 9
TAPS = 15
SIGN_RANGE = (-1, 0, 4, 5)  # a sign may be a little better than grade 0's, or worse than grade 4's


class Site(NamedTuple):
    name: str
    fps: int
    distance_m: float  # from a walker
    angle_deg: float  # away from the ideal view
    noise_px: float
    severity: float  # its patients' mean


class Patient(NamedTuple):
    height_m: float
    side: Side  # the worse one, and the hand that taps


Signs = Mapping[str, float]  # how bad each is in one recording, on the scale of the grades


def _between(sign: float, values: tuple[float, float, float, float]) -> float:
    return float(np.interp(sign, SIGN_RANGE, values))


def walk(signs: Signs, patient: Patient, site: Site, random: np.random.Generator) -> Motion:
    """There and back, seen from the side."""
    arm_m = _between(signs["arms"], (0.46, 0.38, 0.08, 0.06))
    arms_m = {side: arm_m * (0.7 if side == patient.side else 1) for side in SIDES}
    walker = Walker(
        step_m=_between(signs["stride"], (0.74, 0.68, 0.3, 0.24)),
        step_s=_between(signs["pace"], (0.5, 0.52, 0.64, 0.68)),
        stance=_between(signs["pace"], (0.6, 0.61, 0.68, 0.7)),
        lift_m=_between(signs["lift"], (0.15, 0.13, 0.05, 0.04)),
        arms_m=(arms_m["left"], arms_m["right"]),
        lean_deg=_between(signs["stoop"], (0, 2, 18, 22)),
    )
    spread = _between(signs["rhythm"], (0.015, 0.02, 0.08, 0.1))
    there, back = walker.step_s * random.lognormal(0, spread, (2, STEPS_EACH_WAY))
    turn_steps = round(_between(signs["turn"], (3, 3, 7, 8)))
    walker.walk(STEPS_EACH_WAY, there).turn(turn_steps * walker.step_s, turn_steps).walk(STEPS_EACH_WAY, back)
    motion = walker.motion(site.fps, site.angle_deg + 180 * random.integers(2), elbows=True)
    motion = replace(motion, positions=motion.positions * patient.height_m / HEIGHT_M)
    return film(motion, site.distance_m, site.noise_px, seed=int(random.integers(2**32)))


def tap(signs: Signs, patient: Patient, site: Site, random: np.random.Generator) -> Motion:
    spread = _between(signs["rhythm"], (0.03, 0.04, 0.2, 0.24))
    fading = np.linspace(1, 1 - _between(signs["decrement"], (0, 0.02, 0.45, 0.5)), TAPS)
    sizes = _between(signs["amplitude"], (1.45, 1.3, 0.5, 0.4)) * fading * random.lognormal(0, spread, TAPS)
    rates_hz = _between(signs["pace"], (3.6, 3.2, 1.3, 1.1)) * random.lognormal(0, spread, TAPS)
    pause_chance = _between(signs["pauses"], (0, 0, 0.15, 0.2))
    script = [hold(0.5)]
    for rate_hz, size in zip(rates_hz, sizes, strict=True):
        script.append(taps(1, rate_hz, size))
        if random.random() < pause_chance:
            script.append(hold(random.uniform(0.5, 1.5) / rate_hz))
    return hand(
        *script,
        hold(0.5),
        fps=site.fps,
        noise=site.noise_px / 200,
        turned=np.radians(2 * site.angle_deg),
        mirror=patient.side == "left",
        seed=int(random.integers(2**32)),
        side=patient.side,
    )


class Performance(NamedTuple):
    signs: tuple[str, ...]
    record: Callable[[Signs, Patient, Site, np.random.Generator], Motion]


PERFORMANCES = {
    "gait": Performance(("stride", "pace", "lift", "arms", "stoop", "rhythm", "turn"), walk),
    "tapping": Performance(("amplitude", "pace", "decrement", "rhythm", "pauses"), tap),
}
