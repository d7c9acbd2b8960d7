import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import binary_dilation
from tones import RATE, glide, held, noise, rest, vibrato, voice

from svsprep.core import f0
from svsprep.core.audio import Audio
from svsprep.pitch import PitchMethod, track_pitch

each_method = pytest.mark.parametrize("method", PitchMethod)
TUNE = np.concatenate(
    [rest(1), vibrato(57, 0.8), vibrato(62, 0.8), rest(1), vibrato(64, 0.8), vibrato(59, 0.8), rest(1)]
)


def misses(track, curve):
    """Cents, on each sung frame. An unvoiced one misses by an octave."""
    cents = np.where(track.voiced, track.semitones, np.nan)[: len(curve)] - curve
    return 100 * np.nan_to_num(np.abs(cents[~np.isnan(curve)]), nan=12)


def voiced_rests(track, curve):
    """Voiced frames more than one analysis window from the singing."""
    return track.voiced[: len(curve)][~binary_dilation(~np.isnan(curve), iterations=5)].sum()


@each_method
@pytest.mark.parametrize("pitch", [37, 45.3, 57, 69.4, 81, 84.3])
def test_precision_from_bass_to_soprano(method, pitch):
    curve = np.concatenate([rest(0.3), vibrato(pitch, 1.5, depth=0.3), rest(0.3)])
    cents = misses(track_pitch(voice(curve), method), curve)
    assert np.median(cents) < 3
    assert np.mean(cents < 20) > 0.95


@each_method
@pytest.mark.parametrize("extra_samples", [0, 40, 110])
def test_frames_are_on_time_whatever_the_length(method, extra_samples):
    curve = glide(55, 67, 1)  # 1.2 cents a millisecond
    audio = Audio(np.pad(voice(curve).samples, (0, extra_samples)), RATE).resampled(44100)
    assert np.median(misses(track_pitch(audio, method), curve)) < 1.5


def test_praat_blocks_leave_no_seam(monkeypatch):
    whole = f0.praat_pitch(voice(TUNE))
    monkeypatch.setattr(f0, "_BLOCK_FRAMES", 130)
    np.testing.assert_allclose(f0.praat_pitch(voice(TUNE)).f0, whole.f0, rtol=1e-3)


@each_method
@pytest.mark.parametrize("count", [0, 1, 100, 700])
def test_very_short_audio(method, count):
    audio = Audio(noise(count), 44100)
    assert len(track_pitch(audio, method).f0) == round(audio.duration * 100) + 1


@each_method
@pytest.mark.parametrize("gain", [0, 0.1])
def test_silence_and_noise_are_unvoiced(method, gain):
    assert not track_pitch(Audio(gain * noise(2 * RATE), RATE), method).voiced.any()


def test_follows_the_voice_and_not_the_drone():
    sung, seconds = voice(TUNE).samples, len(TUNE) / 100
    drone = voice(held(45, seconds)).samples + voice(held(52, seconds)).samples
    track = track_pitch(Audio(sung + 0.3 * drone, RATE))
    assert np.mean(misses(track, TUNE) < 50) > 0.93
    assert voiced_rests(track, TUNE) == 0


def test_breathy_voice():
    sung = voice(TUNE).samples
    track = track_pitch(Audio(sung + noise(len(sung)) * sung[sung != 0].std(), RATE))
    assert np.mean(misses(track, TUNE) < 50) > 0.93
    assert voiced_rests(track, TUNE) == 0


@pytest.mark.parametrize(
    ("curve", "gain"),
    [
        (TUNE, 1e-3),
        (TUNE, np.where(np.arange(len(TUNE)) < 300, 1, 0.1)),
        (held(60, 3), 1),
        (np.concatenate([held(50, 1), held(62, 0.25), held(50, 1), held(74, 0.4), held(62, 1)]), 1),
    ],
    ids=["quiet take", "soft phrase", "one note throughout", "octave leaps"],
)
def test_keeps_the_voice(curve, gain):
    assert np.mean(misses(track_pitch(voice(curve, gain)), curve) < 50) > 0.93


@given(st.lists(st.tuples(st.floats(65, 1100), st.integers(1, 40)), min_size=2, max_size=8))
def test_only_short_inner_gaps_are_bridged(notes):
    measured = np.concatenate([[hz, *[0] * gap] for hz, gap in notes])
    track = f0.bridge_gaps(measured)
    np.testing.assert_array_equal(track.voiced, measured > 0)
    assert np.count_nonzero(track.f0) == len(notes) + sum(gap for _, gap in notes[:-1] if gap <= 20)
