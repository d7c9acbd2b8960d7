"""Lyric sheets, as people type them and paste them from the web."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from svsprep.core.errors import InputError
from svsprep.core.files import read_text
from svsprep.core.sheet import Repeat, Sheet, SheetLine, SheetWord
from svsprep.text import labels, song_book
from svsprep.text.language import Language
from svsprep.text.lrc import TimedLine, order_lines
from svsprep.text.schemes import Scheme, recognise_scheme
from svsprep.text.tokens import Kind, Token, tokens

LARGEST_SHEET_BYTES = 1_000_000
MOST_WORDS = 50_000
_LONGEST_LINE = 20_000
_OPENING_WORDS = 4  # compared, to tell which line a trailing one stands for
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0f\ufeff]")
_HTML_BREAK = re.compile(r"<br\s?/?>|</p>|</div>|[\u2028\u2029\x0b\x0c\x85]", re.IGNORECASE)
_HTML_TAG = re.compile(r"</?(?:p|b|i|u|em|strong|span|div|font|pre|h\d)\b[^<>]{0,200}>", re.IGNORECASE)


class _Builder:
    """Takes lines in the order sung, and keeps track of what a repeat count or a trailing line refers to."""

    def __init__(self, language: Language, scheme: Scheme) -> None:
        self.language, self.scheme = language, scheme
        self.lines: list[SheetLine] = []
        self.repeats: list[Repeat] = []
        self.size = 0
        self._word = cache(lambda text, scheme: SheetWord(text, language.pronounce(text, scheme)))
        self._openings: dict[tuple[object, ...], int] = {}
        self._stanza_start = 0
        self._open_brackets: list[int] = []
        self._closed_bracket: int | None = None  # where it began, if no word has come since
        self._in_english = False

    def end_stanza(self) -> None:
        self._stanza_start, self._closed_bracket = self.size, None
        self._open_brackets.clear()

    def add_plain(self, line: TimedLine, texts: Sequence[str], optional: bool = False) -> None:
        self._append(line, [self._word(text, self.scheme) for text in texts], optional)

    def add(self, line: TimedLine, optional: bool) -> None:
        found = list(tokens(line.text, self.scheme))
        spoken = [token for token in found if token.kind in (Kind.WORD, Kind.LONE_NUMBER)]
        counting = sum(token.text.isdecimal() for token in spoken) > 1
        words: list[SheetWord] = []
        span_start, phrase_starts, trails, lone_number = self.size, [0], False, None
        for token in found:
            here = self.size + len(words)
            if token.kind is Kind.WORD or (token.kind is Kind.LONE_NUMBER and counting):
                words += self._words(token)
                self._closed_bracket, trails = None, False
            elif token.kind in (Kind.COUNT, Kind.LONE_NUMBER, Kind.DOUBLING):
                lone_number = token if token.kind is Kind.LONE_NUMBER else None
                self._repeat(token, span_start if words else self._stanza_start, here)
                span_start = span_start if token.kind is Kind.DOUBLING else here
                trails |= token.text.startswith(".")
            elif token.kind is Kind.CLOSE and self._open_brackets:
                self._closed_bracket = self._open_brackets.pop()
            elif token.kind is Kind.OPEN:
                self._open_brackets.append(here)
            trails |= token.kind is Kind.TRAIL
            self._in_english ^= token.kind is Kind.SWITCH
            if token.kind in (Kind.OPEN, Kind.BREAK, Kind.TRAIL) and phrase_starts[-1] < len(words):
                phrase_starts.append(len(words))
        kinds = [token.kind for token in found]
        aside = kinds[:1] == [Kind.OPEN] and kinds[-1] is Kind.CLOSE and kinds.count(Kind.OPEN) == 1
        start, refrain = self._refrain(words, phrase_starts) if trails else (0, None)
        self._append(line, words[:start], optional)
        self._append(line._replace(time=None) if start else line, words[start:], optional or aside, refrain)
        if lone_number:
            self.add_plain(line._replace(time=None), [lone_number.text], optional=True)

    def _words(self, token: Token) -> list[SheetWord]:
        text = token.text.replace(",", "")
        parts = [text] if self.language.listed(text) else text.split("-")
        return [
            self._word(part, Scheme.CASUAL if self._in_english else self.scheme) for part in parts if part.strip("ऽ")
        ]

    def _repeat(self, token: Token, first: int, stop: int) -> None:
        if token.kind is Kind.DOUBLING:
            first = stop - 1
        elif self._closed_bracket is not None:
            first, self._closed_bracket = self._closed_bracket, None
        elif first == stop and self.lines and token.kind is Kind.COUNT:
            first = self.size - len(self.lines[-1].words)
        if 0 <= first < stop and token.number > 1 and (token.kind is not Kind.LONE_NUMBER or token.number < 5):
            self.repeats.append(Repeat(first, stop - 1, token.number))

    def _refrain(self, words: Sequence[SheetWord], phrase_starts: Sequence[int]) -> tuple[int, int | None]:
        """Where the part of a trailing line that recalls an earlier line starts, and that line."""
        for start in phrase_starts:
            opening = _opening(words[start : start + _OPENING_WORDS])
            for length in range(len(opening), min(len(opening), 2) - 1, -1):
                if length and opening[:length] in self._openings:
                    return start, self._openings[opening[:length]]
        return 0, None

    def _append(self, line: TimedLine, words: Sequence[SheetWord], optional: bool, refrain: int | None = None) -> None:
        if not words:
            return
        opening = _opening(words[:_OPENING_WORDS])
        for length in range(1, len(opening) + 1):
            earlier = self._openings.get(opening[:length])
            if earlier is None or (self.lines[earlier].optional and not optional):  # a title is not the refrain
                self._openings[opening[:length]] = len(self.lines)
        self.lines.append(SheetLine(line.number, tuple(words), line.time, optional, refrain))
        self.size += len(words)


def _opening(words: Sequence[SheetWord]) -> tuple[object, ...]:
    return tuple(word.pronunciations[0].phones if word.pronunciations else word.text for word in words)


def _plain_lines(text: str) -> list[TimedLine]:
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", html.unescape(text)))
    marked_up = song_book.is_song_book(text)
    lines = [
        song_book.without_markup(line) if marked_up or re.search(r"\\|^\s*%", line) else line
        for line in text.split("\n")
    ]
    return [
        line._replace(text=" ".join(_HTML_TAG.sub("", part).split()), time=None if index else line.time)
        for line in order_lines(lines)
        for index, part in enumerate(_HTML_BREAK.split(line.text))
        if part.strip() or not index
    ]


def _title_lines(lines: Sequence[TimedLine]) -> set[int]:
    """The indexes of the lines on top that may be a title."""
    filled = [index for index, line in enumerate(lines) if line.text]
    timed = [index for index in filled if lines[index].time is not None]
    if timed:
        return {index for index in filled if index < timed[0]}
    if len(filled) < 2:
        return set()
    credits = [i for i in filled[:8] if labels.is_credit(lines[i].text) or labels.may_be_credit(lines[i].text)]
    first_block = [index for rank, index in enumerate(filled[:4]) if index == filled[0] + rank]
    first, second = (lines[index].text for index in filled[:2])
    titles = set(first_block) if len(first_block) <= 2 < len(filled) or len(first_block) == 1 else set()
    if credits and credits[0] in filled[:3]:
        titles |= {index for index in filled[:8] if index < credits[0]}
    if second.casefold().startswith(first.casefold()) or first.isascii() != second.isascii() or first.istitle():
        titles.add(filled[0])
    return titles


def parse_sheet(text: str, language: Language, source: Path | str = "the lyrics") -> Sheet:
    for number, raw in enumerate(text.split("\n"), 1):
        if len(raw) > _LONGEST_LINE or "\0" in raw:
            raise InputError(source, f"is not a line of lyrics (text of at most {_LONGEST_LINE:,} characters)", number)
    if text.lstrip().startswith("{\\rtf"):
        raise InputError(source, "is rich text; save it as plain text")
    lines = _plain_lines(text)
    if sum(line.text.count(" ") + 1 for line in lines) > MOST_WORDS:
        raise InputError(source, f"has over {MOST_WORDS:,} words; give each recording a sheet of its own")
    credits = {index for index, line in enumerate(lines) if labels.is_credit(line.text)}
    body = [line.text for index, line in enumerate(lines) if index not in credits]
    scheme = Scheme.ITRANS if song_book.is_song_book(text) else recognise_scheme("\n".join(body))
    builder = _Builder(language, scheme if language.is_hindi else Scheme.CASUAL)
    cues, titles = labels.Cues(body), _title_lines(lines)
    for index, line in enumerate(lines):
        if not line.text:
            builder.end_stanza()
        elif not language.is_hindi and all(map(language.listed, line.text.split())):
            builder.add_plain(line, line.text.split())
        elif index not in credits:
            unsure, rest = cues.split(labels.without_sections(line.text))
            if unsure:
                builder.add(line._replace(text=unsure, time=None), optional=True)
            optional = index in titles or labels.may_be_credit(rest) or rest.startswith("# ")
            builder.add(line._replace(text=rest), optional)
    if not builder.lines:
        raise InputError(source, "has no words to sing")
    if all(line.optional for line in builder.lines):
        return Sheet(tuple(replace(line, optional=False) for line in builder.lines), tuple(builder.repeats))
    return Sheet(tuple(builder.lines), tuple(builder.repeats))


def read_sheet(path: Path, language: Language) -> Sheet:
    """A `.txt` or `.lrc` sheet. A word that cannot be pronounced stays in it: `unknown_words` names those."""
    if path.is_file() and path.stat().st_size > LARGEST_SHEET_BYTES:
        raise InputError(path, f"is over {LARGEST_SHEET_BYTES:,} bytes, too large for a lyric sheet")
    return parse_sheet(read_text(path), language, path)


def unknown_words(path: Path, sheet: Sheet) -> Iterator[InputError]:
    """One message, with its file and line, for each word that cannot be pronounced."""
    unknown = ((line.number, word.text) for line in sheet.lines for word in line.words if not word.pronunciations)
    for number, text in dict.fromkeys(unknown):
        yield InputError(path, f"cannot pronounce {text!r}; correct it, or add it to a lexicon", number)
