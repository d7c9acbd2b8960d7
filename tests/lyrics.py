"""Short ways to pronounce a word and to read a sheet, for tests."""

from svsprep.text.language import load_language
from svsprep.text.sheets import parse_sheet

HINDI = load_language()


def offered(word, scheme=None, language=HINDI):
    return [" ".join(pronunciation.phones) for pronunciation in language.pronounce(word, scheme)]


def sheet_of(text, language=HINDI):
    return parse_sheet(text, language)


def texts(words):
    return " ".join(word.text for word in words)


def sung_lines(sheet):
    return [texts(line.words) for line in sheet.lines if not line.optional]


def first_choices(sheet):
    return [" ".join(word.pronunciations[0].phones) for word in sheet.words]
