import numpy as np
import pytest
import scipy.signal

from svsprep.core.audio import Audio
from svsprep.core.f0 import praat_pitch
from svsprep.core.records import Phone
from svsprep.demo.resing import Style, Tone, resing

RATE, FORMANT_HZ = 16000, 900
PHONES = (Phone(0.1, 0.2, "s"), Phone(0.2, 0.32, "aa"))
PLAIN = Style(vibrato_cents=0, drift_cents=0)


@pytest.fixture(scope="module")
def speech():
    """Noise, then 125 Hz pulses through one formant, with silence around them."""
    vowel = scipy.signal.lfilter(*scipy.signal.iirpeak(FORMANT_HZ, 6, RATE), np.arange(1920) % 128 == 0)
    noise = np.random.default_rng(0).normal(0, 0.01, 1600)
    return Audio(np.pad(np.concatenate([noise, vowel]), 1600).astype(np.float32), RATE)


def test_a_vowel_is_held_many_times_its_length_on_its_notes(speech):
    sung = resing(speech, PHONES, {1: [Tone(57, 1), Tone(60, 2)]}, PLAIN)
    assert [phone.end for phone in sung.phones] == pytest.approx([0.2, 3.2])
    assert sung.audio.duration == pytest.approx(3.3, abs=1e-3)
    track = praat_pitch(sung.audio)
    assert track.cut(0.25, 1.1).semitones == pytest.approx(57, abs=0.05)
    assert track.cut(1.3, 3.1).semitones == pytest.approx(60, abs=0.05)
    assert track.semitones[120] == pytest.approx(58.5, abs=0.5)


def test_formants_and_consonants_are_kept(speech):
    audio = resing(speech, PHONES, {1: [Tone(57, 1)]}, PLAIN).audio
    hz, power = scipy.signal.welch(audio.cut(0.3, 1.1).samples, RATE, nperseg=1024)
    assert hz[power.argmax()] == pytest.approx(FORMANT_HZ, abs=110)
    assert np.corrcoef(audio.cut(0.1, 0.18).samples, speech.cut(0.1, 0.18).samples)[0, 1] > 0.9


def test_vibrato_has_the_depth_and_rate_asked_for(speech):
    style = Style(vibrato_cents=50, vibrato_hz=6, drift_cents=0)
    semitones = praat_pitch(resing(speech, PHONES, {1: [Tone(57, 3)]}, style).audio).semitones[100:200]
    swing = np.abs(np.fft.rfft(semitones - 57)) / 50
    assert (swing.argmax(), swing.max()) == pytest.approx((6, 0.5), abs=0.05)


def test_silence_stays_silent():
    sung = resing(Audio(np.zeros(RATE, np.float32), RATE), PHONES, {1: [Tone(57, 0.05)]})
    assert sung.audio.duration == pytest.approx(0.93, abs=1e-3) and not sung.audio.samples.any()
