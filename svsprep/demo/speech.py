"""Hindi words spoken by Praat's synthesiser (eSpeak), with the time of each phone."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from parselmouth.praat import call

from svsprep.core.audio import Audio
from svsprep.core.phones import PhoneSet
from svsprep.core.records import Phone
from svsprep.text.sounds import PHONE_SET

RATE = 24000
_WORDS_A_MINUTE = 150
_PHONE_TIER = 4
_FADE_SAMPLES = 120
_QUIET = 0.02  # of the word's peak
_TENSE_VOWELS = {vowel: f"{vowel}ː" for vowel in "iueoɛɔ"}  # Hindi counts these as long, however briefly spoken
_ESPEAK_LETTERS = str.maketrans({"ʌ": "ə", "ɟ": "dʒ", "c": "tʃ", "h": "ɦ", "v": "ʋ", "w": "ʋ"} | _TENSE_VOWELS)


@dataclass(frozen=True)
class SpokenWord:
    audio: Audio
    phones: tuple[Phone, ...]  # from the audio's start to its end, with no gap


def _label(espeak: str) -> str:
    ipa = espeak.replace("r.", "ɽ").translate(_ESPEAK_LETTERS)
    return PhoneSet({**PHONE_SET.ipa, "": ipa}).nearest("", PHONE_SET.labels)


@cache
def speak(word: str) -> SpokenWord:
    synthesiser = call("Create SpeechSynthesizer", "Hindi", "Female1")
    call(synthesiser, "Speech output settings", RATE, 0.01, 1, 0, _WORDS_A_MINUTE, "IPA")
    grid, sound = call(synthesiser, "To Sound", word, "yes")
    audio = Audio(sound.values[0].astype(np.float32), RATE)
    loud = np.flatnonzero(np.abs(audio.samples) > _QUIET * np.abs(audio.samples).max()) / RATE
    phones: list[Phone] = []
    for number in range(1, call(grid, "Get number of intervals", _PHONE_TIER) + 1):
        if ipa := call(grid, "Get label of interval", _PHONE_TIER, number):
            start, end = phones[-1].end if phones else 0.0, call(grid, "Get end time of interval", _PHONE_TIER, number)
            # eSpeak counts a stop's silent closure as the end of the phone before it.
            heard = loud[(start < loud) & (loud <= end)]
            phones.append(Phone(start, round(float(heard[-1]) if len(heard) else end, 4), _label(ipa)))
    samples = audio.cut(0, phones[-1].end).samples
    samples[-_FADE_SAMPLES:] *= np.linspace(1, 0, _FADE_SAMPLES)  # eSpeak stops with a click
    return SpokenWord(Audio(samples, RATE), tuple(phones))
