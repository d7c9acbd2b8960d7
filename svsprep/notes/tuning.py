"""How far a song's semitones lie from those of A440."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from svsprep.core.f0 import PitchTrack
from svsprep.core.frames import runs
from svsprep.notes.contour import without_vibrato

_BLUR_FRAMES = 4.0
_STEADY_SLOPE = 0.02  # semitones a frame


def find_tuning(track: PitchTrack) -> float:
    """Semitones above A440, from -0.5 to 0.5: the circular mean of the pitch, weighted by how steady it is."""
    semitones, total = track.semitones, 0j
    for start, stop in runs(track.voiced):
        centre = gaussian_filter1d(without_vibrato(semitones[start:stop]), _BLUR_FRAMES)
        steadiness = np.exp(-((np.diff(centre) / _STEADY_SLOPE) ** 2))
        total += np.sum(steadiness * np.exp(2j * np.pi * centre[1:]))
    return round(float(np.angle(total)) / (2 * np.pi), 3)
