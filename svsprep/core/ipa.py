"""Articulatory features of IPA phones, so that a network trained on one language can take another's."""

import unicodedata
from functools import cache
from typing import TYPE_CHECKING

from svsprep.core.errors import SvsprepError

if TYPE_CHECKING:
    import numpy as np

# Each string runs from close to open.
_VOWEL_ROWS = ("i y ɨ ʉ ɯ u", "ɪ ʏ ᵻ ᵿ - ʊ", "e ø ɘ ɵ ɤ o", "- - ə - - -", "ɛ œ ɜ ɞ ʌ ɔ", "æ - ɐ - - -", "- ɶ a - ɑ ɒ")
_MANNERS = {
    "stop": "pbtdʈɖcɟkɡqɢʔ",
    "nasal": "mɱnɳɲŋɴ",
    "fricative": "ɸβfvθðszʃʒʂʐɕʑçʝxɣχʁħʕhɦɬɮʍ",
    "sibilant": "szʃʒʂʐɕʑ",
    "tap": "ɾɽrʀɺʙⱱ",
    "approximant": "ʋɹɻjɰwɥlɫɭʎʟ",
    "lateral": "lɫɭʎʟɬɮɺ",
    "rhotic": "ɾɽrʀɺɹɻʁ",
    "voiced": "bdɖɟɡɢmɱnɳɲŋɴβvðzʒʐʑʝɣʁʕɦɮɾɽrʀɺʙⱱʋɹɻjɰwɥlɫɭʎʟ",
    "labial": "pbmɱɸβfvʋwɥʍʙⱱ",
    "dental": "fvθð",
    "alveolar": "tdnszɾrɺlɫɬɮθðɹ",
    "postalveolar": "ʃʒɕʑʂʐ",
    "retroflex": "ʈɖɳʂʐɽɻɭɹ",
    "palatal": "cɟɲçʝjɥʎɕʑ",
    "velar": "kɡŋxɣɰwʍʟɫqɢɴχʁʀ",
    "glottal": "ʔhɦħʕ",
}
_GLIDE_VOWELS = {"j": "i", "w": "u", "ɥ": "y", "ɰ": "ɯ", "ʋ": "ʊ"}
_MARKS = {
    "ʰ": {"aspirated": 1.0},
    "ʱ": {"aspirated": 1.0},
    "\u0324": {"aspirated": 1.0},
    "\u0303": {"nasalised": 1.0},
    "ː": {"long": 1.0},
    "ʲ": {"palatal": 1.0},
    "ʷ": {"round": 1.0},
    "˞": {"rhotic": 1.0, "retroflex": 1.0},
    "\u0325": {"voiced": 0.0},
    "\u030a": {"voiced": 0.0},
    "\u0329": {"vowel": 1.0},
}
_SPELLINGS = str.maketrans(
    {"g": "ɡ", ":": "ː", "ɚ": "ə˞", "ɝ": "ɜ˞", "ʧ": "tʃ", "ʤ": "dʒ", "ʦ": "ts", "ʣ": "dz", "ɓ": "b", "ɗ": "d", "ɠ": "ɡ"}
)
FEATURES = (
    *("vowel", "close", "mid", "open", "front", "central", "back", "round", "nasalised", "long"),
    *_MANNERS,
    *("aspirated", "affricate"),
)

Segment = dict[str, float]


def _blend(position: float, names: tuple[str, str, str]) -> Segment:
    """A position from 0 to 2, shared between the two nearest of three features."""
    return {name: max(0.0, 1 - abs(position - index)) for index, name in enumerate(names)}


_VOWELS = {
    letter: _blend(row / 3, ("close", "mid", "open"))
    | _blend(column // 2, ("front", "central", "back"))
    | {"round": column % 2, "vowel": 1.0, "voiced": 1.0}
    for row, letters in enumerate(_VOWEL_ROWS)
    for column, letter in enumerate(letters.split())
    if letter != "-"
}


def _segments(ipa: str) -> list[Segment]:
    segments: list[Segment] = []
    for letter in unicodedata.normalize("NFD", ipa).replace("c\u0327", "ç").translate(_SPELLINGS):
        consonant = {name: 1.0 for name, letters in _MANNERS.items() if letter in letters}
        if letter in _VOWELS:
            segments.append(dict(_VOWELS[letter]))
        elif letter in _GLIDE_VOWELS:
            segments.append(_VOWELS[_GLIDE_VOWELS[letter]] | consonant | {"vowel": 0.0})
        elif consonant:
            segments.append(consonant)
        elif letter in _MARKS and segments:
            segments[-1] |= _MARKS[letter]
        elif unicodedata.category(letter) not in ("Mn", "Lm", "Sk"):  # stress, tone, ties and finer detail
            raise SvsprepError(f"{letter!r} in {ipa!r} is not an IPA letter")
    if not segments:
        raise SvsprepError(f"{ipa!r} has no IPA letter")
    if len(segments) == 2 and "stop" in segments[0] and "fricative" in segments[1]:
        return [segments[1] | {"stop": 1.0, "affricate": 1.0}]
    return segments


@cache
def ipa_features(ipa: str) -> "np.ndarray":
    """`FEATURES` at the phone's start, middle and end, shape (3, features). They differ in a diphthong."""
    import numpy as np  # takes longer to load than `g2p` takes for a word

    segments = _segments(ipa)
    middle = next((segment for segment in segments if segment.get("vowel")), segments[0])
    parts = (segments[0], middle, segments[-1])
    features = np.array([[part.get(name, 0.0) for name in FEATURES] for part in parts], dtype=np.float32)
    features.flags.writeable = False
    return features
