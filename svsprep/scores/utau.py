"""UTAU's `.ust` and OpenUtau's `.ustx`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from svsprep.core.errors import InputError
from svsprep.core.files import check_size, read_text
from svsprep.scores.clock import Clock, Steps
from svsprep.scores.sections import read_sections
from svsprep.scores.tracks import Track
from svsprep.scores.tune import MOST_NOTES, PITCHES, TEMPOS, Place, TuneNote

_TICKS = 480
_LARGEST_MB = 16
_DEEPEST, _MOST_VALUES = 32, 4_000_000
_MOST_ITEMS = 5 * MOST_NOTES  # in all tracks, however often a YAML alias repeats them
_LINE = 0  # the key of a mapping's line number
# A voicebank's alias, such as "a れ_B3": the sound before, the lyric, and the pitch that it was recorded at.
_ALIAS = re.compile(r"(?:[-aiueon] )?([ぁ-ヿ]+|R)(?:_?[A-G]#?\d)?")


def _lyric(text: object) -> str:
    text = text if isinstance(text, str) else ""
    text = re.sub(r"^\+\d+$", "+", text.removeprefix("?"))  # a + may number its syllable, and ? skips the prefix map
    return alias[1] if (alias := _ALIAS.fullmatch(text)) else text


def read_ust(path: Path) -> list[Track]:
    check_size(path, _LARGEST_MB)
    try:
        text = read_text(path)
    except InputError:  # the format's own encoding
        text = path.read_bytes().decode("cp932", "replace")
    start, end, tempos, written = 0.0, 0.0, {}, []
    for section in read_sections(text):
        place, values = Place(path, section.line), section.values
        if is_note := section.name[1:].isdecimal() or section.name == "#insert":
            if values.get("delta") and values.get("duration"):  # version 2 has no notes for rests
                start += place.number(values["delta"], "Delta") / _TICKS
                end = start + place.number(values["duration"], "Duration") / _TICKS
            else:
                start, end = end, end + place.number(values.get("length"), "Length") / _TICKS
            pitch = place.number(values.get("notenum"), "NoteNum", *PITCHES)
            written.append((start, end, pitch, section.line, _lyric(values.get("lyric"))))
            place.check_size(len(written))
        if values.get("tempo") and (is_note or section.name == "#setting"):
            tempos[start] = place, values["tempo"]  # a first note's tempo replaces the setting, which may be absurd
    clock = Clock((beat, place.number(bpm, "Tempo", *TEMPOS)) for beat, (place, bpm) in tempos.items())
    notes = tuple(
        TuneNote(clock.seconds(start), clock.seconds(end), pitch, clock.place(path, start, line=line), lyric)
        for start, end, pitch, line, lyric in written
    )
    return [Track("", notes, clock.seconds(end))]


def _load_yaml(path: Path) -> object:
    """Every value stays text, so the lyric "no" stays one. `yaml.load` recurses, and takes many times the memory."""
    opened: list[tuple[Any, int, list]] = [(None, 0, [])]  # each collection's event, the size before it, and its items
    anchors: dict[str | None, tuple[Any, int]] = {}
    event: Any
    value: Any
    size = 0
    try:
        for event in yaml.parse(read_text(path, _LARGEST_MB), getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            if len(opened) > _DEEPEST or size > _MOST_VALUES:
                cause = f"is past the limit of {_DEEPEST} levels or {_MOST_VALUES:,} values, counting aliases"
                raise InputError(path, cause, event.start_mark.line + 1)
            if isinstance(event, yaml.ScalarEvent):
                value, own = event.value, 1 + len(event.value) // 100
            elif isinstance(event, yaml.AliasEvent):
                value, own = anchors.get(event.anchor, ("", 1))
            elif isinstance(event, yaml.CollectionEndEvent):
                event, before, value = opened.pop()
                own, size, line = size + 1 - before, before, event.start_mark.line + 1
                if isinstance(event, yaml.MappingStartEvent):
                    pairs = zip(value[::2], value[1::2], strict=True)
                    value = {_LINE: line} | {k: v for k, v in pairs if isinstance(k, str)}
            else:
                opened += [(event, size, [])] * isinstance(event, yaml.CollectionStartEvent)
                continue
            anchors[event.anchor], size = (value, own), size + own
            opened[-1][2].append(value)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or "it has control characters"
        raise InputError(path, f"is not an OpenUtau project ({cause})", mark.line + 1 if mark else None) from None
    return next(iter(opened[0][2]), None)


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
    project, file = _load_yaml(path), Place(path)
    if not isinstance(project, dict) or "voice_parts" not in project:
        raise file.error("is not an OpenUtau project with notes: it has no voice_parts")
    tempos = [
        (at.number(t.get("position", 0), "position") / _TICKS, at.number(t.get("bpm", 120), "bpm", *TEMPOS))
        for t in _items(project, "tempos", file) or [project]
        for at in [Place(path, t[_LINE])]
    ]
    clock, count = Clock(tempos, _meters(project, file)), 0
    by_track = defaultdict(list)
    for part in _items(project, "voice_parts", file):
        offset = file.number(part.get("position", 0), "a part's position")
        notes, track = _items(part, "notes", file), int(file.number(part.get("track_no", 0), "track_no"))
        if (count := count + len(notes)) > _MOST_ITEMS:
            raise file.error(f"is past the limit of {_MOST_ITEMS:,} notes in all of its tracks")
        for note in notes:
            start = (offset + Place(path, note[_LINE]).number(note.get("position"), "position", -offset)) / _TICKS
            place = clock.place(path, start, line=note[_LINE])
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
