"""Who is recorded, where and when, how ill they truly are, and how raters misjudge them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, product

import numpy as np
from scipy.special import ndtr, ndtri

from kinegrade.core.arrays import Floats, Ints
from kinegrade.core.motion import Motion
from kinegrade.core.scale import UPDRS
from kinegrade.core.skeleton import SIDES
from kinegrade.simulation.patients import PERFORMANCES, Patient, Site

FRAME_RATES = (30, 25, 50, 24)
BOUNDARIES = np.array(UPDRS.grades[1:]) - 0.5  # a grade is the severity, rounded

# All in grades. Pairs are a mean and a standard deviation across subjects.
SITE_MEANS = (1.2, 2.2)  # the least and the greatest
SUBJECT_SD = 0.9
MEDICATION_RELIEF = (0.7, 0.3)
PROGRESSION_PER_VISIT = (0.3, 0.2)
# What keeps the measures from giving the grade away.
MANNER_SD = 0.35  # a subject looks better or worse than they are in every sign
SIGN_SD = 0.55  # and has some signs more than others
RECORDING_SD = 0.2  # and never does the same twice
RATER_BIASES = (-0.45, 0.45)  # the most lenient and the strictest
RATER_SDS = (0.3, 0.6)


def sites(count: int, random: np.random.Generator) -> list[Site]:
    """Sites differ in camera and in case mix, so a model can learn the camera in place of the disease."""
    columns = zip(
        cycle(FRAME_RATES),
        random.uniform(6, 9, count).round(1).tolist(),
        _spread(-12, 12, count, random).round().tolist(),
        _spread(0.8, 2.4, count, random).round(1).tolist(),
        _spread(*SITE_MEANS, count, random).round(2).tolist(),
    )
    return [Site(f"sim-site-{number}", *values) for number, values in enumerate(columns, 1)]


def _spread(low: float, high: float, count: int, random: np.random.Generator) -> Floats:
    """Even steps in random order, so that even a few differ."""
    return random.permutation(np.linspace(low, high, count)) if count > 1 else np.array([(low + high) / 2])


def recordings(
    exam: str, subjects: int, places: list[Site], visits: int, random: np.random.Generator
) -> Iterator[tuple[dict[str, object], Motion]]:
    """Each cohort row with its motion. Every visit is off and then on; the first recording is made twice."""
    performance = PERFORMANCES[exam]
    occasions = [(1, "off", 2), *product(range(1, visits + 1), ("off", "on"), [1])]
    standings = ndtri(_spread(0.5 / subjects, 1 - 0.5 / subjects, subjects, random))
    for number, (standing, site) in enumerate(zip(standings, cycle(places)), 1):
        subject = f"sim-{number:03}"
        patient = Patient(round(random.uniform(1.55, 1.9), 2), SIDES[random.integers(2)])
        age = round(66 + 3 * standing + random.normal(0, 8))
        relief, progression = random.normal(*MEDICATION_RELIEF), random.normal(*PROGRESSION_PER_VISIT)
        traits = random.normal(0, MANNER_SD) + random.normal(0, SIGN_SD, len(performance.signs))
        for visit, medication, take in sorted(occasions):
            severity = site.severity + SUBJECT_SD * standing + progression * (visit - 1)
            severity = round(severity - relief * (medication == "on"), 3)
            signs = severity + traits + random.normal(0, RECORDING_SD, len(traits))
            motion = performance.record(
                dict(zip(performance.signs, signs, strict=True)), patient, site, random
            )
            row = {
                "recording": f"{subject}_visit{visit}_{medication}" + "_repeat" * (take > 1),
                "subject": subject,
                "exam": exam,
                "grade": int(np.searchsorted(BOUNDARIES, severity)),
                "severity": severity,
                "visit": visit,
                "medication": medication,
                "site": site.name,
                "age": age,
                **({"side": patient.side} if motion.side else {"height_m": patient.height_m}),
            }
            yield row, replace(motion, track="simulated")


def rater_confusions(count: int, random: np.random.Generator) -> Floats:
    """The chance of each rating: (rater, true grade, given grade). Each has a bias and noise."""
    biases, sds = _spread(*RATER_BIASES, count, random), random.uniform(*RATER_SDS, count)
    seen = np.array(UPDRS.grades)[:, None] + biases[:, None, None]
    return np.diff(ndtr((BOUNDARIES - seen) / sds[:, None, None]), prepend=0, append=1)


def rate(grades: Ints, confusions: Floats, random: np.random.Generator) -> Ints:
    """Every rater's grade for every recording: (recording, rater)."""
    return random.multinomial(1, confusions[:, grades]).argmax(axis=2).T
