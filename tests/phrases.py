"""Phrases for tests: one written out, and a Hypothesis strategy for any."""

from itertools import accumulate, pairwise

from hypothesis import strategies as st

from svsprep.core.phones import syllabify
from svsprep.core.records import Note, Phone, Phrase, Span, Syllable, Word
from svsprep.text.sounds import PHONE_SET


def timed_word(text, start, phones, line=0):
    """`phones` is like "t 0.08 ee 0.5"."""
    labels, durations = phones.split()[::2], map(float, phones.split()[1::2])
    edges = [round(time, 6) for time in accumulate(durations, initial=start)]
    timed = [Phone(*span, label) for span, label in zip(pairwise(edges), labels, strict=True)]
    return Word(text, syllabify(timed, PHONE_SET), line)


TERA_DIL = Phrase(
    0.0,
    2.0,
    "a1",
    words=(timed_word("तेरा", 0.2, "t 0.08 ee 0.5 r 0.05 aa 0.4"), timed_word("दिल", 1.23, "d 0.06 i 0.4 l 0.1")),
    notes=(
        Note(0.28, 0.58, 60, 60, False, "tee"),
        Note(0.58, 0.83, 62, 62, True, "tee"),
        Note(0.83, 1.29, 64, 64, False, "raa"),
        Note(1.29, 1.79, 66, 66, False, "dil"),
    ),
)


def milliseconds(spans, *fields):
    """Spans in a form that can be compared despite rounding."""
    return [(round(s.start * 1000), round(s.end * 1000), *(getattr(s, name) for name in fields)) for s in spans]


@st.composite
def phrases(draw):
    """One-syllable words with clusters, codas and slurs, among pauses and breaths, on whole milliseconds."""
    lengths = st.sampled_from((100, 200)) | st.integers(2, 3000)  # equal neighbours are the hard case
    consonants = st.lists(st.sampled_from(("k", "r", "s", "m", "dxq")), max_size=2)
    clock, line, words, breaths, onsets = 0, 0, [], [], []

    def advance():
        nonlocal clock
        start, clock = clock, clock + draw(lengths)
        return start / 1000, clock / 1000

    for _ in range(draw(st.integers(1, 6))):
        for pause in draw(st.lists(st.sampled_from(("SP", "AP")), max_size=2)):
            span = Span(*advance())
            breaths += [span] if pause == "AP" else []
        onset = [Phone(*advance(), label) for label in draw(consonants)]
        held = [(advance(), midi) for midi in draw(st.lists(st.integers(59, 61), min_size=1, max_size=3))]
        vowel = Phone(held[0][0][0], held[-1][0][1], draw(st.sampled_from(("a", "aa", "ii~"))))
        syllable = Syllable((*onset, vowel, *(Phone(*advance(), label) for label in draw(consonants))), len(onset))
        line += draw(st.booleans()) and bool(words)
        words.append(Word(draw(st.sampled_from(("दिल", 'a "b"', "=1", "!x 2"))), (syllable,), line))
        onsets += [(syllable, span[0], midi, index > 0) for index, (span, midi) in enumerate(held)]
    notes = [
        Note(start, after[1] if after and after[0].start <= s.end else s.end, midi, midi, slur, s.text)
        for (s, start, midi, slur), after in zip(onsets, [*onsets[1:], None], strict=True)
    ]
    end = advance()[1] if draw(st.booleans()) else clock / 1000
    return Phrase(0.0, end, "clip", tuple(words), tuple(notes), tuple(breaths))
