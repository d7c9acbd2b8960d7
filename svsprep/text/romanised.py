"""The Devanagari words that a casually romanised word may stand for, ranked."""

import re
from collections.abc import Callable, Container, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from svsprep.text.devanagari import is_spelt_out
from svsprep.text.english import likeness
from svsprep.text.letter_model import LetterModel
from svsprep.text.sounds import SILENT, WITHOUT_NUKTA
from svsprep.text.tables import MODEL_FOLDER, word_list
from svsprep.text.tagger import Tagger

# Nats for each unit of evidence.
WEIGHTS = {
    "tagger": 0.68,
    "letter model": 0.2,
    "length": -0.73,  # offsets what the letter model charges for each letter
    "inherent vowels": 0.5,
    "long a": 0.45,
    "in the dictionary": -0.47,
    "stem in the dictionary": -1.3,
    "compound": -0.29,
    "likeness to the English word": -2.8,
    "same as the English word": -1.0,
    "song word": -3.0,
}
_CANDIDATES = 30
_ENDING = re.compile(f"(?:इय[ओआ]ं|आ[ओए]ं|[ओए]ं|[आईएओ{SILENT}])$")


@cache
def _models() -> tuple[Tagger, LetterModel, frozenset[str], set[str], set[str]]:
    tagger = Tagger.load(MODEL_FOLDER / "romanisation.safetensors")
    words = word_list("dictionary") | word_list("other")
    dictionary = {word.translate(WITHOUT_NUKTA) for word in word_list("dictionary")}
    return tagger, LetterModel(words), words, dictionary, {_ENDING.sub("", word) for word in dictionary}


def _shorter_part(letters: str, words: Container[str]) -> int:
    """How long the shorter word is, up to 5, if the letters are two known words."""
    cuts = (cut for cut in range(3, len(letters) - 2) if letters[:cut] in words and letters[cut:] in words)
    return max((min(cut, len(letters) - cut, 5) for cut in cuts), default=0)


def _evidence(
    word: str, english: Sequence[str], speak: Callable[[str], str], song_words: Container[str]
) -> tuple[list[str], NDArray[np.float64]]:
    """Candidate spellings, and a row for each in the order of `WEIGHTS`. `english` is the word's English sounds."""
    tagger, letter_model, words, dictionary, stems = _models()
    costs = {letters: cost for letters, cost in tagger.spellings(word).items() if is_spelt_out(letters)}
    candidates = sorted(costs, key=costs.__getitem__)[:_CANDIDATES]
    rows = []
    for letters, strangeness in zip(candidates, letter_model.costs(candidates) if candidates else (), strict=True):
        like = likeness(speak(letters), english) if english else 0.0
        shape = (costs[letters], strangeness, len(letters), letters.count(SILENT), letters.count("आ"))
        plain = letters.translate(WITHOUT_NUKTA)
        known = (plain in dictionary, _ENDING.sub("", plain) in stems, _shorter_part(letters, words))
        rows.append((*shape, *known, like, like == 1, letters in song_words))
    return candidates, np.array(rows).reshape(-1, len(WEIGHTS))


def ranked_spellings(
    word: str, english: Sequence[str], speak: Callable[[str], str], song_words: Container[str]
) -> list[tuple[str, float]]:
    """Spelt-out Devanagari with costs in nats, best first, for a word of the letters a to z."""
    candidates, rows = _evidence(word, english, speak, song_words)
    costs = rows @ list(WEIGHTS.values())
    return [(candidates[index], float(costs[index] - costs.min())) for index in np.argsort(costs, kind="stable")]
