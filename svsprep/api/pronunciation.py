"""How words, or all the words of some lyric sheets, may be sung."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from svsprep.api.arguments import takes_paths
from svsprep.core.errors import InputError
from svsprep.core.sheet import SheetWord
from svsprep.text.language import load_language
from svsprep.text.schemes import recognise_scheme

_PUNCTUATION = ' \t,;!?"“”‘()[]।॥|…\ufeff'


@takes_paths
def g2p(
    words: Sequence[str], *, top: int | None = None, lexicon: Path | None = None, phones: Path | None = None
) -> Iterator[SheetWord]:
    """Each word with its pronunciations, best first, or with none if it cannot be pronounced."""
    language = load_language(lexicon, phones)
    scheme = recognise_scheme(" ".join(words))

    @cache
    def pronounced(word: str) -> SheetWord:
        bare = word.strip(_PUNCTUATION).rstrip(".")
        return SheetWord(word, language.listed(word)[:top] or language.pronounce(bare, scheme, top))

    return map(pronounced, words)


@dataclass(frozen=True)
class SongLexicon:
    words: tuple[SheetWord, ...]  # sorted, each with every pronunciation that the aligner is offered
    problems: tuple[InputError, ...]  # sheets that cannot be read, and words that cannot be pronounced


def _sheets(songs: Path, tables: set[Path]) -> list[Path]:
    """The sheets that `prepare` would read or, where there are no recordings yet, all that are there."""
    from svsprep.core.songs import SHEET_SUFFIXES, find_songs  # loads the audio libraries

    try:
        return [song.sheet for song in find_songs(songs)[0] if song.sheet]
    except InputError:
        if not songs.is_dir():
            return [songs]
    paths = (path for path in sorted(songs.iterdir()) if path.suffix.lower() in SHEET_SUFFIXES)
    return [path for path in paths if not path.name.startswith(".") and path.resolve() not in tables]


@takes_paths
def song_lexicon(songs: Path, *, lexicon: Path | None = None, phones: Path | None = None) -> SongLexicon:
    """The augmented lexicon of one sheet, or of every sheet in a folder."""
    from svsprep.text.sheets import read_sheet, unknown_words  # single words are quicker without it

    language = load_language(lexicon, phones)
    paths = _sheets(songs, {path.resolve() for path in (lexicon, phones) if path})
    if not paths:
        raise InputError(songs, "has no lyric sheets (.txt or .lrc)")
    words: dict[str, SheetWord] = {}
    problems: list[InputError] = []
    for path in paths:
        try:
            sheet = read_sheet(path, language)
        except InputError as error:
            problems.append(error)
        else:
            problems += unknown_words(path, sheet)
            words |= {word.text: word for word in sheet.words if word.pronunciations}
    return SongLexicon(tuple(words[text] for text in sorted(words)), tuple(problems))
