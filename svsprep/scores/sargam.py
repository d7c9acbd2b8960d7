"""One typed line of notes: sargam in either script, or note names."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

from svsprep.formats.note_names import parse_note

SHUDDHA = (0, 2, 4, 5, 7, 9, 11)  # semitones above Sa
SUNG_NAMES = ("सा", "रे", "गा", "मा", "पा", "धा", "नी")
MA = 3
KOMAL_DEGREES = (1, 2, 5, 6)
BAR = re.compile(r"[|।॥]+")
HOLDS = "-–—−ऽ"

_DEGREES = {letter: degree for letters in ("srgmpdn", "सरगमपधन") for degree, letter in enumerate(letters)}
_KOMAL, _TIVRA = "_b♭\u0331\u0332\u0952", "#♯\u030d\u0951\u0945"
_ABOVE, _BELOW = "'’‘′\u0307\u0902", "\u0323\u093c"
_COMBINING = "[\u0307\u030d\u0323\u0331\u0332\u093c\u0951\u0952]"
_MARK_INSIDE = re.compile(f"({_COMBINING}{{1,4}})([aeihAEIH\u093e-\u0947])")
_NAME = "(?i:sa|r[ei]|ga|ma|pa|dha?|ni|[srgmpdn])|सा?|र[ेि]|गा?|मा?|पा?|धा?|न[िी]"
_ITEM = re.compile(
    rf"(?P<rest>(?i:rest)|[0०*])|(?P<hold>[{HOLDS}])|(?P<western>[A-Ga-g][#♯b♭]?[0-9])|(?P<slide>~)"
    rf"|(?P<before>[.,'’‘_]{{0,3}})(?P<name>{_NAME})(?P<after>[{_KOMAL}{_TIVRA}{_ABOVE}{_BELOW}]{{0,6}})"
)
_SPELT = (
    (re.compile(r"(?<=[^ (|]),|,(?= |$)"), " "),  # a comma counts only in front of a note
    (re.compile(r"(?:komal|कोमल) ?([^\s:~|)]+)", re.I), r"\1_"),
    (re.compile(r"(?:tivra|teevra|तीव्र) ?([^\s:~|)]+)", re.I), r"\1#"),
    (re.compile(r" ?\((?:k|komal)\)", re.I), "_"),
    (re.compile(r" ?\((?:t|tivra|teevra)\)", re.I), "#"),
    (re.compile(r" ?(\|?) ?~ ?"), r"~ \1 "),
)
_CELL = re.compile(r"\([^()]*\)\S*|\S+")
_LENGTH = re.compile(r"(.+):(\d{0,4}\.?\d{1,6})(?:/([1-9]\d{0,2}))?")


@dataclass(frozen=True)
class Swara:
    name: str  # as typed
    octave: int
    shift: int  # -1 where marked komal, 1 where marked tivra

    @property
    def degree(self) -> int:
        return _DEGREES[self.name[0].lower()]


@dataclass(frozen=True)
class Sound:
    """A swara, a MIDI pitch, a hold, or with none of these a rest."""

    note: Swara | float | None = None
    holds: bool = False
    slides: bool = False  # into the next note


@dataclass(frozen=True)
class Cell:
    """Sounds that share some beats equally."""

    sounds: tuple[Sound, ...]
    beats: float


def _swara(item: re.Match[str]) -> Swara | None:
    marks = item["before"] + item["after"]
    octave = sum((mark in _ABOVE) - (mark in _BELOW) for mark in item["after"]) - len(item["before"].replace("_", ""))
    komal, tivra = (any(mark in kind for mark in marks) for kind in (_KOMAL, _TIVRA))
    swara = Swara(item["name"], octave, tivra - komal)
    return None if (komal and swara.degree not in KOMAL_DEGREES) or (tivra and swara.degree != MA) else swara


def parse_cell(text: str) -> Cell | None:
    slides, text, beats = text.endswith("~"), text.removesuffix("~"), 1.0
    if length := _LENGTH.fullmatch(text):
        text, beats = length[1], float(length[2]) / int(length[3] or 1)
    sounds: list[Sound] = []
    for part in [*(text[1:-1].split() if text[:1] + text[-1:] == "()" else [text]), "~" * slides]:
        position = 0
        while position < len(part):
            if not (item := _ITEM.match(part, position)):
                return None
            position = item.end()
            if item["slide"]:
                sounds[-1:] = [replace(sound, slides=True) for sound in sounds[-1:]]
            elif item["name"]:
                if not (swara := _swara(item)):
                    return None
                sounds.append(Sound(swara))
            else:
                sounds.append(Sound(parse_note(item["western"]) if item["western"] else None, bool(item["hold"])))
    return Cell(tuple(sounds), beats) if sounds and beats else None


def cell_texts(line: str) -> Iterator[list[str]]:
    """The cells of each bar, with every way of marking a swara made a sign after it."""
    line = BAR.sub("|", unicodedata.normalize("NFD", line))
    for _ in range(2):  # Dha has two letters after its first
        line = _MARK_INSIDE.sub(r"\2\1", line)
    for pattern, replacement in _SPELT:
        line = pattern.sub(replacement, line)
    return filter(None, (_CELL.findall(bar) for bar in line.split("|")))
