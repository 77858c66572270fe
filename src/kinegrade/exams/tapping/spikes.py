"""Tracker spikes: frames in which the fingers seem to part or meet, and return, faster than fingers can."""

import numpy as np
import scipy
from scipy import ndimage

from kinegrade.core.arrays import Bools, Floats

SPIKE_S = 0.055  # at half height. A smooth tap at 7 Hz, about the fastest, lasts 0.07 s
SPIKE_PALMS = 0.2
CONTEXT_S = 0.3
BEAT_S = (0.14, 0.45)  # the periods at which a real tap can show in just one frame
BEAT_TOLERANCE = 1.4  # a spike between two taps halves an interval
NEIGHBOURS = 9


def find_spikes(aperture: Floats, rate_hz: float) -> Bools:
    """`aperture` is in palms, for each frame. A brief peak that keeps a fast beat is a tap, not a spike."""
    spikes = np.zeros(len(aperture), bool)
    context = max(5, round(CONTEXT_S * rate_hz))
    for values in (aperture, -aperture):
        peaks = scipy.signal.find_peaks(values, prominence=SPIKE_PALMS)[0]
        on_beat = set(peaks[_on_beat(peaks / rate_hz)].tolist())
        brief, found = scipy.signal.find_peaks(
            values, prominence=SPIKE_PALMS, width=(0, SPIKE_S * rate_hz), wlen=context, plateau_size=(1, 3)
        )
        for peak, start, end in zip(brief, found["left_ips"], found["right_ips"], strict=True):
            if peak not in on_beat:
                spikes[int(start) + 1 : int(np.ceil(end))] = True
    return spikes


def _on_beat(times_s: Floats) -> Bools:
    if len(times_s) < NEIGHBOURS:
        return np.zeros(len(times_s), bool)
    intervals_s = np.diff(times_s)
    beat_s = ndimage.median_filter(intervals_s, NEIGHBOURS, mode="mirror")
    kept = (np.abs(np.log(intervals_s / beat_s)) < np.log(BEAT_TOLERANCE)) & (beat_s == beat_s.clip(*BEAT_S))
    return np.append(kept, True) & np.append(True, kept)
