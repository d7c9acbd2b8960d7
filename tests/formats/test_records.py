from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from phrases import TERA_DIL, phrases

from svsprep.core.errors import InputError
from svsprep.formats.records import phrase_from_json, phrase_to_json


@given(phrases(), st.floats(-0.5, 0.5), st.text())
def test_nothing_is_lost(phrase, tuning, caption):
    phrase = replace(phrase.shifted(tuning), tuning=tuning, caption=caption)
    assert phrase_from_json(phrase_to_json(phrase)) == phrase


def test_numpy_numbers_are_written():
    note = replace(TERA_DIL.notes[0], midi=np.int64(60), pitch=np.float32(60), slur=np.False_)
    assert phrase_from_json(phrase_to_json(replace(TERA_DIL, notes=(note,)))).notes == TERA_DIL.notes[:1]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format": 1', '"format": 2', "needs a newer svsprep"),
        ('"format": 1,', "", "no format version"),
        ('"midi": 60', '"midi": "C4"', "phrase.notes.0.midi"),
        ('"tuning"', '"tunning"', "tunning"),
        ('"end": 2.0', '"end": NaN', "finite"),
        ('"nucleus": 1', '"nucleus": 7', "nucleus"),
        ('"end": 2.0', '"end": 1e308', "not a stretch of any recording"),
        ('"midi": 60', '"midi": 600', "outside MIDI's range"),
        pytest.param('"midi": 60', '"midi": ' + "[" * 99999, "nested too deeply", id="nested"),
        ("}}", "", "is not JSON"),
    ],
)
def test_faults_are_named(old, new, cause):
    with pytest.raises(InputError, match=cause):
        phrase_from_json(phrase_to_json(TERA_DIL).replace(old, new))
