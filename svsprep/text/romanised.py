"""The Devanagari words that a casually romanised word may stand for, ranked."""

from collections.abc import Callable, Container, Sequence
from difflib import SequenceMatcher
from functools import cache

import numpy as np
from numpy.typing import NDArray

from svsprep.text.devanagari import is_spelt_out
from svsprep.text.letter_model import LetterModel
from svsprep.text.sounds import SILENT, WITHOUT_NUKTA
from svsprep.text.tables import MODEL_FOLDER, word_list
from svsprep.text.tagger import Tagger

# Nats for each unit of evidence.
WEIGHTS = {
    "taggers": 0.68,
    "letter model": 0.2,
    "length": -0.58,  # offsets what the letter model charges for each letter
    "inherent vowels": 0.25,
    "in the dictionary": -1.3,
    "compound": -0.26,
    "likeness to the English word": -2.8,
    "same as the English word": -1.0,
    "song word": -3.0,
}
_CANDIDATES = 24
_MISSED = 2.0  # what a spelling that a tagger did not find costs, over the worst that it found
_ROUGHLY = WITHOUT_NUKTA | str.maketrans("ऑईऊऐण", "ओइउएन", SILENT)


@cache
def _models() -> tuple[list[Tagger], LetterModel, frozenset[str], frozenset[str]]:
    taggers = [Tagger.load(path) for path in sorted(MODEL_FOLDER.glob("romanisation-*.safetensors"))]
    words = word_list("dictionary") | word_list("other")
    return taggers, LetterModel(words), words, frozenset(w.translate(WITHOUT_NUKTA) for w in word_list("dictionary"))


def _shorter_part(letters: str, words: Container[str]) -> int:
    """How long the shorter word is, up to 5, if the letters are two known words."""
    cuts = (cut for cut in range(3, len(letters) - 2) if letters[:cut] in words and letters[cut:] in words)
    return max((min(cut, len(letters) - cut, 5) for cut in cuts), default=0)


def evidence(
    word: str, english: Sequence[str], speak: Callable[[str], str], song_words: Container[str]
) -> tuple[list[str], NDArray[np.float64]]:
    """Candidate spellings, and a row for each in the order of `WEIGHTS`. `english` is the word's English sounds."""
    taggers, letter_model, words, dictionary = _models()
    beams = [tagger.spellings(word) for tagger in taggers]
    floors = [max(beam.values()) + _MISSED for beam in beams]
    costs = {
        letters: sum(beam.get(letters, floor) for beam, floor in zip(beams, floors, strict=True)) / len(beams)
        for found in beams
        for letters in found
        if is_spelt_out(letters)
    }
    candidates = sorted(costs, key=costs.__getitem__)[:_CANDIDATES]
    rows = []
    for letters, strangeness in zip(candidates, letter_model.costs(candidates) if candidates else (), strict=True):
        pairs = ((speak(letters).translate(_ROUGHLY), sounds.translate(_ROUGHLY)) for sounds in english)
        likeness = max((SequenceMatcher(None, *pair).ratio() for pair in pairs), default=0.0)
        shape = (costs[letters], strangeness, len(letters), letters.count(SILENT))
        known = (letters.translate(WITHOUT_NUKTA) in dictionary, _shorter_part(letters, words))
        rows.append((*shape, *known, likeness, likeness == 1, letters in song_words))
    return candidates, np.array(rows).reshape(-1, len(WEIGHTS))


def ranked_spellings(
    word: str, english: Sequence[str], speak: Callable[[str], str], song_words: Container[str]
) -> list[tuple[str, float]]:
    """Spelt-out Devanagari with costs in nats, best first, for a word of the letters a to z."""
    candidates, rows = evidence(word, english, speak, song_words)
    costs = rows @ list(WEIGHTS.values())
    return [(candidates[index], float(costs[index] - costs.min())) for index in np.argsort(costs, kind="stable")]
