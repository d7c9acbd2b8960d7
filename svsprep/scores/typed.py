"""A typed score: lines of words with their notes, a tonic and a tempo."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from svsprep.core.f0 import to_semitones
from svsprep.formats.note_names import note_name, parse_note
from svsprep.scores.marks import TOKEN, Mark, is_sung, read_marks
from svsprep.scores.sargam import BAR, HOLDS, KOMAL_DEGREES, MA, SHUDDHA, SUNG_NAMES, Cell, Swara
from svsprep.scores.tune import PITCHES, TEMPOS, Cue, Lyric, Place, Tune, TuneNote, Verse
from svsprep.scores.typed_lines import Line, check_length, pair_lines, read_lines

_DEFAULT_BPM = 80
_HARMONIUM = re.compile(r"(?:(kali|kaali|काली|black)|safed|सफ़ेद|सफेद|white|pandhari|पांढरी) ?(\d)", re.I)
_BLACK_KEYS = (1, 3, 6, 8, 10)
_HOLD_MARK = re.compile(f"[{HOLDS}_~]+|S")  # typists put S for ऽ


def _swara_reader(lines: Sequence[Line]) -> Callable[[Swara], int]:
    """Semitones above Sa. Lower case is komal, unless capitals only ever start a line."""
    written = [(line, index, swara) for line in lines for index, swara in enumerate(line.swaras)]
    cased = any(swara.name[0].isupper() and (index or len(swara.name) == 1) for _, index, swara in written)
    tivra = {line.text for line in lines if line.key == "tivra"}
    spellings: dict[str, str] = {}
    for line, index, swara in written:
        if swara.degree == MA and not swara.shift and not tivra and cased and (index or len(swara.name) == 1):
            other = spellings.setdefault(swara.name.lower(), swara.name)
            if other != swara.name:
                high = min(other, swara.name)
                raise line.place.error(
                    f"has both {other} and {swara.name}; mark the tivra one with #, or put 'tivra: {high}' on top"
                )
    used = {swara.name for _, _, swara in written if swara.degree == MA}
    for line in lines:
        if line.key == "tivra" and line.text not in used:
            raise line.place.error("tivra must be a spelling of Ma that the notes use")

    def semitones(swara: Swara) -> int:
        komal = cased and swara.name[0].islower() and swara.degree in KOMAL_DEGREES
        return SHUDDHA[swara.degree] + 12 * swara.octave + (swara.shift or (swara.name in tivra) - komal)

    return semitones


def _tonic(line: Line, comfortable: float) -> float:
    """With no octave, it is the one nearest to `comfortable`."""
    text = line.text.replace(" ", "")
    if hz := re.fullmatch(r"([\d.,]+)(?:hz)?", text, re.I):
        return float(to_semitones(line.place.number(hz[1], "the tonic in Hz", 30, 2000)))
    try:
        if key := _HARMONIUM.fullmatch(text):
            step: float = dict(enumerate(_BLACK_KEYS if key[1] else SHUDDHA, 1))[int(key[2])]
        elif text[-1:].isdecimal():
            return parse_note(text)
        else:
            step = parse_note(f"{text}4")
    except (ValueError, KeyError):
        raise line.place.error(f"{line.text[:40]!r} is not a tonic; write C#, C#3, kali 1 or 138.6 Hz") from None
    return step + 12 * round((comfortable - step) / 12)


def _by_beat(cells: Sequence[Cell], texts: Sequence[str], place: Place) -> list[str] | None:
    """A text for each cell, if the words were written beat by beat. A rest needs none."""
    if len(texts) == len(cells):
        return list(texts)
    sounding = [any(sound.note is not None or sound.holds for sound in cell.sounds) for cell in cells]
    if len(texts) == sum(sounding):
        remaining = iter(texts)
        return [next(remaining) if sounds else "" for sounds in sounding]
    struck = sum(sound.note is not None for cell in cells for sound in cell.sounds)
    if "-" in texts and len(texts) != struck and any(cell.sounds[0].holds for cell in cells):
        raise place.error(f"has {len(texts)} beats of words, counting holds, for {len(cells)} beats of notes")
    return None


def _word_bars(line: Line) -> list[list[str]]:
    bars = ([t for t in TOKEN.findall(bar) if is_sung(t) or _HOLD_MARK.fullmatch(t)] for bar in BAR.split(line.text))
    return [["-" if _HOLD_MARK.fullmatch(text) else text for text in bar] for bar in bars if bar]


class _Writer:
    """Takes the lines in order, and keeps the time."""

    def __init__(self, semitones: Callable[[Swara], int], tonic: float) -> None:
        self.semitones, self.tonic, self.bpm = semitones, tonic, float(_DEFAULT_BPM)
        self.notes: list[TuneNote] = []
        self.verses: list[Verse] = []
        self.time, self._size, self._sliding, self._sounding = 0.0, 0, False, False
        self._names: list[Mark] = []

    def add(self, line: Line, words: Line | None) -> None:
        self._size += len(line.text) + len(words.text if words else "")
        check_length(line.place, 0, self._size)
        if line.swaras and any(isinstance(sound.note, float) for sound in line.sounds):
            raise line.place.error(f"has the swara {line.swaras[0].name} among note names, which need octaves (D4)")
        first, marks, self._names = len(self.notes), [], []
        texts, bars = _word_bars(words) if words else [], list(line.bars)
        if len(texts) != len(bars):
            texts, bars = [[text for bar in texts for text in bar]], [tuple(cell for bar in bars for cell in bar)]
        for cells, bar_texts in zip(bars, texts, strict=True):
            marks += self._add_bar(cells, bar_texts, line.place, (words or line).place)
        lyrics, cues = read_marks(marks if words else self._names)
        if first == len(self.notes):
            if lyrics:
                raise lyrics[0].place.error("these words have only rests to go on")
            return
        for index, cue in cues.items():
            self.notes[index] = replace(self.notes[index], cue=cue)
        if not lyrics and (not words or not self.verses):
            lyrics = [Lyric((), line.place, first)]
        if lyrics:
            start = first if lyrics[0].note is None or not self.verses else lyrics[0].note
            self.verses.append(Verse(start, (replace(lyrics[0], opens_line=True), *lyrics[1:])))

    def _add_bar(self, cells: Sequence[Cell], texts: Sequence[str], place: Place, words: Place) -> list[Mark]:
        by_beat, first, marks = _by_beat(cells, texts, words), len(self.notes), []
        for cell, text in zip(cells, by_beat or [""] * len(cells), strict=True):
            before = len(self.notes)
            self._add_cell(cell, place, strikes=is_sung(text))
            if len(self.notes) > before and text:
                struck = range(before, len(self.notes))
                marks += [Mark(text, words, index) for index in (struck[:1] if is_sung(text) else struck)]
            elif is_sung(text):
                marks.append(Mark(text, words))
        if by_beat is None:
            one_each = len(texts) == len(self.notes) - first and "-" in texts
            pinned = len(texts) if one_each else min(len(self.notes) - first, 1)
            marks = [Mark(text, words, first + i if i < pinned else None) for i, text in enumerate(texts)]
        return marks

    def _add_cell(self, cell: Cell, place: Place, strikes: bool) -> None:
        """A syllable on a held beat strikes the note again."""
        for index, sound in enumerate(cell.sounds):
            start, self.time = self.time, self.time + 60 / self.bpm * cell.beats / len(cell.sounds)
            place.check_size(len(self.notes), self.time)
            if sound.note is not None:
                pitch = self.tonic + self.semitones(sound.note) if isinstance(sound.note, Swara) else sound.note
                if isinstance(sound.note, Swara):
                    self._names.append(Mark(SUNG_NAMES[sound.note.degree], place, len(self.notes)))
                glide = self._sliding and self._sounding
                pitch, cue = place.number(pitch, "a MIDI pitch", *PITCHES), Cue.HOLD if glide else Cue.FREE
                self.notes.append(TuneNote(start, self.time, pitch, place, cue=cue, glide=glide))
            elif sound.holds and self._sounding and strikes and not index:
                self.notes.append(TuneNote(start, self.time, self.notes[-1].pitch, place))
            elif sound.holds and self._sounding:
                self.notes[-1] = replace(self.notes[-1], end=self.time)
            self._sliding = sound.slides or (self._sliding and sound.holds)
            self._sounding = sound.note is not None or (self._sounding and sound.holds)


def parse_typed(path: Path, text: str, centre: float = 60.0) -> Tune:
    """Where the score leaves the tonic or its octave open, the tune is put around the MIDI pitch `centre`."""
    lines = read_lines(path, text)
    if all(line.is_setting for line in lines):
        raise Place(path).error("has no notes to sing")
    pairs, semitones = pair_lines(lines), _swara_reader(lines)
    steps = [semitones(swara) for line in lines for swara in line.swaras]
    comfortable = centre - (min(steps, default=0) + max(steps, default=0)) / 2
    writer, remarks = _Writer(semitones, round(comfortable)), []
    for line in reversed(lines):  # the first of each setting also holds for the lines above it
        _apply(line, writer, comfortable)
    if steps and not any(line.key == "tonic" for line in lines):
        remarks.append(f"The score has no 'tonic:', so Sa is {note_name(round(comfortable))}, to suit this singer.")
    if not any(line.key == "tempo" for line in lines):
        remarks.append(f"The score has no 'tempo:', so it is sung at {_DEFAULT_BPM} beats a minute.")
    for line in lines:
        _apply(line, writer, comfortable)
        words = pairs.get(line.place.line)
        for _ in range(max(line.times, words.times if words else 1) if line.bars else 0):
            writer.add(line, words)
    used = {line.place.line for line in pairs.values()}
    if titles := [str(line.place.line) for line in lines if not (line.bars or line.key or line.place.line in used)]:
        remarks.append(f"Taken as a title, and not sung: line {', '.join(titles)}.")
    if not writer.notes:
        raise Place(path).error("has no notes to sing")
    return Tune(path, tuple(writer.notes), tuple(writer.verses), writer.time, remarks=tuple(remarks))


def _apply(line: Line, writer: _Writer, comfortable: float) -> None:
    if line.key == "tonic":
        writer.tonic = _tonic(line, comfortable)
    elif line.key == "tempo":
        writer.bpm = line.place.number(line.text.lower().removesuffix("bpm"), "the tempo", *TEMPOS)
