"""Breaths: swells of broad noise in the pauses between words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from svsprep.core.frames import FRAME_S, runs, to_frames
from svsprep.core.records import SILENCE, Phrase, Span

_NOISE_BINS = slice(20, 56)  # 1 to 5.5 kHz
_VOICE_BINS = slice(0, 14)  # under 700 Hz, where the echo of a vowel is strongest
_OVER_FLOOR_DB = 6.0
_QUIETEST_DB = -66.0  # in each bin, against the total power of loud singing
_DIGITAL_SILENCE_DB = -95.0
_LOUDER_THAN_BREATH = 3e-3
_SWELL_DB = 3.0
_BELOW_PEAK_DB = 18.0
_SHORTEST_S, _LONGEST_S = 0.12, 1.5
_SINGING_FOLLOWS_S = 1.0
_SHORTEST_SILENCE_S = 0.04


def find_breaths(phrase: Phrase, power: NDArray[np.float32]) -> tuple[Span, ...]:
    """`power` is the aligner's mel spectrogram of the whole song."""
    # A mean of logarithms rises with noise, and hardly with the harmonics of a drone.
    level = uniform_filter1d(10 * np.log10(power[:, _NOISE_BINS] + 1e-10).mean(axis=1), 5)
    voice = uniform_filter1d(10 * np.log10(power[:, _VOICE_BINS].mean(axis=1) + 1e-10), 5)
    pauses = [phone for phone in phrase.phones if phone.label == SILENCE]
    threshold = max(_between_phrases(level, power, pauses) + _OVER_FLOOR_DB, _QUIETEST_DB)
    breaths: list[Span] = []
    for pause in pauses:
        first, stop = to_frames([pause.start, pause.end])
        for start, end in _swells(level[first:stop], voice[first:stop], threshold) * FRAME_S + pause.start:
            if _SHORTEST_S <= end - start <= _LONGEST_S and pause.end - end < _SINGING_FOLLOWS_S:
                start = pause.start if start - pause.start < _SHORTEST_SILENCE_S else round(start, 4)
                end = pause.end if pause.end - end < _SHORTEST_SILENCE_S else round(end, 4)
                breaths.append(Span(float(start), float(end)))
    return tuple(breaths)


def _between_phrases(level: NDArray[np.float32], power: NDArray[np.float32], pauses: Sequence[Span]) -> float:
    """The level of a drone or backing that fills the pauses, or else of the room."""
    in_pause = np.zeros(len(level), dtype=bool)
    for pause in pauses:
        in_pause[slice(*to_frames([pause.start, pause.end]))] = True
    filled = in_pause & (power.sum(axis=1) > _LOUDER_THAN_BREATH)
    if filled.sum() > max(in_pause.sum() / 3, to_frames(_LONGEST_S)):
        return float(np.median(level[filled]))
    recorded = level[level > _DIGITAL_SILENCE_DB]
    return float(np.percentile(recorded, 2)) if len(recorded) else _DIGITAL_SILENCE_DB


def _swells(level: NDArray[np.float32], voice: NDArray[np.float32], threshold: float) -> NDArray[np.intp]:
    """The (start, stop) frames in one pause where noise grows, as an echo never does, and the voice does not."""
    found = []
    for start, stop in runs(level > threshold):
        before = max(0, start - 3)
        rise = level[before:stop] - np.minimum.accumulate(level[before:stop])
        peak = before + int(np.argmax(rise))
        if rise.max() >= _SWELL_DB and voice[peak] - level[peak] < 22:
            dip = before + int(np.argmin(level[before : peak + 1]))
            loud = dip + np.flatnonzero(level[dip:stop] > max(threshold, level[peak] - _BELOW_PEAK_DB))
            found += [(loud[0], loud[-1] + 1)] if len(loud) else []
    return np.array(found, dtype=np.intp).reshape(-1, 2)
