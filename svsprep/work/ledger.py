"""The account of one song: what became of each stretch of its singing and each word of its sheet."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

from pydantic import TypeAdapter

from svsprep.clips.records import Clip, Status
from svsprep.core.files import write_text
from svsprep.core.records import TOUCHING_S, Phrase
from svsprep.core.sheet import Sheet
from svsprep.formats.tables import write_table

WRONG_SHEET = "wrong sheet"
NOT_SUNG = "not sung"
NO_PRONUNCIATION = "no pronunciation"


@dataclass(frozen=True)
class WordEntry:
    line: int | None  # in the sheet's file; None for a word that only a correction has
    word: str
    status: Status
    reason: str
    start: float | None = None
    end: float | None = None
    phones: str = ""
    confidence: float | None = None
    clip: str = ""


@dataclass(frozen=True)
class Ledger:
    clips: tuple[Clip, ...]
    words: tuple[WordEntry, ...] = ()
    wrong_sheet: bool = False


_LEDGER = TypeAdapter(Ledger)


def read_ledger(path: Path) -> Ledger:
    return _LEDGER.validate_json(path.read_bytes())


def write_ledger(path: Path, ledger: Ledger) -> None:
    write_text(path, _LEDGER.dump_json(ledger).decode())


def match_sheet(corrected: Phrase, aligned: Phrase, places: Sequence[int], sheet: Sheet) -> list[int | None]:
    """The place in the sheet of each corrected word, from the `places` of the aligner's words."""
    sung, unused = defaultdict(list), defaultdict(list)
    for word, place in zip(aligned.words, places, strict=True):
        sung[word.text].append((word, place))
    taken = set(places)
    for place, written in enumerate(sheet.words):
        if place not in taken:
            unused[written.text].append(place)
    found: list[int | None] = []
    for word in corrected.words:
        nearest = min(sung[word.text], key=lambda pair: abs(pair[0].start - word.start), default=None)
        overlaps = nearest is not None and nearest[0].start < word.end and word.start < nearest[0].end
        if unused[word.text] and not overlaps:
            found.append(unused[word.text].pop(0))
        else:
            found.append(nearest[1] if nearest else None)
    return found


def account_for_words(
    phrase: Phrase, places: Sequence[int | None], sheet: Sheet, clips: Sequence[Clip], unsung_reason: str = NOT_SUNG
) -> Iterator[WordEntry]:
    """Every word as sung, and then every word of the sheet that never was."""
    written = [(line.number, word) for line in sheet.lines for word in line.words]
    for word, place in zip(phrase.words, places, strict=True):
        first = bisect_right(clips, word.start + TOUCHING_S, key=attrgetter("end"))
        stop = bisect_left(clips, word.end - TOUCHING_S, key=attrgetter("start"))
        clip = max(clips[first:stop], key=lambda clip: clip.status is not Status.KEPT)
        line = None if place is None else written[place][0]
        phones = " ".join(phone.label for phone in word.phones)
        yield WordEntry(
            line, word.text, clip.status, clip.reason, word.start, word.end, phones, word.confidence, clip.id
        )
    sung = set(places)
    for place, (line, unsung) in enumerate(written):
        if place not in sung:
            reason = unsung_reason if unsung.pronunciations else NO_PRONUNCIATION
            yield WordEntry(line, unsung.text, Status.DROPPED, reason)


def write_clips_table(path: Path, clips: Sequence[Clip], splits: dict[str, str]) -> None:
    rows = ((c.id, c.song, c.start, c.end, splits[c.id], c.status, round(c.confidence, 3), c.reason) for c in clips)
    write_table(path, ("id", "song", "start", "end", "split", "status", "confidence", "reason"), rows)


def write_words_table(path: Path, ledgers: dict[str, Ledger]) -> None:
    columns = ("line", "word", "start", "end", "phones", "confidence", "clip", "status", "reason")
    rows = ((song, *attrgetter(*columns)(word)) for song, ledger in ledgers.items() for word in ledger.words)
    write_table(path, ("song", *columns), rows)


def write_pronunciations_table(path: Path, ledgers: dict[str, Ledger]) -> None:
    counts = Counter((w.word, w.phones) for ledger in ledgers.values() for w in ledger.words if w.word and w.phones)
    rows = sorted(((*pair, count) for pair, count in counts.items()), key=lambda row: (row[0], -row[2], row[1]))
    write_table(path, ("word", "phones", "count"), rows)
