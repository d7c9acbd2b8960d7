"""SwiftF0's opinion of where the voice is: coarse, but hard to mislead with backing."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from swift_f0 import SwiftF0, core

from svsprep.core.f0 import LOWEST_HZ, padded_slice, to_semitones
from svsprep.core.frames import FRAME_S

# The network takes 16 kHz and reaches 2094 Hz, an octave more than singers need. Given 8 kHz samples it hears
# the song an octave up and twice as fast, which halves the work and guides as well.
RATE = 8000
_SPEED = core.SAMPLE_RATE / RATE
_CHUNK_FRAMES = 192  # longer chunks fall out of the processor's cache and take up to twice as long


@cache
def _network() -> SwiftF0:
    return SwiftF0(threads=1, spin=False)


def network_pitch(samples: NDArray[np.float32], frames: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Fractional MIDI, and confidence from 0 to 1, for each 10 ms frame of samples at `RATE`."""
    count = len(samples) // core.HOP + 1
    hz, confidence = np.empty(count), np.empty(count)
    own = slice(core.LEFT_FRAMES, -core.LOOKAHEAD_FRAMES)
    for first in range(0, count, _CHUNK_FRAMES):
        stop = min(first + _CHUNK_FRAMES, count)
        chunk = padded_slice(samples, (first - core.LEFT_FRAMES) * core.HOP, (stop + core.LOOKAHEAD_FRAMES) * core.HOP)
        result = _network().detect(chunk, core.SAMPLE_RATE, fmin=LOWEST_HZ * _SPEED)
        hz[first:stop], confidence[first:stop] = result.pitch_hz[own] / _SPEED, result.confidence[own]
    times, known = np.arange(frames) * FRAME_S, np.arange(count) * core.HOP / RATE
    return np.interp(times, known, to_semitones(hz)), np.interp(times, known, confidence)
