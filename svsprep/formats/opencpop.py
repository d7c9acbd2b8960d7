"""Opencpop's `transcriptions.txt`.

There a note starts at its syllable's consonant and a slur repeats the vowel. In the records a note starts at its
vowel and the vowel is one phone. This module alone converts between the two.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path

from svsprep.core.errors import InputError
from svsprep.core.files import read_text, write_text
from svsprep.core.phones import PhoneSet, syllabify
from svsprep.core.records import (
    BREATH,
    PAUSES,
    TOUCHING_S,
    UNWRITTEN,
    Note,
    Phone,
    Phrase,
    Span,
    Syllable,
    Word,
    overlapping,
)
from svsprep.formats.note_names import note_name, parse_note
from svsprep.formats.phone_guess import guess_phone_set
from svsprep.formats.tables import flag, number

REST = "rest"
_MICROSECONDS = 1_000_000
_NOTE_SLACK_S = 0.002
_UNSUNG = PAUSES | {UNWRITTEN}
_LISTS = ("phones", "notes", "note durations", "phone durations", "slur flags")
_NOT_IN_ID = re.compile(r"[|/\\\n\r\0]")


@dataclass(frozen=True)
class _Group:
    """The phones that share one note or rest."""

    phones: tuple[Phone, ...]
    pitch: float | None
    slur: bool = False


@dataclass(frozen=True)
class _Line:
    number: int
    id: str
    text: str
    groups: tuple[_Group, ...]


def _syllable_groups(syllable: Syllable, notes: Sequence[Note]) -> Iterator[_Group]:
    vowel = syllable.vowel
    sung = notes[overlapping(notes, vowel)]
    if not sung:
        yield _Group(syllable.phones, None)
    for index, note in enumerate(sung):
        last = index == len(sung) - 1
        held = Phone(note.start if index else vowel.start, vowel.end if last else sung[index + 1].start, vowel.label)
        onset = () if index else syllable.phones[: syllable.nucleus]
        coda = syllable.phones[syllable.nucleus + 1 :] if last else ()
        yield _Group((*onset, held, *coda), note.midi, slur=index > 0)


def _seconds(microseconds: int) -> str:
    return f"{microseconds / _MICROSECONDS:.6f}".rstrip("0").rstrip(".")


def format_line(phrase: Phrase) -> str:
    """One line. Boundaries are rounded, not durations, so the phone durations sum to the phrase's length."""
    if not phrase.id or _NOT_IN_ID.search(phrase.id):
        raise InputError(repr(phrase.id), "cannot be an Opencpop id, which is a file name with no |")
    groups = [group for syllable in phrase.syllables for group in _syllable_groups(syllable, phrase.notes)]
    groups += [_Group((phone,), None) for phone in phrase.phones if phone.label in _UNSUNG]
    rows, reached = [], 0
    for group in sorted(groups, key=lambda group: group.phones[0].start):
        edges = [reached, *(round((phone.end - phrase.start) * _MICROSECONDS) for phone in group.phones)]
        name = REST if group.pitch is None else note_name(round(group.pitch), with_flat=True)
        for index, (phone, (start, end)) in enumerate(zip(group.phones, pairwise(edges), strict=True)):
            slur = "1" if group.slur and index == 0 else "0"
            rows.append((phone.label, name, _seconds(edges[-1] - reached), _seconds(end - start), slur))
        reached = edges[-1]
    text = " ".join(phrase.text.replace("|", " ").split())
    return "|".join([phrase.id, text, *(" ".join(column) for column in zip(*rows, strict=True))])


def write_transcriptions(path: Path, phrases: Iterable[Phrase]) -> None:
    write_text(path, "".join(f"{format_line(phrase)}\n" for phrase in phrases))


def _pitch(name: str) -> float | None:
    return None if name.lower() == REST else parse_note(name)


def _parse_lists(fields: Sequence[str]) -> list[list]:
    lists = [field.split() for field in fields]
    if len({len(items) for items in lists}) > 1 or not lists[0]:
        counts = ", ".join(f"{len(items)} {name}" for items, name in zip(lists, _LISTS, strict=True))
        raise ValueError(f"the five lists need one item for each phone, but there are {counts}")
    parsers: tuple[Callable[[str], object], ...] = (str, _pitch, number, number, flag)
    parsed: list[list] = []
    for items, name, parse in zip(lists, _LISTS, parsers, strict=True):
        parsed.append([])
        for item in items:
            try:
                parsed[-1].append(parse(item))
            except (ValueError, KeyError):
                raise ValueError(f"{item!r} is not valid among the {name}") from None
    return parsed


def _note_edges(durations: Sequence[float], note_s: float) -> list[int]:
    """Where each note starts among phones that all name the same one, and where the last ends.

    A note takes phones while they bring it closer to its duration. Where the durations disagree, the phones' are
    kept, and the vowels are left to tell the notes apart.
    """
    edges, sums = [0], [durations[0]]
    for index, duration in enumerate(durations[1:], 1):
        if duration > 2 * (note_s - sums[-1]):
            edges.append(index)
            sums.append(0.0)
        sums[-1] += duration
    agree = all(abs(total - note_s) <= _NOTE_SLACK_S for total in sums)
    return [*(edges if agree else [0]), len(durations)]


