"""Praat TextGrids."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from svsprep.core.errors import InputError
from svsprep.core.files import read_text, write_text
from svsprep.core.phones import PhoneSet
from svsprep.core.records import TOUCHING_S, Phrase
from svsprep.formats.tiers import Interval, phrase_from_tiers, phrase_tiers

TIERS = ("lines", "words", "syllables", "phones")

# Praat reads only the quoted texts and the free-standing numbers, so one pattern serves its long and short forms.
_VALUE = re.compile(r'"((?:[^"]|"")*+)"|(?<![^\s=])(-?\d+\.?\d*(?:[eE][-+]?\d+)?)(?!\S)|![^\n]*')
_TIER_NAME = re.compile(r"(?:.* - )?(line|word|syllable|phone)(?:me)?s?")  # MFA may put the speaker first


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _tier_lines(name: str, intervals: Sequence[Interval], phrase: Phrase) -> Iterator[str]:
    # One time for each boundary, since Praat needs neighbours to meet exactly.
    ends = [round(float(time), 6) for time in (*(interval.start for interval in intervals[1:]), phrase.end)]
    starts = [round(float(phrase.start), 6), *ends]
    rows = [row for row in zip(starts, ends, intervals, strict=False) if row[0] < row[1]]
    yield from ('class = "IntervalTier"', f"name = {_quoted(name)}")
    yield from (f"xmin = {starts[0]:.6f}", f"xmax = {ends[-1]:.6f}", f"intervals: size = {len(rows)}")
    for number, (start, end, interval) in enumerate(rows, 1):
        yield f"intervals [{number}]:"
        yield from (f"    xmin = {start:.6f}", f"    xmax = {end:.6f}", f"    text = {_quoted(interval.text)}")


def write_textgrid(path: Path, phrase: Phrase, tiers: Sequence[str] = TIERS) -> None:
    """Praat's long text form. `tiers=("words", "phones")` gives the layout that MFA writes."""
    intervals = phrase_tiers(phrase)
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += [f"xmin = {phrase.start:.6f}", f"xmax = {phrase.end:.6f}", "tiers? <exists>"]
    lines += [f"size = {len(tiers)}", "item []:"]
    for number, name in enumerate(tiers, 1):
        lines += [f"    item [{number}]:", *(f"        {line}" for line in _tier_lines(name, intervals[name], phrase))]
    write_text(path, "\n".join(lines) + "\n")


class _Values:
    """The values of a Praat text file, in order."""

    def __init__(self, path: Path) -> None:
        self._path, self._source, self._position = path, read_text(path), 0
        self._matches = (match for match in _VALUE.finditer(self._source) if match.lastindex)

    def error(self, cause: str) -> InputError:
        return InputError(self._path, cause, self._source.count("\n", 0, self._position) + 1)

    def _next(self, group: int, kind: str) -> str:
        match = next(self._matches, None)
        self._position = match.start() if match else len(self._source)
        if match is None or match.lastindex != group:
            raise self.error(f"is not a whole TextGrid: {kind} is missing")
        return match[group]

    def text(self) -> str:
        return self._next(1, "a quoted text").replace('""', '"').strip()

    def number(self) -> float:
        return float(self._next(2, "a number")) + 0.0  # some writers put -0

    def count(self) -> int:
        if not (count := self.number()).is_integer():
            raise self.error(f"is not a whole TextGrid: {count} is not a count")
        return int(count)


def read_tiers(path: Path) -> list[tuple[str, list[Interval]]]:
    """The name and intervals of each interval tier, from the long or the short text form."""
    values = _Values(path)
    if not values.text().startswith("ooTextFile") or values.text() != "TextGrid":
        raise InputError(path, "is not a TextGrid text file")
    values.number(), values.number()
    tiers = []
    for _ in range(values.count()):
        kind, name, reached, _ = values.text(), values.text(), values.number(), values.number()
        intervals = []
        for _ in range(values.count()):
            if kind != "IntervalTier":
                values.number(), values.text()
                continue
            interval = Interval(values.number(), values.number(), values.text())
            if interval.start < reached - TOUCHING_S or interval.end < interval.start:
                raise values.error(f"{interval.text!r} on the tier {name!r} overlaps its neighbour or runs backwards")
            reached = interval.end
            intervals.append(interval)
        if kind == "IntervalTier":
            tiers.append((name, intervals))
    return tiers


def read_textgrid(path: Path, phone_set: PhoneSet) -> Phrase:
    """Only the `phones` tier is needed. Tiers are found by name, and any others are ignored."""
    tiers: dict[str, list[Interval]] = {}
    found = read_tiers(path)
    for name, intervals in found:
        if match := _TIER_NAME.fullmatch(name.lower()):
            if (role := f"{match[1]}s") in tiers:
                raise InputError(path, f"has more than one {role} tier; remove or rename all but one")
            tiers[role] = intervals
    if "phones" not in tiers:
        raise InputError(path, f"has no tier named phones, only {', '.join(name for name, _ in found) or 'points'}")
    return phrase_from_tiers(path, tiers, phone_set)
