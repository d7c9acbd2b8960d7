"""Standard MIDI files, karaoke files and Vocaloid's, which keeps its notes in text events."""

import re
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from svsprep.formats.midi import BEND_PER_SEMITONE
from svsprep.scores.clock import Clock
from svsprep.scores.marks import is_sung
from svsprep.scores.midi_events import Event, Kind, read_events
from svsprep.scores.sections import read_sections
from svsprep.scores.tracks import Track
from svsprep.scores.tune import PITCHES, TEMPOS, Place, TuneNote

_DRUMS = 9
# Programs let go of a key a little early: by a fixed time, or by a twentieth of the note.
_RELEASE_S, _RELEASE_SHARE, _LONGEST_RELEASE_S = 0.03, 0.055, 0.11
_FARTHEST_LYRIC_S = 0.5  # from any note; farther ones are titles and credits
_VOCALOID = re.compile(rb"DM:\d+:")
_TAG = re.compile(r"^@.*|\{[@#][^{}]*\}?|\{\}")  # a title or a character set
_LINE_BREAK = re.compile(r"\\[rn]$|^[/\\]|[\r\n\0]")

Events = list[Event]
Texts = list[tuple[float, str]]  # each with its time


def _decoded(text: bytes) -> str:
    """MIDI names no encoding."""
    try:
        return text.decode("utf-8-sig")
    except UnicodeDecodeError:
        return text.decode("latin-1")


def _texts(events: Events, clock: Clock, kind: Kind) -> Texts:
    """Karaoke files part words with spaces. Their syllables get the hyphens that other files have."""
    texts = [(clock.seconds(event.beat), _TAG.sub("", _decoded(event.data))) for event in events if event.kind == kind]
    texts = [(time, _LINE_BREAK.sub(" ", text)) for time, text in texts if text]
    spaced = [a[-1].isspace() or b[0].isspace() for (_, a), (_, b) in pairwise(texts)]
    if 4 * sum(spaced) > len(spaced):
        for index, apart in enumerate(spaced):
            time, text = texts[index]
            if not apart and is_sung(text) and not text.endswith("-"):
                texts[index] = time, f"{text}-"
    return [(time, text.strip()) for time, text in texts if text.strip()]


def _with_lyrics(notes: Sequence[TuneNote], texts: Texts) -> tuple[TuneNote, ...]:
    starts, lyrics = [note.start for note in notes], defaultdict(list)
    for time, text in texts:
        after = bisect_left(starts, time)
        distance, index = min((abs(starts[i] - time), i) for i in (after - 1, after) if 0 <= i < len(starts))
        if distance <= _FARTHEST_LYRIC_S or (after and time < notes[after - 1].end):
            lyrics[index].append(text)
    return tuple(replace(note, lyric=" ".join(lyrics[i])) if i in lyrics else note for i, note in enumerate(notes))


def _legato(notes: Sequence[TuneNote]) -> Iterator[TuneNote]:
    for note, after in pairwise(notes):
        release = min(max(_RELEASE_S, _RELEASE_SHARE * (after.start - note.start)), _LONGEST_RELEASE_S)
        yield replace(note, end=after.start) if 0 < after.start - note.end <= release else note
    yield notes[-1]


