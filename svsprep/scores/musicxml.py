"""MusicXML and `.mxl`, with repeats played out and each pass taking the next verse."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from svsprep.scores.clock import DEFAULT_BPM, Clock
from svsprep.scores.measures import Measure, PartReader, Written
from svsprep.scores.repeats import MOST_BARS, playing_order
from svsprep.scores.tracks import Track, first_chord
from svsprep.scores.tune import SHORTEST_REST_S, Cue, Place, TuneNote
from svsprep.scores.xml_files import read_document

_MOST_ITEMS = 500_000  # measures, notes, lyrics and tempos in all parts, counting repeats


def _shared(parts: Sequence[Sequence[Measure]]) -> list[Measure]:
    """Each bar's length, tempos and signs, which any one part may be alone in giving."""
    bars: list[Measure] = []
    for part in parts:
        bars += [Measure(measure.number) for measure in part[len(bars) :]]
        for bar, measure in zip(bars, part, strict=False):
            bar.length = max(bar.length, measure.length)
            bar.tempos += measure.tempos
            bar.signs.opens |= measure.signs.opens
            bar.signs.times = measure.signs.times if bar.signs.times is None else bar.signs.times
            bar.signs.after_jump |= measure.signs.after_jump
            bar.signs.endings = bar.signs.endings or measure.signs.endings
            bar.signs.marks |= measure.signs.marks
    bpm = DEFAULT_BPM
    for bar in bars:  # so that a jump also returns to the tempo of its bar
        bar.tempos = sorted([(0.0, bpm), *bar.tempos], key=lambda change: change[0])
        bpm = bar.tempos[-1][1]
    return bars


def _played(
    part: Sequence[Measure], order: Sequence[int], starts: Sequence[float]
) -> Iterator[tuple[Written, str, str]]:
    """Each note on the score's own beats, with its bar and this pass's lyric."""
    numbers = {number for measure in part for note in measure.notes for number in note.lyrics}
    verses, visits = sorted(numbers, key=lambda number: (len(number), number)), Counter[int]()
    for index, start in zip(order, starts, strict=False):
        if index < len(part):
            measure, wanted = part[index], verses[visits[index] % len(verses)] if verses else ""
            visits[index] += 1
            present = {number for note in measure.notes for number in note.lyrics}
            verse = wanted if wanted in present else min(present, default="")
            for note in measure.notes:
                yield replace(note, start=start + note.start), measure.number, note.lyrics.get(verse, "")


def _voices(path: Path, played: Iterator[tuple[Written, str, str]], clock: Clock) -> dict[str, list[TuneNote]]:
    voices: dict[str, list[TuneNote]] = defaultdict(list)
    tied: dict[str, bool] = {}
    slurred: dict[str, bool] = {}
    for note, bar, lyric in played:
        notes, start, end = voices[note.voice], clock.seconds(note.start), clock.seconds(note.start + note.length)
        touches = notes and notes[-1].pitch == note.pitch and abs(start - notes[-1].end) < SHORTEST_REST_S
        if touches and not lyric and (tied[note.voice] or "stop" in note.ties):
            notes[-1] = replace(notes[-1], end=end)
        else:
            cue = Cue.HOLD if slurred.get(note.voice) else Cue.FREE
            notes.append(TuneNote(start, end, note.pitch, clock.place(path, note.start, bar), lyric, cue, note.glide))
        tied[note.voice] = "start" in note.ties
        slurred[note.voice] = "start" in note.slurs or (slurred.get(note.voice, False) and "stop" not in note.slurs)
    return voices


def read_musicxml(path: Path) -> list[Track]:
    """One track for each part or, where a part's voices sound together, for each voice."""
    root, file = read_document(path), Place(path)
    if root.tag != "score-partwise":
        raise file.error(f"is not partwise MusicXML: it starts with <{root.tag[:40]}>")
    names = {part.get("id"): part.findtext("part-name", "").strip() for part in root.iterfind("part-list/score-part")}
    sources, parts = root.findall("part"), []
    if sum(len(source) + 1 for source in sources) > _MOST_ITEMS or any(len(source) > MOST_BARS for source in sources):
        raise file.error(f"is past the limit of {MOST_BARS:,} bars, or {_MOST_ITEMS:,} in all of its parts")
    for source in sources:
        reader = PartReader(path)
        parts.append(
            [reader.read(m, m.get("number", str(i))[:20]) for i, m in enumerate(source.iterfind("measure"), 1)]
        )
    bars = _shared(parts)
    order = playing_order([bar.signs for bar in bars], file)
    visits = Counter(order)
    items = sum(visits[i] * measure.size for part in parts for i, measure in enumerate(part))
    if items + len(parts) * len(order) > _MOST_ITEMS:
        raise file.error(
            f"is past the limit of {_MOST_ITEMS:,} notes, lyrics and bars in all of its parts, counting repeats"
        )
    starts = list(accumulate((bars[index].length for index in order), initial=0.0))
    clock = Clock((start + at, bpm) for i, start in zip(order, starts, strict=False) for at, bpm in bars[i].tempos)
    end, tracks = clock.seconds(starts[-1]), []
    file.check_size(0, end)
    for source, part in zip(sources, parts, strict=True):
        name, voices = names.get(source.get("id"), ""), _voices(path, _played(part, order, starts), clock)
        whole = Track(name, tuple(note for notes in voices.values() for note in notes), end)
        if len(voices) > 1 and first_chord(whole.sung):
            tracks += [Track(f"{name} voice {voice}".strip(), tuple(notes), end) for voice, notes in voices.items()]
        else:
            tracks.append(whole)
    return tracks
