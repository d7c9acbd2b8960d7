"""The recordings that the shipped aligner learns from."""

import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import parselmouth
from parselmouth.praat import call

from svsprep.align.examples import Example, make_example
from svsprep.align.features import MEL, mel_power
from svsprep.align.self_labels import AdaptationSong, HeardSong
from svsprep.core.audio import Audio, read_audio
from svsprep.core.files import read_text, write_text
from svsprep.core.phones import PhoneSet
from svsprep.core.records import Phone, Phrase, Span
from svsprep.demo.resing import Style, Tone, resing
from svsprep.demo.songs import sing_song
from svsprep.text.language import Language
from svsprep.text.sheets import read_sheet

PJS_TRAINING_SONGS = range(1, 76)  # the other ten test the voice
HELD_OUT_STATIONS = ("chandigarh", "ranchi")
_SYNTHETIC_SONGS = 150
_READ_SPELLINGS = {"v": "w", "e": "ee", "o": "oo", "oo": "ou"}


def _transposed(audio: Audio, semitones: float, formant_ratio: float) -> Audio:
    sound = parselmouth.Sound(audio.samples.astype(np.float64), audio.rate)
    pitch = sound.to_pitch(None, 65, 700)
    median = call(pitch, "Get quantile", 0, 0, 0.5, "Hertz") * 2 ** (semitones / 12)
    return Audio(
        call([sound, pitch], "Change gender", formant_ratio, median, 1, 1).values[0].astype(np.float32), audio.rate
    )


def pjs_examples(folder: Path, phone_set: PhoneSet, rng: np.random.Generator) -> list[Example]:
    """Each song as it was sung, and once more in a higher voice."""
    examples = []
    for number in PJS_TRAINING_SONGS:
        audio = read_audio(folder / "songs" / f"pjs{number:03}.flac").resampled(MEL.rate)
        rows = map(str.split, read_text(folder / "truth" / f"pjs{number:03}.tsv").splitlines())
        phones = [Phone(float(start), float(end), label) for start, end, label in rows]
        for version in (audio, _transposed(audio, rng.uniform(4, 15), rng.uniform(1.05, 1.2))):
            examples.append(make_example(mel_power(version), phones, phone_set))
    return examples


def _to_devanagari(text: str, label_table: Path) -> str:
    """The read speech is spelt letter by letter in phone labels, with every written schwa."""
    rows = [line.split("\t") for line in read_text(label_table).splitlines()[1:]]
    letters = {label: (letter, sign) for label, letter, sign, _ in rows}
    letters |= {spelling: letters[label] for spelling, label in _READ_SPELLINGS.items()}
    written = ""
    for label in re.findall("|".join([*sorted(letters, key=len, reverse=True), " "]), text):
        letter, sign = letters.get(label, (label, ""))
        if label[0] in "aeiou" and written.endswith("्"):
            written = written[:-1] + sign
        else:
            written += letter + ("" if label[0] in "aeiou " or label in ("q", "mq", "hq") else "्")
    return written


def hindi_speech(data: Path, language: Language) -> list[HeardSong]:
    clips = []
    with TemporaryDirectory() as scratch:
        for path in sorted((data / "hindi-speech").glob("*/*.opus")):
            if path.name.startswith(HELD_OUT_STATIONS):
                continue
            sheet = path.with_suffix(".txt")
            if path.parent.name == "read":
                text = _to_devanagari(read_text(sheet), data / "words" / "common-label-set.tsv")
                write_text(sheet := Path(scratch, sheet.name), text)
            audio = read_audio(path)
            song = AdaptationSong(path, read_sheet(sheet, language), (Span(0, audio.duration),))
            clips.append(HeardSong(song, mel_power(audio)))
    return clips


def _odds_of_holding(label: str, phone_set: PhoneSet) -> float:
    hummed = phone_set.has(label, "nasal") or phone_set.has(label, "lateral")
    return 1 if phone_set.is_vowel(label) else 0.2 * hummed


def sung_example(path: Path, phrase: Phrase, phone_set: PhoneSet, rng: np.random.Generator) -> Example | None:
    """A stretch of aligned speech, on a random melody in a random register."""
    first = rng.integers(max(1, len(phrase.words) - 8))
    words = phrase.words[first : first + 10]
    if not words:
        return None
    phrase = phrase.cut("", max(0, words[0].start - 0.3 * (first == 0)), words[-1].end)
    speech, phones = (
        read_audio(path).cut(phrase.start, phrase.end).resampled(MEL.rate),
        phrase.shifted(-phrase.start).phones,
    )
    register, beat = rng.uniform(48, 71), rng.uniform(0.1, 0.3)
    vowels = {
        index: [
            Tone(register + rng.integers(-4, 6), beat * np.exp(rng.normal(0, 0.5)))
            for _ in range(rng.choice([1, 2, 4], p=[0.75, 0.18, 0.07]))
        ]
        for index, phone in enumerate(phones)
        if phone.label in phone_set and rng.random() < _odds_of_holding(phone.label, phone_set)
    }
    if not vowels:
        return None
    style = Style(
        glide_s=rng.uniform(0.04, 0.15), vibrato_cents=rng.uniform(0, 80), consonant_stretch=rng.uniform(1, 1.6)
    )
    sung = resing(speech, phones, vowels, style, int(rng.integers(2**31)))
    return make_example(mel_power(sung.audio), sung.phones, phone_set)


def synthetic_examples(speech: Sequence[HeardSong], phone_set: PhoneSet, rng: np.random.Generator) -> list[Example]:
    """Words of the speech, sung by the synthesiser that makes the quickstart's songs."""
    vocabulary = sorted(
        {
            word.text
            for clip in speech
            if clip.song.audio.parent.name == "news"
            for word in clip.song.sheet.words
            if word.pronunciations
        }
    )
    examples = []
    for key in range(_SYNTHETIC_SONGS):
        audio, phrase = sing_song("", [" ".join(rng.choice(vocabulary, 5))], key)
        examples.append(make_example(mel_power(audio), phrase.phones, phone_set))
    return examples
