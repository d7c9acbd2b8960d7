"""Hindi words as strings with one character a sound, which regular expressions can rewrite quickly.

A phone's character is its Devanagari letter. A few more characters stand for what is not yet, or not quite, a phone.
"""

import unicodedata
from collections.abc import Iterable

from svsprep.core.phones import PhoneSet
from svsprep.text.tables import HINDI_FOLDER, read_rows

SCHWA = "अ"
SILENT = "ə"  # an inherent vowel that speech leaves out
NASALISED = "ँ"
NASAL = "ं"  # a nasal consonant that takes its place from the next sound
VISARGA = "ः"
VOCALIC_R = "ऋ"
VOWELS = "अआइईउऊऍएऐऑओऔ" + VOCALIC_R

# NFC leaves these apart from their nukta, so they are joined here.
NUKTA_LETTERS = {unicodedata.normalize("NFD", chr(code)): chr(code) for code in range(0x958, 0x95F)}
WITHOUT_NUKTA = {ord(letter): ord(parts[0]) for parts, letter in NUKTA_LETTERS.items()}

_ROWS = [cells for _, cells in read_rows(HINDI_FOLDER / "phones.tsv")]
_PHONES = {label: NUKTA_LETTERS.get(letter, letter) for label, _, letter in _ROWS}
CONSONANTS = "".join(sound for sound in _PHONES.values() if sound not in VOWELS)
SOUNDS = _PHONES | {"(a)": SILENT, "mq": NASALISED, "q": NASAL, "hq": VISARGA, "rq": VOCALIC_R}
PHONE_SET = PhoneSet(
    {label: ipa for label, ipa, _ in _ROWS}
    | {f"{label}~": f"{ipa[0]}\u0303{ipa[1:]}" for label, ipa, letter in _ROWS if letter in VOWELS}
)
_LABELS = str.maketrans(
    {sound: f" {label}" for label, sound in _PHONES.items()}
    | {SILENT: "", NASALISED: "~", NASAL: " n", VISARGA: " h", VOCALIC_R: " r i"}
)


def to_phones(sounds: str) -> tuple[str, ...]:
    return tuple(sounds.translate(_LABELS).split())


def to_sounds(labels: Iterable[str]) -> str:
    """The string for labels in which a nasal vowel is `aa~` or `aa mq`. An unknown label raises KeyError."""
    return "".join(SOUNDS[label[:-1]] + NASALISED if label.endswith("~") else SOUNDS[label] for label in labels)
