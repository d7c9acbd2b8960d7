"""F0 that follows the voice through backing and drones: a path through autocorrelation peaks, led by a network."""

import numba
import numpy as np
import scipy.fft
from numpy.typing import NDArray
from scipy.ndimage import binary_opening, gaussian_filter1d

from svsprep.core.audio import Audio
from svsprep.core.f0 import PitchTrack, bridge_gaps, frame_count, to_hz
from svsprep.pitch.candidates import Candidates, find_candidates
from svsprep.pitch.network import RATE, network_pitch

# The path's score in one frame, in units of periodicity.
_GUIDE_BONUS = 0.35
_GUIDE_WIDTH = 0.7  # semitones
_GUIDE_ALONE = 0.2  # the periodicity credited to the guide's own pitch, which stands in where no peak fits
_HEIGHT_BONUS = 0.017  # a semitone, since every subharmonic is as periodic as the note
_STRAY_COST = 0.045  # a semitone outside the register
_JUMP_COST = 0.15  # a semitone
_WIDEST_JUMP = 9.0
_REGISTER_WIDTH = 4.0  # semitones each way
_REGISTER_FRAMES = 135
_CLEAN = 0.95  # below this periodicity, other sounds bend the peak and the guide gets a say in the pitch

# A frame is voiced unless it is this much softer than the singing around it. The other evidence moves that limit.
_SOFTEST_DB = 14.5
_CLEAR_DB = 25.0  # half of the height above the background counts, up to this
_CONFIDENCE_DB = 9.0
_PERIODICITY_DB = 12.0
_NOISE = 0.4  # with neither confidence nor periodicity above this, no loudness makes a frame voiced
_SHORTEST_FRAMES = 4  # a shorter voiced run is a speck of drone or backing
_BACKGROUND_DB = 7.0  # a steady sound this far below the singing is a drone, however sure the guide is
_LEVEL_FRAMES = 300
_FADE_DB = 10.0  # the singing's level stays within this of the song's, so an interlude never passes for the singer


def guided_pitch(audio: Audio) -> PitchTrack:
    samples, frames = audio.resampled(RATE).samples, frame_count(audio)
    if not samples.any():
        return bridge_gaps(np.zeros(frames))
    samples = samples * np.float32(0.1 / np.sqrt(np.mean(np.square(samples), dtype=np.float64)))
    guide, confidence = network_pitch(samples, frames)
    return _follow(find_candidates(samples, guide), confidence)


def _follow(found: Candidates, confidence: NDArray[np.float64]) -> PitchTrack:
    guide = found.pitch[:, -1]
    presence = confidence**2 * 10 ** (found.level[:, -1] / 10) + 1e-12
    register = _local_mean(guide, presence, _REGISTER_FRAMES)
    stray = np.maximum(np.abs(found.pitch - register[:, None]) - _REGISTER_WIDTH, 0)
    scores = found.periodicity.astype(np.float64)
    scores[:, -1] = _GUIDE_ALONE
    scores += _GUIDE_BONUS * confidence[:, None] * np.exp(-0.5 * ((found.pitch - guide[:, None]) / _GUIDE_WIDTH) ** 2)
    scores += _HEIGHT_BONUS * found.pitch - _STRAY_COST * stray
    path = np.arange(len(guide)), _best_path(found.pitch, scores, _JUMP_COST, _WIDEST_JUMP)
    voiced = _voicing(Candidates(*(part[path] for part in found)), confidence, stray[path])
    pitch = found.pitch[path]
    doubt = np.clip(10 * (_CLEAN - found.periodicity[path]), 0, 0.7) * confidence * (np.abs(guide - pitch) < 1.5)
    return bridge_gaps(np.where(voiced, to_hz(pitch + doubt * (guide - pitch)), 0))


def _voicing(path: Candidates, confidence: NDArray[np.float64], stray: NDArray[np.float64]) -> NDArray[np.bool_]:
    weights = confidence**2 * 10 ** (path.level / 20) + 1e-12
    usual = np.average(path.level, weights=weights)
    singing = np.maximum(_local_mean(path.level, weights, _LEVEL_FRAMES), usual - _FADE_DB)
    margin_db = (
        _SOFTEST_DB
        - np.maximum(singing - path.level, 0)
        + np.clip(path.level - path.background, 0, _CLEAR_DB) / 2
        - _CONFIDENCE_DB * (1 - confidence)
        - _PERIODICITY_DB * (1 - np.clip(path.periodicity, 0, 1))
        - np.minimum(stray, 12)
    )
    only_background = (path.level < path.background + 3) & (path.level < singing - _BACKGROUND_DB)
    margin_db[only_background | (np.maximum(confidence, path.periodicity) < _NOISE)] = -5
    return binary_opening(gaussian_filter1d(np.clip(margin_db, -15, 15), 0.8) > 0, np.ones(_SHORTEST_FRAMES))


def _local_mean(values: NDArray[np.floating], weights: NDArray[np.float64], frames: int) -> NDArray[np.float64]:
    """Under a Gaussian, by FFT: importing scipy.signal for this would take longer than tracking a short song."""
    reach, size = 4 * frames, scipy.fft.next_fast_len(len(values) + 8 * frames, real=True)
    bell = scipy.fft.rfft(np.exp(-0.5 * (np.arange(-reach, reach + 1) / frames) ** 2), size)
    weights = weights + 1e-6 * weights.mean()  # far above the convolution's rounding error
    sums = scipy.fft.irfft(scipy.fft.rfft([weights * values, weights], size) * bell, size)[:, reach:][:, : len(values)]
    return sums[0] / sums[1]


@numba.njit(cache=True)
def _best_path(pitch: NDArray[np.float32], scores: NDArray[np.float64], cost: float, widest: float) -> NDArray:
    frames, count = pitch.shape
    totals, previous = scores.copy(), np.zeros((frames, count), np.int8)
    for frame in range(1, frames):
        for now in range(count):
            best = -np.inf
            for before in range(count):
                jump = min(abs(pitch[frame, now] - pitch[frame - 1, before]), widest)
                if totals[frame - 1, before] - cost * jump > best:
                    best, previous[frame, now] = totals[frame - 1, before] - cost * jump, before
            totals[frame, now] += best
    path = np.full(frames, np.argmax(totals[-1]))
    for frame in range(frames - 1, 0, -1):
        path[frame - 1] = previous[frame, path[frame]]
    return path
