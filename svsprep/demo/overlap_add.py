"""Pitch-synchronous overlap-add (Moulines and Charpentier 1990), along any map of time.

Praat's own cannot stretch a sound to more than three times its length, and a sung vowel needs far more.
"""

from bisect import bisect_right
from functools import cache

import numpy as np
import parselmouth
from numpy.typing import NDArray
from parselmouth.praat import call

from svsprep.core.audio import Audio

STEP_S = 0.001  # of the time map and the F0 curve
_LOWEST_HZ, _HIGHEST_HZ = 65, 500  # of speech
_LONGEST_PERIOD_S = 1.25 / _LOWEST_HZ
_NOISE_HOP_S = 0.004
_FINE_RATE = 64000  # grains start on whole samples, which at a lower rate makes high notes rough
_ANALYSIS_RATE = 8000


def find_pulses(speech: Audio) -> NDArray[np.float64]:
    """The time of each glottal pulse."""
    if speech.duration < 4 / _LOWEST_HZ:
        return np.empty(0)
    low = speech.resampled(_ANALYSIS_RATE)
    sound = parselmouth.Sound(low.samples.astype(np.float64), low.rate)
    pitch = sound.to_pitch_ac(
        0.01, _LOWEST_HZ, silence_threshold=0.01, voicing_threshold=0.4, pitch_ceiling=_HIGHEST_HZ
    )
    pulses = call([sound, pitch], "To PointProcess (cc)")
    return call(pulses, "To Matrix").values[0].copy() if call(pulses, "Get number of points") else np.empty(0)


@cache
def _hann(half: int) -> NDArray[np.float32]:
    return np.hanning(2 * half + 1)[:-1].astype(np.float32)


def overlap_add(
    speech: Audio,
    pulses: NDArray[np.float64],
    source_times: NDArray[np.float64],
    f0: NDArray[np.float64],
    random: np.random.Generator,
) -> Audio:
    """Audio that at step i sounds as `speech` does at `source_times[i]`, at `f0[i]` Hz where that is voiced."""
    margin, step = round(2 * _LONGEST_PERIOD_S * _FINE_RATE), round(STEP_S * _FINE_RATE)
    positions = np.minimum(source_times, speech.duration) * _FINE_RATE + margin
    speeds = np.diff(positions, append=positions[-1] + step) / step
    source = np.pad(speech.resampled(_FINE_RATE).samples, margin)
    marks = (np.round(pulses * _FINE_RATE).astype(int) + margin).tolist()
    output = np.zeros(len(f0) * step + 2 * margin, np.float32)
    hop, steps = (
        round(_NOISE_HOP_S * _FINE_RATE),
        list(zip(positions.tolist(), speeds.tolist(), f0.tolist(), strict=True)),
    )
    time = 0.0
    while time < len(steps) * step:
        position, speed, hz = steps[int(time // step)]
        position += speed * (time % step)
        after = bisect_right(marks, position)
        period = marks[after] - marks[after - 1] if 0 < after < len(marks) else np.inf
        if period <= _LONGEST_PERIOD_S * _FINE_RATE:
            half, advance, share = int(period), _FINE_RATE / hz, (position - marks[after - 1]) / period
            first, second = (source[mark - half : mark + half] for mark in marks[after - 1 : after + 1])
            grain = (first + share * (second - first)) * (advance / period) ** 0.5
        else:
            half = advance = hop
            # Noise repeated at a steady step would hum.
            centre = round(position + (random.uniform(-hop, hop) if speed < 0.95 else 0))
            grain = source[centre - half : centre + half]
        output[round(time) + margin - half : round(time) + margin + half] += grain * _hann(half)
        time += advance
    return Audio(output[margin:-margin], _FINE_RATE).resampled(speech.rate)
