"""Mel cepstra of the spectral envelope, which CheapTrick (Morise 2015) finds with the harmonics smoothed away."""

from functools import cache

import numba
import numpy as np
import scipy.fft
from numpy.typing import NDArray

from svsprep.core.f0 import ANALYSIS_HOP, ANALYSIS_RATE

ORDER = 24
_WARP = 0.42  # the all-pass constant that comes nearest the mel scale at 16 kHz
_FFT_SIZE = 1024
_BINS = _FFT_SIZE // 2 + 1
_UNVOICED_HZ = 500.0
_RECOVERY = -0.15  # CheapTrick's q1, which restores the peaks that smoothing flattens
_POWER_FLOOR = 1e-10


@numba.njit(cache=True, fastmath=True)
def _windowed(samples: NDArray[np.float32], periods: NDArray[np.float64]) -> NDArray[np.float32]:
    """Three periods around each frame, under a Hann window of unit energy, with no mean."""
    frames = np.zeros((len(periods), _FFT_SIZE), np.float32)
    window = np.empty(_FFT_SIZE)
    for index, period in enumerate(periods):
        frame, half = frames[index], int(1.5 * period + 0.5)
        step = np.cos(np.pi / (1.5 * period))
        cosine, before = 1.0, step
        for offset in range(half + 1):
            window[half - offset] = window[half + offset] = 1 + cosine
            cosine, before = 2 * step * cosine - before, cosine
        area = energy = total = 0.0
        for n in range(2 * half + 1):
            frame[n] = samples[min(max(index * ANALYSIS_HOP + n - half, 0), len(samples) - 1)]
            area, energy, total = area + window[n], energy + window[n] ** 2, total + window[n] * frame[n]
        mean, gain = total / area, energy**-0.5
        for n in range(2 * half + 1):
            frame[n] = (frame[n] - mean) * window[n] * gain
    return frames


@numba.njit(cache=True, fastmath=True)
def _smoothed(spectra: NDArray[np.complex64], periods: NDArray[np.float64]) -> NDArray[np.float32]:
    """Power averaged over two thirds of F0, once the part below F0 has had its mirror image added."""
    smooth = np.empty(spectra.shape, np.float32)
    power, mirrored, area = np.empty(_BINS), np.empty(2 * _BINS), np.zeros(2 * _BINS)
    for index, period in enumerate(periods):
        spectrum, f0 = spectra[index], _FFT_SIZE / period
        whole, margin = int(f0), int(f0 / 3) + 2
        for k in range(_BINS):
            mirrored[margin + k] = power[k] = spectrum[k].real ** 2 + spectrum[k].imag ** 2
        for k in range(whole + 1):
            mirrored[margin + k] += power[whole - k] + (f0 - whole) * (power[whole - k + 1] - power[whole - k])
        for k in range(1, margin + 1):
            mirrored[margin - k] = mirrored[margin + k]
            mirrored[margin + _BINS - 1 + k] = mirrored[margin + _BINS - 1 - k]
        for k in range(_BINS + 2 * margin):
            area[k + 1] = area[k] + mirrored[k]
        low, high = margin + 0.5 - f0 / 3, margin + 0.5 + f0 / 3
        first, last, scale = int(low), int(high), 1.5 / f0
        for k in range(_BINS):
            ends = (high - last) * mirrored[last + k] - (low - first) * mirrored[first + k]
            smooth[index, k] = max(scale * (area[last + k] - area[first + k] + ends), 1e-16)
    return smooth


@cache
def _to_mel_cepstrum() -> NDArray[np.float32]:
    """Resamples a log spectrum on the warped axis and takes its cosine transform, shape (bins, ORDER)."""
    axis = np.linspace(0, np.pi, _BINS)
    unwarped = axis - 2 * np.arctan2(_WARP * np.sin(axis), 1 + _WARP * np.cos(axis))
    resampling = (1 - np.abs(unwarped / axis[1] - np.arange(_BINS)[:, None])).clip(0)
    return scipy.fft.irfft(resampling)[:, 1 : ORDER + 1].astype(np.float32)


def mel_cepstra(
    samples: NDArray[np.float32], f0: NDArray[np.floating]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """c1 to c24 and the level in dB, every 10 ms of 16 kHz audio that is first scaled to a peak of 1.

    `f0` is 0 in unvoiced frames, and elsewhere within the pitch tracker's range.
    """
    periods = ANALYSIS_RATE / np.where(f0 * (_FFT_SIZE - 3) > 3 * ANALYSIS_RATE, f0, _UNVOICED_HZ).astype(np.float64)
    samples = samples / np.abs(samples).max(initial=1e-9)
    log_power = np.log(_smoothed(scipy.fft.rfft(_windowed(samples, periods)), periods))
    angles = np.outer((np.pi / periods).astype(np.float32), np.arange(1, _BINS, dtype=np.float32))
    sines = np.sin(angles)
    cepstra = scipy.fft.dct(log_power, 1, overwrite_x=True)
    cepstra[:, 1:] *= sines / angles * (1 - 4 * _RECOVERY * sines**2)
    power = np.exp(scipy.fft.idct(cepstra, 1, overwrite_x=True)) + _POWER_FLOOR
    return np.log(power) @ _to_mel_cepstrum(), 10 * np.log10(power.sum(axis=1))
