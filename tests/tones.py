"""Voices whose pitch is known exactly."""

import numpy as np

from svsprep.core.audio import Audio
from svsprep.core.f0 import to_hz
from svsprep.core.frames import FRAME_S, to_frames

RATE = 16000


def held(pitch, seconds):
    return np.full(to_frames(seconds), float(pitch))


def rest(seconds):
    return held(np.nan, seconds)


def glide(start, end, seconds):
    return np.linspace(start, end, to_frames(seconds))


def eased(start, end, seconds):
    return start + (end - start) * (1 - np.cos(np.linspace(0, np.pi, to_frames(seconds)))) / 2


def vibrato(pitch, seconds, depth=0.8, hz=5.5):
    return pitch + depth * np.sin(2 * np.pi * hz * FRAME_S * np.arange(to_frames(seconds)))


def voice(curve, gain=1.0):
    """Harmonics on a curve of fractional MIDI every 10 ms, silent where it is NaN. `gain` may be a curve too."""
    frames, sung = np.arange(len(curve)), ~np.isnan(curve)
    at = np.arange(round(len(curve) * FRAME_S * RATE)) / (FRAME_S * RATE)
    hz = to_hz(np.interp(at, frames[sung], curve[sung]))
    phase = 2 * np.pi * np.cumsum(hz) / RATE
    wave = sum(np.sin(k * phase) / k * (k * hz < RATE / 2) for k in range(1, 16))
    return Audio((0.2 * wave * np.interp(at, frames, sung * gain)).astype(np.float32), RATE)


def noise(count, seed=0):
    return np.random.default_rng(seed).standard_normal(count).astype(np.float32)
