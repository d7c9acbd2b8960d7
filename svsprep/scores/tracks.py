"""From the tracks of a file whose notes carry their own lyrics to one tune."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from pathlib import Path

from svsprep.core.errors import InputError
from svsprep.core.records import Span
from svsprep.formats.note_names import note_name
from svsprep.scores.marks import Mark, is_sung, read_marks
from svsprep.scores.tune import Cue, Lyric, Place, Tune, TuneNote, Verse, rest_before

_RESTS = {"R", "r", "SP", "pau", "sil"}
_BREATHS = {"AP", "br", "息", "吸"}
_MOST_LISTED = 24
_MOST_LETTERS = 2_000_000


@dataclass(frozen=True)
class Track:
    name: str
    notes: tuple[TuneNote, ...]
    end: float

    @property
    def has_lyrics(self) -> bool:
        return any(is_sung(note.lyric) for note in self.notes)

    @cached_property
    def sung(self) -> list[TuneNote]:
        """In order, with a doubled note once."""
        notes = (note for note in self.notes if note.duration > 0 and note.lyric.strip() not in _RESTS | _BREATHS)
        ordered = sorted(notes, key=lambda note: (note.start, note.pitch, not note.lyric, -note.end))
        return [next(doubled) for _, doubled in groupby(ordered, lambda note: (note.start, note.pitch))]


def first_chord(notes: Sequence[TuneNote]) -> tuple[TuneNote, TuneNote] | None:
    """Among ordered notes. Keys played legato overlap too, but by under half of either note."""
    return next(((a, b) for a, b in pairwise(notes) if a.end - b.start > min(a.duration, b.duration) / 2), None)


def _choose(path: Path, tracks: Sequence[Track], wanted: str | None) -> Track:
    if not tracks:
        raise InputError(path, "has no notes to sing")
    if wanted is not None:
        numbered = [track for number, track in enumerate(tracks, 1) if str(number) == wanted.strip()]
        found = numbered or [track for track in tracks if track.name.casefold() == wanted.strip().casefold()]
    else:
        found = [track for track in tracks if track.has_lyrics] or list(tracks)
        found = found if len(found) == 1 else [track for track in found if not first_chord(track.sung)] or found
    if len(found) == 1:
        return found[0]
    listing = "; ".join(
        f"{number}: {track.name or 'no name'} ({len(track.sung)} notes{', with lyrics' * track.has_lyrics})"
        for number, track in enumerate(tracks[:_MOST_LISTED], 1)
    )
    cause = "has several tracks" if wanted is None else f"has no single track {wanted!r}"
    raise InputError(path, f"{cause}; choose one with --track. {listing}")


def _one_at_a_time(notes: Sequence[TuneNote]) -> list[TuneNote]:
    if chord := first_chord(notes):
        names = " and ".join(note_name(round(note.pitch)) for note in chord)
        raise chord[1].place.error(f"{names} make a chord, and a voice sings one note at a time")
    return [*(replace(a, end=min(a.end, b.start)) for a, b in pairwise(notes)), notes[-1]]


def tune_of(path: Path, tracks: Sequence[Track], wanted: str | None = None) -> Tune:
    """`wanted` is a track's name, or its number from 1 among those with notes."""
    if sum(len(note.lyric) for track in tracks for note in track.notes) > _MOST_LETTERS:
        raise InputError(path, f"is past the limit of {_MOST_LETTERS:,} characters of lyrics, counting repeats")
    tracks = [track for track in tracks if track.sung]
    track = _choose(path, tracks, wanted)
    end = max(track.end, *(note.end for note in track.notes))
    Place(path).check_size(len(track.notes), end)
    notes = _one_at_a_time(track.sung)
    remarks = [f"Singing track {tracks.index(track) + 1} of {len(tracks)}: {track.name}"] * (len(tracks) > 1)
    breaths = tuple(Span(note.start, note.end) for note in track.notes if note.lyric.strip() in _BREATHS)
    lyrics = [re.sub(r"^\d+\.(?=\D)", "", " ".join(note.lyric.split())).replace(" [", "[") for note in notes]
    words, cues = read_marks(
        Mark(lyric, note.place, i) for i, (note, lyric) in enumerate(zip(notes, lyrics, strict=True))
    )
    if words:
        notes = [replace(note, cue=cues[index]) for index, note in enumerate(notes)]
    else:
        notes = [replace(note, cue=Cue.HOLD) if note.lyric.strip() in ("-", "+~") else note for note in notes]
    groups: list[tuple[int, list[Lyric]]] = [(0, [Lyric((), notes[0].place, 0)])] if not words or words[0].note else []
    for word in words:
        if word.note is None:
            groups[-1][1].append(word)
        else:
            groups.append((word.note, [replace(word, opens_line=rest_before(notes, word.note) > 0)]))
    verses = tuple(Verse(first, tuple(group)) for first, group in groups)
    return Tune(path, tuple(notes), verses, end, breaths, tuple(remarks))
