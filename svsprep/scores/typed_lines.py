"""The lines of a typed score: which are settings, which are notes, and which words go with them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from pathlib import Path

from svsprep.core.errors import InputError
from svsprep.scores.sargam import BAR, HOLDS, Cell, Sound, Swara, cell_texts, parse_cell
from svsprep.scores.tune import Place
from svsprep.text.labels import may_be_section
from svsprep.text.tables import INVISIBLE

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
_TAAL_SIGNS = re.compile(r"(?=.*[xX×+1-9१-९])[xX×+\d|।॥ ]+|[-=_*]{5,}")
_TIMES = re.compile(r" \(?[x×] ?(\d{1,3})\)?$")
_NOTE_NAME, _LONE_R = re.compile(r"[A-Ga-g][#♯b♭]?[1-9]"), re.compile(r"(?<![^ |])[Rr](?![^ |:])")
_PLAIN = re.compile(f"[A-Za-z\u0900-\u0950 ,|।॥{HOLDS}]+")
_MOSTLY = 0.75
_LONGEST_LINE, _MOST_CHARACTERS = 5000, 200_000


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
    text = _LONE_R.sub("0", line.text) if _NOTE_NAME.search(line.text) else line.text  # a rest there, and not Re
    bars = [[parse_cell(cell) for cell in bar] for bar in cell_texts(text)]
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


def check_length(place: Place, of_line: int, in_all: int) -> None:
    if of_line > _LONGEST_LINE or in_all > _MOST_CHARACTERS:
        raise place.error(f"is past the limit of {_LONGEST_LINE:,} characters a line, or {_MOST_CHARACTERS:,} as sung")


def read_lines(path: Path, text: str) -> list[Line]:
    lines: list[Line] = []
    block = size = 0
    for number, raw in enumerate(INVISIBLE.sub("", text).splitlines(), 1):
        place, spaced = Place(path, number), " ".join(raw.split())
        block += not spaced
        if content := _COMMENT.sub("", spaced).strip():
            check_length(place, len(content), size := size + len(content))
            lines += filter(None, [_read_line(place, content, block)])
    return [line for _, group in groupby(lines, lambda line: line.block) for line in _with_sung_swaras(list(group))]


def _words_are_above(body: Sequence[Line]) -> bool:
    blocks = [list(group) for _, group in groupby(body, lambda line: line.block)]
    votes = sum(bool(block[-1].bars) - bool(block[0].bars) for block in blocks)
    return votes > 0 if votes else bool(body[-1].bars)


def _without_title(lines: Sequence[Line]) -> list[Line]:
    """Words on top are a title if a setting follows them, or a blank line that does not follow every line."""
    body = [line for line in lines if not line.is_setting]
    double_spaced = len({line.block for line in body}) == len(body)
    first = 0
    for index, (line, after) in enumerate(pairwise(lines)):
        if line.bars or line.key == "words":
            break
        apart = line.block != after.block and not (double_spaced and after.bars)
        if not line.is_setting and (apart or after.is_setting):
            first = index + 1
    return [line for line in lines[first:] if not line.is_setting]


def pair_lines(lines: Sequence[Line]) -> dict[int | None, Line]:
    """The words for each line of notes, by its line number."""
    for line in lines:
        if not line.bars and not line.key:
            share, others = line.misfits()
            if others and share >= _MOSTLY and (line.text.isascii() or share > _MOSTLY):
                raise line.not_notes()
    body = _without_title(lines)
    if not any(line.bars for line in body):
        raise max(body or lines, key=lambda line: line.misfits()[0]).not_notes()
    step, pairs = 1 if _words_are_above(body) else -1, {}
    for index, line in enumerate(body):
        if line.bars:
            continue
        if 0 <= index + step < len(body) and body[index + step].bars:
            pairs[body[index + step].place.line] = line
            continue
        near = [other for other in body[max(index - 1, 0) : index + 2] if not other.bars]
        likeliest = max(near, key=lambda other: other.misfits()[0])
        if likeliest.misfits()[0] > 0 and likeliest.misfits()[1] and not likeliest.key:
            raise likeliest.not_notes()
        raise line.place.error(f"these words have no line of notes {'below' if step > 0 else 'above'} them")
    return pairs
