"""A toy singer whose vowels differ only in one resonance, and a voice small enough to learn it in seconds."""

import numpy as np
import scipy.signal
from phrases import timed_word

from svsprep.core.audio import Audio
from svsprep.core.f0 import praat_pitch, to_hz
from svsprep.core.records import Note, Phrase
from svsprep.formats.dataset import ClipEntry, write_clip, write_index
from svsprep.text.sounds import PHONE_SET

RATE = 24000
RESONANCES = {"aa": 900, "ii": 2700}
TINY = """
[model]
width = 24
predictor_width = 8
encoder = {layers = 1, hidden = 16, kernel = 3}
duration = {layers = 1, hidden = 8}
pitch = {layers = 1, hidden = 8}
energy = {layers = 1, hidden = 8}
decoder = {layers = 1, hidden = 16, kernel = 3}
denoiser = {layers = 1, channels = 8}
[training]
batch_size = 4
learning_rate = 0.02
validation_frames = 400
precision = "fp32"
"""
TINY_VOCODER = """
generator = {channels = 32, block = 2, block_kernels = [3], block_dilations = [[1]]}
discriminator = {channels = 32, periods = [2], scales = 0}
[training]
batch_size = 2
segment_s = 0.1
learning_rate = 0.01
validation_segments = 1
precision = "fp32"
"""


def tune(id, syllables, lead=0.3):
    """`syllables` is like [("s", "aa", 60)]. Each takes half a second."""
    words = [timed_word("x", lead + i / 2, f"{onset} 0.1 {vowel} 0.4") for i, (onset, vowel, _) in enumerate(syllables)]
    starts = [word.syllables[0].vowel.start for word in words]
    spans = zip(starts, [*starts[1:], words[-1].end], syllables, strict=True)
    notes = tuple(Note(start, end, midi, midi) for start, end, (_, _, midi) in spans)
    return Phrase(0.0, words[-1].end + 0.3, id, tuple(words), notes)


def toy_singing(phrase):
    samples = np.random.default_rng(0).normal(0, 1e-4, round(phrase.duration * RATE))
    for word, note in zip(phrase.words, phrase.notes, strict=True):
        for phone in word.phones:
            part = samples[round(phone.start * RATE) : round(phone.end * RATE)]
            if phone.label in RESONANCES:
                harmonics = np.arange(1, 25)[:, None] * to_hz(note.midi)
                levels = 0.003 + 0.08 * np.exp(-(((harmonics - RESONANCES[phone.label]) / 500) ** 2))
                part += (levels * np.sin(2 * np.pi * harmonics * np.arange(len(part)) / RATE)).sum(axis=0)
            else:
                part += 300 * scipy.signal.sosfilt(scipy.signal.butter(4, 5000, "high", fs=RATE, output="sos"), part)
    return Audio(samples.astype(np.float32), RATE)


def write_toy_set(folder, splits=("train", "train", "train", "valid", "test"), lexicon=None):
    entries = []
    for index, split in enumerate(splits):
        phrase = tune(f"c{index}", [("s", ("aa", "ii")[(i + index) % 2], 55 + (3 * i + index) % 7) for i in range(4)])
        audio = toy_singing(phrase)
        write_clip(folder, phrase, audio, praat_pitch(audio))
        entries.append(ClipEntry(phrase.id, phrase.id, split))
    write_index(folder, entries, PHONE_SET, lexicon)
    return folder


def tiny_config(folder, steps, extra=""):
    path = folder / "tiny.toml"
    path.write_text(f"{TINY}steps = {steps}\n{extra}", encoding="utf-8")
    return path


def band_level(audio, start, end, low, high):
    """In dB."""
    hz, power = scipy.signal.welch(audio.cut(start, end).samples, audio.rate, nperseg=512)
    return 10 * np.log10(power[(low <= hz) & (hz < high)].mean() + 1e-20)
