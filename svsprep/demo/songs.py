"""Whole generated songs, each with its lyric sheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from pathlib import Path

import numpy as np

from svsprep.core.audio import Audio, write_audio
from svsprep.core.files import write_text
from svsprep.core.phones import syllabify
from svsprep.core.records import Note, Phone, Phrase, Word
from svsprep.demo.melody import SCALES, compose_line, notes_of
from svsprep.demo.resing import resing
from svsprep.demo.speech import RATE, speak
from svsprep.demo.verses import SUNG_LINES
from svsprep.text.sounds import PHONE_SET

_TONICS = (57, 59, 58, 60)
_BEAT_S = (0.15, 0.19)
_PAUSE_S = (0.6, 0.9)
_PEAK, _ROOM_NOISE = 0.7, 3e-4


@dataclass(frozen=True)
class DemoSong:
    audio: Path
    sheet: Path
    phrase: Phrase  # the true words, phones and notes


def _spoken(words: Sequence[str]) -> tuple[Audio, list[Phone]]:
    spoken = [speak(word) for word in words]
    starts = accumulate((word.phones[-1].end for word in spoken), initial=0.0)
    phones = [phone.shifted(start) for word, start in zip(spoken, starts, strict=False) for phone in word.phones]
    return Audio(np.concatenate([word.audio.samples for word in spoken]), RATE), phones


def sing_song(id: str, lines: Sequence[str], key: int = 0, seed: int = 0) -> tuple[Audio, Phrase]:
    """Devanagari lines on a tune of their own, with a pause around each. `key` picks the tonic and scale."""
    random = np.random.default_rng([seed, key])
    tonic, scale, beat_s = _TONICS[key % len(_TONICS)], SCALES[key % len(SCALES)], random.uniform(*_BEAT_S)

    def pause() -> np.ndarray:
        return np.zeros(round(random.uniform(*_PAUSE_S) * RATE), np.float32)

    parts = [pause()]
    words: list[Word] = []
    notes: list[Note] = []
    for number, line in enumerate(lines):
        speech, phones = _spoken(line.split())
        vowels = [index for index, phone in enumerate(phones) if PHONE_SET.is_vowel(phone.label)]
        tones = compose_line([PHONE_SET.has(phones[i].label, "long") for i in vowels], tonic, scale, beat_s, random)
        sung = resing(speech, phones, dict(zip(vowels, tones, strict=True)), seed=int(random.integers(2**32)))
        offset = sum(map(len, parts)) / RATE
        remaining = iter([phone.shifted(offset) for phone in sung.phones])
        timed = [
            Word(word, syllabify(list(islice(remaining, len(speak(word).phones))), PHONE_SET), number)
            for word in line.split()
        ]
        words += timed
        notes += notes_of([syllable for word in timed for syllable in word.syllables], tones)
        parts += [sung.audio.samples, pause()]
    samples = np.concatenate(parts)
    samples = samples * _PEAK / np.abs(samples).max() + random.normal(0, _ROOM_NOISE, len(samples))
    audio = Audio(samples.astype(np.float32), RATE)
    return audio, Phrase(0.0, audio.duration, id, tuple(words), tuple(notes))


def write_demo_songs(folder: Path, songs: int = 4, lines: int = 4, seed: int = 0) -> list[DemoSong]:
    """`song-1.wav`, `song-1.txt` and so on. A line takes about four seconds, and the words repeat after 32."""
    written = []
    for index in range(songs):
        name = f"song-{index + 1}"
        sheet = [SUNG_LINES[(index * lines + line) % len(SUNG_LINES)] for line in range(lines)]
        audio, phrase = sing_song(name, sheet, index, seed)
        song = DemoSong(folder / f"{name}.wav", folder / f"{name}.txt", phrase)
        write_audio(song.audio, audio)
        write_text(song.sheet, "\n".join(sheet) + "\n")
        written.append(song)
    return written
