"""Mel spectrograms."""

from functools import cache

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from svsprep.core.audio import Audio
from svsprep.core.settings import Settings

_BLOCK_FRAMES = 2048  # keeps memory flat on long recordings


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
    """Slaney's filter bank, shape (bins, fft_size // 2 + 1)."""
    import librosa.filters  # takes a second to load

    return librosa.filters.mel(
        sr=settings.rate, n_fft=settings.fft_size, n_mels=settings.bins, fmin=settings.low_hz, fmax=settings.high_hz
    )


def mel_spectrogram(audio: Audio, settings: MelSettings, *, power: int = 1) -> NDArray[np.float32]:
    """Linear magnitudes (or powers), shape (frames, bins). Frame i is centred on sample i * hop."""
    samples = np.pad(audio.resampled(settings.rate).samples, settings.window // 2)
    frames = np.lib.stride_tricks.sliding_window_view(samples, settings.window)[:: settings.hop]
    hann = np.hanning(settings.window + 1)[:-1].astype(np.float32)
    blocks = (frames[first : first + _BLOCK_FRAMES] * hann for first in range(0, len(frames), _BLOCK_FRAMES))
    filters = mel_filters(settings).T
    return np.concatenate([np.abs(scipy.fft.rfft(block, settings.fft_size)) ** power @ filters for block in blocks])
