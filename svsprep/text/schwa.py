"""What Devanagari leaves unsaid: which inherent vowels are spoken, and whether a dot is a nasal consonant.

A linear model decides each place, from the end of the word to its start.
"""

import json
import re
from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cache

from svsprep.core.files import read_text
from svsprep.text.sounds import CONSONANTS, NASAL, NASALISED, SCHWA, SILENT, VISARGA, VOWELS
from svsprep.text.tables import MODEL_FOLDER, word_list

CHOICES = {SILENT: (SILENT, SCHWA), NASAL: (NASALISED, NASAL)}  # for a score below zero, and above it
_PLACES = re.compile(f"[{SILENT}{NASAL}]")
_WINDOWS: tuple[tuple[int, int], ...]
_WINDOWS = ((0, 1), (0, 2), (0, 3), (0, 4), (0, 5), (1, 0), (2, 0), (3, 0), (4, 0), (5, 0))
_WINDOWS += ((1, 1), (1, 2), (2, 1), (2, 2), (1, 3), (3, 1), (3, 3), (1, 5))
_SHAPE_WINDOWS = ((1, 1), (2, 2), (3, 2), (2, 3), (3, 3), (4, 4), (5, 3), (3, 5), (6, 6))
_SHAPES = str.maketrans(dict.fromkeys(CONSONANTS, "C") | dict.fromkeys(VOWELS, "V"))


def places(letters: str) -> list[int]:
    return [match.start() for match in _PLACES.finditer(letters)][::-1]


def features(letters: str, place: int, decided: str, words: Container[str]) -> list[str]:
    """What bears on one place. `decided` is the rest of the word after it, as it is spoken."""
    mark, before, after = letters[place], "#" + letters[:place], decided + "#"
    start, rest = len(before), letters[place + 1 :]
    left, right = before.translate(_SHAPES).rjust(6), after.translate(_SHAPES)
    near = f"{left[-3:]}{mark}{right[:3]}"
    # A compound or an inflected word splits into parts that are words themselves.
    stem = min(place, 6) * bool(rest and letters[: place + 1] in words)
    tail = min(len(rest), 6) * (rest in words)
    prefix = rest[1:2] == SILENT and rest[2:] != "" and letters[: place + 3] in words
    head = place > 2 and letters[place - 1 :] in words
    return [
        *[f"{before[max(start - a, 0) :]}_{mark}_{after[:b]}" for a, b in _WINDOWS],
        *[f"{left[-a:]}/{mark}/{right[:b]}" for a, b in _SHAPE_WINDOWS],
        f"{before}<{mark}",
        f"{before}<{mark}{after[:2]}",
        f"{mark}>{after}",
        f"{before[-1]}{mark}>{after}",
        f"{before[-1]}1{near}",
        f"{after[0]}2{near}",
        f"{near}3{stem}",
        f"{near}4{tail}",
        f"{mark}5{stem}{tail}{prefix:d}{head:d}",
        f"{near}6{stem > 0:d}{tail > 0:d}{prefix:d}{head:d}",
    ]


@dataclass(frozen=True)
class SchwaModel:
    weights: Mapping[str, float]
    words: frozenset[str]  # spelt out, as `devanagari.spell_out` gives them

    def speak(self, letters: str) -> str:
        decided, stop = "", len(letters)
        first_vowel = len(letters) - len(letters.lstrip(CONSONANTS))
        for place in places(letters):
            decided = letters[place + 1 : stop] + decided
            if letters[place] == SILENT and (place == first_vowel or decided[:1] in (NASAL, NASALISED, VISARGA)):
                choice = SCHWA
            else:
                score = sum(filter(None, map(self.weights.get, features(letters, place, decided, self.words))))
                choice = CHOICES[letters[place]][score > 0]
            decided, stop = choice + decided, place
        return letters[:stop] + decided


@cache
def shipped_schwa_model() -> SchwaModel:
    weights = json.loads(read_text(MODEL_FOLDER / "schwa.json"))
    return SchwaModel(weights, word_list("dictionary") | word_list("other"))
