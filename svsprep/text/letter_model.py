"""How much a string of letters looks like the words of a list: a Kneser-Ney n-gram model."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

_ORDER = 6
_BITS = 8  # a letter's code is its lowest byte, which is enough to tell Devanagari letters and ə apart from a space
_DISCOUNT = 0.85
Keys = NDArray[np.int64]


def _ngrams(words: Sequence[str]) -> Keys:
    """Each letter and each word's end, packed with the letters before it in the same word."""
    padding = "\xff" * (_ORDER - 1)
    text = "".join(f"{padding}{word}\xfe" for word in words).replace("ə", "\xfd")
    codes = np.frombuffer(text.encode("utf-16-le"), np.uint8)[::2].astype(np.int64)
    windows = np.lib.stride_tricks.sliding_window_view(codes, _ORDER)
    return windows[windows[:, -1] != 0xFF] @ (1 << _BITS * np.arange(_ORDER)[::-1])


def _look_up(keys: Keys, values: Keys, wanted: Keys) -> Keys:
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return values[places] * (keys[places] == wanted)


class LetterModel:
    def __init__(self, words: Iterable[str]) -> None:
        self._orders: list[tuple[Keys, ...]] = []
        grams = _ngrams(list(words))
        for order in range(_ORDER, 0, -1):
            grams, counts = np.unique(grams & ((1 << _BITS * order) - 1), return_counts=True)
            contexts, starts, kinds = np.unique(grams >> _BITS, return_index=True, return_counts=True)
            self._orders.insert(0, (grams, counts, contexts, np.add.reduceat(counts, starts), kinds))

    def costs(self, words: Sequence[str]) -> NDArray[np.float64]:
        """Each word's negative log probability."""
        wanted = _ngrams(words)
        chances = np.full(len(wanted), 1 / 64)
        for order, (grams, counts, contexts, totals, kinds) in enumerate(self._orders, 1):
            gram = wanted & ((1 << _BITS * order) - 1)
            total = _look_up(contexts, totals, gram >> _BITS)
            seen = np.maximum(_look_up(grams, counts, gram) - _DISCOUNT, 0)
            spared = _DISCOUNT * _look_up(contexts, kinds, gram >> _BITS)
            chances = np.where(total > 0, (seen + spared * chances) / np.maximum(total, 1), chances)
        return np.add.reduceat(-np.log(chances), np.cumsum([0, *(len(word) + 1 for word in words[:-1])]))
