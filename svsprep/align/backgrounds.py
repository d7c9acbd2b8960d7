"""Generated sounds that lie under a singer: drones, backing and room noise."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from svsprep.align.features import MEL, mel_power
from svsprep.core.audio import Audio

_SAMPLES = 3 * MEL.rate
_TIMES = np.arange(_SAMPLES, dtype=np.float32) / MEL.rate
_TABLE_SIZE = 2048


def _tone(hz: float, rng: np.random.Generator) -> NDArray[np.float64]:
    harmonics = np.arange(1, max(2, int(MEL.rate / 2 / hz)))
    spectrum = harmonics ** -rng.uniform(0.4, 2.2) * np.exp(rng.normal(0, 0.8, len(harmonics)) + 1j * harmonics**2)
    table = np.fft.irfft(np.r_[0, spectrum], _TABLE_SIZE)
    return table[(_TIMES * hz * _TABLE_SIZE).astype(int) % _TABLE_SIZE] / table.std()


def _noise(rng: np.random.Generator) -> NDArray[np.float64]:
    hz = np.fft.rfftfreq(_SAMPLES, 1 / MEL.rate) + 50
    noise = np.fft.irfft(np.fft.rfft(rng.normal(size=_SAMPLES)) * hz ** -rng.uniform(0, 1.3))
    return noise / noise.std()


def _struck(period_s: float, decay_s: float, rng: np.random.Generator) -> NDArray[np.float32]:
    return np.exp(-((_TIMES + rng.uniform(0, period_s)) % period_s) / decay_s)


def _drone(rng: np.random.Generator) -> NDArray[np.float64]:
    tonic = rng.uniform(60, 270)
    strings = [_tone(tonic * ratio, rng) * _struck(3, rng.uniform(1.5, 8), rng) for ratio in (0.5, 0.75, 1, 1.003)]
    return np.sum(strings, axis=0) + 10 ** rng.uniform(-2, 0.3) * _noise(rng)


def _backing(rng: np.random.Generator) -> NDArray[np.float64]:
    beat = rng.uniform(0.2, 0.6)
    notes = [
        _tone(55 * 2 ** rng.uniform(0, 4), rng) * _struck(beat * rng.integers(1, 9), rng.uniform(0.1, 1), rng)
        for _ in range(6)
    ]
    return np.sum(notes, axis=0) + rng.uniform(0, 2) * _noise(rng) * _struck(beat, rng.uniform(0.01, 0.08), rng)


def _flute(rng: np.random.Generator) -> NDArray[np.float64]:
    hz = 300 * 2 ** rng.uniform(0, 3.5, 3)
    playing = np.searchsorted(np.sort(rng.uniform(0, 3, 2)), _TIMES)
    return np.sin(2 * np.pi * hz[playing] * _TIMES) * 10 ** rng.uniform(-0.7, 0.5)


def _shimmering(power: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.float32]:
    """Each partial of a tanpura swells and fades by itself, and so does whatever has been through a hall."""
    swells = gaussian_filter(rng.normal(size=power.shape), (rng.uniform(2, 15), 0.5))
    colour = gaussian_filter(rng.normal(size=MEL.bins), 5)
    power = power * np.exp(rng.uniform(0, 1) * swells / swells.std() + rng.uniform(0, 1.5) * colour / colour.std())
    return (power / np.percentile(power.sum(axis=1), 80)).astype(np.float32)


def background_bank(count: int, rng: np.random.Generator) -> NDArray[np.float32]:
    """Mel powers at the singer's level, shape (count, frames, bins)."""
    mixtures = ((_noise,), (_drone,), (_backing,), (_drone, _drone), (_drone, _backing), (_drone, _flute))
    sounds = (np.sum([kind(rng) for kind in mixtures[index % len(mixtures)]], axis=0) for index in range(count))
    return np.stack([_shimmering(mel_power(Audio(sound.astype(np.float32), MEL.rate)), rng) for sound in sounds])
