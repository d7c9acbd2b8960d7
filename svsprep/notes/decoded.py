"""Notes decoded from pitch and loudness, inside the aligner's syllables or inside ones found by ear."""

import numpy as np

from svsprep.core.audio import Audio
from svsprep.core.f0 import PitchTrack
from svsprep.core.frames import to_frames
from svsprep.core.records import Note, Phrase
from svsprep.notes.contour import Curve, split_contour
from svsprep.notes.loudness import Loudness
from svsprep.notes.slots import Change, Slot, fill_slots, syllable_slots, wordless_slots
from svsprep.notes.wordless import hear_syllables

_SLUR_COST = 2.5  # semitone-frames of error that a slur must remove to be written
_SHORTEST_FRAMES = 6
_CONSONANT_WEIGHT = 0.3


def decoded_notes(phrase: Phrase, audio: Audio, track: PitchTrack, tuning: float) -> tuple[Note, ...]:
    loudness = Loudness(audio, len(track.f0))
    if phrase.words:
        semitones, weights = track.semitones, track.voiced * loudness.weights()
        return fill_slots(syllable_slots(phrase), track, tuning, lambda slot: _changes(slot, semitones, weights))
    heard = {
        slot: changes
        for changes, stop in hear_syllables(track, loudness)
        for slot in wordless_slots(phrase, [(changes[0][0], stop)])
    }
    return fill_slots(list(heard), track, tuning, heard.__getitem__)


def _changes(slot: Slot, semitones: Curve, weights: Curve) -> list[Change]:
    frames = np.arange(*to_frames([slot.start, slot.end]).clip(0, len(weights)))
    voiced = frames[weights[frames] > 0]
    if not len(voiced):
        return []
    trust = weights[frames] * np.where(frames < to_frames(slot.vowel_end), 1, _CONSONANT_WEIGHT)
    costs = np.array([_SLUR_COST if frame == frames[0] or slot.allows_slur(frame) else np.inf for frame in frames])
    changes = split_contour(np.interp(frames, voiced, semitones[voiced]), trust, costs, _SHORTEST_FRAMES)
    return [(int(frames[start]), pitch) for start, pitch in changes]
