"""Toy singers, each with a register and a resonance of their own."""

import numpy as np
from scipy.signal import iirpeak, lfilter
from tones import RATE, noise, rest, vibrato, voice

from svsprep.core.audio import Audio, write_audio

SINGERS = {"Asha": (67, 3200), "Lata": (62, 1200), "Rafi": (52, 2400), "Saigal": (46, 700)}


def sung(singer, seed, seconds=3.0):
    register, resonance = SINGERS[singer]
    rng = np.random.default_rng([register, seed])
    notes = [vibrato(register + rng.uniform(-3, 3), rng.uniform(0.2, 0.4), 0.3) for _ in range(int(5 * seconds))]
    plain = voice(np.concatenate([rest(0.1), *notes])).samples[: int(seconds * RATE)]
    shaped = 0.3 * plain + lfilter(*iirpeak(resonance, 4, RATE), plain + 0.01 * noise(len(plain), seed))
    return Audio((0.5 * shaped / np.abs(shaped).max()).astype(np.float32), RATE)


def write_singers(folder, songs=2):
    for singer in SINGERS:
        for number in range(songs):
            write_audio(folder / singer / f"{number}.wav", sung(singer, number))
    return folder
