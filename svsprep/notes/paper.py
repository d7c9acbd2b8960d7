"""The note and slur rule of the LAPS-Diff paper: the commonest semitone in each 200 ms of a syllable."""

from itertools import pairwise

import numpy as np

from svsprep.core.f0 import PitchTrack
from svsprep.core.frames import runs, to_frames
from svsprep.core.records import Note, Phrase
from svsprep.notes.slots import Change, Slot, fill_slots, syllable_slots, wordless_slots

WINDOW_S = 0.2


def paper_notes(phrase: Phrase, track: PitchTrack, tuning: float) -> tuple[Note, ...]:
    """With no lyrics, each voiced run stands for a syllable."""
    semitones, window = track.semitones, int(to_frames(WINDOW_S))

    def changes(slot: Slot) -> list[Change]:
        first, stop = to_frames([slot.sung.start, slot.sung.end]).tolist()
        # A slur repeats the vowel, so a window that would start in a consonant joins the one before it.
        edges = [first, *filter(slot.allows_slur, range(first + window, stop, window)), stop]
        found = []
        for start, end in pairwise(edges):
            pitches = semitones[start:end][~np.isnan(semitones[start:end])]
            if len(pitches):
                steps = np.round(pitches - tuning).astype(int)
                found.append((start, float(np.median(pitches[steps == np.bincount(steps).argmax()]))))
        return found

    slots = syllable_slots(phrase) or wordless_slots(phrase, runs(track.voiced).tolist())
    return fill_slots(slots, track, tuning, changes)
