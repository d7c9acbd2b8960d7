"""A score for a voice to sing, of words that the generated songs do not have."""

import numpy as np

from svsprep.core.phones import syllabify
from svsprep.core.records import Phone, Phrase, Word
from svsprep.demo.melody import SCALES, compose_line, notes_of
from svsprep.demo.verses import NEW_LINE
from svsprep.text.language import Language

_BEAT_S, _CONSONANT_S, _REST_S = 0.19, 0.08, 0.3
_SEED = 0


def new_line_score(language: Language, centre: float) -> Phrase:
    """The tune lies around the MIDI pitch `centre`. Consonant lengths are rough, for the voice to replace."""
    phone_set = language.phone_set
    spelt = [(word, language.pronounce(word)[0].phones) for word in NEW_LINE.split()]
    long_vowels = [phone_set.has(label, "long") for _, labels in spelt for label in labels if phone_set.is_vowel(label)]
    tones = compose_line(long_vowels, round(centre) - 3, SCALES[0], _BEAT_S, np.random.default_rng(_SEED))
    vowel_seconds = (sum(tone.seconds for tone in held) for held in tones)
    words, clock = [], _REST_S
    for word, labels in spelt:
        phones = []
        for label in labels:
            start, clock = clock, clock + (next(vowel_seconds) if phone_set.is_vowel(label) else _CONSONANT_S)
            phones.append(Phone(start, clock, label))
        words.append(Word(word, syllabify(phones, phone_set)))
    notes = notes_of([syllable for word in words for syllable in word.syllables], tones)
    return Phrase(0.0, clock + _REST_S, "new-line", tuple(words), tuple(notes))
