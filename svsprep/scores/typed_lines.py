"""The lines of a typed score: which are settings, which are notes, and which words go with them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from svsprep.core.errors import InputError
from svsprep.scores.sargam import BAR, HOLDS, Cell, Sound, Swara, cell_texts, parse_cell
from svsprep.scores.tune import MOST_NOTES, Place
from svsprep.text.labels import may_be_section

_KEYS = {
    "tonic": "tonic sa key scale सा सुर",
    "tempo": "tempo bpm laya lay लय",
    "tivra": "tivra teevra तीव्र",
    "words": "words lyrics bol बोल शब्द",
    "notes": "notes sargam swar swara स्वर सरगम",
    "": "title name song raag raga taal tala thaat time composer singer शीर्षक गीत राग ताल थाट",
}
_KEY_OF = {name: key for key, names in _KEYS.items() for name in names.split()}
_SETTING = re.compile(r"([^\s:=]{1,20}) ?[:=] ?(.*)|((?i:tonic|tempo|bpm)) (.*)")
_COMMENT = re.compile(r"(?:^| )(?:#|//).*")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")
_TAAL_SIGNS = re.compile(r"(?=.*[xX×+1-9१-९])[xX×+\d|।॥ ]+|[-=_*]{5,}")
_TIMES = re.compile(r" \(?[x×] ?(\d{1,3})\)?$")
_PLAIN = re.compile(f"[A-Za-z\u0900-\u0950 ,|।॥{HOLDS}]+")
_MOSTLY = 0.75


@dataclass(frozen=True)
class Line:
    place: Place
    text: str
    block: int  # counts the blank lines before it
    key: str | None = None  # a setting's, or the label "words" or "notes"
    bars: tuple[tuple[Cell, ...], ...] = ()  # empty unless it reads as notes
    times: int = 1

    @property
    def sounds(self) -> list[Sound]:
        return [sound for bar in self.bars for cell in bar for sound in cell.sounds]

    @property
    def swaras(self) -> list[Swara]:
        return [sound.note for sound in self.sounds if isinstance(sound.note, Swara)]

    @property
    def is_setting(self) -> bool:
        return self.key not in (None, "words", "notes")

    @property
    def notation(self) -> str:
        name = max((swara.name for swara in self.swaras), key=len, default="")
        return "names" if not name else "devanagari" if not name.isascii() else "syllables" if name[1:] else "letters"

    @property
    def may_be_words(self) -> bool:
        return not self.key and self.notation in ("devanagari", "syllables") and bool(_PLAIN.fullmatch(self.text))

    def misfits(self) -> tuple[float, list[str]]:
        """The share of its cells that read as notes, and the others."""
        cells = [cell for bar in cell_texts(self.text) for cell in bar if cell.strip(HOLDS)]
        others = [cell for cell in cells if parse_cell(cell) is None]
        return 1 - len(others) / max(len(cells), 1), others

    def not_notes(self) -> InputError:
        cell = unicodedata.normalize("NFC", next(iter(self.misfits()[1]), self.text))[:40]
        return self.place.error(
            f"{cell!r} is not a note. Write Sa, Re_ (komal), Ma# (tivra), .Ni (low), Sa' (high) or C#4, with - to"
            " hold and 0 to rest. If these are words, start the line with 'words:'"
        )


def _as_notes(line: Line) -> Line:
    bars = [[parse_cell(cell) for cell in bar] for bar in cell_texts(line.text)]
    return replace(line, bars=tuple(tuple(filter(None, bar)) for bar in bars)) if all(map(all, bars)) else line


def _read_line(place: Place, text: str, block: int) -> Line | None:
    times = _TIMES.search(text)
    line = _as_notes(Line(place, _TIMES.sub("", text), block, times=max(int(times[1]), 1) if times else 1))
    if line.bars:
        return line
    if _TAAL_SIGNS.fullmatch(text) or not BAR.sub("", text).strip() or may_be_section(text):
        return None
    if not (setting := _SETTING.fullmatch(line.text)):
        return line
    name, value = (setting[1], setting[2]) if setting[1] else (setting[3], setting[4])
    if (key := _KEY_OF.get(name.lower())) is None:
        if name.isascii() and name.isalpha() and not parse_cell(name):
            raise place.error(f"{name!r} is not a setting; use tonic, tempo or tivra, or # for a comment")
        return line
    line = replace(line, key=key, text=value)
    if key == "notes" and not (line := _as_notes(line)).bars:
        raise line.not_notes()
    return line


def _with_sung_swaras(block: Sequence[Line]) -> list[Line]:
    """Lyrics such as सा रे गा read as notes too. They are words where the notes beside them are written another way."""
    notes = [line for line in block if any(sound.note is not None for sound in line.sounds)]
    if not notes or any(not line.bars and not line.is_setting for line in block if len(block) < 4):
        return list(block)
    notation = ([line for line in notes if not line.may_be_words] or notes)[-1].notation
    return [replace(x, bars=()) if x.bars and x.may_be_words and x.notation != notation else x for x in block]


def read_lines(path: Path, text: str) -> list[Line]:
    lines, block, size = [], 0, 0
    for number, raw in enumerate(_INVISIBLE.sub("", text).split("\n"), 1):
        place, spaced = Place(path, number), " ".join(raw.split())
        block += not spaced
        if content := _COMMENT.sub("", spaced).strip():
            place.check_size((size := size + content.count(" ") + 1) - 4 * MOST_NOTES)
            lines += filter(None, [_read_line(place, content, block)])
    return [line for _, group in groupby(lines, lambda line: line.block) for line in _with_sung_swaras(list(group))]


def _words_are_above(blocks: Sequence[Sequence[Line]]) -> bool:
    votes = sum(bool(block[-1].bars) - bool(block[0].bars) for block in blocks if len(block) > 1)
    return votes > 0 if votes else bool(blocks[-1][-1].bars)


def pair_lines(lines: Sequence[Line]) -> dict[int | None, Line]:
    """The words for each line of notes, by its line number. Words that stand apart on top are a title."""
    body = [line for line in lines if not line.is_setting]
    blocks = [list(group) for _, group in groupby(body, lambda line: line.block)]
    settings = [line.place.line or 0 for line in lines if line.is_setting]
    while len(body) > 1 and not body[0].bars and not body[0].key and body[0].misfits()[0] < _MOSTLY:
        first, second = body[:2]
        apart = first.block != second.block and (not second.bars or len(blocks) < len(body))
        if not apart and not any((first.place.line or 0) < at < (second.place.line or 0) for at in settings):
            break
        body = body[1:]
        blocks = [list(group) for _, group in groupby(body, lambda line: line.block)]
    step, pairs = 1 if _words_are_above(blocks) else -1, {}
    for index, line in enumerate(body):
        if line.bars:
            continue
        share, others = line.misfits()
        if not line.key and others and share >= _MOSTLY and (line.text.isascii() or share > _MOSTLY):
            raise line.not_notes()
        partner = body[index + step] if 0 <= index + step < len(body) else line
        if partner.bars:
            pairs[partner.place.line] = line
            continue
        likeliest = max((partner, line), key=lambda candidate: candidate.misfits()[0])
        if likeliest.misfits()[0] > 0 and likeliest.misfits()[1] and not likeliest.key:
            raise likeliest.not_notes()
        raise line.place.error(f"these words have no line of notes {'below' if step > 0 else 'above'} them")
    return pairs
