import numpy as np
import pytest

from svsprep.core.audio import read_audio
from svsprep.core.f0 import praat_pitch
from svsprep.demo import write_demo_songs
from svsprep.demo.songs import sing_song


def test_the_labels_are_true(tmp_path):
    for song in write_demo_songs(tmp_path, songs=2, lines=2):
        audio = read_audio(song.audio)
        track = praat_pitch(audio)
        assert song.phrase.text.split() == song.sheet.read_text("utf-8").split()
        for note in song.phrase.notes:
            assert np.nanmedian(track.cut(note.start, note.end).semitones) == pytest.approx(note.midi, abs=0.5)
        for syllable in song.phrase.syllables:
            assert track.cut(syllable.vowel.start, syllable.vowel.end).voiced.mean() > 0.7
        for pause in (phone for phone in song.phrase.phones if phone.label == "SP"):
            assert pause.duration > 0.5 and np.abs(audio.cut(pause.start, pause.end).samples).max() < 0.01


def test_the_seed_decides_the_song():
    (first, phrase), (again, _), (_, other) = (sing_song("a", ["धीरे धीरे रे मना"], seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(first.samples, again.samples)
    assert [note.midi for note in phrase.notes] != [note.midi for note in other.notes]
    assert [syllable.text for syllable in phrase.syllables] == ["dhii", "ree", "dhii", "ree", "ree", "ma", "naa"]
