"""Standard MIDI files, karaoke files and Vocaloid's, which keeps its notes in text events."""

import re
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path

import mido

from svsprep.core.errors import InputError
from svsprep.scores.clock import Clock
from svsprep.scores.marks import is_sung
from svsprep.scores.sections import read_sections
from svsprep.scores.tracks import Track
from svsprep.scores.tune import PITCHES, TEMPOS, Place, TuneNote, check_file

_LARGEST_MB = 2
_DRUMS = 9
_BEND_PER_SEMITONE = 4096
# Programs let go of a key a little early: by a fixed time, or by a twentieth of the note.
_RELEASE_S, _RELEASE_SHARE, _LONGEST_RELEASE_S = 0.03, 0.055, 0.11
_FARTHEST_LYRIC_S = 0.5  # from any note; farther ones are titles and credits
_VOCALOID = re.compile(r"DM:\d+:")

Events = list[tuple[float, mido.Message]]  # each with its beat
Texts = list[tuple[float, str]]  # each with its time


def _decoded(text: str) -> str:
    """MIDI names no encoding, and mido gives each byte as one character."""
    try:
        return text.encode("latin-1").decode("utf-8-sig")
    except UnicodeDecodeError:
        return text


def _load(path: Path) -> tuple[list[Events], int]:
    check_file(path, _LARGEST_MB)
    try:
        file = mido.MidiFile(path, clip=True)
    except (OSError, EOFError, ValueError, LookupError, mido.KeySignatureError) as error:
        raise InputError(path, f"is not a MIDI file, or is damaged ({str(error) or 'it ends early'})") from None
    if (ticks := file.ticks_per_beat) <= 0:
        raise InputError(path, "counts time in video frames; export it in beats")
    times = ([tick / ticks for tick in accumulate(message.time for message in track)] for track in file.tracks)
    return [list(zip(beats, track, strict=True)) for beats, track in zip(times, file.tracks, strict=True)], ticks


def _texts(events: Events, clock: Clock, kind: str) -> Texts:
    """Karaoke files part words with spaces. Their syllables get the hyphens that other files have."""
    texts = [(clock.seconds(beat), _decoded(m.text)) for beat, m in events if m.type == kind]
    texts = [(time, re.sub(r"^[/\\]|[\r\n\0]", " ", text)) for time, text in texts if text and text[0] != "@"]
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
    played, bends = [], defaultdict(set)
    for beat, message in events:
        if message.type == "pitchwheel":
            bends[message.channel].add(message.pitch / _BEND_PER_SEMITONE)
        elif message.type == "note_on" and message.velocity:
            down[message.channel, message.note].append(beat)
        elif message.type in ("note_on", "note_off") and (starts := down[message.channel, message.note]):
            played.append((starts.popleft(), beat, message.channel, message.note))
    played += [(start, events[-1][0], *key) for key, starts in down.items() for start in starts]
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
    chunks = (m.text[mark.end() :] for _, m in events if m.type == "text" and (mark := _VOCALOID.match(m.text)))
    sections = {s.name: s.values for s in read_sections("".join(chunks).encode("latin-1").decode("cp932", "replace"))}
    notes = []
    for tick, names in sections.get("eventlist", {}).items():
        for note in (sections.get(name.lower(), {}) for name in names.split(",")):
            if note.get("type") == "Anote":
                start = Place(path).number(tick, "a note's position") / ticks
                place = clock.place(path, start)
                end = start + place.number(note.get("length"), "the length") / ticks
                lyric = sections.get(note.get("lyrichandle", "").lower(), {}).get("l0", "").split(",")[0].strip('"')
                pitch = place.number(note.get("note#"), "the pitch", *PITCHES)
                notes.append(TuneNote(clock.seconds(start), clock.seconds(end), pitch, place, lyric))
    return tuple(notes)


def read_midi(path: Path) -> list[Track]:
    """One track for each channel of each of the file's tracks, without the drums."""
    tracks, ticks = _load(path)
    everything = [event for events in tracks for event in events]
    tempos = [(beat, 6e7 / max(m.tempo, 1)) for beat, m in everything if m.type == "set_tempo"]
    meters = [(b, 4 * max(m.numerator, 1) / m.denominator) for b, m in everything if m.type == "time_signature"]
    clock = Clock([(beat, Place(path).number(bpm, "a tempo", *TEMPOS)) for beat, bpm in tempos], meters)
    end = clock.seconds(max((beat for beat, _ in everything), default=0))
    is_karaoke = any(m.type == "text" and m.text.startswith("@K") for _, m in everything)
    found: list[tuple[Track, bool]] = []
    strays: Texts = []
    for events in tracks:
        name = next((_decoded(m.name).strip(" \0") for _, m in events if m.type == "track_name"), "")
        texts = _texts(events, clock, "lyrics") or (_texts(events, clock, "text") if is_karaoke else [])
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