def _parse_groups(fields: Sequence[str]) -> Iterator[_Group]:
    labels, pitches, note_durations, durations, slurs = _parse_lists(fields)
    times = [round(time, 9) for time in accumulate(durations, initial=0.0)]
    phones = tuple(Phone(*span, label) for span, label in zip(pairwise(times), labels, strict=True))

    def starts_note(i: int) -> bool:
        changes = (pitches[i], note_durations[i]) != (pitches[i - 1], note_durations[i - 1])
        return changes or (slurs[i] and labels[i] == labels[i - 1]) or not _UNSUNG.isdisjoint(labels[i - 1 : i + 1])

    for first, stop in pairwise([0, *filter(starts_note, range(1, len(labels))), len(labels)]):
        for start, end in pairwise(_note_edges(durations[first:stop], note_durations[first])):
            yield _Group(phones[first + start : first + end], pitches[first], slurs[first + start])


def _read_lines(path: Path) -> list[_Line]:
    lines: dict[str, _Line] = {}
    for line, content in enumerate(read_text(path).split("\n"), 1):
        fields = content.rstrip("| \t").split("|")
        if len(fields) == 1 and not fields[0].strip():
            continue
        if len(fields) < 7:
            raise InputError(path, f"has {len(fields)} of the 7 fields: id|text|{'|'.join(_LISTS)}", line)
        id, text = fields[0].strip(), "|".join(fields[1:-5]).strip()  # people type | for the danda
        if not id or _NOT_IN_ID.search(id):
            raise InputError(path, f"the id {id!r} is not a plain file name", line)
        if id in lines:
            raise InputError(path, f"the id {id!r} is already on line {lines[id].number}", line)
        try:
            lines[id] = _Line(line, id, unicodedata.normalize("NFC", text), tuple(_parse_groups(fields[-5:])))
        except ValueError as error:
            raise InputError(path, str(error), line) from None
    if not lines:
        raise InputError(path, "has no transcription lines")
    return list(lines.values())


def _joined(groups: Iterable[_Group]) -> list[tuple[list[Phone], list[_Group]]]:
    """The phones of each first note and its slurs, with the repeated vowel made one phone again."""
    joined: list[tuple[list[Phone], list[_Group]]] = []
    for group in groups:
        phones, earlier = joined[-1] if joined else ([], [])
        head = group.phones[0]
        if group.slur and phones and phones[-1].label == head.label and phones[-1].end == head.start:
            phones[-1:] = [replace(phones[-1], end=head.end), *group.phones[1:]]
            earlier.append(group)
        else:
            joined.append((list(group.phones), [group]))
    return joined


def _phrase(line: _Line, phone_set: PhoneSet) -> Phrase:
    sung = [group for group in line.groups if group.phones[0].label in phone_set]
    syllables: list[Syllable] = []
    onsets: list[tuple[Syllable, float, float | None, bool]] = []
    for phones, groups in _joined(sung):
        for syllable in syllabify(phones, phone_set):
            syllables.append(syllable)
            vowel = syllable.vowel
            opening = [group for group in groups if group.phones[0].start <= vowel.start][-1]
            slurs = [group for group in groups if vowel.start < group.phones[0].start < vowel.end]
            onsets.append((syllable, vowel.start, opening.pitch, False))
            onsets += [(syllable, group.phones[0].start, group.pitch, True) for group in slurs]
    notes = []
    for (syllable, start, pitch, slur), after in zip(onsets, [*onsets[1:], None], strict=False):
        end = after[1] if after and after[0].start - syllable.end <= TOUCHING_S else syllable.end
        if pitch is not None:
            notes.append(Note(start, end, round(pitch), pitch, slur, syllable.text))
    every = [phone for group in line.groups for phone in group.phones]
    return Phrase(
        0.0,
        every[-1].end,
        line.id,
        words=tuple(Word("", (syllable,)) for syllable in syllables),
        notes=tuple(notes),
        breaths=tuple(Span(phone.start, phone.end) for phone in every if phone.label == BREATH),
        unwritten=tuple(Span(phone.start, phone.end) for phone in every if phone.label == UNWRITTEN),
        caption=line.text,
    )


def read_transcriptions(path: Path, phone_set: PhoneSet) -> list[Phrase]:
    """Each phrase starts at 0. The format has no word spans, so each syllable is a word with no text."""
    lines = _read_lines(path)
    for line in lines:
        for group in line.groups:
            for phone in group.phones:
                if phone.label not in phone_set and phone.label not in _UNSUNG:
                    raise InputError(path, f"{phone.label!r} is not in the phone table", line.number)
    return [_phrase(line, phone_set) for line in lines]


def find_phone_set(path: Path, known: Iterable[PhoneSet] = ()) -> tuple[PhoneSet, bool]:
    """The first known set that has all of the file's phones, or else a guess; and whether it is a guess."""
    groups = [[phone.label for phone in group.phones] for line in _read_lines(path) for group in line.groups]
    sung = [labels for labels in groups if labels[0] not in _UNSUNG]
    for phone_set in known:
        if all(label in phone_set for labels in sung for label in labels):
            return phone_set, False
    return guess_phone_set(sung), True
