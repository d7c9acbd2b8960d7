"""Users' lexicons and phone tables, and the lists of words that svsprep writes."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from svsprep.core.errors import InputError, SvsprepError
from svsprep.core.files import read_text, write_text
from svsprep.core.ipa import ipa_features
from svsprep.core.phones import PhoneSet
from svsprep.core.records import PAUSES, UNWRITTEN
from svsprep.core.sheet import Pronunciation
from svsprep.text.sounds import PHONE_SET, to_phones, to_sounds

_HEADINGS = {"word", "words", "grapheme", "phone", "phones", "phoneme", "phonemes", "label", "pronunciation", "ipa"}
_NUMBER = re.compile(r"\d+(\.\d+)?")


def _entries(path: Path) -> Iterator[tuple[int, str, list[str]]]:
    """The line number, key and other items of each row. A spreadsheet's separators and quotes do as well as tabs."""
    first, text = True, read_text(path)
    has_tabs = bool(re.search(r"^[^#\t\n].*\t.*\S", text, re.MULTILINE))
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip()
        if line.startswith(("#", ";;;")) or line.startswith("sep="):
            continue
        separator = "\t" if has_tabs else next(iter(re.findall(r"^[^\s,;|]*\s*([,;|])", line)), " ")
        try:
            cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator)) if cell.strip()]
        except csv.Error as error:
            raise InputError(path, f"is not a table ({error})", number) from error
        if not cells:
            continue
        if len(cells) < 2:
            raise InputError(path, f"{cells[0]!r} needs a tab and a second column after it", number)
        if not (first and {cell.lower() for cell in cells[:2]} <= _HEADINGS):
            yield number, cells[0], " ".join(cells[1:]).split()
        first = False
    if first:
        raise InputError(path, "has no entries")


def read_phone_set(path: Path) -> PhoneSet:
    """Rows of `phone<TAB>IPA`."""
    table: dict[str, str] = {}
    for line, label, (ipa, *extra) in _entries(path):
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
    entries = []
    for line, word, labels in _entries(path):
        numbers = []
        while len(labels) > 1 and _NUMBER.fullmatch(labels[0]) and labels[0] not in (phone_set or PHONE_SET):
            numbers.append(float(labels.pop(0)))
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


def write_pronunciation_counts(path: Path, sung: Iterable[tuple[str, str]]) -> None:
    """A table of each sung word, with the pronunciations that the audio chose and how often, commonest first."""
    from svsprep.formats.tables import write_table  # formats import this module

    counts = Counter(pair for pair in sung if pair[0])
    rows = sorted(
        ((word, phones, count) for (word, phones), count in counts.items()), key=lambda r: (r[0], -r[2], r[1])
    )
    write_table(path, ("word", "phones", "count"), rows)
