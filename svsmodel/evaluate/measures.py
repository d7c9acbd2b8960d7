"""The numbers for one clip. One that the clip cannot give, such as sibilance with no sibilant, is NaN."""

import math

import numpy as np
from numpy.typing import NDArray

from svsmodel.evaluate.analysis import COMMON_MEL, Acoustics, Analysis, within
from svsmodel.evaluate.warping import warp
from svsprep.core.f0 import PitchTrack
from svsprep.core.phones import PhoneSet
from svsprep.core.records import Note, Phrase

Scores = dict[str, float]
Pairs = NDArray[np.intp]  # a real frame and a sung one in each row

LONG_NOTE_S = 0.2
_IN_TUNE = 0.5  # semitones
_UNPITCHED_RMSE = 1.0  # when nothing is voiced in both; leaving the clip out would reward a whisper
_DB_PER_DISTANCE = 10 * math.sqrt(2) / math.log(10)


def mean(values: NDArray) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else math.nan


def matched_frames(real: Analysis, sung: Analysis) -> Pairs:
    """After warping by the mel cepstra, wherever the real singer sounds."""
    pairs = warp(real.cepstra, sung.cepstra)
    return pairs[real.sounding[pairs[:, 0]]]


def _voiced_in_both(real: PitchTrack, sung: PitchTrack, pairs: Pairs) -> NDArray[np.float64]:
    """Semitones, shape (2, frames)."""
    i, j = pairs[real.voiced[pairs[:, 0]] & sung.voiced[pairs[:, 1]]].T
    return np.stack([real.semitones[i], sung.semitones[j]])


def _log_rmse(both: NDArray[np.float64]) -> float:
    return math.sqrt(mean((both[0] - both[1]) ** 2)) * math.log(2) / 12 if both.size else _UNPITCHED_RMSE


def likeness(real: Analysis, sung: Analysis, pairs: Pairs) -> Scores:
    i, j = pairs.T
    return {
        "voicing_accuracy": mean(real.pitch.voiced[i] == sung.pitch.voiced[j]),
        "log_f0_rmse": _log_rmse(_voiced_in_both(real.pitch, sung.pitch, pairs)),
        "mcd_db": _DB_PER_DISTANCE * mean(np.linalg.norm(real.cepstra[i] - sung.cepstra[j], axis=1)),
    }


def mel_mae(real: Analysis, sung: Analysis, phrase: Phrase) -> float:
    """With no warping, over the syllables. In a rest it would measure the room against digital silence."""
    count = min(len(real.mel), len(sung.mel))
    return mean(np.abs(real.mel[:count] - sung.mel[:count])[within(phrase.syllables, count, COMMON_MEL.frame_s)])


def long_notes(phrase: Phrase) -> list[Note]:
    return [note for note in phrase.notes if note.duration >= LONG_NOTE_S]


def share_in_tune(pitch: PitchTrack, notes: list[Note], shift: float) -> float:
    """By the median of each note's voiced frames, against the note plus `shift`. A note with none is out of tune."""
    verdicts = []
    for note in notes:
        part = pitch.cut(note.start, note.end)
        heard = part.semitones[part.voiced]
        verdicts.append(len(heard) > 0 and abs(np.median(heard) - note.midi - shift) <= _IN_TUNE)
    return mean(np.array(verdicts, float))


def _vowels(phrase: Phrase, count: int) -> NDArray[np.bool_]:
    return within((syllable.vowel for syllable in phrase.syllables), count)


def qualities(acoustics: Acoustics, pairs: Pairs, phrase: Phrase, phone_set: PhoneSet) -> Scores:
    """What the sung side of `pairs` has by itself. The labels time the real side."""
    i, j = pairs.T
    phones = [phone for word in phrase.words for phone in word.phones]
    hissed = (phone for phone in phones if phone.label in phone_set and phone_set.has(phone.label, "sibilant"))
    vowels, sibilants = j[_vowels(phrase, i.max() + 1)[i]], j[within(hissed, i.max() + 1)[i]]
    levels = acoustics.intensity_db[vowels]
    return {
        "jitter_percent": 100 * mean(acoustics.pulses.jitter[vowels]),
        "dynamic_range_db": float(np.ptp(np.quantile(levels, [0.05, 0.95]))) if len(levels) else math.nan,
        "harmonicity_db": mean(acoustics.pulses.harmonicity_db[vowels]),
        "sibilance_db": mean(acoustics.intensity_db[sibilants]) - mean(levels),
        "sibilant_centroid_hz": mean(acoustics.centroid_hz[sibilants]),
    }


def acoustic_errors(real: Acoustics, sung: Acoustics, pairs: Pairs, phrase: Phrase) -> Scores:
    """Mean absolute errors: of intensity over the syllables, and of the rest over the vowels."""
    count = len(real.intensity_db)
    i, j = pairs[within(phrase.syllables, count)[pairs[:, 0]]].T
    intensity = mean(np.abs(real.intensity_db[i] - sung.intensity_db[j]))
    i, j = pairs[_vowels(phrase, count)[pairs[:, 0]]].T
    first, second = np.abs(real.formants_hz[i] - sung.formants_hz[j]).T
    return {
        "pulse_error_ms": 1000 * mean(np.abs(real.pulses.period_s[i] - sung.pulses.period_s[j])),
        "f1_error_hz": mean(first),
        "f2_error_hz": mean(second),
        "intensity_error_db": intensity,
    }


def pitch_errors(real: PitchTrack, sung: PitchTrack, pairs: Pairs) -> Scores:
    """A few octave slips, which may be the tracker's, rule the RMSE. They hardly move the median or the share."""
    both = _voiced_in_both(real, sung, pairs)
    if not both.size:
        return {"pitch_rmse": _UNPITCHED_RMSE, "pitch_accuracy": 0.0}
    errors = np.abs(both[0] - both[1])
    return {
        "pitch_rmse": _log_rmse(both),
        "pitch_error_cents": 100 * float(np.median(errors)),
        "pitch_accuracy": float((errors <= _IN_TUNE).sum() / real.voiced[pairs[:, 0]].sum()),
        "pitch_correlation": cosine(*(both - both.mean(axis=1, keepdims=True))),
    }


def cosine(one: NDArray[np.floating], other: NDArray[np.floating]) -> float:
    return float(one @ other / max(np.linalg.norm(one) * np.linalg.norm(other), 1e-20))
