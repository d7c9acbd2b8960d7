"""F0 that follows the voice through backing and drones."""

from functools import cache

import numpy as np
from swift_f0 import SwiftF0

from svsprep.core.audio import Audio
from svsprep.core.f0 import ANALYSIS_RATE, HIGHEST_HZ, LOWEST_HZ, PitchTrack, bridge_gaps, frame_count
from svsprep.core.frames import FRAME_S


@cache
def _network() -> SwiftF0:
    return SwiftF0(threads=1, spin=False)


def guided_pitch(audio: Audio) -> PitchTrack:
    guide = _network().detect(audio.resampled(ANALYSIS_RATE).samples, ANALYSIS_RATE, LOWEST_HZ, HIGHEST_HZ)
    times = np.arange(frame_count(audio)) * FRAME_S
    voiced = np.interp(times, guide.timestamps, guide.confidence) >= 0.5
    return bridge_gaps(voiced * np.exp(np.interp(times, guide.timestamps, np.log(guide.pitch_hz))))
