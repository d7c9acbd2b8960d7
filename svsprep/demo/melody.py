"""Simple seeded tunes."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np

from svsprep.core.records import Note, Syllable
from svsprep.demo.resing import Tone

SCALES = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 9, 10), (0, 2, 4, 5, 7, 9, 10))  # Bilawal, Kafi and Khamaj
_STEPS, _STEP_ODDS = (-2, -1, 0, 1, 2), (0.12, 0.3, 0.12, 0.32, 0.14)
_LOWEST_DEGREE, _HIGHEST_DEGREE = -1, 5
_SLUR_ODDS = 0.25


def compose_line(
    long_vowels: list[bool], tonic: int, scale: tuple[int, ...], beat_s: float, random: np.random.Generator
) -> list[list[Tone]]:
    """The tones of each syllable: one beat for a short vowel, two for a long one, and a held tonic or fifth to end."""
    degree = int(random.choice((0, 1, 2)))

    def tone(degree: int, beats: float) -> Tone:
        octave, step = divmod(degree, len(scale))
        return Tone(tonic + 12 * octave + scale[step], beats * beat_s)

    line = []
    for long in long_vowels[:-1]:
        degree = int(np.clip(degree + random.choice(_STEPS, p=_STEP_ODDS), _LOWEST_DEGREE, _HIGHEST_DEGREE))
        if long and random.random() < _SLUR_ODDS:
            neighbour = degree + (1 if degree < 3 else -1)
            line.append([tone(degree, 1.5), tone(neighbour, 1.5)])
        else:
            line.append([tone(degree, 2 if long else 1)])
    return [*line, [tone(4 if degree > 2 else 0, 4)]]


def notes_of(syllables: Sequence[Syllable], tones: Sequence[Sequence[Tone]]) -> Iterator[Note]:
    """The notes of one unbroken line, whose vowels last as long as their tones."""
    ends = [*(syllable.vowel.start for syllable in syllables[1:]), syllables[-1].end]
    for syllable, held, end in zip(syllables, tones, ends, strict=True):
        edges = [*accumulate((tone.seconds for tone in held[:-1]), initial=syllable.vowel.start), end]
        for index, (tone, span) in enumerate(zip(held, pairwise(edges), strict=True)):
            yield Note(*span, round(tone.pitch), tone.pitch, index > 0, syllable.text)
