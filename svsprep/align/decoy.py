"""A sheet that is certainly wrong. The right sheet fits far better, however hard the recording is to hear."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from svsprep.core.frames import to_frames
from svsprep.core.phones import PhoneSet
from svsprep.core.records import Phrase, Span, Word
from svsprep.core.sheet import Sheet, SheetWord

_FEWEST_PHONES = 30  # fewer say too little, and are left to the confidence of their words
_SCRAP_LEADS = 3


def decoy_sheet(sheet: Sheet, phone_set: PhoneSet) -> Sheet:
    """The same pattern of vowels and consonants, filled at random with the sheet's own."""
    rng = np.random.default_rng(0)
    vowels = {label for label in phone_set.labels if phone_set.is_vowel(label)}
    labels = [label for word in sheet.words for option in word.pronunciations for label in option.phones]
    pools = {kind: [label for label in labels if (label in vowels) == kind] for kind in (False, True)}

    def scrambled(word: SheetWord) -> SheetWord:
        swaps: dict[str, str] = {}  # shared by its pronunciations, so that they stay as alike as they were
        for label in (label for option in word.pronunciations for label in option.phones):
            pool = pools[label in vowels]
            swaps.setdefault(label, pool[rng.integers(len(pool))])
        options = (replace(o, phones=tuple(swaps[label] for label in o.phones)) for o in word.pronunciations)
        return replace(word, pronunciations=tuple(options))

    return sheet.with_words(scrambled)


def _lead_for_each_phone(words: Sequence[Word], lead: NDArray[np.float64]) -> float:
    frames = np.minimum(to_frames([(word.start, word.end) for word in words]), len(lead) - 1)
    return float(np.diff(lead[frames]).sum()) / sum(len(word.phones) for word in words)


def _can_be_judged(words: Sequence[Word]) -> bool:
    return sum(len(word.phones) for word in words) >= _FEWEST_PHONES


def fits_by_chance(words: Sequence[Word], lead: NDArray[np.float64], least_lead: float) -> bool:
    """`lead` is how far the search of the real sheet is ahead of the decoy's, at each frame."""
    return _can_be_judged(words) and _lead_for_each_phone(words, lead) < least_lead


def without_chance_lines(
    phrase: Phrase, indexes: Sequence[int], sheet: Sheet, lead: NDArray[np.float64], least_lead: float
) -> tuple[Phrase, tuple[int, ...]]:
    """A line that fits no better than a decoy was laid over other singing, which becomes unwritten."""
    whole_lines = [len(line.words) for line in sheet.lines for _ in line.words]
    lines = [list(group) for _, group in groupby(zip(phrase.words, indexes, strict=True), lambda pair: pair[0].line)]
    words = [[word for word, _ in line] for line in lines]
    spans = [Span(line[0].start, line[-1].end) for line in words]
    wrong = {number for number, line in enumerate(words) if fits_by_chance(line, lead, least_lead)}
    # Some scrap of the sheet will always resemble some part of other singing, so a scrap beside it must fit far better.
    for number in [*range(len(lines)), *reversed(range(len(lines)))]:
        before = spans[number - 1].end if number else phrase.start
        after = spans[number + 1].start if number + 1 < len(lines) else phrase.end
        is_scrap = len(lines[number]) < whole_lines[lines[number][0][1]] and not _can_be_judged(words[number])
        if is_scrap and (wrong & {number - 1, number + 1} or any(before <= u.start < after for u in phrase.unwritten)):
            wrong |= {number} if _lead_for_each_phone(words[number], lead) < _SCRAP_LEADS * least_lead else set()
    kept = [pair for number, line in enumerate(lines) if number not in wrong for pair in line]
    unwritten = [spans[number] for number in wrong]
    unwritten += [old for old in phrase.unwritten if not any(new.start <= old.start < new.end for new in unwritten)]
    unwritten.sort(key=lambda span: span.start)
    return replace(phrase, words=tuple(w for w, _ in kept), unwritten=tuple(unwritten)), tuple(i for _, i in kept)
