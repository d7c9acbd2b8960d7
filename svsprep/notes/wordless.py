"""Syllables and their notes in singing that has no lyrics. Lengths are in frames."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import maximum_filter1d

from svsprep.core.f0 import PitchTrack
from svsprep.core.frames import runs
from svsprep.notes.contour import Curve, split_contour
from svsprep.notes.loudness import Loudness
from svsprep.notes.slots import Change

_NOTE_COST = 12.0  # semitone-frames; dearer than a slur under lyrics, since consonants bend the pitch unannounced
_SHORTEST_NOTE = 11
_SHORTEST_RUN = 7
_AIM = 0.7  # scoops, consonants and releases pull the pitch down more often than up
_SYLLABLE_DB = 5.4  # a sharper attack starts a note even on the same pitch
_HINT_DB = 3.7  # a sharper attack makes a note cheaper
_FAINT_DB = 1.5  # enough to place a note that the pitch has already shown
_ARRIVAL = 8  # the pitch moves during a voiced consonant, up to this long before the vowel
_LONGEST_ONSET = 18  # of a voiced consonant after a pause
_CONSONANT = 7
_RELEASE_DB = 16.0
_ECHO_DB = 15.0  # a voiced run this far below the singing beside it is no note


def hear_syllables(track: PitchTrack, loudness: Loudness) -> Iterator[tuple[list[Change], int]]:
    """Each syllable's notes, and the frame at which it stops."""
    semitones, level, weights, attacks = track.semitones, loudness.level, loudness.weights(), loudness.attacks()
    costs = _NOTE_COST * np.minimum((_SYLLABLE_DB - attacks) / (_SYLLABLE_DB - _HINT_DB), 1)
    softness = maximum_filter1d(level, 101) - level
    for first, stop in runs(track.voiced).tolist():
        if stop - first < _SHORTEST_RUN or softness[first:stop].min() > _ECHO_DB:
            continue
        first = _first_vowel(attacks, first, stop)
        found = split_contour(semitones[first:stop], weights[first:stop], costs[first:stop], _SHORTEST_NOTE, _AIM)
        syllables = _group([(first + start, pitch) for start, pitch in found], attacks)
        ends = [changes[0][0] - _CONSONANT for changes in syllables[1:]] + [stop - 1]
        for changes, end in zip(syllables, ends, strict=True):
            last = changes[-1][0]
            held = level[last : max(end, last + 2)]
            yield changes, last + 1 + int(np.flatnonzero(held > np.median(held) - _RELEASE_DB)[-1])


def _first_vowel(attacks: Curve, first: int, stop: int) -> int:
    """The last clear attack near the start of a voiced run."""
    earliest = max(first - 3, 0)
    opening = attacks[earliest : min(first + _LONGEST_ONSET, stop - _SHORTEST_RUN + 1)]
    clear = np.flatnonzero(opening >= max(_SYLLABLE_DB, opening.max() / 2))
    return max(first, earliest + int(clear[-1])) if len(clear) else first


def _group(changes: list[Change], attacks: Curve) -> list[list[Change]]:
    syllables = [changes[:1]]
    for start, pitch in changes[1:]:
        soon = attacks[start : start + _ARRIVAL]
        if attacks[start] <= _SYLLABLE_DB:
            start += int(soon.argmax()) if soon.max() > _FAINT_DB else 2
        if attacks[start] > _HINT_DB:
            syllables.append([])
        syllables[-1].append((start, pitch))
    return syllables
