"""What the aligner hears: a mel power spectrogram at a standard level."""

import numpy as np
from numpy.typing import NDArray

from svsprep.core.audio import Audio
from svsprep.core.mel import MelSettings, mel_spectrogram

MEL = MelSettings(rate=16000, fft_size=512, window=352, hop=160, bins=64, low_hz=50, high_hz=7800)
_AUDIBLE = 1e-4  # of the loudest frames' power: quieter frames say nothing about the singer's level


def mel_power(audio: Audio) -> NDArray[np.float32]:
    """Shape (frames, bins), with loud singing near a total power of 1. Frame i spans i to i + 1 times 10 ms."""
    samples = audio.resampled(MEL.rate).samples
    power = mel_spectrogram(Audio(samples[MEL.hop // 2 :], MEL.rate), MEL, power=2)
    total = power.sum(axis=1)
    level = np.percentile(total[total >= _AUDIBLE * np.percentile(total, 99.5)], 80)
    power /= max(float(level), 1e-30)
    return power
