import numpy as np
import pytest

from svsprep.align.breaths import find_breaths
from svsprep.align.features import mel_power
from svsprep.core.audio import Audio
from svsprep.core.records import Phone, Phrase, Syllable, Word

RATE = 16000
TIMES = np.arange(4 * RATE) / RATE
NOISE = np.random.default_rng(0).normal(size=len(TIMES))
VOICE = sum(np.sin(2 * np.pi * 220 * k * TIMES) / k for k in range(1, 30)) / 5
SUNG = (TIMES < 1) | (TIMES > 3)
PHRASE = Phrase(0, 4, "", tuple(Word("a", (Syllable((Phone(start, start + 1, "a"),), 0),)) for start in (0, 3)))


def breaths(pause):
    samples = np.where(SUNG, VOICE, pause) + 1e-4 * NOISE
    return find_breaths(PHRASE, mel_power(Audio(samples.astype(np.float32), RATE)))


@pytest.mark.parametrize("drone", [0, 0.01])
def test_noise_before_a_phrase_is_a_breath(drone):
    (breath,) = breaths(0.01 * NOISE * (abs(TIMES - 2.6) < 0.2) + drone * np.sin(2 * np.pi * 130 * TIMES))
    assert (breath.start, breath.end) == pytest.approx((2.4, 2.8), abs=0.04)


@pytest.mark.parametrize(
    "pause",
    [0, 0.01 * NOISE, (VOICE + 0.05 * NOISE) * np.exp(-4 * abs(TIMES - 1))],
    ids=["silence", "steady hiss", "echo"],
)
def test_other_sounds_are_not(pause):
    assert breaths(pause) == ()
