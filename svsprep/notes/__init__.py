"""Notes and tuning from F0. The methods load on first use, so that importing this is quick."""

from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING

from svsprep.core.records import Phrase

if TYPE_CHECKING:
    from svsprep.core.audio import Audio
    from svsprep.core.f0 import PitchTrack


class NoteMethod(StrEnum):
    DECODED = "decoded"
    PAPER = "paper"


def transcribe(
    phrase: Phrase,
    audio: "Audio",
    track: "PitchTrack",
    method: NoteMethod = NoteMethod.DECODED,
    tuning: float | None = None,
) -> Phrase:
    """The phrase with its notes and, unless it is given, its tuning.

    `audio` and `track` start at time 0 of the phrase's clock.
    Every syllable gets at least one note. A phrase with no words gets its notes from the audio alone.
    """
    from svsprep.notes.decoded import decoded_notes
    from svsprep.notes.paper import paper_notes
    from svsprep.notes.tuning import find_tuning

    if tuning is None:
        tuning = find_tuning(track.cut(phrase.start, phrase.end))
    if NoteMethod(method) is NoteMethod.PAPER:
        return replace(phrase, notes=paper_notes(phrase, track, tuning), tuning=tuning)
    return replace(phrase, notes=decoded_notes(phrase, audio, track, tuning), tuning=tuning)
