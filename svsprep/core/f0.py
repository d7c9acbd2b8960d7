"""Pitch tracks, and Praat's way of measuring one."""

from dataclasses import dataclass

import numpy as np
import parselmouth
from numpy.typing import NDArray

from svsprep.core.audio import Audio
from svsprep.core.frames import FRAME_S, runs, to_frames

LOWEST_HZ = 65.0
HIGHEST_HZ = 1100.0
LONGEST_BRIDGED_GAP_S = 0.2


@dataclass(frozen=True, eq=False)
class PitchTrack:
    """F0 every 10 ms from time 0. It is interpolated, with `voiced` false, in short gaps, and 0 in long ones."""

    f0: NDArray[np.float32]
    voiced: NDArray[np.bool_]

    @property
    def times(self) -> NDArray[np.float64]:
        return np.arange(len(self.f0)) * FRAME_S

    def cut(self, start: float, end: float) -> "PitchTrack":
        first, last = to_frames([start, end])
        return PitchTrack(self.f0[first : last + 1], self.voiced[first : last + 1])


def bridge_gaps(f0: NDArray[np.floating]) -> PitchTrack:
    """The track for measured F0, in which 0 is unvoiced."""
    voiced = f0 > 0
    bridged = f0.astype(np.float32)
    for start, stop in runs(~voiced):
        if start > 0 and stop < len(f0) and stop - start <= to_frames(LONGEST_BRIDGED_GAP_S):
            bridged[start:stop] = np.geomspace(f0[start - 1], f0[stop], stop - start + 2)[1:-1]
    return PitchTrack(bridged, voiced)


def praat_pitch(audio: Audio) -> PitchTrack:
    """Autocorrelation F0 (Boersma 1993)."""
    sound = parselmouth.Sound(audio.samples.astype(np.float64), audio.rate)
    pitch = sound.to_pitch_ac(FRAME_S, LOWEST_HZ, pitch_ceiling=HIGHEST_HZ)
    f0 = np.zeros(to_frames(audio.duration) + 1)
    f0[to_frames(pitch.x1) + np.arange(pitch.nx)] = pitch.selected_array["frequency"]
    return bridge_gaps(f0)
