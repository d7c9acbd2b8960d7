"""UTAU's `.ust` and OpenUtau's `.ustx`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import yaml

from svsprep.core.errors import InputError
from svsprep.core.files import read_text
from svsprep.scores.clock import Clock, Steps
from svsprep.scores.sections import read_sections
from svsprep.scores.tracks import Track
from svsprep.scores.tune import MOST_NOTES, PITCHES, TEMPOS, Place, TuneNote, check_file

_TICKS = 480
_LARGEST_MB = 16
_DEEPEST = 32
_MOST_ITEMS = 5 * MOST_NOTES  # in all tracks, however often a YAML alias repeats them
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # leaves every value as text, so the lyric "no" stays one
# A voicebank's alias, such as "a れ_B3": the sound before, the lyric, and the pitch that it was recorded at.
_ALIAS = re.compile(r"(?:[-aiueon] )?([ぁ-ヿ]+|R)(?:_?[A-G]#?\d)?")


def _lyric(text: object) -> str:
    text = text if isinstance(text, str) else ""
    return alias[1] if (alias := _ALIAS.fullmatch(text)) else text


def read_ust(path: Path) -> list[Track]:
    check_file(path, _LARGEST_MB)
    try:
        text = read_text(path)
    except InputError:  # the format's own encoding
        text = path.read_bytes().decode("cp932", "replace")
    beat, tempos, written = 0.0, [], []
    for section in read_sections(text):
        place, values = Place(path, section.line), section.values
        is_note = section.name[1:].isdecimal() or section.name == "#insert"
        if values.get("tempo") and (is_note or section.name == "#setting"):
            tempos.append((beat, place.number(values["tempo"], "Tempo", *TEMPOS)))
        if is_note:
            start, beat = beat, beat + place.number(values.get("length"), "Length") / _TICKS
            pitch = place.number(values.get("notenum"), "NoteNum", *PITCHES)
            written.append((start, beat, pitch, section.line, _lyric(values.get("lyric"))))
            place.check_size(len(written))
    clock = Clock(tempos)
    notes = tuple(
        TuneNote(clock.seconds(start), clock.seconds(end), pitch, clock.place(path, start, line=line), lyric)
        for start, end, pitch, line, lyric in written
    )
    return [Track("", notes, clock.seconds(beat))]


def _load_yaml(path: Path) -> object:
    text, depth = read_text(path), 0
    try:
        for event in yaml.parse(text, _LOADER):  # loading recurses, and would overflow the stack
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _DEEPEST:
                raise InputError(path, f"is nested past the limit of {_DEEPEST} levels")
        return yaml.load(text, _LOADER)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or "it has control characters"
        raise InputError(path, f"is not an OpenUtau project ({cause})", mark.line + 1 if mark else None) from None


def _items(parent: dict, key: str, place: Place) -> list[dict]:
    items = parent.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise place.error(f"{key} must be a list of entries")
    return items


def _meters(project: dict, place: Place) -> Iterator[tuple[float, float]]:
    by_bar = [
        (
            place.number(meter.get("bar_position", 0), "bar_position"),
            4
            * place.number(meter.get("beat_per_bar", 4), "beat_per_bar", 1, 1000)
            / place.number(meter.get("beat_unit", 4), "beat_unit", 1, 1000),
        )
        for meter in _items(project, "time_signatures", place) or [project]
    ]
    beat_of = Steps(4, by_bar)
    return ((beat_of(bar), length) for bar, length in by_bar)


def read_ustx(path: Path) -> list[Track]:
    check_file(path, _LARGEST_MB)
    project, file = _load_yaml(path), Place(path)
    if not isinstance(project, dict) or "voice_parts" not in project:
        raise file.error("is not an OpenUtau project with notes: it has no voice_parts")
    tempos = [
        (file.number(t.get("position", 0), "position") / _TICKS, file.number(t.get("bpm", 120), "bpm", *TEMPOS))
        for t in _items(project, "tempos", file) or [project]
    ]
    clock, count = Clock(tempos, _meters(project, file)), 0
    by_track = defaultdict(list)
    for part in _items(project, "voice_parts", file):
        offset = file.number(part.get("position", 0), "a part's position")
        notes, track = _items(part, "notes", file), int(file.number(part.get("track_no", 0), "track_no"))
        if (count := count + len(notes)) > _MOST_ITEMS:
            raise file.error(f"is past the limit of {_MOST_ITEMS:,} notes in all of its tracks")
        for note in notes:
            start = (offset + file.number(note.get("position"), "a note's position", -offset)) / _TICKS
            place = clock.place(path, start)
            end = start + place.number(note.get("duration"), "duration") / _TICKS
            cents = place.number(note.get("tuning", 0), "tuning", -1200, 1200)
            pitch = place.number(note.get("tone"), "tone", *PITCHES) + cents / 100
            lyric = _lyric(note.get("lyric"))
            by_track[track].append(TuneNote(clock.seconds(start), clock.seconds(end), pitch, place, lyric))
    names = dict(enumerate(track.get("track_name") for track in _items(project, "tracks", file)))
    return [
        Track(name if isinstance(name := names.get(number), str) else "", tuple(notes), 0.0)
        for number, notes in sorted(by_track.items())
    ]
