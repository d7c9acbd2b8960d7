"""Aligning one song with its sheet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from svsprep.align.breaths import find_breaths
from svsprep.align.decoder import DecodeSettings, decode
from svsprep.align.features import mel_power
from svsprep.align.front_end import load_front_end
from svsprep.align.model import AcousticModel
from svsprep.core.audio import Audio
from svsprep.core.phones import PhoneSet
from svsprep.core.records import Phrase, Span
from svsprep.core.sheet import Sheet


@dataclass(frozen=True)
class Alignment:
    phrase: Phrase
    sheet_words: tuple[int, ...]  # for each word of the phrase, its index in the sheet's words
    wrong_sheet: bool


def align_song(
    id: str, audio: Audio, sheet: Sheet, regions: Sequence[Span], phone_set: PhoneSet, model: AcousticModel
) -> Alignment:
    power = mel_power(audio)
    extra = load_front_end(model.info.front_end)(audio, len(power)) if model.info.front_end else None
    scores = model.score(power, phone_set, extra)
    decoded = decode(Phrase(0.0, audio.duration, id), scores, sheet, regions, phone_set, DecodeSettings())
    phrase = replace(decoded.phrase, breaths=find_breaths(decoded.phrase, power))
    return Alignment(phrase, decoded.sheet_words, decoded.wrong_sheet)