def _channels(path: Path, events: Events, clock: Clock) -> dict[int, list[TuneNote]]:
    """A pitch bend that never moves is the tuning. Any other is left to the voice."""
    down: dict[tuple[int, int], deque[float]] = defaultdict(deque)
    played, bends, first_notes = [], defaultdict[int, set[float]](set), dict[int, float]()
    for beat, kind, channel, data in events:
        if kind == Kind.BEND:
            if not bends[channel] and beat > first_notes.get(channel, beat):
                bends[channel].add(0)
            bends[channel].add((128 * data[1] + data[0] - 8192) / BEND_PER_SEMITONE)
        elif kind == Kind.NOTE_ON and data[1]:
            down[channel, data[0]].append(beat)
            first_notes.setdefault(channel, beat)
        elif kind in (Kind.NOTE_ON, Kind.NOTE_OFF) and (starts := down[channel, data[0]]):
            played.append((starts.popleft(), beat, channel, data[0]))
    played += [(start, events[-1].beat, *key) for key, starts in down.items() for start in starts]
    channels = defaultdict(list)
    for start, end, channel, key in sorted(played):
        pitch = key + (min(bends[channel]) if len(bends[channel]) == 1 else 0)
        if end > start:
            channels[channel].append(
                TuneNote(clock.seconds(start), clock.seconds(end), pitch, clock.place(path, start))
            )
    if len(channels) > 1:
        channels.pop(_DRUMS, None)
    return channels


def _vocaloid_notes(path: Path, events: Events, clock: Clock, ticks: int) -> tuple[TuneNote, ...]:
    chunks = (e.data[mark.end() :] for e in events if e.kind == Kind.TEXT and (mark := _VOCALOID.match(e.data)))
    sections = {s.name: s.values for s in read_sections(b"".join(chunks).decode("cp932", "replace"))}
    notes = []
    for tick, names in sections.get("eventlist", {}).items():
        for note in (sections.get(name.lower(), {}) for name in names.split(",")):
            if note.get("type") == "Anote":
                start = Place(path).number(tick, "a note's position") / ticks
                place = clock.place(path, start)
                end = start + place.number(note.get("length"), "the length") / ticks
                lyric = sections.get(note.get("lyrichandle", "").lower(), {}).get("l0", "")[:200].split(",")[0]
                pitch = place.number(note.get("note#"), "the pitch", *PITCHES)
                notes.append(TuneNote(clock.seconds(start), clock.seconds(end), pitch, place, lyric.strip('"')))
    return tuple(notes)


def read_midi(path: Path) -> list[Track]:
    """One track for each channel of each of the file's tracks, without the drums."""
    tracks, ticks = read_events(path)
    everything = [event for events in tracks for event in events]
    tempos = [(e.beat, 6e7 / max(int.from_bytes(e.data[:3]), 1)) for e in everything if e.kind == Kind.TEMPO]
    meters = [
        (e.beat, 4 * max(e.data[0], 1) / 2 ** e.data[1]) for e in everything if e.kind == Kind.METER and e.data[1:]
    ]
    clock = Clock([(beat, Place(path).number(bpm, "a tempo", *TEMPOS)) for beat, bpm in tempos], meters)
    end = clock.seconds(max((event.beat for event in everything), default=0))
    # A karaoke file has its words in one track's text events, and those of the others are remarks.
    is_karaoke = any(event.kind == Kind.TEXT and event.data.startswith(b"@K") for event in everything)
    karaoke = max(tracks, key=lambda events: len(_texts(events, clock, Kind.TEXT))) if is_karaoke else None
    found: list[tuple[Track, bool]] = []
    strays: Texts = []
    for events in tracks:
        name = next((_decoded(event.data).strip(" \0") for event in events if event.kind == Kind.NAME), "")
        texts = _texts(events, clock, Kind.LYRIC) or (_texts(events, clock, Kind.TEXT) if events is karaoke else [])
        channels = _channels(path, events, clock)
        for channel, notes in sorted(channels.items()):
            label = f"{name} channel {channel + 1}".strip() if len(channels) > 1 else name
            found.append((Track(label, _with_lyrics(list(_legato(notes)), texts), end), channel == _DRUMS))
        if not channels:
            strays = max(strays, texts, key=len)
            found.append((Track(name, _vocaloid_notes(path, events, clock, ticks), end), False))
    kept = [track for track, drums in found if track.notes and not drums] or [t for t, _ in found if t.notes]
    if strays and not any(track.has_lyrics for track in kept) and len(kept) * len(strays) < 1e6:
        return [replace(track, notes=_with_lyrics(track.notes, strays)) for track in kept]
    return kept
