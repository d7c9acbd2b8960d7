"""A language's phone labels, and the syllables that they form."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from svsprep.core.ipa import FEATURES, ipa_features
from svsprep.core.records import TOUCHING_S, Phone, Syllable

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True)
class PhoneSet:
    """Labels with their IPA. Pauses are not part of it."""

    ipa: Mapping[str, str]

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.ipa)

    def __contains__(self, label: str) -> bool:
        return label in self.ipa

    def features(self, label: str) -> "np.ndarray":
        """Articulatory features at the phone's start, middle and end, shape (3, features)."""
        return ipa_features(self.ipa[label])

    def has(self, label: str, feature: str) -> bool:
        return bool(self.features(label)[1, FEATURES.index(feature)])

    def is_vowel(self, label: str) -> bool:
        return self.has(label, "vowel")

    def nearest(self, label: str, among: Iterable[str]) -> str:
        """The label that sounds most like `label`, a vowel for a vowel where there is one."""

        def distance(other: str) -> tuple[bool, float]:
            gap = abs(self.features(label) - self.features(other)).sum()
            return self.is_vowel(label) != self.is_vowel(other), float(gap)

        return min(among, key=distance)

    def sonority(self, label: str) -> int:
        scale = ("vowel", "nasal", "approximant", "tap", "voiced")
        return next((len(scale) - rank for rank, feature in enumerate(scale) if self.has(label, feature)), 0)


def syllable_starts(labels: Sequence[str], phone_set: PhoneSet) -> list[int]:
    """Where each syllable of a word begins: at one consonant before its vowel, or at a cluster like `tr` or `ky`."""
    starts = [0]
    for previous, vowel in pairwise(index for index, label in enumerate(labels) if phone_set.is_vowel(label)):
        start = max(previous + 1, vowel - 1)
        glides = phone_set.has(labels[start], "approximant") or phone_set.has(labels[start], "tap")
        starts.append(
            start - 1 if start - 1 > previous and glides and phone_set.sonority(labels[start - 1]) < 2 else start
        )
    return starts


def syllabify(phones: Sequence[Phone], phone_set: PhoneSet) -> tuple[Syllable, ...]:
    """The syllables of one word. A pause inside the word always ends a syllable."""
    breaks = [i for i in range(1, len(phones)) if phones[i].start - phones[i - 1].end > TOUCHING_S]
    starts = [
        first + start
        for first, stop in pairwise([0, *breaks, len(phones)])
        for start in syllable_starts([phone.label for phone in phones[first:stop]], phone_set)
    ]
    groups = (tuple(phones[start:stop]) for start, stop in pairwise([*starts, len(phones)]))
    return tuple(Syllable(g, max(range(len(g)), key=lambda i: phone_set.sonority(g[i].label))) for g in groups)
