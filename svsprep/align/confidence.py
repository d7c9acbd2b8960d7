"""How well the labels fit the audio, and whether a clip is safe to train on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from svsprep.align.states import PARTS, first_states
from svsprep.core.frames import to_frames
from svsprep.core.phones import PhoneSet
from svsprep.core.records import Phone, Phrase

if TYPE_CHECKING:
    from svsprep.align.model import FrameScores

DOUBTFUL = 0.1


@dataclass(frozen=True)
class Verdict:
    confidence: float
    reason: str  # empty if the clip can be kept


def word_confidence(phones: Sequence[Phone], scores: "FrameScores", phone_set: PhoneSet) -> float:
    firsts = first_states(phone_set)
    misfits = []
    for phone in phones:
        start, stop = to_frames([phone.start, phone.end])
        first = firsts[phone.label]
        misfits.append(-scores.states[start : max(stop, start + 1), first : first + PARTS].max(axis=1).mean())
    return float(np.exp(-np.mean(misfits) / 3))


def judge(phrase: Phrase) -> Verdict:
    if not phrase.words:
        return Verdict(0.0, "no words")
    worst = min(phrase.words, key=lambda word: word.confidence)
    reason = f"does not sound like its word: {worst.text}" if worst.confidence < DOUBTFUL else ""
    return Verdict(worst.confidence, reason)
