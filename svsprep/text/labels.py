"""The parts of a sheet that are about the song: credits, section names and singers' cues."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache

from svsprep.text.devanagari import normalise
from svsprep.text.tables import HINDI_FOLDER, read_rows

_DEVANAGARI = "[\u0900-\u0963]"
_WORD = re.compile(rf"(?:[^\W\d_]|{_DEVANAGARI})+")
_LABEL = re.compile(r"\s*([^:\[\]।॥|]{1,40}?)\s*:(?!:)-?")
_DASHED = re.compile(r"\s*([^-–—=]{1,40}?)(?:\s[-–—=]|[-–—=]\s)\s*[^\d\s]")
_BYLINE = re.compile(r"\s*(.{1,30}?)\sby\s", re.IGNORECASE)
_BRACKETED = re.compile(r"[\[({<]([^\[\](){}<>]{1,80})[\])}>]|(?:[।॥|]{1,2})([^।॥|]{1,20})(?:[।॥|]{1,2}|$)")
_WEB_PAGE = re.compile(
    r"https?://|www\.|\w\.(?:com|org|net)\b|©|^\s*(?:\d+ contributors?|you might also like\s*$|\d*embed\s*$)", re.I
)


def _key(word: str) -> str:
    return unicodedata.normalize("NFD", normalise(word.lower())).replace("\u093c", "")


@cache
def _vocabulary(*kinds: str) -> frozenset[str]:
    rows = read_rows(HINDI_FOLDER / "not-sung.tsv")
    return frozenset(_key(word) for _, (kind, *words) in rows if kind in kinds for word in " ".join(words).split())


def _all_are(text: str, *kinds: str) -> bool:
    words = {_key(word) for word in _WORD.findall(text)} - {"x"}
    return bool(words & _vocabulary(*kinds)) and words <= _vocabulary(*kinds, "joiner")


def is_credit(line: str) -> bool:
    """`Singer: Lata`, `गीतकार / Lyricist: शैलेन्द्र`, `Music by ...`, or a scrap of a web page."""
    label = _LABEL.match(line) or _BYLINE.match(line)
    return bool(_WEB_PAGE.search(line) or (label and _all_are(label[1], "credit") and _WORD.search(line, label.end())))


def may_be_credit(line: str) -> bool:
    """`Film - Aashiqui` or `Tum Hi Ho Lyrics`, but also a sung line such as `गीत - गाता चल`."""
    label = _DASHED.match(line)
    return bool((label and _all_are(label[1], "credit")) or re.search(r"\blyrics\b|लिरिक्स", line, re.IGNORECASE))


def without_sections(line: str) -> str:
    """The line less any `[Verse 1: Arijit]`, `(अंतरा)`, `(Male)` or `॥ टेक ॥`; nothing if it is only `Antara 2`."""

    def replacement(match: re.Match[str]) -> str:
        if match[2] is not None:  # between dandas, a cue's word such as सब may well be sung
            return "॥" if _all_are(match[2], "section") else match[0]
        name = re.split("[:–—]| - ", match[1])[0]
        is_cue = _all_are(name, "section", "cue") and (name.isascii() or not line[: match.start()].strip())
        sung_again = re.match(r"\s*[-–x×]?\s*\d", line[match.end() :]) and not _all_are(name, "section")
        return " " if _all_are(name, "section") or (is_cue and not sung_again) else match[0]

    line = _BRACKETED.sub(replacement, line)
    return "" if _all_are(line, "section") and len(_WORD.findall(line)) <= 2 and not _is_echo(line) else line


def _is_echo(line: str) -> bool:
    words = _WORD.findall(line.lower())
    return len(set(words)) < len(words)


class Cues:
    """Tells a singer's cue from a sung word before a colon, by how the whole sheet uses colons."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._labels = Counter(_key(label[1]) for line in lines if (label := _LABEL.match(line)))
        # A colon is the usual way to type a visarga.
        later = sum(len(re.findall(f"{_DEVANAGARI}:", " ".join(line.split()[2:]))) for line in lines)
        self._visargas = later > 1 or (later > 0 and len(lines) < 4)

    def split(self, line: str) -> tuple[str, str]:
        """What may be a cue but may be sung, and the rest of the line. A certain cue is in neither."""
        label = _LABEL.match(line)
        words = _WORD.findall(label[1]) if label else []
        if not label or not 0 < len(words) <= 3:
            return "", line
        rest = line[label.end() :]
        if _all_are(label[1], "cue", "section", "credit"):
            return "", rest
        touches = re.search(f"{_DEVANAGARI}:$", label[0])
        if touches and (self._visargas or _key(words[-1]) in _vocabulary("visarga")):
            return "", line
        initials = all(len(word) <= 2 for word in words) and (len(words) == 1 or re.search("[,/&+]", label[1]))
        takes_turns = len(self._labels) > 1 and self._labels[_key(label[1])] > 1
        return ("" if initials or takes_turns else label[0]), rest
