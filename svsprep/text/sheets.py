"""Lyric sheets."""

from pathlib import Path

from svsprep.core.errors import InputError
from svsprep.core.files import read_text
from svsprep.core.sheet import Sheet, SheetLine, SheetWord
from svsprep.text.language import Language


def read_sheet(path: Path, language: Language) -> Sheet:
    lines = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        words = line.translate(str.maketrans(dict.fromkeys(",।॥|-!?.", " "))).split()
        if words:
            lines.append(SheetLine(number, tuple(SheetWord(word, language.pronounce(word)) for word in words)))
    if not lines:
        raise InputError(path, "has no words to sing")
    return Sheet(tuple(lines))
