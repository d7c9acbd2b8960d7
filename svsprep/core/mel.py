"""Mel spectrograms."""

from functools import cache

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from svsprep.core.audio import Audio
from svsprep.core.settings import Settings

_BLOCK_FRAMES = 2048  # keeps memory flat on long recordings
_HZ_PER_MEL, _LOG_PER_MEL = 200 / 3, np.log(6.4) / 27  # below and above 1 kHz, which is 15 mels


class MelSettings(Settings):
    rate: int
    fft_size: int
    window: int
    hop: int
    bins: int
    low_hz: float
    high_hz: float

    @property
    def frame_s(self) -> float:
        return self.hop / self.rate


@cache
def mel_filters(settings: MelSettings) -> NDArray[np.float32]:
    """Slaney's filter bank, shape (bins, fft_size // 2 + 1). It equals librosa's, which takes seconds to import."""
    low, high = (
        min(hz, 1000) / _HZ_PER_MEL + np.log(max(hz, 1000) / 1000) / _LOG_PER_MEL
        for hz in (settings.low_hz, settings.high_hz)
    )
    mels = np.linspace(low, high, settings.bins + 2)[:, None]
    corners = np.minimum(mels, 15) * _HZ_PER_MEL * np.exp(np.maximum(mels - 15, 0) * _LOG_PER_MEL)
    left, centre, right = corners[:-2], corners[1:-1], corners[2:]
    hz = np.fft.rfftfreq(settings.fft_size, 1 / settings.rate)
    triangles = np.maximum(0, np.minimum((hz - left) / (centre - left), (right - hz) / (right - centre)))
    return (2 * triangles / (right - left)).astype(np.float32)


def mel_spectrogram(audio: Audio, settings: MelSettings, *, power: int = 1) -> NDArray[np.float32]:
    """Linear magnitudes (or powers), shape (frames, bins). Frame i is centred on sample i * hop."""
    samples = np.pad(audio.resampled(settings.rate).samples, settings.window // 2)
    frames = np.lib.stride_tricks.sliding_window_view(samples, settings.window)[:: settings.hop]
    hann = np.hanning(settings.window + 1)[:-1].astype(np.float32)
    blocks = (frames[first : first + _BLOCK_FRAMES] * hann for first in range(0, len(frames), _BLOCK_FRAMES))
    filters = mel_filters(settings).T
    return np.concatenate([np.abs(scipy.fft.rfft(block, settings.fft_size)) ** power @ filters for block in blocks])
