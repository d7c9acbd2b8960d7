"""Speech made into song: vowels held for their notes, and the voice moved onto a melody."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.ndimage import gaussian_filter1d

from svsprep.core.audio import Audio
from svsprep.core.f0 import to_hz
from svsprep.core.records import PAUSES, Phone, Span
from svsprep.core.settings import Settings
from svsprep.demo.overlap_add import STEP_S, find_pulses, overlap_add

_STEADY_PART = (0.35, 0.65)  # of a vowel's pulses: only this is stretched, so transitions keep their speed
_VIBRATO_DELAY_S, _VIBRATO_RISE_S = 0.2, 0.25
_DRIFT_S = 0.08


class Style(Settings):
    glide_s: float = Field(default=0.08, gt=0)  # from one note to the next
    vibrato_cents: float = Field(default=30, ge=0)  # to each side
    vibrato_hz: float = Field(default=5.5, gt=0)
    drift_cents: float = Field(default=5, ge=0)  # slow random wander, as a standard deviation
    consonant_stretch: float = Field(default=1, gt=0)


@dataclass(frozen=True)
class Tone:
    pitch: float  # fractional MIDI
    seconds: float


@dataclass(frozen=True)
class Sung:
    audio: Audio
    phones: tuple[Phone, ...]  # those that were given, at their new times


def _steady_part(vowel: Span, pulses: NDArray[np.float64]) -> NDArray[np.float64]:
    inside = pulses[slice(*np.searchsorted(pulses, [vowel.start, vowel.end]))]
    return np.quantile(inside if len(inside) > 2 else [vowel.start, vowel.end], _STEADY_PART)


def _pitch_curve(
    times: NDArray[np.float64], notes: Sequence[tuple[float, float]], style: Style, random: np.random.Generator
) -> NDArray[np.float64]:
    """Fractional MIDI at `times`, for notes given as when each takes over and its pitch."""
    starts, pitches = np.transpose(notes)
    current = np.maximum(np.searchsorted(starts, times, side="right") - 1, 0)
    depth = np.clip((times - starts[current] - _VIBRATO_DELAY_S) / _VIBRATO_RISE_S, 0, 1)
    melody, depth = gaussian_filter1d([pitches[current], depth], style.glide_s / STEP_S / 4, mode="nearest")
    vibrato = depth * style.vibrato_cents * np.sin(2 * np.pi * (style.vibrato_hz * times + random.random()))
    knots = np.arange(0, times[-1] + _DRIFT_S, _DRIFT_S)
    drift = np.interp(times, knots, random.normal(0, style.drift_cents, len(knots)))
    return melody + (vibrato + drift) / 100


def resing(
    speech: Audio,
    phones: Sequence[Phone],
    vowels: Mapping[int, Sequence[Tone]],
    style: Style | None = None,
    seed: int = 0,
) -> Sung:
    """Sing `speech`. `vowels` gives, by index into `phones`, the tones that each vowel is held for.

    Phones are in order and may leave gaps. Gaps and pauses keep their length.
    """
    if not vowels or not all(vowels.values()):
        raise ValueError("singing needs a vowel, and every vowel needs a tone")
    style, random, pulses = style or Style(), np.random.default_rng(seed), find_pulses(speech)
    warp = [(0.0, 0.0)]  # the same moment in the song and in the speech
    notes: list[tuple[float, float]] = []
    sung, previous_vowel_end = [], 0.0
    for index, phone in enumerate(phones):
        start = warp[-1][0] + max(0.0, phone.start - warp[-1][1])
        warp.append((start, phone.start))
        if tones := vowels.get(index):
            edges = list(accumulate((tone.seconds for tone in tones), initial=start))
            end = edges[-1]
            if end - start > phone.duration:
                first, last = _steady_part(phone, pulses)
                warp += [(start + first - phone.start, first), (end - (phone.end - last), last)]
            takeover = max(previous_vowel_end, start - style.glide_s / 2)  # singers reach the note on the consonant
            notes += zip([takeover, *edges[1:-1]], (tone.pitch for tone in tones), strict=True)
            previous_vowel_end = end
        else:
            end = start + phone.duration * (1 if phone.label in PAUSES else style.consonant_stretch)
        warp.append((end, phone.end))
        sung.append(replace(phone, start=start, end=end))
    duration = warp[-1][0] + max(0.0, speech.duration - warp[-1][1])
    song_times, speech_times = np.transpose([*warp, (duration, max(speech.duration, warp[-1][1]))])
    times = np.arange(0, duration + STEP_S, STEP_S)
    f0 = to_hz(_pitch_curve(times, notes, style, random))
    audio = overlap_add(speech, pulses, np.interp(times, song_times, speech_times), f0, random)
    return Sung(audio.cut(0, duration), tuple(sung))
