"""Users' lexicons and phone tables."""

import csv
import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from pathlib import Path

from svsprep.core.errors import InputError, SvsprepError
from svsprep.core.files import check_size, read_text, write_text
from svsprep.core.ipa import ipa_features
from svsprep.core.phones import PhoneSet
from svsprep.core.records import PAUSES, UNWRITTEN
from svsprep.core.sheet import Pronunciation
from svsprep.text.sounds import PHONE_SET, to_phones, to_sounds
from svsprep.text.tables import INVISIBLE

_LARGEST_LEXICON_MB, _LARGEST_PHONE_TABLE_MB = 32, 0.1
_LONGEST_ROW = 5000
_TOP_ROWS = 10  # where a title and a header may be
_PHONE_HEADINGS = ("phone", "phones", "phoneme", "phonemes", "pronunciation", "ipa")
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_PROSE = re.compile(r"\s.*(?:[A-Za-z]{5}|[\u0900-\u097f])")  # after its first word, so that it lists no phones

Row = tuple[int, list[str]]


def _rows(path: Path) -> Iterator[Row]:
    """Each row's line number and cells. A spreadsheet's separators and quotes do as well as tabs."""
    for number, line in enumerate(INVISIBLE.sub("", read_text(path)).split("\n"), 1):
        if len(line) > _LONGEST_ROW:
            raise InputError(path, f"is past the limit of {_LONGEST_ROW:,} characters a row", number)
        separator = "\t" if "\t" in line else next(iter(re.findall("[,;|]", line)), "\t")
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
        if any(cells) and not (line.startswith((";;; ", "sep=")) or next(filter(None, cells)).startswith("#")):
            yield number, cells


def _below_titles(top: Sequence[Row]) -> Sequence[Row]:
    """With no header, a title is what stands in one cell on top of a table, and cannot be an entry that lacks a tab."""
    for index, ((line, cells), (next_line, _)) in enumerate(pairwise(top)):
        first, *others = filter(None, cells)
        if others:
            return top[index:]
        if not (_PROSE.search(first) or (" " not in first and next_line > line + 1)):
            return top
    return top[-1:] if top and sum(map(bool, top[-1][1])) > 1 else top


def _entries(path: Path, keys: Sequence[str], values: Sequence[str]) -> Iterator[tuple[int, str, list[str]]]:
    """Each row's line number, key and other items. A header names those two columns, and the rest are then notes."""
    rows = _rows(path)
    top, key, notes = list(islice(rows, _TOP_ROWS)), None, set[int]()
    for index, (_, cells) in enumerate(top):
        names = [cell.lower() for cell in (cells if len(cells) > 1 else cells[0].split(maxsplit=1))]
        named = [names.index(name) for name in keys if name in names][:1]
        named += [names.index(name) for name in values if name in names and names.index(name) not in named]
        if len(named) > 1 and names[named[0]] in keys:
            body, key = top[index + 1 :], named[0]
            notes = {column for column, name in enumerate(names) if name and column not in named[:2]}
            break
    else:
        body = list(_below_titles(top))
    line = None
    for line, cells in chain(body, rows):
        cells = cells if sum(map(bool, cells)) > 1 or notes else " ".join(cells).split()
        columns = sorted(range(len(cells)), key=lambda column: column != key)
        first, *others = [cells[column] for column in columns if cells[column] and column not in notes] or [""]
        if not others:
            cause = f"{first[:40]!r} needs a tab and a second column after it; if it is a title, start it with #"
            raise InputError(path, cause, line)
        yield line, first, " ".join(others).split()
    if line is None:
        raise InputError(path, "has no entries")


def read_phone_set(path: Path) -> PhoneSet:
    """Rows of `phone<TAB>IPA`."""
    check_size(path, _LARGEST_PHONE_TABLE_MB)
    table: dict[str, str] = {}
    for line, label, (ipa, *extra) in _entries(path, ("label", *_PHONE_HEADINGS[:-1]), _PHONE_HEADINGS[::-1]):
        ipa = ipa.strip("/[]")
        if label in PAUSES or label == UNWRITTEN:
            raise InputError(path, f"{label} is built in; remove this row", line)
        if extra or re.search(r"[\s|]", label):
            raise InputError(path, "needs one label, with no space or '|' in it, then a tab and its IPA", line)
        if table.setdefault(label, ipa) != ipa:
            raise InputError(path, f"{label!r} already has the IPA {table[label]!r}", line)
        try:
            ipa_features(ipa)
        except SvsprepError as error:
            raise InputError(path, str(error), line) from error
    return PhoneSet(table)


def write_phone_set(path: Path, phone_set: PhoneSet) -> None:
    write_text(path, "".join(f"{label}\t{ipa}\n" for label, ipa in phone_set.ipa.items()))


def _checked(labels: Sequence[str], phone_set: PhoneSet | None) -> tuple[str, ...]:
    if phone_set is None:
        labels = to_phones(to_sounds(labels))
    for label in labels:
        if label not in (phone_set or PHONE_SET):
            raise KeyError(label)
    return tuple(labels)


def read_lexicon(path: Path, phone_set: PhoneSet | None) -> list[tuple[str, Pronunciation]]:
    """Rows of `word<TAB>phones`, in Hindi phones if there is no phone set. An MFA probability becomes the cost."""
    check_size(path, _LARGEST_LEXICON_MB)
    entries = []
    for line, word, labels in _entries(path, ("word", "words", "grapheme"), _PHONE_HEADINGS):
        numbers = []
        while len(labels) > 1 and _NUMBER.fullmatch(labels[0]) and labels[0] not in (phone_set or PHONE_SET):
            numbers.append(float(labels.pop(0).replace(",", ".")))
        cost = max(0.0, -math.log(max(numbers[0], 0.01))) if numbers else 0.0
        try:
            phones = _checked(labels, phone_set)
        except KeyError as error:
            table = "in the phone table" if phone_set else "a Hindi phone (another language needs --phones)"
            raise InputError(path, f"{error} in {word!r} is not {table}", line) from error
        if not phones:
            raise InputError(path, f"{word!r} has no phones", line)
        entries.append((word, Pronunciation(phones, cost)))
    return entries
