"""Keeping notes that a person chose while the phones around them move."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from svsprep.core.records import TOUCHING_S, Note, Phrase, Span, overlapping
from svsprep.notes.slots import Slot, syllable_slots

SHORTEST_NOTE_S = 0.01
_SAME_VOWEL = 0.6  # of their joint length, shared by two versions of one vowel


def _vowel(slot: Slot) -> Span:
    return Span(slot.start, slot.vowel_end)


def _notes_in(slot: Slot, notes: Sequence[Note]) -> Sequence[Note]:
    return notes[overlapping(notes, _vowel(slot))]


def _fitted(notes: Sequence[Note], old: Slot, new: Slot) -> list[Note]:
    """A slur that the vowel has moved away from is lost."""
    moved = max(abs(old.start - new.start), abs(old.vowel_end - new.vowel_end), abs(old.end - new.end)) > TOUCHING_S
    if not notes or not moved:
        return [replace(n, start=max(n.start, new.start), end=min(n.end, new.end), syllable=new.text) for n in notes]
    begun = [notes[0], *(note for note in notes[1:] if note.start < new.start + SHORTEST_NOTE_S - TOUCHING_S)]
    slurs = [note for note in notes[len(begun) :] if note.start < new.vowel_end - SHORTEST_NOTE_S + TOUCHING_S]
    edges = [new.start, *(note.start for note in slurs), new.end]
    return [
        replace(note, start=edges[index], end=edges[index + 1], slur=index > 0, syllable=new.text)
        for index, note in enumerate([begun[-1], *slurs])
    ]


def follow_syllables(before: Phrase, after: Phrase) -> Phrase:
    """`after`, which has the same syllables at other times, with the notes of `before`."""
    pairs = zip(syllable_slots(before), syllable_slots(after), strict=True)
    return replace(after, notes=tuple(n for old, new in pairs for n in _fitted(_notes_in(old, before.notes), old, new)))


def carry_notes(chosen: Iterable[Phrase], heard: Phrase) -> Phrase:
    """`heard`, but a syllable that is also in one of `chosen` has its notes from the last such."""
    slots = syllable_slots(heard)
    vowels = [_vowel(slot) for slot in slots]
    carried = {}
    for source in chosen:
        steps = round(source.tuning - heard.tuning)  # a tuning near a quarter tone can fall on either side
        for old in syllable_slots(source):
            for index in range(len(slots))[overlapping(vowels, _vowel(old))]:
                edges = sorted([old.start, old.vowel_end, vowels[index].start, vowels[index].end])
                if edges[2] - edges[1] > _SAME_VOWEL * (edges[3] - edges[0]):
                    notes = _fitted(_notes_in(old, source.notes), old, slots[index])
                    carried[index] = [replace(note, midi=note.midi + steps) for note in notes]
    if not carried:
        return heard
    each = (carried.get(index, _notes_in(slot, heard.notes)) for index, slot in enumerate(slots))
    return replace(heard, notes=tuple(note for notes in each for note in notes))
