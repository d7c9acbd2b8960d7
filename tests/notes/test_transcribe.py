from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tones import RATE, eased, glide, held, rest, vibrato, voice

from svsprep.core.audio import Audio
from svsprep.core.f0 import bridge_gaps, to_hz
from svsprep.core.records import Phone, Phrase, Syllable, Word
from svsprep.notes import NoteMethod, transcribe
from svsprep.pitch import track_pitch

LEAD_S = 0.3
with_and_without_lyrics = pytest.mark.parametrize("lyrics", [True, False], ids=["lyrics", "wordless"])


def la(start, vowel, end):
    return Word("la", (Syllable((Phone(start, vowel, "l"), Phone(vowel, end, "aa")), 1),))


def sing(*parts, lyrics=True, method=NoteMethod.DECODED, words=(), gain=1.0):
    curve = np.concatenate([rest(LEAD_S), *parts, rest(LEAD_S)])
    audio = voice(curve, gain)
    words = words or (la(LEAD_S - 0.05, LEAD_S, audio.duration - LEAD_S),)
    return transcribe(Phrase(0, audio.duration, "a", words if lyrics else ()), audio, track_pitch(audio), method)


def tune(phrase):
    return [note.midi for note in phrase.notes]


@with_and_without_lyrics
@pytest.mark.parametrize(("pitch", "depth", "hz"), [(60, 0.5, 6), (50, 1.0, 5), (72, 1.2, 4.5), (64, 0.8, 7.5)])
def test_vibrato_is_one_note(lyrics, pitch, depth, hz):
    phrase = sing(vibrato(pitch, 2, depth, hz), lyrics=lyrics)
    assert tune(phrase) == [pitch]
    assert phrase.notes[0].pitch == pytest.approx(pitch, abs=0.1)


@with_and_without_lyrics
@pytest.mark.parametrize("shape", [glide, eased])
@pytest.mark.parametrize(("target", "seconds"), [(62, 0.3), (67, 0.5), (55, 1.0), (72, 0.8), (64, 1.5)])
def test_a_glide_is_two_notes(lyrics, shape, target, seconds):
    phrase = sing(held(60, 0.5), shape(60, target, seconds), held(target, 0.5), lyrics=lyrics)
    assert tune(phrase) == [60, target]
    assert phrase.notes[1].slur
    assert phrase.notes[1].start == pytest.approx(LEAD_S + 0.5 + seconds / 2, abs=0.1)


@with_and_without_lyrics
def test_vibrato_on_both_ends_of_a_glide(lyrics):
    assert tune(sing(vibrato(60, 1, hz=6), eased(60, 65, 0.4), vibrato(65, 1, hz=6), lyrics=lyrics)) == [60, 65]


@pytest.mark.parametrize(("lyrics", "seconds"), [(True, 0.12), (True, 0.3), (False, 0.25)])
def test_a_melisma_is_a_run_of_slurs(lyrics, seconds):
    run = [60, 62, 64, 65, 67, 65, 64, 62, 60]
    parts = [part for a, b in pairwise(run) for part in (held(a, seconds - 0.04), eased(a, b, 0.04))]
    phrase = sing(*parts, held(60, 0.3), lyrics=lyrics)
    assert tune(phrase) == run
    assert [note.slur for note in phrase.notes] == [False] + [True] * 8
    expected = LEAD_S - 0.02 + seconds * np.arange(1, 9)
    np.testing.assert_allclose([note.start for note in phrase.notes[1:]], expected, atol=0.04)


@with_and_without_lyrics
def test_a_repeated_note_on_a_new_syllable_is_a_new_note(lyrics):
    gain = np.ones(180)
    gain[62:70] = gain[102:110] = 0.3
    words = (la(0.25, 0.3, 0.62), la(0.62, 0.7, 1.02), la(1.02, 1.1, 1.5))
    phrase = sing(held(57, 1.2), lyrics=lyrics, words=words, gain=gain)
    assert [(note.midi, note.slur) for note in phrase.notes] == [(57, False)] * 3
    np.testing.assert_allclose([note.start for note in phrase.notes], [0.3, 0.7, 1.1], atol=0.03)


@pytest.mark.parametrize("method", NoteMethod)
@pytest.mark.parametrize("offset", [-0.4, 0.0, 0.45])
def test_notes_are_named_after_the_tuning(method, offset):
    phrase = sing(*(held(p + offset + error, 0.6) for p, error in [(60, 0.1), (62, -0.1), (67, 0)]), method=method)
    assert phrase.tuning == pytest.approx(offset, abs=0.04)
    assert tune(phrase) == [60, 62, 67]
    assert phrase.notes[0].pitch == pytest.approx(60.1 + offset, abs=0.03)


def test_the_paper_changes_note_on_its_200_ms_windows():
    phrase = sing(held(60, 0.5), held(64, 0.5), method=NoteMethod.PAPER)
    assert [(n.start, n.midi, n.slur) for n in phrase.notes] == [(0.3, 60, False), (pytest.approx(0.85), 64, True)]


@pytest.mark.parametrize("method", NoteMethod)
def test_a_whispered_syllable_takes_the_nearest_pitch(method):
    words = (la(0.25, 0.3, 0.8), la(1.5, 1.55, 1.7), la(1.75, 1.8, 2.3))
    assert tune(sing(held(60, 0.5), rest(1), held(65, 0.5), words=words, method=method)) == [60, 65, 65]


@pytest.mark.parametrize("method", NoteMethod)
@pytest.mark.parametrize("count", [0, 10, RATE])
def test_silence_has_no_notes(method, count):
    audio = Audio(np.zeros(count, np.float32), RATE)
    assert transcribe(Phrase(0, audio.duration, "a"), audio, track_pitch(audio), method).notes == ()


@given(
    st.lists(st.tuples(st.sampled_from([0, 0.1]), st.floats(0.01, 0.2), st.floats(0.004, 0.8)), max_size=5),
    st.lists(st.tuples(st.none() | st.floats(40, 80), st.integers(1, 40)), min_size=1, max_size=15),
    st.sampled_from(NoteMethod),
)
def test_notes_keep_their_invariants_on_any_pitch_curve(timings, steps, method):
    words, cursor = [], 0.0
    for pause, consonant, vowel in timings:
        words.append(la(cursor + pause, cursor + pause + consonant, cursor + pause + consonant + vowel))
        cursor = words[-1].end
    f0 = np.concatenate([np.full(count, to_hz(pitch) if pitch else 0.0) for pitch, count in steps])
    audio = Audio(np.random.default_rng(0).normal(size=(len(f0), 160)).astype("f").ravel(), RATE)
    phrase = transcribe(Phrase(0, max(cursor, audio.duration), "a", tuple(words)), audio, bridge_gaps(f0), method)
    assert all(note.duration > 0 and note.midi == round(note.pitch - phrase.tuning) for note in phrase.notes)
    for before, note in pairwise(phrase.notes):
        assert (before.end == note.start and before.midi != note.midi) if note.slur else before.end <= note.start
    if words:
        vowels = [syllable.vowel for syllable in phrase.syllables]
        assert [note.start for note in phrase.notes if not note.slur] == [vowel.start for vowel in vowels]
        assert all(any(v.start < note.start < v.end for v in vowels) for note in phrase.notes if note.slur)
        assert phrase.notes[-1].end == cursor
