"""A sheet that is certainly wrong. The right sheet fits far better, however hard the recording is to hear."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from svsprep.core.frames import to_frames
from svsprep.core.phones import PhoneSet
from svsprep.core.records import Phrase, Span, Word
from svsprep.core.sheet import Sheet, SheetWord

_CHANCE = 1.5  # nats for each phone: a wrong sheet seldom leads a decoy by more, and a right one seldom by less
_PHONES_TO_JUDGE = 30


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


def _phones(words: Sequence[Word]) -> int:
    return sum(len(word.phones) for word in words)


@dataclass(frozen=True, eq=False)
class Lead:
    """How far the search of the real sheet is ahead of the decoy's."""

    so_far: NDArray[np.float64]  # at each frame

    def is_below(self, words: Sequence[Word], times_chance: float = 1) -> bool:
        frames = np.minimum(to_frames([(word.start, word.end) for word in words]), len(self.so_far) - 1)
        return bool(np.diff(self.so_far[frames]).sum() < times_chance * _CHANCE * _phones(words))

    def is_chance(self, words: Sequence[Word]) -> bool:
        return _phones(words) >= _PHONES_TO_JUDGE and self.is_below(words)

    def shows_wrong_sheet(self, found: Sequence[Word], kept: Sequence[Word]) -> bool:
        """A sheet with only the refrain fits badly as a whole, but then what is kept of it fits well."""
        return not kept or (self.is_chance(found) and (_phones(kept) < _PHONES_TO_JUDGE or self.is_below(kept, 2)))


def without_chance_lines(
    phrase: Phrase, indexes: Sequence[int], sheet: Sheet, lead: Lead
) -> tuple[Phrase, tuple[int, ...]]:
    """A line that fits no better than a decoy was laid over other singing, which becomes unwritten."""
    whole_lines = [len(line.words) for line in sheet.lines for _ in line.words]
    lines = [list(group) for _, group in groupby(zip(phrase.words, indexes, strict=True), lambda pair: pair[0].line)]
    words = [[word for word, _ in line] for line in lines]
    spans = [Span(line[0].start, line[-1].end) for line in words]
    firsts, lasts = [*(line[0][1] for line in lines), len(whole_lines)], [-1, *(line[-1][1] for line in lines)]
    jumps = [first != last + 1 for first, last in zip(firsts, lasts, strict=True)]
    wrong = {number for number, line in enumerate(words) if lead.is_chance(line)}
    # A short line is too little to judge, unless something around it is odd already.
    for number in [*range(len(lines)), *reversed(range(len(lines)))]:
        before = spans[number - 1].end if number else phrase.start
        after = spans[number + 1].start if number + 1 < len(lines) else phrase.end
        is_beside_unwritten = wrong & {number - 1, number + 1} or any(
            before <= u.start < after for u in phrase.unwritten
        )
        is_out_of_order = any(jumps[number : number + 2]) and _phones(words[number]) >= _PHONES_TO_JUDGE / 3
        # Some scrap of the sheet will always resemble some part of other singing.
        is_scrap = len(lines[number]) < whole_lines[firsts[number]] and _phones(words[number]) < _PHONES_TO_JUDGE
        times_chance = 3 if is_scrap and is_beside_unwritten else 1
        if (is_beside_unwritten or is_out_of_order) and lead.is_below(words[number], times_chance):
            wrong.add(number)
    kept = [pair for number, line in enumerate(lines) if number not in wrong for pair in line]
    unwritten = [spans[number] for number in wrong]
    unwritten += [old for old in phrase.unwritten if not any(new.start <= old.start < new.end for new in unwritten)]
    unwritten.sort(key=lambda span: span.start)
    return replace(phrase, words=tuple(w for w, _ in kept), unwritten=tuple(unwritten)), tuple(i for _, i in kept)
