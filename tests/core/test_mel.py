import librosa
import numpy as np
import pytest

from svsprep.core.audio import Audio
from svsprep.core.mel import MelSettings, mel_spectrogram


@pytest.mark.parametrize(("rate", "fft_size", "window"), [(16000, 512, 352), (24000, 1024, 1024)])
def test_the_mel_spectrogram_is_librosas(rate, fft_size, window):
    samples = np.random.default_rng(0).normal(size=140_000).astype(np.float32)
    settings = MelSettings(rate=rate, fft_size=fft_size, window=window, hop=64, bins=64, low_hz=50, high_hz=7800)
    expected = librosa.feature.melspectrogram(
        y=samples, sr=rate, n_fft=fft_size, win_length=window, hop_length=64, n_mels=64, fmin=50, fmax=7800, power=1
    )
    np.testing.assert_allclose(mel_spectrogram(Audio(samples, rate), settings), expected.T, rtol=1e-3)
