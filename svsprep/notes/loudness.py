"""How loud each frame is, and where the sound opens into a new syllable."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from svsprep.core.audio import Audio
from svsprep.core.f0 import ANALYSIS_HOP, ANALYSIS_RATE, frame_count
from svsprep.core.mel import MelSettings, mel_spectrogram

# The first two formants: vowels are loud here, and voiced consonants and drones are not.
_MEL = MelSettings(rate=ANALYSIS_RATE, fft_size=512, window=512, hop=ANALYSIS_HOP, bins=18, low_hz=400, high_hz=3200)
_RANGE_DB = 45.0  # bands further than this below the loudest one nearby are noise
_RISE_FRAMES = 3  # on each side
_STEEPEST_DB = 32.0
_PROMINENCE_SHARE = 0.7  # of an attack's strength; the rest is its height, which roughness alone can raise
_FRESH_GAIN = 3.0
_TENTH_DB = 20.0


class Loudness:
    def __init__(self, audio: Audio, frames: int) -> None:
        power = mel_spectrogram(audio, _MEL, power=2)[: min(frames, frame_count(audio))]
        self._power = np.pad(power, ((0, frames - len(power)), (0, 0)), mode="edge") + 1e-14
        self.level: NDArray[np.float64] = 10 * np.log10(self._power.sum(axis=1, dtype=np.float64))  # dB

    def weights(self) -> NDArray[np.float64]:
        """1 for a frame as loud as its neighbours, and a tenth for one 20 dB below them."""
        return 10 ** ((self.level - maximum_filter1d(self.level, 31)) / _TENTH_DB)

    def attacks(self) -> NDArray[np.float64]:
        """The bands' mean rise in dB at each frame where it peaks, and 0 elsewhere."""
        from scipy.signal import find_peaks  # takes a second to load, and only a song with no lyrics needs it

        floor = maximum_filter1d(self._power.max(axis=1), 100) * 10 ** (-_RANGE_DB / 10)
        bands = gaussian_filter1d(10 * np.log10(self._power + floor[:, None]), 1, axis=0)
        bands = np.pad(bands, ((_RISE_FRAMES, _RISE_FRAMES), (0, 0)), mode="edge")
        before, after = bands[: -2 * _RISE_FRAMES], bands[2 * _RISE_FRAMES :]
        # A harmonic that only slides into the next band raises it too, but not above its neighbours.
        fresh = np.maximum(after - maximum_filter1d(before, 3, axis=1), 0).mean(axis=1)
        rise = np.minimum(np.clip(after - before, 0, _STEEPEST_DB).mean(axis=1), _FRESH_GAIN * fresh)
        peaks, shape = find_peaks(rise, prominence=1, wlen=401)
        attacks = np.zeros(len(rise))
        attacks[peaks] = (1 - _PROMINENCE_SHARE) * rise[peaks] + _PROMINENCE_SHARE * shape["prominences"]
        return attacks
