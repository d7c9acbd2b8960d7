"""A singer who sings nearly every schwa that can be heard also sings the ones that run into the next vowel."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from svsprep.core.phones import PhoneSet
from svsprep.core.records import Word
from svsprep.core.sheet import Sheet, SheetWord

_USUALLY = 0.5
_FEWEST_WORDS = 3
_AGAINST_HABIT = 5.0  # nats for each vowel left out


def _vowels(labels: Iterable[str], phone_set: PhoneSet) -> int:
    return sum(map(phone_set.is_vowel, labels))


def sings_optional_vowels(sung: Sequence[Word], written: Sequence[SheetWord], phone_set: PhoneSet) -> bool:
    """Whether the words that could have more vowels than their usual pronunciation mostly did."""
    choices = []
    for word, sheet_word in zip(sung, written, strict=True):
        usual, *others = (_vowels(option.phones, phone_set) for option in sheet_word.pronunciations)
        if max(others, default=0) > usual:
            choices.append(_vowels((phone.label for phone in word.phones), phone_set) > usual)
    return len(choices) >= _FEWEST_WORDS and sum(choices) >= _USUALLY * len(choices)


def favour_optional_vowels(sheet: Sheet, phone_set: PhoneSet) -> Sheet:
    def favoured(word: SheetWord) -> SheetWord:
        counts = [_vowels(option.phones, phone_set) for option in word.pronunciations]
        options = (
            replace(option, cost=option.cost + _AGAINST_HABIT * (max(counts) - count))
            for option, count in zip(word.pronunciations, counts, strict=True)
        )
        return replace(word, pronunciations=tuple(options))

    return sheet.with_words(favoured)
