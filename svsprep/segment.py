"""The sung regions of a recording."""

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from svsprep.core.audio import Audio
from svsprep.core.frames import FRAME_S, runs, to_frames
from svsprep.core.records import Span

SHORTEST_SILENCE_S = 0.5
SHORTEST_REGION_S = 0.1

_RATE = 16000
_WINDOW = 512
_BINS = slice(3, 225)  # 90 Hz to 7 kHz: no rumble or mains hum
_BLOCK_FRAMES = 4096
_PAUSE_FRAMES = 30
_EDGE_FRAMES = 15  # soft consonants and fades lie this close to louder sound

# Decibels below the singing.
_DIGITAL_SILENCE_DB = 70
_NEVER_SUNG_DB = 32  # a breath, an echo or the room
_SOFT_PHRASE_DB = 18  # louder sound is sung, unless it is a drone
_ALWAYS_SUNG_DB = 6  # however steady
# Decibels above what lies between the phrases.
_OVER_PAUSE_DB = 10
_OVER_DRONE_DB = 8
_EDGE_DB = 4


def find_regions(audio: Audio) -> tuple[Span, ...]:
    """The stretches between silences of over 500 ms. Silence is whatever the recording has between its phrases."""
    samples = np.pad(audio.resampled(_RATE).samples, _WINDOW // 2)
    frames = sliding_window_view(samples, _WINDOW)[:: round(FRAME_S * _RATE)]
    blocks = (frames[first : first + _BLOCK_FRAMES] for first in range(0, len(frames), _BLOCK_FRAMES))
    level = _decibels(np.concatenate([_spectra(block).sum(axis=1) for block in blocks]))
    if np.ptp(samples) == 0 or len(level) < to_frames(SHORTEST_REGION_S):
        return ()
    threshold = _threshold(level, frames)
    loud = level > threshold
    near_loud = sliding_window_view(np.pad(loud, _EDGE_FRAMES), 2 * _EDGE_FRAMES + 1).any(axis=1)
    sung = np.zeros_like(loud)
    for start, stop in runs(near_loud & (level > threshold - _EDGE_DB)):
        sung[start:stop] = loud[start:stop].any()
    for start, stop in runs(~sung):
        if start > 0 and stop < len(sung) and stop - start <= to_frames(SHORTEST_SILENCE_S):
            sung[start:stop] = True
    return tuple(
        Span(round(start * FRAME_S, 2), min(round(stop * FRAME_S, 2), audio.duration))
        for start, stop in runs(sung).tolist()
        if loud[start:stop].sum() >= to_frames(SHORTEST_REGION_S)
    )


def _threshold(level: NDArray[np.float64], frames: NDArray[np.float32]) -> float:
    """The level above which sound is singing: over the pauses, and over any drone that runs through it all."""
    stretches = sliding_window_view(level, min(_PAUSE_FRAMES, len(level)))
    loudest = np.median(stretches[::5], axis=1).max()  # a click does not last long enough to count
    singing = np.percentile(level[level >= loudest - _NEVER_SUNG_DB / 2], 75)
    alive = stretches.min(axis=1) > singing - _DIGITAL_SILENCE_DB
    if not alive.any():
        return float(singing - _NEVER_SUNG_DB)
    pause = np.percentile(stretches.mean(axis=1)[alive], 3)
    # A voice moves among the frequencies, so what each of them nearly always holds is a drone or noise.
    sample = np.flatnonzero(alive)[:: 1 + alive.sum() // _BLOCK_FRAMES]
    drone = _decibels(np.percentile(_spectra(frames[sample]), 20, axis=0).sum())
    return float(
        max(
            singing - _NEVER_SUNG_DB,
            min(pause + _OVER_PAUSE_DB, singing - _SOFT_PHRASE_DB),
            min(drone + _OVER_DRONE_DB, pause + _OVER_PAUSE_DB, singing - _ALWAYS_SUNG_DB),
        )
    )


def _spectra(frames: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.abs(scipy.fft.rfft(frames * np.hanning(_WINDOW).astype(np.float32))[:, _BINS]) ** 2


def _decibels(power: NDArray[np.float32]) -> NDArray[np.float64]:
    return 10 * np.log10(power.astype(np.float64) + 1e-20)
