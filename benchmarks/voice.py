"""Sing a work folder's test clips with a voice, and print its tuning, its likeness to the singer and its speed.

python -m benchmarks.voice DATA_FOLDER WORK VOICE [--language CODE] [--keep DIR] [--rows ROW...] [--clips N]
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from svsmodel.acoustic.model import DiffSinger
from svsmodel.folder import VoiceCard
from svsmodel.melody import pitch_at
from svsmodel.presets import PRESETS
from svsmodel.scale import MEL_FLOOR
from svsmodel.voice import SingOptions, Voice
from svsprep.core.audio import Audio, read_audio, write_audio
from svsprep.core.f0 import PitchTrack, praat_pitch
from svsprep.core.mel import mel_spectrogram
from svsprep.core.phones import PhoneSet
from svsprep.core.records import Phrase
from svsprep.formats.dataset import DatasetClip, read_dataset
from svsprep.formats.opencpop import read_transcriptions, write_transcriptions
from svsprep.formats.tables import read_pitch

LONG_NOTE_S = 0.2
BEYOND_RANGE = 5  # semitones
ROWS = ("lines", "shuffled", "decoder", "score-alone", "given-f0", "vocoder", "above", "below", "diffsinger-speed")


def shuffled(phrase: Phrase, phone_set: PhoneSet) -> Phrase:
    """Vowels change places with vowels and consonants with consonants, so only the words are wrong."""
    labels = [phone.label for word in phrase.words for phone in word.phones]
    random.Random(phrase.id).shuffle(labels)
    pools = {vowel: [label for label in labels if phone_set.is_vowel(label) == vowel] for vowel in (False, True)}
    words = []
    for word in phrase.words:
        syllables = (
            replace(s, phones=tuple(replace(p, label=pools[phone_set.is_vowel(p.label)].pop()) for p in s.phones))
            for s in word.syllables
        )
        words.append(replace(word, syllables=tuple(syllables)))
    return replace(phrase, words=tuple(words))


def notes_in_tune(phrase: Phrase, audio: Audio, transpose: float) -> list[bool]:
    """By the median of Praat's voiced frames in each long note. A note with none is out of tune."""
    track, verdicts = praat_pitch(audio), []
    for note in phrase.notes:
        if note.duration >= LONG_NOTE_S:
            part = track.cut(note.start, note.end)
            heard = part.semitones[part.voiced]
            verdicts.append(len(heard) > 0 and abs(np.median(heard) - note.midi - transpose) <= 0.5)
    return verdicts


def real_pitch(clip: DatasetClip) -> PitchTrack:
    return read_pitch(clip.pitch) if clip.pitch else praat_pitch(read_audio(clip.audio))


def vocoded(voice: Voice, clip: DatasetClip) -> Audio:
    mel = np.log(np.maximum(mel_spectrogram(read_audio(clip.audio), voice.settings.mel), MEL_FLOOR))
    pitch, voiced = pitch_at(real_pitch(clip), np.arange(len(mel)) * voice.settings.mel.frame_s)
    return voice.vocoder(*map(torch.from_numpy, (mel, pitch, voiced)), torch.Generator().manual_seed(0))


def timed(sing: Callable[[], Sequence[Audio]]) -> tuple[Sequence[Audio], float]:
    """The audio, and how many times faster than real time it came."""
    began = time.perf_counter()
    sung = sing()
    return sung, sum(audio.duration for audio in sung) / (time.perf_counter() - began)


def speed_against_diffsinger(voice: Voice, phrases: Sequence[Phrase]) -> dict[str, float]:
    """The full preset with untrained weights, which cost what trained ones do."""
    settings = PRESETS["diffsinger"]
    singer = voice.singer.model_copy(update={"mean_mel": (0.0,) * settings.mel.bins})
    full = Voice(VoiceCard(settings=settings, singer=singer, data=""), DiffSinger(settings, singer).eval())
    full.model.diffusion.trained_steps.fill_(1)
    full.sing(phrases[0], SingOptions(steps=1))
    ours, theirs = (timed(lambda one=one: [one.sing(phrase) for phrase in phrases])[1] for one in (voice, full))
    return {"times_real_time": round(theirs, 2), "voice_is_faster_by": round(ours / theirs, 1)}


def measure(row: str, voice: Voice, clips: Sequence[DatasetClip], folder: Path, arguments: argparse.Namespace) -> dict:
    phrases = read_transcriptions(folder / "transcriptions.txt", voice.phone_set)  # exactly what `synth` would read
    if row == "diffsinger-speed":
        return speed_against_diffsinger(voice, phrases[:2])

    def transposition(phrase: Phrase) -> int:
        pitches = [note.midi for note in phrase.notes]
        above, below = voice.singer.high + BEYOND_RANGE - max(pitches), voice.singer.low - BEYOND_RANGE - min(pitches)
        return round({"above": above, "below": below}.get(row, 0))

    def sing(phrase: Phrase, clip: DatasetClip) -> Audio:
        if row == "vocoder":
            return vocoded(voice, clip)
        options = SingOptions(row == "score-alone", transposition(phrase), 0 if row == "decoder" else arguments.steps)
        phrase = shuffled(phrase, voice.phone_set) if row == "shuffled" else phrase
        return voice.sing(phrase, options, real_pitch(clip) if row == "given-f0" else None)

    sing(phrases[0], clips[0])  # loads what is loaded once
    sung, speed = timed(lambda: list(map(sing, phrases, clips)))
    figures: dict[str, float] = {"times_real_time": round(speed, 1)}
    if row not in ("given-f0", "vocoder"):
        verdicts = [
            ok for p, audio in zip(phrases, sung, strict=True) for ok in notes_in_tune(p, audio, transposition(p))
        ]
        figures |= {"long_notes": len(verdicts), "within_50_cents": round(float(np.mean(verdicts)), 3)}
    for phrase, audio in zip(phrases, sung, strict=True):
        write_audio(folder / row / f"{phrase.id}.wav", audio)
    if row in ("above", "below"):
        return figures
    command = [sys.executable, arguments.data.parent / "tools" / "score_audio.py", folder / "real", folder / row]
    command += [arguments.language] if arguments.language else []
    return figures | json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "work", "voice"):
        parser.add_argument(name, type=lambda text: Path(text).absolute())
    parser.add_argument("--language", help="Whisper's code for it, to add the transcript error")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the audio")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--clips", type=int, help="only the first so many")
    parser.add_argument("--steps", type=int, help="of the denoiser")
    arguments = parser.parse_args()

    voice = Voice.load(arguments.voice, "cpu")
    clips = [clip for clip in read_dataset(arguments.work).clips if clip.split == "test"][: arguments.clips]
    if not clips:
        parser.error(f"{arguments.work} has no test clips")
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        write_transcriptions(folder / "transcriptions.txt", (clip.phrase for clip in clips))
        for clip in clips:
            write_audio(folder / "real" / f"{clip.phrase.id}.wav", read_audio(clip.audio))
        for row in arguments.rows:
            print(row, json.dumps(measure(row, voice, clips, folder, arguments)), flush=True)


if __name__ == "__main__":
    main()
