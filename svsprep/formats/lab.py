"""HTK label files: `start end phone`, in units of 100 ns."""

from pathlib import Path

from svsprep.core.errors import InputError
from svsprep.core.files import read_text, write_text
from svsprep.core.phones import PhoneSet
from svsprep.core.records import Phrase
from svsprep.formats.tables import number
from svsprep.formats.tiers import Interval, phone_label, phrase_from_tiers, phrase_tiers

_UNITS_PER_S = 10_000_000
_LONGEST_IN_SECONDS = 100_000  # more than a day in seconds, and only 10 ms in HTK's units
_ROUNDING_S = 1e-4  # neighbours that miss each other by less were meant to meet


def write_lab(path: Path, phrase: Phrase) -> None:
    rows = (f"{round(p.start * _UNITS_PER_S)} {round(p.end * _UNITS_PER_S)} {p.label}\n" for p in phrase.phones)
    write_text(path, "".join(rows))


def read_lab(path: Path, phone_set: PhoneSet, guide: Phrase | None = None) -> Phrase:
    """Times may be in seconds too. The file holds no words: they come from `guide`, the labels that it corrects."""
    rows = []
    for line, content in enumerate(read_text(path).split("\n"), 1):
        if fields := content.split():
            try:
                rows.append((line, number(fields[0]), number(fields[1]), fields[2]))
            except (ValueError, IndexError):
                raise InputError(path, "is not a timed label: it needs a start, an end and a phone", line) from None
    units = _UNITS_PER_S if any(end >= _LONGEST_IN_SECONDS for _, _, end, _ in rows) else 1
    phones: list[Interval] = []
    for line, first, last, label in rows:
        start, end, reached = first / units, last / units, phones[-1].end if phones else 0.0
        if start < reached - _ROUNDING_S or end < start:
            raise InputError(path, f"{label!r} overlaps the label before it or runs backwards", line)
        if phone_label(label, phone_set) is None:
            raise InputError(path, f"{label!r} is not in the phone table", line)
        phones.append(Interval(reached if start < reached + _ROUNDING_S else start, max(end, reached), label))
    return phrase_from_tiers(path, (phrase_tiers(guide) if guide else {}) | {"phones": phones}, phone_set)
