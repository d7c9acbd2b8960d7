"""A lyric sheet after reading: what may be sung, in what order, and how it may sound."""

from collections.abc import Callable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Pronunciation:
    phones: tuple[str, ...]
    cost: float = 0.0  # nats of evidence that the audio must bring to prefer it to one that costs nothing


@dataclass(frozen=True)
class SheetWord:
    text: str
    pronunciations: tuple[Pronunciation, ...]  # best first; none if the word cannot be pronounced


@dataclass(frozen=True)
class SheetLine:
    number: int  # in the file, from 1
    words: tuple[SheetWord, ...]
    time: float | None = None  # an LRC stamp: a hint of when the line starts
    optional: bool = False  # may be a title or a cue, so leaving it out costs nothing
    stands_for: int | None = None  # it trails off, and may mean the refrain that starts at this index of `lines`


@dataclass(frozen=True)
class Repeat:
    """A span that the sheet marks as sung more than once, by inclusive indexes into `Sheet.words`."""

    first: int
    last: int
    count: int


@dataclass(frozen=True)
class Sheet:
    lines: tuple[SheetLine, ...]
    repeats: tuple[Repeat, ...] = ()

    @property
    def words(self) -> tuple[SheetWord, ...]:
        return tuple(word for line in self.lines for word in line.words)

    def with_words(self, change: Callable[[SheetWord], SheetWord]) -> "Sheet":
        return replace(self, lines=tuple(replace(line, words=tuple(map(change, line.words))) for line in self.lines))
